//! Experiments on search and on games. They return figures and drawings, and print nothing.

pub mod balance;
mod depth;
mod duel;
mod position;
mod svg;
pub mod tree;

pub use depth::{DepthRow, DepthRun, depth_against_time};
pub use duel::{Duel, Played};
pub use position::Position;

/// An experiment that cannot be run as it was asked for. The message names the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LabError(String);
