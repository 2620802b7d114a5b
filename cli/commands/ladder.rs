//! `fairply ladder`.

use anyhow::Result;

use super::standings::ViewArgs;
use crate::{game_args::GameArg, output::Format, report, source::SourceArgs};

/// Print a ladder's table
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply ladder isolation
  fairply ladder isolation --all-versions --anchor random=0
  fairply ladder isolation --until 2027-03-31T23:59+02:00
  fairply ladder nim:misere=true --server club.example.org --csv")]
pub struct Args {
    /// The ladder's game
    game: GameArg,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    report::print(
        &args.source.open()?.ladder(args.game.as_str(), &args.view.into())?,
        args.format,
    )
}
