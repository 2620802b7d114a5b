//! `fairply lab perft`.

use std::time::Instant;

use anyhow::Result;
use serde_json::json;

use super::common::{Start, milliseconds};
use crate::output::{json_line, say};

/// Count the move sequences of a given length, to check an implementation of the rules
///
/// A finished game is not extended. The count is the last line of the output.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab perft connect4 8
  fairply lab perft isolation 5 --moves \"d4 a1\" --divide")]
pub struct Args {
    #[command(flatten)]
    start: Start,
    /// The length of the sequences, in plies
    #[arg(value_parser = clap::value_parser!(u32).range(..=1000))]
    depth: u32,
    /// Also give the count for each first move, to find where two implementations part
    #[arg(long)]
    divide: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let position = args.start.position()?;
    let began = Instant::now();
    let mut divided = serde_json::Map::new();
    let nodes = if args.divide && args.depth > 0 {
        let mut total = 0;
        for mv in position.game().legal() {
            let mut next = position.clone();
            next.play(&mv)?;
            let nodes = next.perft(args.depth - 1);
            if !args.json {
                say!("{mv} {nodes}")?;
            }
            divided.insert(mv, nodes.into());
            total += nodes;
        }
        total
    } else {
        position.perft(args.depth)
    };
    if !args.json {
        return Ok(say!("{nodes}")?);
    }
    let time_ms = milliseconds(began.elapsed());
    let mut result = json!({"game": position.spec(), "depth": args.depth, "nodes": nodes, "time_ms": time_ms});
    if args.divide {
        result["moves"] = divided.into();
    }
    json_line(&result)
}
