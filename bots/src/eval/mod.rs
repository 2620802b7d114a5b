//! Evaluations: a guess at how good an unfinished position is, in hundredths of a point.
//!
//! A game that has none here scores 0 everywhere, so a new game is played without any edit to this module.

mod chess;
mod in_a_row;
mod isolation;
mod nim;
mod sith_vs_rebels;

use std::{any::Any, fmt, str::FromStr};

use fairply_games::{Connect4, Game, Isolation, Nim, Seat, SithVsRebels, SpecError, TicTacToe, chess::Chess};
pub use isolation::Classic;

use crate::score::Score;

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

    /// The one game that it can evaluate, or `None` if it suits all.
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
        let found = Eval::NAMED
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text.trim()));
        found
            .map(|(_, eval)| eval)
            .ok_or_else(|| SpecError::unknown("evaluation", text, Eval::NAMED.map(|(name, _)| name)))
    }
}

impl fmt::Display for Eval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, _) = Eval::NAMED
            .iter()
            .find(|(_, eval)| eval == self)
            .expect("every evaluation has a name");
        f.pad(name)
    }
}

/// Scores an unfinished position of `G` for the seat to move, in hundredths.
type ScoreFn<G> = Box<dyn Fn(&G) -> i32 + Send + Sync>;

/// An [`Eval`] for one seat of the game `G`. The function is chosen once, so a search only has to call it.
pub struct Evaluator<G> {
    /// `None` scores every position 0.
    evaluate: Option<ScoreFn<G>>,
}

impl<G: Game> Evaluator<G> {
    /// `seat` is the one that is searching. It matters to the classic evaluations, which are not zero-sum.
    pub fn new(eval: Eval, seat: Seat) -> Self {
        let evaluate = score_fn(eval, G::NAME, seat).and_then(|erased| erased.downcast().ok());
        Self {
            evaluate: evaluate.map(|boxed| *boxed),
        }
    }

    /// The score of an unfinished position for the seat to move.
    #[inline]
    pub fn score(&self, position: &G) -> Score {
        match &self.evaluate {
            Some(evaluate) => Score::from_evaluation(evaluate(position)),
            None => Score::from_evaluation(0),
        }
    }

    /// Whether it scores every position 0.
    pub(crate) fn is_null(&self) -> bool {
        self.evaluate.is_none()
    }
}

impl<G> fmt::Debug for Evaluator<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Evaluator").finish_non_exhaustive()
    }
}

/// The [`ScoreFn`] of `eval` in the game called `game`. Its type is erased, since it differs from game to game.
fn score_fn(eval: Eval, game: &str, seat: Seat) -> Option<Box<dyn Any>> {
    match eval {
        Eval::Null => None,
        Eval::Classic(classic) => Some(erase(move |position| classic.score_for_mover(position, seat))),
        Eval::Default | Eval::NimHeuristic => match game {
            TicTacToe::NAME => Some(erase(in_a_row::tictactoe)),
            Connect4::NAME => Some(erase(in_a_row::connect4)),
            Nim::NAME => Some(erase(nim::rules_of_thumb)),
            Isolation::NAME => Some(erase(isolation::territory)),
            SithVsRebels::NAME => Some(erase(sith_vs_rebels::evaluate)),
            Chess::NAME => Some(erase(chess::evaluate)),
            _ => None,
        },
    }
}

fn erase<G: Game>(evaluate: impl Fn(&G) -> i32 + Send + Sync + 'static) -> Box<dyn Any> {
    let evaluate: ScoreFn<G> = Box::new(evaluate);
    Box::new(evaluate)
}
