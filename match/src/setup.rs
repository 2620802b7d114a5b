//! What a match starts from.

use fairply_games::sokoban::{Level, LevelError, MAX_MOVES};
use fairply_protocol::BotOptions;

use crate::{adjudication::Adjudication, clock::TimeControl, referee::game::Deal};

/// All that a match needs beside its game.
#[derive(Debug, Clone, Default)]
pub struct Setup<'a> {
    /// The `game_id` of its messages. It needs no escaping in JSON.
    pub id: String,
    /// By seat.
    pub seats: Vec<SeatSetup>,
    /// The position to start from, unless it is the game's own.
    pub start: Option<&'a Start>,
    /// The moves that are played before the seats take over.
    pub opening: &'a [String],
    /// Random moves that a referee's game plays in place of `opening`, if they depend on its deal.
    pub random_opening: Option<RandomOpening>,
    /// The randomness of a referee's game.
    pub deal: Deal,
    /// How long the game may be.
    pub limits: LengthLimits,
    /// What may end a game of two seats early.
    pub adjudication: Adjudication,
    /// By seat, the `options` of its `game_start`. It is empty if there are none.
    pub options: Vec<BotOptions>,
}

/// Random legal moves, which in a hidden game also depend on its `secret`. They go on to the end of a step, and are
/// fewer if they would end the game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct RandomOpening {
    /// How many.
    pub plies: u32,
    /// What they are drawn from.
    pub seed: u64,
}

/// Who has a seat.
#[derive(Debug, Clone)]
pub struct SeatSetup {
    /// The player's name.
    pub player: String,
    /// Its time.
    pub time: TimeControl,
    /// The `seed` of its `game_start`.
    pub seed: u32,
}

/// A position from a list, which a game starts from in place of its own. A Sokoban level or a FEN is one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Start {
    /// Its number in its file, from 1.
    pub number: u32,
    /// Its title.
    pub title: String,
    /// The position in the game's own notation. For Sokoban it is the rows of XSB, separated by line ends.
    pub position: String,
}

impl Start {
    /// A position that has no number or title.
    pub fn at(position: String) -> Self {
        Self {
            number: 0,
            title: String::new(),
            position,
        }
    }

    /// The level with this `number` in its file.
    pub fn of_level(number: u32, level: &Level) -> Self {
        Self {
            number,
            title: level.title().to_owned(),
            position: level.rows().join("\n"),
        }
    }

    /// The Sokoban level that it holds.
    pub fn to_level(&self) -> Result<Level, LevelError> {
        let rows: Vec<&str> = self.position.split('\n').collect();
        Level::from_rows(&self.title, &rows)
    }
}

/// How long a game, a solution, an `info` and a replay may be.
#[derive(Debug, Clone, Copy)]
pub struct LengthLimits {
    /// The plies after which a game that could go on for ever is drawn.
    pub plies: usize,
    /// The moves of a Sokoban solution, once its counts are expanded.
    pub solution_moves: usize,
    /// The bytes of `info` that are kept for one move.
    pub info_size: usize,
    /// The bytes of a game's frames, past which only the last is kept.
    pub frames_size: usize,
}

impl LengthLimits {
    /// For a game that is known to end, such as a stored one.
    pub const NONE: Self = Self {
        plies: usize::MAX,
        solution_moves: MAX_MOVES,
        info_size: usize::MAX,
        frames_size: usize::MAX,
    };
}

impl Default for LengthLimits {
    fn default() -> Self {
        Self {
            plies: 10_000,
            solution_moves: 1_000_000,
            info_size: 1024,
            frames_size: 2 << 20,
        }
    }
}

/// A start position or an opening from which no game can be played.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub(crate) String);
