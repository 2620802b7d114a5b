//! Testing a referee.

mod dialogue;
mod random_game;
mod steps;
mod trials;

pub use steps::RefereeCheck;
