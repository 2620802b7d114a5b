//! The bots that a command launches: how they are typed, named, started and kept playing.

mod bot_arg;
mod interrupts;
mod options;
mod workers;

use std::io::Write;

pub use bot_arg::{BotArg, BotKind};
use fairply_protocol::printable;
pub use interrupts::Interrupts;
pub use options::LaunchArgs;
pub use workers::{Sparring, Worker, house_name};

/// Writes `text`, which may quote a program's output, to stderr. Its lines after the first are indented.
pub fn note(text: &str) {
    let lines: Vec<_> = text.lines().map(printable).collect();
    // With stderr closed there is nobody to tell.
    let _ = writeln!(std::io::stderr(), "{}", lines.join("\n    "));
}

/// Like [`note`], for something that is amiss.
pub fn warn(text: &str) {
    note(&format!("warning: {text}"));
}
