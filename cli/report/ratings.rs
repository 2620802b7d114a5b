//! A rating list, for a person.

use fairply_competition::{
    Rating, RatingList,
    wording::{counted, grouped},
};

use super::whole;
use crate::output::Table;

/// The bot that a list of just two is shown from, unless it has an anchor: the weaker. The other's figure is then their
/// gap, where ratings about the mean would be two halves of it.
pub(super) fn origin(list: &RatingList) -> Option<&str> {
    match &list.ratings[..] {
        [first, second] if first.elo_low < first.elo_high && second.elo_low < second.elo_high => Some(&second.bot),
        _ => None,
    }
}

/// A table for each group of bots that games link.
pub(super) fn tables(list: &RatingList) -> Vec<String> {
    let is_gap = origin(list).is_some();
    let groups = list.ratings.chunk_by(|a, b| a.group == b.group).zip(1..);
    let titled = |(rows, number): (&[Rating], usize)| {
        let table = table(rows, is_gap).aligned();
        if list.connected {
            table
        } else {
            format!("Group {number}, of {}:\n{table}", counted(rows.len() as u64, "bot"))
        }
    };
    groups.map(titled).collect()
}

fn table(rows: &[Rating], is_gap: bool) -> Table {
    let mut table = Table::new(["#", "bot", "Elo", "±", "pairs"]);
    for row in rows {
        let scale = match (is_gap, row.rank) {
            (false, _) => 1.0,
            (true, 1) => 2.0,
            (true, _) => 0.0,
        };
        let (elo, margin) = (scale * row.elo, scale * (row.elo_high - row.elo));
        table.row([row.rank.to_string(), row.bot.clone(), whole(elo), whole(margin), grouped(row.pairs)]);
    }
    table
}
