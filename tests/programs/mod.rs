//! `run`, `demo`, `bot` and `check`, with real child processes.

mod demo;
mod files;
mod house;
mod lists;
mod record;
mod tls;

// These launch shell scripts.
#[cfg(unix)]
mod builds;
#[cfg(unix)]
mod check;
#[cfg(unix)]
mod check_referee;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod gate;
#[cfg(unix)]
mod host_faults;
#[cfg(unix)]
mod lifetime;
#[cfg(unix)]
mod naming;
#[cfg(unix)]
mod progress;
#[cfg(unix)]
mod python;
#[cfg(unix)]
mod remote;
#[cfg(unix)]
mod resume;
#[cfg(unix)]
pub mod script;
#[cfg(unix)]
mod slurm;
#[cfg(unix)]
mod unreadable;

use crate::support::Scratch;
use serde_json::Value;

/// The words of `flags`, and then each of `bots` behind a `--bot`.
fn run_args<'a>(flags: &'a str, bots: &[&'a str]) -> Vec<&'a str> {
    ["run"]
        .into_iter()
        .chain(flags.split_whitespace())
        .chain(bots.iter().flat_map(|bot| ["--bot", bot]))
        .collect()
}

/// The tournament that a run prints.
#[track_caller]
fn run(scratch: &Scratch, flags: &str, bots: &[&str]) -> Value {
    scratch.json(&run_args(flags, bots)).remove(0)
}

#[track_caller]
pub fn standing<'a>(tournament: &'a Value, bot: &str) -> &'a Value {
    let rows = tournament["standings"].as_array().unwrap();
    rows.iter()
        .find(|row| row["bot"] == bot)
        .unwrap_or_else(|| panic!("{bot} is not in {rows:?}"))
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts.iter() {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}
