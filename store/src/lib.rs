//! The database: all the SQL, and who may see what of it.
//!
//! This crate is internal to fairply and may change in any release. One [`Writer`] commits each [`Batch`]. A [`History`]
//! reads, with or without an arbiter running, and never changes the file, whichever schema it has.

mod attempts;
mod backup;
mod batch;
mod columns;
mod error;
mod export;
mod file;
mod filter;
mod frames;
mod game;
mod game_keys;
mod games;
mod history;
mod ids;
mod pgn;
mod pooling;
mod ratings;
mod records;
mod replay;
mod rows;
mod selection;
mod side_files;
mod sql;
mod starts;
mod tokens;
mod tournament_list;
mod tournaments;
mod transaction;
mod upgrade;
mod viewer;
mod writer;

pub use attempts::Attempt;
pub use backup::{Restored, restore};
pub use batch::{Batch, FinishedGame, FinishedSeat, PlayerRow, RatingRow, RefereeRecord, TournamentRow};
pub use columns::rfc3339;
pub use error::{Error, RESTORE, Result};
pub use export::{csv_writer, games_csv, games_json};
pub use filter::Filter;
pub use game::{Game, GamePage};
pub use games::PAGE_LIMIT;
pub use history::History;
pub use ids::{PlayerId, TournamentSeq};
pub use pgn::{TOURNAMENT_TAG, games_pgn};
pub use ratings::RatingPoint;
pub use records::{Against, Record, SeatRecord, Tally};
pub use replay::Replay;
pub use selection::SeatOutcome;
pub use side_files::beside;
pub use sql::SqlRows;
pub use tokens::{TokenBook, TokenEntry, TokenHash, Tokens, new_token, random_bytes};
pub use tournament_list::{TournamentEntry, TournamentPage};
pub use tournaments::{Attendance, ReportOptions, ResumedTournament, StoredTournament};
pub use upgrade::UpgradeProgress;
pub use viewer::Viewer;
pub use writer::Writer;
