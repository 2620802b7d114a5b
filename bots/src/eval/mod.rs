//! Evaluations: a guess at how good an unfinished position is, in hundredths of a point.
//!
//! A game that has none here scores 0 everywhere, so a new game is played without any edit to this module.

mod in_a_row;
mod isolation;
mod nim;
mod sith_vs_rebels;

use std::{any::Any, fmt, str::FromStr};

use fairply_games::{Connect4, Game, Isolation, Nim, Seat, SithVsRebels, SpecError, TicTacToe};
pub use isolation::Classic;

use crate::search::Score;

/// A choice of evaluation.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Eval {
    /// The best that there is for the game.
    #[default]
    Default,
    /// 0 for every unfinished position.
    Null,
    /// Nim's rules of thumb.
    NimHeuristic,
    /// A textbook evaluation of Isolation.
    Classic(Classic),
}

impl Eval {
    /// Every evaluation by its name, the default first.
    pub const NAMED: [(&str, Eval); 9] = [
        ("default", Eval::Default),
        ("null", Eval::Null),
        ("open", Eval::Classic(Classic::Open)),
        ("center", Eval::Classic(Classic::Center)),
        ("improved", Eval::Classic(Classic::Improved)),
        ("share", Eval::Classic(Classic::Share)),
        ("weighted", Eval::Classic(Classic::Weighted)),
        ("aggressive", Eval::Classic(Classic::Aggressive)),
        ("nim-heuristic", Eval::NimHeuristic),
    ];

    /// The one game that it can judge, or `None` if it suits all.
    pub fn only_game(self) -> Option<&'static str> {
        match self {
            Eval::Default | Eval::Null => None,
            Eval::NimHeuristic => Some(Nim::NAME),
            Eval::Classic(_) => Some(Isolation::NAME),
        }
    }

    /// What it measures.
    pub fn about(self) -> &'static str {
        match self {
            Eval::Default => "the strongest that there is for the game",
            Eval::Null => "0 until the game is over",
            Eval::NimHeuristic => "rules of thumb, without the nim-sum (the default in nim)",
            Eval::Classic(Classic::Open) => "own (own and opp count legal moves, and blank counts free squares)",
            Eval::Classic(Classic::Center) => "squared distance from the centre, which favours the edge",
            Eval::Classic(Classic::Improved) => "own - opp",
            Eval::Classic(Classic::Share) => "100 own/blank - 2 * 100 opp/blank",
            Eval::Classic(Classic::Weighted) => "0.05 own - 0.95 opp",
            Eval::Classic(Classic::Aggressive) => "own - 4 opp",
        }
    }
}

impl FromStr for Eval {
    type Err = SpecError;

    fn from_str(text: &str) -> Result<Self, SpecError> {
        let found = Eval::NAMED.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found.map(|(_, eval)| eval).ok_or_else(|| SpecError::unknown("evaluation", text, Eval::NAMED.map(|it| it.0)))
    }
}

impl fmt::Display for Eval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Eval::NAMED.iter().filter(|(_, eval)| eval == self).try_for_each(|(name, _)| f.pad(name))
    }
}

/// An evaluation in the hands of one seat. The classic ones are not zero-sum, so it matters whose it is.
#[derive(Debug, Clone, Copy)]
pub struct Judge {
    /// The evaluation.
    pub eval: Eval,
    /// The seat that is searching.
    pub seat: Seat,
}

impl Judge {
    /// The score of an unfinished position for the seat to move.
    #[inline]
    pub fn score<G: Game>(self, position: &G) -> Score {
        Score::guess(self.opinion(position).unwrap_or(0))
    }

    /// The type tests are settled at compile time.
    #[inline]
    pub(crate) fn opinion<G: Game>(self, position: &G) -> Option<i32> {
        let position: &dyn Any = position;
        match self.eval {
            Eval::Null => None,
            Eval::Classic(classic) => position.downcast_ref().map(|position: &Isolation| {
                let score = classic.score(position, self.seat);
                if position.to_move() == self.seat { score } else { -score }
            }),
            Eval::Default | Eval::NimHeuristic => None
                .or_else(|| position.downcast_ref().map(|game: &TicTacToe| in_a_row::tictactoe(game)))
                .or_else(|| position.downcast_ref().map(|game: &Connect4| in_a_row::connect4(game)))
                .or_else(|| position.downcast_ref().map(|game: &Nim| nim::rules_of_thumb(game)))
                .or_else(|| position.downcast_ref().map(|game: &Isolation| isolation::territory(game)))
                .or_else(|| position.downcast_ref().map(|game: &SithVsRebels| sith_vs_rebels::balance(game))),
        }
    }
}
