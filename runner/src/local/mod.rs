//! Playing with no arbiter: blocking code drives a match, and speaks to each program itself.

mod blocking;
mod bot;
mod opening;
mod self_play;
mod timed_match;

pub use blocking::BlockingProcess;
pub use bot::LocalBot;
pub(crate) use opening::draw_opening;
pub use self_play::{SelfPlay, SelfPlayGames};
pub use timed_match::LocalMatch;
