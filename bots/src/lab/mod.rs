//! Experiments on search and on games. They return figures and drawings, and print nothing.

pub mod balance;
mod depth;
mod duel;
mod error;
mod position;
mod referee_position;
mod svg;
pub mod tree;

pub use depth::{DepthRow, DepthRun, depth_against_time};
pub use duel::{Duel, DuelGame};
pub use error::LabError;
pub use position::{Position, legal_summary};
pub use referee_position::{RefereePosition, check_searchable};
