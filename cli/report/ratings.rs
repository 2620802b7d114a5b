//! A rating list, for a person.

use fairply_competition::{
    Interval, Rating, RatingList, Scoring,
    wording::{counted, grouped},
};

use super::text::{finest_margin, legend, lines};
use crate::output::Table;

/// A paragraph for each group of bots that games link.
pub(super) fn paragraphs(list: &RatingList) -> Vec<String> {
    let titled = |(rows, number): (&[Rating], usize)| {
        let body = body(list.scoring(), rows);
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
fn body(scoring: Scoring, rows: &[Rating]) -> String {
    let anchor = rows
        .iter()
        .find(|row| row.interval().margin() == 0.0)
        .map(|row| row.bot.as_str());
    if let ([first, second], None) = (rows, anchor) {
        return lines([gap(scoring, first, second)]);
    }
    let mut table = Table::new([
        "#",
        "bot",
        scoring.rating_noun(),
        "±",
        &format!("{}s", scoring.set_noun()),
    ]);
    let finest = finest_margin(rows.iter().map(Rating::interval));
    for row in rows {
        let rating = row.interval();
        table.row([
            row.rank.to_string(),
            row.bot.clone(),
            scoring.figure(rating.value, finest),
            scoring.figure(rating.margin(), finest),
            grouped(row.pairs),
        ]);
    }
    format!("{}\n{}", table.aligned(), lines([legend(scoring, anchor)]))
}

fn gap(scoring: Scoring, first: &Rating, second: &Rating) -> String {
    let half = first.interval();
    let interval = Interval {
        value: 2.0 * half.value,
        low: 2.0 * half.low,
        high: 2.0 * half.high,
    };
    let pairs = scoring.sets(first.pairs);
    match scoring.gap(interval) {
        Some(gap) => format!("{} against {}, over {pairs}: {gap}.", first.bot, second.bot),
        None => format!("{pairs} cannot tell {} from {}.", first.bot, second.bot),
    }
}
