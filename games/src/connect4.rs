//! Connect Four, on any board and for any length of line.

use std::fmt;

use crate::{
    bits::{Bits, by_size},
    game::Game,
    in_a_row::{InARow, board_accessors},
    notation::{MoveText, Notation, display_as_text, parse_number},
    options::{Options, SpecError},
    outcome::{GameStatus, Outcome},
    square::{Shape, Square},
};

/// A move of [`Connect4`]: the column to drop a piece into. Its text counts from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Column(u16);

impl Column {
    /// The column's file, counted from 0 as in [`Square`].
    #[inline]
    pub const fn file(self) -> usize {
        self.0 as usize
    }
}

impl Notation for Column {
    const FORMAT_HINT: &'static str = "a move is a column number, such as 4";

    fn parse(text: &str) -> Option<Self> {
        parse_number(text)?.checked_sub(1).map(Self)
    }

    #[inline]
    fn text(self) -> MoveText {
        MoveText::default().number(self.file() + 1)
    }

    #[inline]
    fn code(self) -> u16 {
        self.0
    }
}

display_as_text!(Column);

/// A position of `connect4`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Connect4(InARow);

board_accessors!(Connect4);

impl Game for Connect4 {
    const NAME: &'static str = "connect4";
    const OPENING_PLIES: u32 = 4;
    type Move = Column;

    fn set_up(options: &mut Options, status: GameStatus) -> Result<Self, SpecError> {
        let width = options.number("width", 7, 4..=10)?;
        let height = options.number("height", 6, 4..=10)?;
        InARow::set_up(options, status, Shape { width, height }, 4).map(Self)
    }

    #[inline]
    fn status(&self) -> &GameStatus {
        &self.0.status
    }

    #[inline]
    fn for_each_move(&self, mut visit: impl FnMut(Column)) {
        by_size!(self.0.shape, N => {
            let free_in_top_rank = self.0.free::<N>() & Bits::rank(self.height() - 1);
            for square in free_in_top_rank {
                visit(Column(square.file() as u16));
            }
        });
    }

    fn why_illegal(&self, column: Column) -> Option<&'static str> {
        if column.file() >= self.width() {
            return Some("the board has no such column");
        }
        let top = Square::at(column.0 as u8, self.0.shape.height - 1);
        self.at(top).is_some().then_some("that column is full")
    }

    #[inline]
    fn play_unchecked(&mut self, column: Column) {
        by_size!(self.0.shape, N => self.0.place(self.0.drop_squares::<N>() & Bits::file(column.file())));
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

impl fmt::Display for Connect4 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for rank in (0..self.0.shape.height).rev() {
            writeln!(f, "{}", self.0.shape.draw_rank(rank, |square| self.0.symbol(square)))?;
        }
        for column in 1..=self.width() {
            write!(f, " {column}")?;
        }
        Ok(())
    }
}
