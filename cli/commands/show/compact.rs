//! A game's moves as a table: one row for each, with what its bot said and what its clock showed.

use std::collections::HashMap;

use anyhow::Result;
use fairply_protocol::Clock;
use fairply_store::Game;
use serde_json::Value;

use crate::output::Table;

/// The members of `info` that get a column, if any move has a number there.
const INFO_COLUMNS: [&str; 4] = ["score", "mate", "depth", "nodes"];

pub(super) fn table(game: &Game) -> Result<Table> {
    let info_of = |ply: usize| serde_json::from_str::<Value>(game.info.get(ply)?.as_ref()?.get()).ok();
    let infos = Vec::from_iter((0..game.moves.len()).map(|ply| info_of(ply).unwrap_or_default()));
    let is_used = |key: &&str| infos.iter().any(|info| info[key].is_number());
    let info_columns = Vec::from_iter(INFO_COLUMNS.into_iter().filter(is_used));
    let mut banks = HashMap::new();
    for seat in game.seats() {
        let clock: Clock = game.clock_of(seat).parse()?;
        if clock.increment().is_some() {
            banks.extend(game.times_left(seat, clock));
        }
    }
    let has_banks = !banks.is_empty();
    let header = ["ply", "seat", "bot", "move"]
        .into_iter()
        .chain(info_columns.iter().copied());
    let mut table = Table::new(header.chain(["time"]).chain(has_banks.then_some("bank")));
    for (ply, (text, info)) in game.moves.iter().zip(&infos).enumerate() {
        let seat = game.movers[ply];
        let time = game.times_ms.get(ply).copied().flatten();
        let mover = time.map_or("(opening)", |_| game.bot(seat));
        let mut cells = vec![ply.to_string(), seat.to_string(), mover.to_owned(), text.clone()];
        let figure = |key: &&str| info[key].as_f64().map(score_text).unwrap_or_default();
        cells.extend(info_columns.iter().map(figure));
        cells.push(time.map(|ms| format!("{ms:.1} ms")).unwrap_or_default());
        let bank = banks.get(&ply).map(|left| format!("{} ms", left.as_millis()));
        cells.extend(has_banks.then(|| bank.unwrap_or_default()));
        table.row(cells);
    }
    Ok(table)
}

/// To three decimals at most.
fn score_text(figure: f64) -> String {
    ((1000.0 * figure).round() / 1000.0).to_string()
}
