//! A rating list, for a person.

use fairply_competition::{
    Interval, Rating, RatingList,
    wording::{counted, fitted_gap, grouped},
};

use super::text::{legend, lines, whole};
use crate::output::Table;

/// A paragraph for each group of bots that games link.
pub(super) fn paragraphs(list: &RatingList) -> Vec<String> {
    let titled = |(rows, number): (&[Rating], usize)| {
        let body = body(rows);
        if list.connected {
            body
        } else {
            format!("Group {number}, of {}:\n{body}", counted(rows.len() as u64, "bot"))
        }
    };
    list.ratings
        .chunk_by(|a, b| a.group == b.group)
        .zip(1..)
        .map(titled)
        .collect()
}

/// Two bots get their gap, of which ratings about the mean would be two halves. More get a table of ratings.
fn body(rows: &[Rating]) -> String {
    let anchor = rows
        .iter()
        .find(|row| row.elo_low == row.elo_high)
        .map(|row| row.bot.as_str());
    if let ([first, second], None) = (rows, anchor) {
        return lines([gap(first, second)]);
    }
    let mut table = Table::new(["#", "bot", "Elo", "±", "pairs"]);
    for row in rows {
        let margin = row.elo_high - row.elo;
        table.row([
            row.rank.to_string(),
            row.bot.clone(),
            whole(row.elo),
            whole(margin),
            grouped(row.pairs),
        ]);
    }
    format!("{}\n{}", table.aligned(), lines([legend(anchor)]))
}

fn gap(first: &Rating, second: &Rating) -> String {
    let interval = Interval {
        elo: 2.0 * first.elo,
        low: 2.0 * first.elo_low,
        high: 2.0 * first.elo_high,
    };
    let pairs = counted(first.pairs, "pair");
    match fitted_gap(interval) {
        Some(gap) => format!("{} against {}, over {pairs}: {gap}.", first.bot, second.bot),
        None => format!("{pairs} cannot tell {} from {}.", first.bot, second.bot),
    }
}
