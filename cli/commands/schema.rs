//! `fairply schema`.

use anyhow::Result;

use crate::output::say;

/// Print the JSON Schema of the bot protocol
///
/// `#/$defs/FromBot` describes what a bot may send, and `#/$defs/FromArbiter` what it receives.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply schema > protocol.schema.json
  fairply schema --json | jq '.\"$defs\".Turn.required'")]
pub struct Args {
    /// Print it on one line
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    // A test of the protocol crate keeps this file current.
    let schema: serde_json::Value = serde_json::from_str(include_str!("../../docs/protocol.schema.json"))?;
    Ok(if args.json {
        say!("{schema}")
    } else {
        say!("{schema:#}")
    }?)
}
