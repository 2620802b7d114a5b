//! Bots as they are typed: in an argument, or in the rows of a roster.

mod bot_arg;
mod engine;
mod engine_args;
mod entries;
mod hand_ins;
mod launch;
mod listed;
mod mistakes;
mod roster_file;

pub use bot_arg::{BotArg, BotKind};
pub use engine::{Engine, EngineTime};
pub use engine_args::EngineArgs;
pub use entries::{add_bot, add_bots_and_engines, check_stored, entry, needs_cores};
pub use launch::LaunchArgs;
pub use roster_file::RosterArgs;
