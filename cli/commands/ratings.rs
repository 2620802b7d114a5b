//! `fairply ratings`.

use anyhow::Result;
use fairply_competition::Anchor;
use fairply_store::Filter;

use crate::{
    game_args::GameArg,
    output::Format,
    report,
    source::{FilterArgs, SourceArgs},
};

/// Print one rating list from all the matching pairs, across tournaments
///
/// A pair, or set, counts when all its games pass the filters, and when its bots have not met on its opening before.
#[derive(Debug, clap::Args)]
#[command(mut_arg("game", |flag| flag.hide(true).conflicts_with("spec")), after_help = "Examples:
  fairply ratings connect4
  fairply ratings isolation --since 7d --anchor random=0 --csv")]
pub struct Args {
    /// The game
    #[arg(value_name = "GAME", required_unless_present = "game")]
    spec: Option<GameArg>,
    /// Fix this bot's rating, and give the others relative to it
    #[arg(long, value_name = "BOT=ELO")]
    anchor: Option<Anchor>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(args: Args) -> Result<()> {
    let mut filter: Filter = args.filters.into();
    filter.game = args.spec.map(|spec| spec.to_string()).or(filter.game);
    report::print_ratings(&args.source.open()?.ratings(&filter, args.anchor)?, args.format)
}
