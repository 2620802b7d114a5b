//! The fairply arbiter: it referees games over WebSockets, keeps them in SQLite, and serves them over HTTP.
//!
//! This crate is internal to fairply and may change in any release. It knows no bot and launches nothing.
//! [`Server`] runs an arbiter, [`Arbiter`] steers it, and [`History`] reads a database with or without one.

mod access;
mod api;
mod arbiter;
mod config;
mod error;
mod export;
mod listener;
mod lobby;
mod memo;
mod outbox;
mod peer;
mod referee;
mod server;
mod session;
mod store;
mod time;
mod tls;
mod viewer;
mod web;

pub use access::{admin_token_path, new_token};
pub use arbiter::{Arbiter, BotStatus, Demand, Launch, Origin, Progress};
pub use config::{Access, Admin, Config, Ladder, Limits, Resume, Tls};
pub use error::{Error, Result};
pub use export::{csv_writer, games_csv};
pub use server::Server;
pub use store::{
    Attempt, Filter, Game, GamePage, History, PAGE_LIMIT, Played, RatingPoint, Record, ReportOptions, Restored,
    SqlRows, Tally, TokenBook, TokenEntry, TournamentEntry, TournamentPage, restore,
};
pub use viewer::Viewer;

/// The release, as `/health` and `welcome` give it.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
