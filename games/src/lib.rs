//! Rules and notation of fairply's games. This crate is internal: bot authors use `fairply-sdk`.
//!
//! The rules of a game are written once and seen two ways. Search is generic over [`Game`], and so runs on the
//! concrete position type; the arbiter holds a `Box<dyn AnyGame>`. A [`Spec`] leads to both.
//! Nothing here does I/O or knows the time.

mod any_game;
pub mod bits;
pub mod chess;
mod connect4;
mod erased;
mod game;
mod illegal_move;
mod in_a_row;
mod isolation;
mod nim;
pub mod notation;
pub mod options;
mod outcome;
mod perft;
mod registry;
mod rng;
mod sith_vs_rebels;
pub mod sokoban;
mod spec;
mod square;
pub mod text;
mod tictactoe;

pub use any_game::AnyGame;
pub use connect4::{Column, Connect4};
pub use game::Game;
pub use illegal_move::IllegalMove;
pub use in_a_row::InARow;
pub use isolation::Isolation;
pub use nim::{Nim, Take};
pub use options::SpecError;
pub use outcome::{DrawFacts, Ending, Outcome, Seat, UnknownOutcome};
pub use perft::perft;
pub use registry::{GameVisitor, Visitor, two_player_games, visit_every_game};
pub use rng::{Rng, mix};
pub use sith_vs_rebels::{Piece, SithVsRebels, Step};
pub use spec::{Metric, Spec};
pub use square::{Shape, Square};
pub use tictactoe::TicTacToe;

/// This crate's source, of which a starter bot carries a copy.
#[cfg(feature = "source")]
pub static SOURCE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
