//! `fairply lab depth`.

mod program;
mod rows;

use std::collections::BTreeSet;

use anyhow::Result;
use fairply_bots::{
    Strategy,
    lab::{DepthRow, Position, depth_against_time, textbook_searches},
    search::MAX_DEPTH,
};
use fairply_protocol::{Clock, format_duration, printable};
use serde_json::json;

use self::rows::{Row, Run};
use super::common::{Evaluation, Start, milliseconds, value_in_words};
use crate::{
    bot_args::{BotArg, BotKind},
    failure::usage,
    output::{Format, Table, json_line, say},
};

/// Compare how deep minimax, alpha-beta, and alpha-beta with its table get in the same time, or your own bots
///
/// Each deepens one ply at a time. A row's nodes are those of that depth alone, and its time counts from the start of
/// the search. The value is the same for all three, and is for the seat to move.
///
/// A program is asked for each depth by the option `depth` of its game_start, or else is given ever more time. Its figures
/// are those in the `info` of its move.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab depth tictactoe
  fairply lab depth isolation --moves \"d4 a1\" --eval improved --clock 150ms --csv
  fairply lab depth connect4 --bot \"python3 my_bot.py\" --bot ab")]
pub struct Args {
    #[command(flatten)]
    start: Start,
    /// A command line or a house bot, in place of the three searches (repeatable)
    #[arg(long = "bot", value_name = "BOT", conflicts_with = "eval")]
    bots: Vec<BotArg>,
    /// The time that each search has
    #[arg(long, default_value = "1s")]
    clock: Clock,
    /// Stop at this depth
    #[arg(long, value_name = "N", default_value_t = MAX_DEPTH)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_DEPTH)))]
    max_depth: u32,
    #[command(flatten)]
    evaluation: Evaluation,
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args) -> Result<()> {
    let position = args.start.unfinished()?;
    let runs = match &args.bots[..] {
        [] => {
            let searches = textbook_searches(args.evaluation.of(position.spec())?);
            Vec::from(searches.map(|(name, strategy)| args.trace(name.to_owned(), strategy, &position)))
        }
        bots => bots
            .iter()
            .map(|bot| args.measure(bot, &position))
            .collect::<Result<_>>()?,
    };
    if args.format.json || args.format.csv {
        return print_rows(&runs, args.format);
    }
    side_by_side(&runs, args.bots.is_empty()).print(args.format)?;
    say!("\nDeepest within {}:", format_duration(args.clock.initial()))?;
    for run in &runs {
        let deepest = run.rows.last();
        let proof = deepest.and_then(|row| Some(format!(", which proves {}", value_in_words(row.value?))));
        say!(
            "  {:16}  {:>3}{}",
            printable(&run.search),
            deepest.map_or(0, |row| row.depth),
            proof.unwrap_or_default()
        )?;
    }
    Ok(())
}

impl Args {
    fn measure(&self, bot: &BotArg, position: &Position) -> Result<Run> {
        if let (BotKind::House(house), Some(name)) = (&bot.kind, bot.known_name())
            && let strategy @ (Strategy::Minimax(_) | Strategy::AlphaBeta { .. }) =
                house.strategy(position.spec()).map_err(usage)?
        {
            return Ok(self.trace(name.into(), strategy, position));
        }
        program::measure(bot, position, self.max_depth, self.clock)
    }

    fn trace(&self, search: String, strategy: Strategy, position: &Position) -> Run {
        let row = |row: DepthRow| Row {
            depth: row.depth,
            time: row.time,
            nodes: Some(row.nodes),
            score: Some(row.score.points()),
            value: row.value,
            plies_to_end: row.score.plies_to_end(),
        };
        let rows = depth_against_time(position, strategy, self.max_depth, self.clock.initial());
        Run {
            search,
            rows: rows.into_iter().map(row).collect(),
        }
    }
}

/// One row for each search and depth, for programs.
fn print_rows(runs: &[Run], format: Format) -> Result<()> {
    let columns = ["search", "depth", "time_ms", "nodes", "score", "value", "deepest"];
    let mut table = Table::new(columns);
    for (run, row) in runs.iter().flat_map(|run| run.rows.iter().map(move |row| (run, row))) {
        let deepest = run.rows.last().is_some_and(|last| last.depth == row.depth);
        let line = json!({
            "search": run.search, "depth": row.depth, "time_ms": milliseconds(row.time), "nodes": row.nodes,
            "score": row.score, "value": row.value, "deepest": deepest,
        });
        if format.json {
            json_line(&line)?;
        }
        table.row(columns.map(|column| match &line[column] {
            serde_json::Value::Null => String::new(),
            cell => cell.as_str().map_or_else(|| cell.to_string(), str::to_owned),
        }));
    }
    if format.csv { table.print(format) } else { Ok(()) }
}

/// Searches that `share_values` have one column for those.
fn side_by_side(runs: &[Run], share_values: bool) -> Table {
    let columns = if share_values { 2 } else { 3 };
    let titles = |run: &Run| [format!("{} nodes", run.search), "ms".to_owned(), "value".to_owned()];
    let mut header = vec!["depth".to_owned()];
    header.extend(runs.iter().flat_map(|run| titles(run).into_iter().take(columns)));
    header.extend(share_values.then(|| "value".to_owned()));
    let mut table = Table::new(header);
    for depth in BTreeSet::from_iter(runs.iter().flat_map(|run| &run.rows).map(|row| row.depth)) {
        let rows = Vec::from_iter(runs.iter().map(|run| run.rows.iter().find(|row| row.depth == depth)));
        let figures = |row: &Row| {
            let nodes = row.nodes.map(|nodes| nodes.to_string()).unwrap_or_default();
            [nodes, format!("{:.2}", milliseconds(row.time)), value(row)]
        };
        let mut cells = vec![depth.to_string()];
        cells.extend(
            rows.iter()
                .flat_map(|row| row.map(figures).unwrap_or_default().into_iter().take(columns)),
        );
        let surest = rows.into_iter().flatten().max_by_key(|row| row.value.is_some());
        cells.extend(surest.filter(|_| share_values).map(value));
        table.row(cells);
    }
    table
}

fn value(row: &Row) -> String {
    match (row.value, row.plies_to_end) {
        (Some(value), Some(plies)) => format!("{} in {plies}", value_in_words(value)),
        (Some(value), None) => value_in_words(value).to_owned(),
        (None, _) => row.score.map(|score| format!("{score:+.2}")).unwrap_or_default(),
    }
}
