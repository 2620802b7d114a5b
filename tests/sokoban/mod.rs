//! Sokoban through the real binary: `solve`, `verify`, the keyboard game, and contests with `run` and `serve`.

mod history;
mod keyboard;
mod run;
mod served;
mod solve;
mod verify;

use std::{io::Write, process::Stdio};

use crate::support::Scratch;
use serde_json::Value;

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/levels/examples.xsb");

/// Level 1 takes `rRR`, and level 4 `LulDD`. Level 2 is refused, and level 3 has no solution.
const LEVELS: &str = "\
; Corridor
#######
#@ $ .#
#######

; Lopsided
######
#@$$.#
######

; Cornered
#####
#$@.#
#####

; Bend
#####
#   #
# $@#
#   #
#. ##
#####
";

/// A clock that no small level can run out, however busy the machine is.
const AMPLE: &str = "10m";

/// A folder that holds [`LEVELS`] as `levels.xsb`.
fn with_levels() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("levels.xsb", LEVELS);
    scratch
}

/// The values of `keys` in each row, as one JSON array of arrays.
fn columns<'a>(rows: impl IntoIterator<Item = &'a Value>, keys: &[&str]) -> Value {
    rows.into_iter()
        .map(|row| keys.iter().map(|&key| row[key].clone()).collect::<Value>())
        .collect()
}

/// The stdout of a command that must succeed when it is given `input`.
#[track_caller]
fn piped(scratch: &Scratch, args: &[&str], input: &str) -> String {
    let mut child = scratch
        .command(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{args:?}: {}", output.status);
    String::from_utf8(output.stdout).unwrap()
}
