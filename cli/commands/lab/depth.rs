//! `fairply lab depth`.

use anyhow::Result;
use fairply_bots::{
    lab::{DepthRow, DepthRun, depth_against_time},
    search::MAX_DEPTH,
};
use fairply_protocol::{Clock, format_duration};
use serde_json::json;

use super::common::{Evaluation, Start, milliseconds, value_in_words};
use crate::output::{Format, Table, json_line, say};

/// Compare how deep minimax, alpha-beta, and alpha-beta with its table get in the same time
///
/// Each deepens one ply at a time. A row's nodes are those of that depth alone, and its time counts from the start of
/// the search. The value is the same for all three, and is for the seat to move.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply lab depth tictactoe
  fairply lab depth isolation --moves \"d4 a1\" --eval improved --clock 150ms --csv")]
pub struct Args {
    #[command(flatten)]
    start: Start,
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
    let eval = args.evaluation.of(position.spec())?;
    let runs = depth_against_time(&position, eval, args.max_depth, args.clock.initial());
    if args.format.json || args.format.csv {
        return print_rows(&runs, args.format);
    }
    side_by_side(&runs).print(args.format)?;
    say!("\nDeepest within {}:", format_duration(args.clock.initial()))?;
    for run in &runs {
        let proof = run
            .rows
            .last()
            .and_then(|row| row.value)
            .map(|value| format!(", which proves {}", value_in_words(value)));
        say!(
            "  {:16}  {:>3}{}",
            run.search,
            run.rows.len(),
            proof.unwrap_or_default()
        )?;
    }
    Ok(())
}

/// One row for each search and depth, for programs.
fn print_rows(runs: &[DepthRun], format: Format) -> Result<()> {
    let columns = ["search", "depth", "time_ms", "nodes", "score", "value", "deepest"];
    let mut table = Table::new(columns);
    for (run, row) in runs.iter().flat_map(|run| run.rows.iter().map(move |row| (run, row))) {
        let deepest = row.depth as usize == run.rows.len();
        let line = json!({
            "search": run.search, "depth": row.depth, "time_ms": milliseconds(row.time), "nodes": row.nodes,
            "score": row.score.points(), "value": row.value, "deepest": deepest,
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

fn side_by_side(runs: &[DepthRun]) -> Table {
    let headers = runs
        .iter()
        .flat_map(|run| [format!("{} nodes", run.search), "ms".to_owned()]);
    let mut table = Table::new(
        ["depth".to_owned()]
            .into_iter()
            .chain(headers)
            .chain(["value".to_owned()]),
    );
    for index in 0.. {
        let rows: Vec<_> = runs.iter().map(|run| run.rows.get(index)).collect();
        let Some(surest) = rows.iter().flatten().max_by_key(|row| row.value.is_some()) else {
            break;
        };
        let figures = |row: &DepthRow| [row.nodes.to_string(), format!("{:.2}", milliseconds(row.time))];
        let cells = rows.iter().flat_map(|row| row.map(figures).unwrap_or_default());
        table.row(
            [surest.depth.to_string()]
                .into_iter()
                .chain(cells)
                .chain([value(surest)]),
        );
    }
    table
}

fn value(row: &DepthRow) -> String {
    match (row.value, row.score.plies_to_end()) {
        (Some(value), Some(plies)) => format!("{} in {plies}", value_in_words(value)),
        (Some(value), None) => value_in_words(value).to_owned(),
        (None, _) => format!("{:+.2}", row.score.points()),
    }
}
