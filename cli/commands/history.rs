//! `fairply history`.

use std::io::Write;

use anyhow::Result;
use fairply_competition::wording::short_time;
use fairply_match::{ResultLabel, SeatId};
use fairply_store::{Game, PAGE_LIMIT, games_csv, games_json, games_pgn};

use crate::{
    notes::note,
    output::{Format, Stdout, Table, reader_is_gone, short_id},
    source::{FilterArgs, SourceArgs, note_no_match},
};

/// List stored games, newest first
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  fairply history
  fairply history --bot ab3 --result loss --since 2h
  fairply history --game isolation --csv > games.csv
  fairply history --game chess --pgn > games.pgn
  fairply history --server club.example.org --bot ada --reason timeout --json")]
pub struct Args {
    /// The most games to print; 0 means all [default: 20 in a table, all as JSON, CSV or PGN]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Print the games of chess as PGN, and leave out any others
    #[arg(long, conflicts_with_all = ["json", "csv"])]
    pgn: bool,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: FilterArgs,
}

pub fn run(args: Args) -> Result<()> {
    let source = args.source.open()?;
    let format = args.format;
    let filter = args.filters.for_format(format);
    let mut left = match args
        .limit
        .unwrap_or(if format.json || format.csv || args.pgn { 0 } else { 20 })
    {
        0 => usize::MAX,
        limit => limit,
    };
    let mut cursor = None;
    let mut lacks_chess = false;
    // A page at a time, so that an export takes the same memory however long the history is.
    loop {
        let first = cursor.is_none();
        let mut page = source.games(
            &filter,
            cursor,
            if args.pgn { PAGE_LIMIT } else { left.min(PAGE_LIMIT) },
        )?;
        if first && page.games.is_empty() {
            note_no_match(&filter);
        }
        if args.pgn {
            lacks_chess =
                (first || lacks_chess) && !page.games.is_empty() && !page.games.iter().any(|it| it.game.is_chess());
            page.games.retain(|game| game.game.is_chess());
            page.games.truncate(left);
            Stdout.write_all(&games_pgn(&page.games)?)?;
        } else {
            print(&page.games, first, format)?;
        }
        left = left.saturating_sub(page.games.len());
        cursor = page.next;
        if left == 0 && cursor.is_some() && args.limit.is_none() {
            note("there are older games too; --limit 0 prints them all");
        }
        if lacks_chess && cursor.is_none() {
            note("none of these games is chess, and PGN is only for that; use --json or --csv");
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
        bytes = games_json(games);
    } else if !games.is_empty() {
        let mut table = Table::new([
            "id",
            "finished (UTC)",
            "game",
            "seat 0",
            if games.iter().any(|game| game.bots.len() > 2) {
                "other seats"
            } else {
                "seat 1"
            },
            "result",
            "reason",
            "plies",
        ]);
        for game in games {
            table.row(row(game));
        }
        let text = table.aligned();
        let rows = text.split_once('\n').map_or("", |(_header, rows)| rows);
        writeln!(bytes, "{}", if first { &text } else { rows })?;
    }
    Ok(Stdout.write_all(&bytes)?)
}

/// An attempt has its level where another game has its second player, and no plies.
fn row(game: &Game) -> [String; 8] {
    let (second, plies) = match game.level.filter(|_| game.is_attempt()) {
        Some(level) => (format!("(level {level})"), String::new()),
        None => (game.bots[1..].join(", "), game.moves.len().to_string()),
    };
    [
        short_id(&game.id).to_owned(),
        short_time(&game.finished_at),
        game.game.to_string(),
        game.bots[0].clone(),
        second,
        result(game),
        game.reason.clone(),
        plies,
    ]
}

/// `ranked` says nothing, so it gives way to the score of a seat that plays alone, or to the places by seat.
fn result(game: &Game) -> String {
    match game.bots.len() {
        _ if game.result != ResultLabel::Ranked.as_str() => game.result.clone(),
        1 => format!("score {}", game.score_text(SeatId(0))),
        _ => format!(
            "places {}",
            Vec::from_iter(game.places.iter().map(u8::to_string)).join(" ")
        ),
    }
}
