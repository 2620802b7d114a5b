//! Seats, and how a game ends.

use std::{fmt, str::FromStr};

use fairply_protocol::short_excerpt;

/// One of the two sides of a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Seat {
    /// Seat 0, which moves first from the game's own start.
    First,
    /// Seat 1.
    Second,
}

impl Seat {
    /// Seat 0, then seat 1.
    pub const BOTH: [Seat; 2] = [Seat::First, Seat::Second];

    /// 0 or 1.
    #[inline]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The opposing seat.
    #[inline]
    #[must_use]
    pub const fn other(self) -> Seat {
        match self {
            Seat::First => Seat::Second,
            Seat::Second => Seat::First,
        }
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.index().fmt(f)
    }
}

/// The result of a finished game.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Outcome {
    /// This seat won.
    Win(Seat),
    /// Neither seat won.
    Draw,
}

impl Outcome {
    /// `1-0`, `0-1` or `1/2-1/2`.
    pub const fn as_str(self) -> &'static str {
        match self {
            Outcome::Win(Seat::First) => "1-0",
            Outcome::Win(Seat::Second) => "0-1",
            Outcome::Draw => "1/2-1/2",
        }
    }

    /// 1 if `seat` won, -1 if it lost and 0 for a draw.
    #[inline]
    pub fn value_for(self, seat: Seat) -> i32 {
        match self {
            Outcome::Win(winner) if winner == seat => 1,
            Outcome::Win(_) => -1,
            Outcome::Draw => 0,
        }
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Text that is no [`Outcome`].
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a result; use 1-0, 0-1 or 1/2-1/2")]
pub struct UnknownOutcome(String);

impl FromStr for Outcome {
    type Err = UnknownOutcome;

    fn from_str(text: &str) -> Result<Self, UnknownOutcome> {
        [Outcome::Win(Seat::First), Outcome::Win(Seat::Second), Outcome::Draw]
            .into_iter()
            .find(|outcome| outcome.as_str() == text.trim())
            .ok_or_else(|| UnknownOutcome(short_excerpt(text)))
    }
}

/// How a game ended by its rules.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ending {
    /// Who won.
    pub outcome: Outcome,
    /// The game was drawn because it reached `max_plies`.
    pub by_ply_limit: bool,
    /// A short sentence for a person.
    pub detail: String,
}

/// What decides whether a game that its rules have not ended may be drawn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DrawFacts {
    /// The moves that both seats have made. In chess that includes those before the start position.
    pub full_moves: u32,
    /// Whether the last move was a capture or a pawn's in chess.
    pub made_progress: bool,
    /// The seat that has only its king in chess, or one of them.
    pub bare_king: Option<Seat>,
}

impl DrawFacts {
    /// Those of any game but chess.
    pub fn after_plies(plies: u32) -> Self {
        Self {
            full_moves: plies / 2,
            made_progress: false,
            bare_king: None,
        }
    }
}

/// What every game keeps count of: the ply, the ply limit and the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct GameStatus {
    pub(crate) ply: u32,
    /// 0 for no limit.
    pub(crate) max_plies: u32,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) by_ply_limit: bool,
    /// The seat that moves at ply 0.
    pub(crate) first_mover: Seat,
}

impl GameStatus {
    pub(crate) fn new(max_plies: u32) -> Self {
        Self {
            ply: 0,
            max_plies,
            outcome: None,
            by_ply_limit: false,
            first_mover: Seat::First,
        }
    }

    #[inline]
    pub(crate) fn to_move(self) -> Seat {
        if (self.ply ^ self.first_mover as u32).is_multiple_of(2) {
            Seat::First
        } else {
            Seat::Second
        }
    }

    /// Counts a ply. `outcome` is what the game's own rules say after it, which takes priority over the ply limit.
    #[inline]
    pub(crate) fn advance(&mut self, outcome: Option<Outcome>) {
        self.ply += 1;
        self.by_ply_limit = outcome.is_none() && self.ply == self.max_plies;
        self.outcome = if self.by_ply_limit {
            Some(Outcome::Draw)
        } else {
            outcome
        };
    }
}
