//! The bots that a command launches: how they are typed, named, started and kept playing.

mod bot_arg;
mod builds;
mod crew;
mod field;
mod host;
mod interrupts;
mod lineup;
mod muster;
mod options;
mod progress;
mod roster;
mod slips;
mod workers;

use std::io::Write;

pub use bot_arg::{BotArg, BotKind};
pub use builds::Builds;
use fairply_protocol::printable;
pub use host::{End, Host, Mustered, StoredLaunch};
pub use interrupts::Interrupts;
pub use lineup::{Entry, Lineup, Source};
pub use options::LaunchArgs;
pub use roster::RosterArgs;
pub use workers::{Sparring, Worker, house_name};

/// The cores that this process may use.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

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

/// What a suggested command needs at its end to find the database `db`.
pub fn db_flag(db: &std::path::Path) -> String {
    let default = std::env::var_os("FAIRPLY_DB").unwrap_or_else(|| "fairply.db".into());
    let path = db.to_string_lossy();
    match path.chars().all(|c| c.is_alphanumeric() || "/._-:".contains(c)) {
        _ if db == default => String::new(),
        true => format!(" --db {path}"),
        false if cfg!(windows) => format!(" --db \"{path}\""),
        false => format!(" --db '{}'", path.replace('\'', r"'\''")),
    }
}

/// `games`, or as many as the limit on open files allows when each needs `processes`.
pub fn games_within_file_limit(games: usize, processes: usize) -> usize {
    let allowed = (fairply_runner::max_processes() / processes).max(1);
    if allowed < games {
        warn(&format!(
            "the limit on open files lowers the games at once from {games} to {allowed}; raise it with `ulimit -n`"
        ));
    }
    games.min(allowed)
}
