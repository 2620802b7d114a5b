//! `fairply standings`.

use anyhow::Result;
use fairply_competition::{Anchor, wording::short_time};
use fairply_store::{ReportOptions, TournamentEntry};

use crate::{
    output::{Format, Table, json_line, short_id},
    report,
    source::SourceArgs,
};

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
    /// List the tournaments instead
    #[arg(long, conflicts_with_all = ["id", "anchor", "all_versions", "until"])]
    list: bool,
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
        return print_list(&source.tournaments()?, args.format);
    }
    report::print(&source.tournament(args.id.as_deref(), &args.view.into())?, args.format)
}

pub fn print_list(tournaments: &[TournamentEntry], format: Format) -> Result<()> {
    if format.json {
        return tournaments.iter().try_for_each(json_line);
    }
    let mut table = Table::new([
        "id",
        if format.csv { "created_at" } else { "created (UTC)" },
        "name",
        "game",
        "format",
        "clock",
        "status",
    ]);
    for TournamentEntry {
        id,
        created_at,
        name,
        game,
        format: kind,
        clock,
        status,
        ..
    } in tournaments
    {
        let (id, time) = if format.csv {
            (id.as_str(), created_at.clone())
        } else {
            (short_id(id), short_time(created_at))
        };
        table.row([id, &time, name, game.as_str(), kind.as_str(), clock, status.as_str()]);
    }
    table.print(format)
}
