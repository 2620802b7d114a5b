//! Experiments on search and on games. They return figures and drawings, and print nothing.

pub mod balance;
mod depth;
mod duel;
mod error;
mod position;
mod referee_position;
mod svg;
pub mod tree;

pub use depth::{DepthRow, depth_against_time, textbook_searches};
pub use duel::{Duel, DuelGame, play_fixtures};
pub use error::LabError;
pub use position::{Position, legal_summary};
pub use referee_position::{RefereePosition, check_searchable};
