//! What bots and the arbiter say to each other: messages, clocks, names and addresses.
//!
//! This crate is internal to fairply and may change in any release. Bots are written against `fairply-sdk`.
//! It knows no game and does no I/O.

mod address;
mod clock;
mod duration;
mod from_arbiter;
mod from_bot;
mod player;
mod reason;
#[cfg(feature = "schema")]
mod schema;
mod size;
mod strict_json;
mod text;

pub use address::{Address, AddressError, DEFAULT_ADDRESS, DEFAULT_PORT};
pub use clock::{Clock, ClockError};
pub use duration::{DurationError, format_duration, parse_duration};
pub use from_arbiter::{ErrorCode, ErrorMessage, Feature, FromArbiter, GameOver, GameStart, Turn, Welcome};
pub use from_bot::{FromBot, Hello, Malformed, Move, Ready, Resign, Unreadable};
pub use player::{NameError, Player};
pub use reason::Reason;
#[cfg(feature = "schema")]
pub use schema::json_schema;
pub use size::{SizeError, parse_size};
pub use strict_json::strict_json;
pub use text::{excerpt, head, printable, shortened, spreadsheet_text, tail};

/// The version of the protocol that `hello` and `welcome` carry.
pub const PROTOCOL: u32 = 1;
