//! `fairply standings`.

use anyhow::Result;
use fairply_competition::Anchor;
use fairply_store::ReportOptions;

use crate::{output::Format, report, source::SourceArgs};

/// Print a tournament's table
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply standings
  fairply standings --list
  fairply standings 9c41d7e2 --csv > standings.csv
  fairply standings final --server club.example.org --anchor random=0")]
pub struct Args {
    /// The tournament: its id, a unique start or end of it, or its name [default: the latest]
    id: Option<String>,
    /// List the tournaments instead, with the bots, builds and result of each match or test of two
    #[arg(long, conflicts_with_all = ["id", "anchor", "all_versions", "until"])]
    list: bool,
    /// With --csv, print a row for each bot and opponent instead of the standings
    #[arg(long, requires = "csv", conflicts_with = "list")]
    by_opponent: bool,
    #[command(flatten)]
    view: ViewArgs,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
}

/// How to present standings.
#[derive(Debug, clap::Args)]
pub struct ViewArgs {
    /// Fix this bot's rating, and give the others relative to it
    #[arg(long, value_name = "BOT=ELO")]
    anchor: Option<Anchor>,
    /// On a ladder, show every version and not only each bot's latest
    #[arg(long, visible_alias = "all")]
    all_versions: bool,
    /// Show a ladder as it stood at this time, such as 2027-03-31T23:59+02:00, a date in UTC, or an age such as 7d
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
}

impl From<ViewArgs> for ReportOptions {
    fn from(
        ViewArgs {
            anchor,
            all_versions,
            until,
        }: ViewArgs,
    ) -> Self {
        Self {
            anchor,
            all_versions,
            until,
        }
    }
}

pub fn run(args: Args) -> Result<()> {
    let source = args.source.open()?;
    if args.list {
        return report::print_list(&source.tournaments()?, args.format);
    }
    let tournament = source.tournament(args.id.as_deref(), &args.view.into())?;
    match args.by_opponent {
        true => report::print_by_opponent(&tournament),
        false => report::print(&tournament, args.format),
    }
}
