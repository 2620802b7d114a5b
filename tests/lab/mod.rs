//! The lab, `play` and the house bots, through the real binary.

mod balance;
mod book;
mod house;
mod play;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
pub mod referee;
#[cfg(unix)]
mod referee_bots;
#[cfg(unix)]
mod referee_lab;
#[cfg(unix)]
mod referee_play;
mod search;
mod tree;

use crate::support::Scratch;
use serde_json::Value;

/// No search of a fixed size comes near this, however busy the machine.
const AMPLE: &str = "10m";

/// The words of a command line that needs no quoting.
fn words(line: &str) -> Vec<&str> {
    line.split(' ').collect()
}

/// The one object that a command prints when given `--json`.
#[track_caller]
fn object(args: &[&str]) -> Value {
    let [object] = Scratch::new().json(args).try_into().unwrap();
    object
}

/// Each command line must fail as wrong usage, with a message that holds its text.
#[track_caller]
fn refuses(cases: &[(&[&str], &str)]) {
    let scratch = Scratch::new();
    for (args, text) in cases {
        let message = scratch.fails(2, args);
        assert!(message.contains(text), "{args:?}: {message}");
    }
}

/// A house bot as a program like anybody's.
fn as_program(bot: &str) -> String {
    format!("\"{}\" bot {bot}", env!("CARGO_BIN_EXE_fairply"))
}

/// The texts of an SVG file, which must be well-formed.
fn svg_texts(path: &std::path::Path) -> Vec<String> {
    let svg = std::fs::read_to_string(path).unwrap();
    let mut reader = quick_xml::Reader::from_str(&svg);
    let mut texts = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            quick_xml::events::Event::Eof => return texts,
            quick_xml::events::Event::Text(text) => texts.push(text.to_string()),
            _ => {}
        }
    }
}
