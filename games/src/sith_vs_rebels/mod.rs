//! Sith vs Rebels: a row of pawns that promote, against kings that convert what has promoted.

mod options;
mod pieces;
mod position;

pub use pieces::{Piece, Step};
pub use position::SithVsRebels;
