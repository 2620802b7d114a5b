//! The match: a state machine that collects moves, has the rules judge them, and keeps the clocks and the record.

mod inputs;
mod messages;
mod opening;
mod queries;
mod scoring;
mod state;

pub use inputs::{Next, Silence, StaleMove, match_id};
pub use queries::PublicView;
pub use state::Match;
