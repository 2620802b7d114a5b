//! Chess and Chess960, with their notations. The moves come from cozy-chess, whose types stay inside this module.

mod book;
mod fen;
mod moves;
mod pgn_reader;
mod position;
mod san;

pub use book::{BookError, BookOpening, BookReader};
pub use moves::{ChessMove, ChessPiece};
pub use position::Chess;
pub use san::SanWriter;
