//! `fairply record`.

use anyhow::Result;
use fairply_competition::wording::score;
use fairply_store::{Filter, Record, Tally};

use crate::{
    output::{Format, Table, json_line},
    source::{FilterArgs, SourceArgs, note_no_match},
};

/// Print a bot's head-to-head record against each opponent
///
/// Its attempts at Sokoban levels make one more row, in which a solved level is a win. With more than two seats, it
/// wins against each opponent that it is placed above.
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
    let filter = Filter {
        bot: Some(args.name),
        ..args.filters.for_format(args.format)
    };
    let records = args.source.open()?.record(&filter)?;
    if records.is_empty() {
        note_no_match(&filter);
    }
    if args.format.json {
        return records.iter().try_for_each(json_line);
    }
    let share = |tally: &Tally| match tally.games {
        0 => String::new(),
        games => format!("{:.1}%", 100.0 * tally.points / games as f64),
    };
    let header = [
        "bot",
        "opponent",
        "games",
        "wins",
        "draws",
        "losses",
        "forfeits",
        "score",
        "in seat 0",
        "in seat 1",
    ];
    // A built-in game has only the points as its scores, and no third seat.
    let has_scores = |Record { total, seats, .. }: &Record| {
        seats.len() > 2
            || total
                .mean_score
                .is_some_and(|mean| (mean - total.points / total.games as f64).abs() > 1e-9)
    };
    let means = if args.format.csv || records.iter().any(has_scores) {
        2
    } else {
        0
    };
    let mut table = Table::new(
        header
            .into_iter()
            .chain(["mean score", "mean place"].into_iter().take(means)),
    );
    for record in records {
        let Record {
            bot,
            opponent,
            total,
            seats,
        } = record.clone();
        let counts =
            [total.games, total.wins, total.draws, total.losses, total.forfeits].map(|count| count.to_string());
        let opponent = if opponent.is_empty() && !args.format.csv {
            if has_scores(&record) { "(alone)" } else { "(levels)" }.to_owned()
        } else {
            opponent
        };
        let shares = [Some(&total), seats.first(), seats.get(1)].map(|tally| tally.map(share).unwrap_or_default());
        let means = [total.mean_score, total.mean_place]
            .map(|mean| mean.map(score).unwrap_or_default())
            .into_iter()
            .take(means);
        table.row([bot, opponent].into_iter().chain(counts).chain(shares).chain(means));
    }
    table.print(args.format)
}
