//! Pieces and moves, and how they map to those of cozy-chess.

use cozy_chess::{Board, Color, File, Piece};

use crate::{
    notation::{MoveText, Notation, display_as_text},
    outcome::Seat,
    square::Square,
};

/// A kind of chess piece.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ChessPiece {
    /// `P`.
    Pawn,
    /// `N`.
    Knight,
    /// `B`.
    Bishop,
    /// `R`.
    Rook,
    /// `Q`.
    Queen,
    /// `K`.
    King,
}

impl ChessPiece {
    /// In the order of cozy-chess.
    pub(super) const ALL: [Self; 6] = [
        Self::Pawn,
        Self::Knight,
        Self::Bishop,
        Self::Rook,
        Self::Queen,
        Self::King,
    ];

    /// Its letter in lower case.
    pub(super) fn letter(self) -> u8 {
        b"pnbrqk"[self as usize]
    }

    pub(super) fn of(piece: Piece) -> Self {
        Self::ALL[piece as usize]
    }

    pub(super) fn to_cozy(self) -> Piece {
        Piece::ALL[self as usize]
    }
}

/// A move as UCI writes it, such as `e2e4` or `e7e8q`. Castling is `e1g1`, and in Chess960 the king takes its rook.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct ChessMove(cozy_chess::Move);

impl ChessMove {
    /// The square that the piece leaves.
    pub fn from(self) -> Square {
        square_of(self.0.from)
    }

    /// The square that the move names second.
    pub fn to(self) -> Square {
        square_of(self.0.to)
    }

    /// What a pawn becomes.
    pub fn promotion(self) -> Option<ChessPiece> {
        self.0.promotion.map(ChessPiece::of)
    }

    /// The move that cozy-chess calls `mv` on `board`. To it, castling is always a king that takes its rook.
    #[inline]
    pub(super) fn of(mv: cozy_chess::Move, board: &Board, is_960: bool) -> Self {
        if is_960 || !board.colors(board.side_to_move()).has(mv.to) {
            return Self(mv);
        }
        let file = if mv.to > mv.from { File::G } else { File::C };
        Self(to_file(mv, file))
    }

    /// The reverse of [`Self::of`].
    #[inline]
    pub(super) fn to_cozy(self, board: &Board, is_960: bool) -> cozy_chess::Move {
        let Self(mv) = self;
        if is_960 || !board.pieces(Piece::King).has(mv.from) || mv.from.rank() != mv.to.rank() {
            return mv;
        }
        match (mv.from.file(), mv.to.file()) {
            (File::E, File::G) => to_file(mv, File::H),
            (File::E, File::C) => to_file(mv, File::A),
            _ => mv,
        }
    }
}

fn to_file(mv: cozy_chess::Move, file: File) -> cozy_chess::Move {
    let to = cozy_chess::Square::new(file, mv.to.rank());
    cozy_chess::Move { to, ..mv }
}

fn square_of(square: cozy_chess::Square) -> Square {
    Square::at(square.file() as u8, square.rank() as u8)
}

/// `None` beyond the board.
pub(super) fn cozy_square(square: Square) -> Option<cozy_chess::Square> {
    let file = File::try_index(square.file())?;
    Some(cozy_chess::Square::new(
        file,
        cozy_chess::Rank::try_index(square.rank())?,
    ))
}

pub(super) fn seat_of(color: Color) -> Seat {
    Seat::BOTH[color as usize]
}

pub(super) fn color_of(seat: Seat) -> Color {
    Color::ALL[seat.index()]
}

impl Notation for ChessMove {
    const FORMAT_HINT: &'static str = "a move is two squares and any promotion, such as e2e4 or e7e8q";

    fn parse(text: &str) -> Option<Self> {
        let square = |range| cozy_square(Square::parse(text.get(range)?)?);
        let promotion = match text.as_bytes().get(4..)? {
            [] => None,
            [letter] => Some(Piece::try_from(char::from(letter.to_ascii_lowercase())).ok()?),
            _ => return None,
        };
        Some(Self(cozy_chess::Move {
            from: square(0..2)?,
            to: square(2..4)?,
            promotion,
        }))
    }

    #[inline]
    fn text(self) -> MoveText {
        let squares = self.to().append_to(self.from().text());
        match self.promotion() {
            Some(piece) => squares.byte(piece.letter()),
            None => squares,
        }
    }

    #[inline]
    fn code(self) -> u16 {
        (self.0.from as u16) << 6 | self.0.to as u16
    }
}

display_as_text!(ChessMove);
