//! Write a bot for the fairply match server.
//!
//! A bot is a function from a position to a move. A [`Client`] connects it to an arbiter, or speaks on stdio when
//! fairply launched the program, and does the rest: it reconnects, plays several games at once, and keeps a slow or
//! panicking game from harming the others.
//!
//! ```no_run
#![doc = include_str!("../examples/greedy.rs")]
//! ```
//!
//! | to write | implement, or pass a closure | and register it with |
//! |---|---|---|
//! | a bot for a game in [`games`] | [`Bot`] | [`Client::bot`] or [`Client::bot_factory`] |
//! | a bot for any game, a referee's included | a closure over [`Untyped`] | [`Client::untyped_bot`] or [`Client::untyped_bot_factory`] |
//! | a Sokoban solver | [`Solver`] | [`Client::solver`] |
//!
//! What these pages show is the stable API. Items that they hide belong to fairply itself, and may change in any
//! release.

#![warn(missing_docs)]

mod active_games;
mod bot;
mod bot_instance;
mod client;
mod error;
mod known_game;
#[doc(hidden)]
pub mod link;
mod notice;
mod readiness;
mod session;
#[cfg(feature = "source")]
#[doc(hidden)]
pub mod source;
mod turn;

pub use bot::{Bot, Solver, Untyped};
pub use client::Client;
pub use error::{Error, ErrorKind};
pub use fairply_games::{Game, Rng};
pub use fairply_protocol::Clock;
pub use serde_json::Value;
pub use session::LeaveHandle;
pub use turn::Turn;

/// The rules of the two-player games: the very ones that the arbiter enforces.
pub mod games {
    pub use fairply_games::{
        Column, Connect4, Game, GameVisitor, IllegalMove, Isolation, Nim, Outcome, Piece, Seat, SithVsRebels, Spec,
        SpecError, Square, Step, Take, TicTacToe,
        chess::{Chess, ChessMove, ChessPiece},
        visit_every_game,
    };
}

/// The rules of Sokoban.
pub mod sokoban {
    pub use fairply_games::{
        Metric,
        sokoban::{Blocked, Direction, Level, LevelError, Position, Solution, SolutionError, Step},
    };
}
