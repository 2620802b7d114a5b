//! Games as lines of CSV or JSON, the same from the command line and over HTTP.

use fairply_protocol::spreadsheet_text;

use crate::{columns::to_json, game::Game};

const HEADER: [&str; 21] = [
    "id",
    "tournament_id",
    "pair_id",
    "game",
    "bot0",
    "bot1",
    "result",
    "score0",
    "reason",
    "detail",
    "plies",
    "opening_plies",
    "moves",
    "started_at",
    "finished_at",
    "seats",
    "bots",
    "places",
    "scores",
    "start",
    "clocks",
];

/// A writer that also quotes a cell with a semicolon, at which some spreadsheets split.
pub fn csv_writer<W: std::io::Write>(out: W) -> csv::Writer<W> {
    // The writer quotes whatever holds its comment character, and has no other use for one.
    csv::WriterBuilder::new()
        .flexible(true)
        .comment(Some(b';'))
        .from_writer(out)
}

/// A line for each of `games`, after the header if this is the `first` part of a file. No cell runs as a formula.
pub fn games_csv(games: &[Game], first: bool) -> Vec<u8> {
    let mut csv = csv_writer(Vec::new());
    let mut write = |cells: [&str; HEADER.len()]| {
        let cells = cells.map(spreadsheet_text);
        csv.write_record(cells.iter().map(|cell| cell.as_bytes()))
            .expect("writing to memory cannot fail");
    };
    if first {
        write(HEADER);
    }
    for game in games {
        // Spreadsheets take some results for dates, so seat 0's score is given as a number too.
        write([
            &game.id,
            &game.tournament_id,
            &game.pair_id,
            game.game.as_str(),
            &game.bots[0],
            game.bots.get(1).map_or("", String::as_str),
            &game.result,
            &game.scores[0].to_string(),
            &game.reason,
            &game.detail,
            &game.moves.len().to_string(),
            &game.opening_plies.to_string(),
            &game.moves.join(" "),
            &game.started_at,
            &game.finished_at,
            &game.bots.len().to_string(),
            &to_json(&game.bots),
            &to_json(&game.places),
            &to_json(&game.scores),
            game.start
                .as_deref()
                .filter(|_| game.game.is_chess())
                .unwrap_or_default(),
            &to_json(&Vec::from_iter(game.seats().map(|seat| game.clock_of(seat)))),
        ]);
    }
    csv.into_inner().expect("writing to memory cannot fail")
}

/// A line of JSON for each of `games`.
pub fn games_json(games: &[Game]) -> Vec<u8> {
    let mut lines = Vec::new();
    for game in games {
        serde_json::to_writer(&mut lines, game).expect("writing to memory cannot fail");
        lines.push(b'\n');
    }
    lines
}
