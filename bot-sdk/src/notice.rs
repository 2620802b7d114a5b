//! Telling the person who runs a bot what happened.

use std::{
    fmt,
    io::{self, Write},
};

use fairply_protocol::printable;

/// Writes one line to stderr. Unlike `eprintln!` it does not panic when that is closed.
pub(crate) fn notice(line: fmt::Arguments) {
    let text = format!("{}\n", printable(&line.to_string()));
    let _ = io::stderr().write_all(text.as_bytes());
}
