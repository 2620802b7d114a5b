//! Squares, and the rectangular boards that they lie on.

use std::fmt;

use crate::notation::{MoveText, Notation, display_as_text, parse_number};

/// The longest side of any board.
pub(crate) const MAX_SIDE: u8 = 15;

/// A square such as `b2`. Files and ranks count from 0 at the bottom left, so `b2` is file 1, rank 1.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Square(
    /// 16 × rank + file.
    pub(crate) u8,
);

impl Square {
    /// The square on `file` and `rank`, or `None` beyond the largest board.
    pub fn new(file: usize, rank: usize) -> Option<Square> {
        (file.max(rank) < usize::from(MAX_SIDE)).then(|| Square::at(file as u8, rank as u8))
    }

    #[inline]
    pub(crate) const fn at(file: u8, rank: u8) -> Square {
        Square(rank << 4 | file)
    }

    /// 0 for file `a`.
    #[inline]
    pub const fn file(self) -> usize {
        (self.0 & 15) as usize
    }

    /// 0 for rank 1.
    #[inline]
    pub const fn rank(self) -> usize {
        (self.0 >> 4) as usize
    }

    #[inline]
    pub(crate) fn append_to(self, text: MoveText) -> MoveText {
        text.byte(b'a' + self.file() as u8).number(self.rank() + 1)
    }
}

impl Notation for Square {
    const FORMAT_HINT: &'static str = "a move is a square, such as b2";

    fn parse(text: &str) -> Option<Self> {
        let file = text.bytes().next()?.to_ascii_lowercase().checked_sub(b'a')?;
        let rank = parse_number(text.get(1..)?)?.checked_sub(1)?;
        Square::new(file.into(), rank.into())
    }

    #[inline]
    fn text(self) -> MoveText {
        self.append_to(MoveText::default())
    }

    #[inline]
    fn code(self) -> u16 {
        self.0.into()
    }
}

display_as_text!(Square);

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The size of a board.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shape {
    pub(crate) width: u8,
    pub(crate) height: u8,
}

impl Shape {
    pub(crate) fn area(self) -> u32 {
        u32::from(self.width) * u32::from(self.height)
    }

    #[inline]
    pub(crate) fn contains(self, square: Square) -> bool {
        square.file() < self.width.into() && square.rank() < self.height.into()
    }

    /// Appends `{"board":[...]}`, top rank first.
    pub(crate) fn write_board(self, out: &mut Vec<u8>, symbol: impl Fn(Square) -> u8) {
        out.extend_from_slice(br#"{"board":[""#);
        for rank in (0..self.height).rev() {
            out.extend((0..self.width).map(|file| symbol(Square::at(file, rank))));
            out.extend(if rank > 0 { *br#"",""# } else { *br#""]}"# });
        }
    }

    /// Where [`Self::write_board`] puts the symbol of `square`, from its first byte.
    pub(crate) fn place_in_board(self, square: Square) -> usize {
        let ranks_above = usize::from(self.height) - 1 - square.rank();
        br#"{"board":[""#.len() + ranks_above * (usize::from(self.width) + br#"",""#.len()) + square.file()
    }

    /// The symbols of one rank, spaced out for a terminal.
    pub(crate) fn draw_rank(self, rank: u8, symbol: impl Fn(Square) -> u8) -> String {
        (0..self.width)
            .flat_map(|file| [' ', symbol(Square::at(file, rank)).into()])
            .collect()
    }

    /// The board with its rank numbers and file letters.
    pub(crate) fn draw(self, symbol: impl Fn(Square) -> u8) -> String {
        let mut text = String::new();
        for rank in (0..self.height).rev() {
            text += &format!("{:2}{}\n", rank + 1, self.draw_rank(rank, &symbol));
        }
        let file_letters = self.draw_rank(0, |square| b'a' + square.file() as u8);
        format!("{text}  {file_letters}")
    }
}
