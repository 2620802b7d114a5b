//! House bots, Sokoban solvers and the search lab of fairply. This crate is internal.
//!
//! Search is generic over the game, and knows nothing of connections. House bots reach an arbiter through the public
//! SDK alone, as anyone's would.

pub mod catalogue;
pub mod eval;
mod house;
pub mod lab;
mod nim_perfect;
mod online;
mod pace;
pub mod search;
pub mod sokoban;
mod strategy;

pub use catalogue::set;
pub use house::HouseBot;
pub use strategy::{Lookahead, Player, Strategy};
