//! `fairply restore`.

use std::path::PathBuf;

use anyhow::Result;
use fairply_competition::wording::counted;
use fairply_protocol::printable;
use fairply_store::History;
use serde_json::json;

use crate::{
    failure::usage,
    output::{json_line, say},
    prompt::confirmed,
    source::{DbArg, runtime},
};

/// Put a backup in the place of the database, and keep the old files aside
///
/// Stop the arbiter first. Do not copy a backup over the database by hand: the old log beside it would damage it.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply restore week-3.db
  fairply restore /backups/class.db --db class.db --yes")]
pub struct Args {
    /// The backup. It is only read
    file: PathBuf,
    #[command(flatten)]
    db: DbArg,
    /// Replace the database without asking
    #[arg(long, short)]
    yes: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let runtime = runtime()?;
    let db = args.db.path();
    if !args.file.exists() {
        return Err(usage(format!(
            "there is no backup at {}; check the path",
            args.file.display()
        )));
    }
    let backup = runtime.block_on(History::open(&args.file))?;
    let file = args.file.to_string_lossy();
    let shown_db = db.to_string_lossy();
    let question = format!(
        "Replace {shown_db} with {file}? All that happened since that backup is undone: games, and also revoked tokens, \
         withdrawals and closed ladders."
    );
    if db.exists() && !args.yes && !confirmed(&printable(&question))? {
        return Err(usage(
            "nothing was changed; answer y, or add --yes, to restore the backup",
        ));
    }
    let restored = runtime.block_on(fairply_store::restore(&backup, &db))?;
    let kept_as = restored.kept_as.as_ref().map(|path| path.to_string_lossy());
    if args.json {
        return json_line(&json!({"db": shown_db, "games": restored.games, "kept_as": kept_as}));
    }
    say!(
        "restored {}, with {}",
        printable(&shown_db),
        counted(restored.games, "game")
    )?;
    if let Some(kept_as) = kept_as {
        say!("the old database is kept as {}", printable(&kept_as))?;
    }
    Ok(())
}
