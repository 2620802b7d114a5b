//! Tic-Tac-Toe, on any board and for any length of line.

use std::fmt;

use crate::{
    bits::{Bits, by_size},
    game::Game,
    in_a_row::{InARow, board_accessors},
    options::{Options, SpecError},
    outcome::{GameStatus, Outcome},
    square::{MAX_SIDE, Shape, Square},
};

/// A position of `tictactoe`. A move is the [`Square`] to mark.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct TicTacToe(InARow);

board_accessors!(TicTacToe);

impl Game for TicTacToe {
    const NAME: &'static str = "tictactoe";
    const OPENING_PLIES: u32 = 2;
    type Move = Square;

    fn set_up(options: &mut Options, status: GameStatus) -> Result<Self, SpecError> {
        let width = options.number("width", 3, 3..=MAX_SIDE)?;
        let height = options.number("height", 3, 3..=MAX_SIDE)?;
        InARow::set_up(options, status, Shape { width, height }, 3).map(Self)
    }

    #[inline]
    fn status(&self) -> &GameStatus {
        &self.0.status
    }

    #[inline]
    fn for_each_move(&self, visit: impl FnMut(Square)) {
        by_size!(self.0.shape, N => self.0.free::<N>().into_iter().for_each(visit));
    }

    fn why_illegal(&self, square: Square) -> Option<&'static str> {
        if !self.0.shape.contains(square) {
            return Some("that square is off the board");
        }
        self.at(square).is_some().then_some("that square is taken")
    }

    #[inline]
    fn play_unchecked(&mut self, square: Square) {
        by_size!(self.0.shape, N => self.0.place(Bits::<N>::of(square)));
    }

    #[inline]
    fn key(&self) -> u64 {
        self.0.key()
    }

    #[inline]
    fn plies_left_by_rules(&self) -> u32 {
        self.0.free_count()
    }

    fn write_state(&self, out: &mut Vec<u8>) {
        self.0.write_state(out);
    }

    fn describe_outcome(&self, outcome: Outcome) -> String {
        self.0.describe_outcome(outcome)
    }
}

impl fmt::Display for TicTacToe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.shape.draw(|square| self.0.symbol(square)))
    }
}
