//! `fairply backup`.

use std::path::PathBuf;

use anyhow::Result;
use fairply_competition::wording::counted;
use fairply_protocol::printable;
use serde_json::json;

use crate::{
    output::{json_line, say},
    source::DbArg,
};

/// Copy the database to a new file, safely, also while an arbiter runs
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply backup week-3.db
  fairply backup /backups/class.db --db class.db")]
pub struct Args {
    /// The copy. It must not exist yet
    file: PathBuf,
    #[command(flatten)]
    db: DbArg,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let (runtime, history) = args.db.open()?;
    let games = runtime.block_on(history.backup(&args.file))?;
    let file = args.file.to_string_lossy();
    if args.json {
        return json_line(&json!({"file": file, "games": games}));
    }
    Ok(say!("wrote {}, with {}", printable(&file), counted(games, "game"))?)
}
