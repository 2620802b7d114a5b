//! What bots, referees and the arbiter say to each other: messages, clocks, names and addresses.
//!
//! This crate is internal to fairply and may change in any release. Bots are written against `fairply-sdk`.
//! It knows no game and does no I/O.

mod address;
mod clock;
mod duration;
mod from_arbiter;
mod from_bot;
mod parse;
mod player;
mod reason;
mod referee;
#[cfg(test)]
mod schema;
mod size;
mod strict_json;
mod text;
mod version;

pub use address::{Address, AddressError, DEFAULT_ADDRESS, DEFAULT_PORT};
pub use clock::{Clock, ClockError};
pub use duration::{DurationError, format_duration, parse_duration};
pub use from_arbiter::{
    BotOptions, ErrorCode, ErrorMessage, Feature, FromArbiter, GameOver, GameStart, NewMove, Turn, Welcome,
};
pub use from_bot::{FromBot, Hello, Move, Ready, Resign, Unreadable};
pub use parse::Malformed;
pub use player::{NameError, Player};
pub use reason::Reason;
pub use referee::{
    Ask, Frame, FromReferee, Illegal, Over, RankBy, RefereeError, RefereeHello, RefereeMove, RefereeTurn, ToReferee,
};
pub use size::{SizeError, parse_size};
pub use strict_json::strict_json;
pub use text::{excerpt, grouped, head, printable, short_excerpt, shortened, spreadsheet_text, tail};
pub use version::PROTOCOL;

/// This crate's source, of which a starter bot carries a copy.
#[cfg(feature = "source")]
pub static SOURCE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
