//! House bots and the search lab of fairply. This crate is internal.
//!
//! Search is generic over the game, and knows nothing of connections. House bots reach an arbiter through the public
//! SDK alone, as anyone's would.

pub mod catalogue;
pub mod eval;
mod house;
pub mod lab;
mod nim_perfect;
mod referee;
mod score;
mod sdk_bot;
pub mod search;
mod strategy;
mod time_management;

pub use catalogue::set;
pub use house::{HouseBot, RefereeGames};
pub use strategy::{Lookahead, Player, Strategy};
