//! Bots as they are typed: in an argument, or in the rows of a roster.

mod bot_arg;
mod entries;
mod launch;
mod mistakes;
mod roster_file;

pub use bot_arg::{BotArg, BotKind};
pub use entries::{add_bot, check_stored, needs_cores};
pub use launch::LaunchArgs;
pub use roster_file::RosterArgs;
