//! Standard algebraic notation, as PGN has it.

use cozy_chess::{Board, Color, Move, Piece, util};

use super::position::Chess;
use crate::{game::Game, illegal_move::IllegalMove};

/// The legal move that `text` names. It may have marks such as `+` and `!?`, and zeros for castling.
pub(super) fn read(board: &Board, text: &str) -> Option<Move> {
    let plain = match text.trim_end_matches(['+', '#', '!', '?']) {
        "0-0" => "O-O",
        "0-0-0" => "O-O-O",
        other => other,
    };
    let mv = util::parse_san_move(board, plain).ok()?;
    // cozy-chess would take `d5` for `exd5`.
    let is_capture_by_pawn = board.pieces(Piece::Pawn).has(mv.from) && mv.from.file() != mv.to.file();
    (!is_capture_by_pawn || plain.starts_with(char::from(mv.from.file()))).then_some(mv)
}

/// Turns the moves of a game into SAN, one after the other.
#[derive(Debug)]
pub struct SanWriter(Chess);

impl SanWriter {
    /// For a game that starts from `start`.
    pub fn new(start: Chess) -> Self {
        Self(start)
    }

    /// The number of the next move, and whether it is White's.
    pub fn next_move(&self) -> (u16, bool) {
        let board = &self.0.board;
        (board.fullmove_number(), board.side_to_move() == Color::White)
    }

    /// Plays the move that UCI writes as `text`, and gives its SAN.
    pub fn play(&mut self, text: &str) -> Result<String, IllegalMove> {
        let Self(position) = self;
        let mv = position.parse_legal(text)?;
        let san = util::display_san_move(&position.board, mv.to_cozy(&position.board, position.is_960)).to_string();
        position.play_unchecked(mv);
        Ok(san)
    }
}
