//! `fairply grades`.

use anyhow::Result;
use fairply_competition::{Anchor, Status};
use fairply_protocol::{head, printable};
use fairply_store::ReportOptions;

use crate::{
    notes::{note, warn},
    output::{Format, Table, json_line},
    source::SourceArgs,
};

/// Print a row for each person on the class list, or on a run's roster, with how their bot did
///
/// Those who are absent have a row too. On an arbiter this needs the admin token.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply grades \"isolation ladder\" --anchor random=0 --csv > grades.csv
  fairply grades")]
pub struct Args {
    /// The tournament or ladder: its id, a unique start or end of it, or its name [default: the latest]
    tournament: Option<String>,
    /// Fix this bot's rating, and give the others relative to it
    #[arg(long, value_name = "BOT=ELO")]
    anchor: Option<Anchor>,
    /// Grade a ladder as it stood at this time, such as 2027-03-31T23:59+02:00
    #[arg(long, value_name = "TIME")]
    until: Option<String>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let options = ReportOptions {
        anchor: args.anchor,
        until: args.until,
        all_versions: false,
    };
    let grades = args.source.open()?.grades(args.tournament.as_deref(), &options)?;
    if args.tournament.is_none() {
        note(&format!(
            "grading the latest, which is `{}`",
            printable(&grades.tournament_name)
        ));
    }
    if grades.status == Status::Running && options.until.is_none() {
        warn("it is still being played, so these grades may change");
    }
    for warning in &grades.warnings {
        warn(warning);
    }
    if args.format.json {
        return grades.grades.iter().try_for_each(json_line);
    }
    let (header, rows) = grades.table();
    let mut table = Table::new(&header);
    let hash_column = header
        .iter()
        .rposition(|name| name == "sha256")
        .filter(|_| !args.format.csv);
    for mut row in rows {
        if let Some(cell) = hash_column.map(|column| &mut row[column]) {
            *cell = head(cell, 12).to_owned();
        }
        table.row(row);
    }
    table.print(args.format)
}
