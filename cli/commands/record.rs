//! `fairply record`.

use anyhow::Result;
use fairply_server::{Filter, Record, Tally};

use crate::{
    fleet::note,
    output::{Format, Table, json_line},
    source::{FilterArgs, SourceArgs},
};

/// Print a bot's head-to-head record against each opponent
#[derive(Debug, clap::Args)]
#[command(mut_arg("bot", |flag| flag.hide(true).conflicts_with("name")), after_help = "Examples:
  fairply record ab3
  fairply record ada@2 --opponent ada@1 --game isolation")]
pub struct Args {
    /// The bot. A bare name gives a row for each of its versions
    name: String,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(args: Args) -> Result<()> {
    let records = args.source.open()?.record(&Filter { bot: Some(args.name), ..args.filters.into() })?;
    if args.format.json {
        return records.iter().try_for_each(json_line);
    }
    if records.is_empty() {
        note("no stored game matches; `fairply history` shows what there is");
    }
    let share = |tally: &Tally| match tally.games {
        0 => String::new(),
        games => format!("{:.1}%", 100.0 * tally.points / games as f64),
    };
    let header = ["bot", "opponent", "games", "wins", "draws", "losses", "forfeits", "score", "in seat 0", "in seat 1"];
    let mut table = Table::new(header);
    for Record { bot, opponent, total, seats } in records {
        let counts =
            [total.games, total.wins, total.draws, total.losses, total.forfeits].map(|count| count.to_string());
        table.row([bot, opponent].into_iter().chain(counts).chain([&total, &seats[0], &seats[1]].map(share)));
    }
    table.print(args.format)
}
