//! Playing with no arbiter: blocking code drives a match, and speaks to each program itself.

mod blocking;
mod bot;
mod games;
mod opening;
mod timed_match;

pub use blocking::BlockingProcess;
pub use bot::LocalBot;
pub use games::{LocalGame, LocalGames};
pub(crate) use opening::draw_opening;
pub use timed_match::LocalMatch;
