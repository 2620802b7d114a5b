//! The pieces and their moves.

use crate::{
    notation::{MoveText, Notation, display_as_text},
    square::Square,
};

/// A piece of [`SithVsRebels`](crate::SithVsRebels).
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Piece {
    /// Seat 0's pawn.
    Rebel,
    /// A Rebel that has reached the top rank.
    Jedi,
    /// Seat 1's piece.
    Sith,
}

impl Piece {
    pub(super) const ALL: [Piece; 3] = [Piece::Rebel, Piece::Jedi, Piece::Sith];

    /// The letter of the piece in a layout and in the protocol's `state`.
    pub(super) fn symbol(self) -> u8 {
        match self {
            Piece::Rebel => b'R',
            Piece::Jedi => b'J',
            Piece::Sith => b'S',
        }
    }
}

/// A move of [`SithVsRebels`](crate::SithVsRebels), written as in `a1a2`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Step {
    pub(super) from: Square,
    pub(super) to: Square,
}

impl Step {
    /// Where the piece stands.
    #[inline]
    pub const fn from(self) -> Square {
        self.from
    }

    /// Where it goes.
    #[inline]
    pub const fn to(self) -> Square {
        self.to
    }
}

impl Notation for Step {
    const FORMAT_HINT: &'static str = "a move is two squares, such as a1a2";

    fn parse(text: &str) -> Option<Self> {
        let (from, to) = text.split_at(text.rfind(|c: char| c.is_ascii_alphabetic())?);
        Some(Self {
            from: Square::parse(from)?,
            to: Square::parse(to)?,
        })
    }

    #[inline]
    fn text(self) -> MoveText {
        self.to.append_to(self.from.text())
    }

    #[inline]
    fn code(self) -> u16 {
        self.from.code() << 8 | self.to.code()
    }
}

display_as_text!(Step);

/// The chess piece that a Jedi moves as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Movement {
    Queen,
    Rook,
    Bishop,
    King,
    Knight,
}
