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
    let schema = fairply_protocol::json_schema();
    Ok(if args.json { say!("{schema}") } else { say!("{schema:#}") }?)
}
