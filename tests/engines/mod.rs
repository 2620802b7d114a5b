//! Chess, UCI engines, books, PGN and tuning.

mod books;
mod commands;
mod faults;
mod real;
mod settings;
mod tuning;

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::Value;

use crate::support::Scratch;

/// A scratch folder with the engines `./new`, which has `body` for its hooks, and `./old`.
fn with_engines(body: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, body) in [("new", body), ("old", "")] {
        let path = scratch.write(name, format!("{}\n{body}\nplay\n", include_str!("engine.sh")));
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    scratch
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// A match of the two from the start position, with more `keys` for `./new` and more `flags`.
fn duel(keys: &str, flags: &str) -> String {
    format!(
        "run --game chess --engine cmd=./new {keys} --engine cmd=./old {flags} --opening-plies 0 --count-repeats \
         --concurrency 1"
    )
}

#[track_caller]
fn run(scratch: &Scratch, line: &str) -> Value {
    scratch.json(&words(line)).pop().unwrap()
}

/// The stored games, oldest first.
fn games(scratch: &Scratch) -> Vec<Value> {
    let mut games = scratch.json(&["history"]);
    games.reverse();
    games
}

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.dir().join(name)).unwrap()
}
