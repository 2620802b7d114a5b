//! `fairply history`.

use std::io::Write;

use anyhow::Result;
use fairply_competition::wording::short_time;
use fairply_server::{Game, PAGE_LIMIT, games_csv};

use crate::{
    fleet::note,
    output::{Format, Stdout, Table, reader_is_gone, short_id},
    source::{FilterArgs, SourceArgs},
};

/// List stored games, newest first
///
/// A Sokoban contest's attempts are not games: `fairply sql "SELECT * FROM attempts"` lists those.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply history
  fairply history --bot ab3 --result loss --since 2h
  fairply history --game isolation --csv > games.csv
  fairply history --server club.example.org --bot ada --reason timeout --json")]
pub struct Args {
    /// The most games to print; 0 means all [default: 20 in a table, all as JSON or CSV]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(args: Args) -> Result<()> {
    let (source, filter, format) = (args.source.open()?, args.filters.into(), args.format);
    let mut left = match args.limit.unwrap_or(if format.json || format.csv { 0 } else { 20 }) {
        0 => usize::MAX,
        limit => limit,
    };
    let mut cursor = None;
    // A page at a time, so that an export takes the same memory however long the history is.
    loop {
        let first = cursor.is_none();
        let page = source.games(&filter, cursor, left.min(PAGE_LIMIT))?;
        if first && page.games.is_empty() {
            note("no stored game matches");
        }
        print(&page.games, first, format)?;
        left = left.saturating_sub(page.games.len());
        cursor = page.next;
        if left == 0 && cursor.is_some() && args.limit.is_none() {
            note("there are older games too; --limit 0 prints them all");
        }
        if left == 0 || cursor.is_none() || reader_is_gone() {
            return Ok(());
        }
    }
}

fn print(games: &[Game], first: bool, format: Format) -> Result<()> {
    let mut bytes = Vec::new();
    if format.csv {
        bytes = games_csv(games, first);
    } else if format.json {
        for game in games {
            serde_json::to_writer(&mut bytes, game)?;
            bytes.push(b'\n');
        }
    } else if !games.is_empty() {
        let mut table = Table::new(["id", "finished (UTC)", "game", "seat 0", "seat 1", "result", "reason", "plies"]);
        for Game { id, finished_at, game, bots, result, reason, moves, .. } in games {
            let (time, plies) = (short_time(finished_at), moves.len().to_string());
            table.row([short_id(id), &time, game, &bots[0], &bots[1], result, reason, &plies]);
        }
        let text = table.aligned();
        let rows = text.split_once('\n').map_or("", |(_header, rows)| rows);
        writeln!(bytes, "{}", if first { &text } else { rows })?;
    }
    Ok(Stdout.write_all(&bytes)?)
}
