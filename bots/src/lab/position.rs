//! A position given by its game and its moves.

use std::time::Instant;

use fairply_games::{AnyGame, Game, IllegalMove, Spec, Visitor, perft};
use fairply_match::Start;
use fairply_sdk::Clock;

use super::error::LabError;
use crate::{search::Decision, strategy::Strategy};

/// A position of a two-player game, with the moves that led to it.
#[derive(Debug, Clone)]
pub struct Position {
    spec: Spec,
    /// What the moves are played from, unless it is the game's own start.
    start: Option<String>,
    moves: Vec<String>,
    game: Box<dyn AnyGame>,
}

impl Position {
    /// The position after `moves`, which are separated by spaces or commas.
    pub fn new(spec: &Spec, moves: &str) -> Result<Self, LabError> {
        Self::from_start(spec, None, moves)
    }

    /// The same, with the moves played from `start` if there is one.
    pub fn from_start(spec: &Spec, start: Option<&str>, moves: &str) -> Result<Self, LabError> {
        let mut game = spec.start().ok_or_else(|| {
            LabError(format!(
                "{} is not a two-player game; `fairply solve` searches its levels",
                spec.name()
            ))
        })?;
        if let Some(start) = start {
            game = game
                .starting_at(start)
                .map_err(|why| LabError(format!("--start: {why}")))?;
        }
        let mut position = Self {
            spec: spec.clone(),
            start: start.and_then(|_| game.as_start()),
            moves: Vec::new(),
            game,
        };
        for (index, text) in moves.replace(',', " ").split_whitespace().enumerate() {
            position.play(text).map_err(|illegal| {
                let remedy = if position.game.is_over() {
                    "leave out the moves from there on".to_owned()
                } else {
                    format!("the legal moves there are {}", legal_summary(&position.game.legal()))
                };
                LabError(format!("move {}: {illegal}; {remedy}", index + 1))
            })?;
        }
        Ok(position)
    }

    /// Refuses a finished game, in which there is nothing to search.
    pub fn unfinished(self) -> Result<Self, LabError> {
        match self.game.ending() {
            None => Ok(self),
            Some(ending) if self.moves.is_empty() => Err(LabError(format!(
                "the game is over in this position ({}), so there is no move to find; give another",
                ending.outcome
            ))),
            Some(ending) => Err(LabError(format!(
                "the game is over after these moves ({}), so there is no move to find; give fewer moves",
                ending.outcome
            ))),
        }
    }

    /// Plays a move, or changes nothing.
    pub fn play(&mut self, text: &str) -> Result<(), IllegalMove> {
        let mut canonical = String::new();
        self.game.try_play_canonical(text, &mut canonical)?;
        self.moves.push(canonical);
        Ok(())
    }

    /// The game and its options.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// What the moves are played from, unless it is the game's own start.
    pub fn start(&self) -> Option<Start> {
        self.start.clone().map(Start::at)
    }

    /// The moves so far, in canonical text.
    pub fn moves(&self) -> &[String] {
        &self.moves
    }

    /// The state of the game.
    pub fn game(&self) -> &dyn AnyGame {
        &*self.game
    }

    /// The number of move sequences of exactly `depth` plies from here.
    pub fn perft(&self, depth: u32) -> u64 {
        self.visit(Perft { depth })
    }

    /// What `strategy` decides in this unfinished position, with the time that it would take for a first move under
    /// `clock`. Without a clock, only its own limits end the search.
    pub fn analyse(&self, strategy: Strategy, clock: Option<Clock>, seed: u64) -> Decision<String> {
        self.visit(Analysis { strategy, clock, seed })
    }

    /// Hands this position, as its concrete type, to generic code.
    pub fn visit<V: Visitor>(&self, visitor: V) -> V::Output {
        let replay = Replay {
            start: self.start.as_deref(),
            moves: &self.moves,
            visitor,
        };
        self.spec.visit(replay).expect("a position is of a two-player game")
    }
}

/// The `legal` moves on one line, with the middle of a very long list left out.
pub fn legal_summary(legal: &[String]) -> String {
    const MAX_LISTED: usize = 230;
    let count = legal.len();
    if count <= MAX_LISTED {
        return legal.join(" ");
    }
    format!("{} … {} ({count} in all)", legal[..20].join(" "), legal[count - 1])
}

struct Perft {
    depth: u32,
}

impl Visitor for Perft {
    type Output = u64;

    fn visit<G: Game>(self, position: G) -> u64 {
        perft(&position, self.depth)
    }
}

struct Analysis {
    strategy: Strategy,
    clock: Option<Clock>,
    seed: u64,
}

impl Visitor for Analysis {
    type Output = Decision<String>;

    fn visit<G: Game>(self, position: G) -> Decision<String> {
        let mut player = self.strategy.player(position.to_move(), self.seed);
        let deadline = self
            .clock
            .map(|clock| Instant::now() + player.thinking_time(&position, clock, clock.initial()));
        player.analyse(&position, deadline).into_text()
    }
}

/// Plays `moves` from the start, and passes the position on to `visitor`.
struct Replay<'a, V> {
    start: Option<&'a str>,
    moves: &'a [String],
    visitor: V,
}

impl<V: Visitor> Visitor for Replay<'_, V> {
    type Output = V::Output;

    fn visit<G: Game>(self, mut position: G) -> V::Output {
        if let Some(start) = self.start {
            position = position
                .starting_at(start)
                .expect("a position holds only a start that was read");
        }
        for text in self.moves {
            let mv = position.parse_legal(text).expect("a position holds only legal moves");
            position.play_unchecked(mv);
        }
        self.visitor.visit(position)
    }
}
