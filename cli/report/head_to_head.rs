//! Who met whom: a duel's pairs or a crosstable.

use std::collections::HashMap;

use fairply_competition::{
    Comparison, Format, HeadToHead, Scoring, Standing, Tournament,
    wording::{counted, grouped},
};

use super::{gauntlet, rounds, text::lines};
use crate::output::Table;

/// The most bots that a crosstable is drawn for, however wide the terminal.
const MAX_CROSSTABLE_BOTS: usize = 20;
const CORNER: &str = "share against";

/// Whatever suits the format, to go under the standings.
pub(super) fn paragraphs(tournament: &Tournament, width: usize) -> Vec<String> {
    let scoring = tournament.scoring();
    match (tournament.format, tournament.head_to_head.as_slice()) {
        (Format::Swiss | Format::Knockout, _) => vec![rounds::table(tournament)],
        (_, []) => Vec::new(),
        (_, [_]) if tournament.standings.len() == 2 && !scoring.has_pentanomial() => Vec::new(),
        (_, [record]) if tournament.standings.len() == 2 => vec![duel(record, tournament.count_repeats)],
        (Format::Gauntlet, _) => gauntlet::paragraphs(tournament, width),
        _ if scoring.is_by_score() => Vec::new(),
        _ => crosstable(tournament, width).into_iter().collect(),
    }
}

fn duel(record: &HeadToHead, count_repeats: bool) -> String {
    let Some(los) = record.los else { return String::new() };
    let HeadToHead { a, .. } = record;
    let counts = record.pentanomial.0.map(grouped).join(", ");
    let likelihood = match 100.0 * los {
        99.95.. => "over 99.9".to_owned(),
        ..0.05 => "under 0.1".to_owned(),
        percent => format!("{percent:.1}"),
    };
    let uncounted = match record.repeats {
        repeats if repeats == 0 || count_repeats => String::new(),
        repeats => format!(" ({} not counted)", counted(repeats, "repeat")),
    };
    let mut sentences = vec![format!(
        "Pairs in which {a} took 0, ½, 1, 1½ and 2 points: {counts}{uncounted}."
    )];
    if record.pentanomial.pairs() > 1 {
        sentences.push(format!("The likelihood that {a} is the stronger is {likelihood}%."));
    }
    lines(sentences)
}

/// The rating of the other bot of a match, by the same gap that the summary gives, if the games bound that gap.
pub(super) fn anchored_rating(scoring: Scoring, record: &HeadToHead, anchor: &Standing) -> Option<String> {
    let (other, gap) = if anchor.bot == record.a {
        (&record.b, record.gap()?.reversed())
    } else {
        (&record.a, record.gap()?)
    };
    let base = anchor.interval()?.value;
    let figures = [gap.value, gap.low, gap.high];
    let is_bounded = scoring.is_by_score() || figures.iter().all(|figure| figure.abs() < Comparison::ELO_BOUND);
    let [rating, low, high] = figures.map(|figure| scoring.figure(base + figure, gap.margin()));
    let base = scoring.figure(base, gap.margin());
    is_bounded.then(|| {
        format!(
            "With {} at {base}, {other} is rated {rating} ({low} to {high}).",
            anchor.bot
        )
    })
}

/// Each bot's share of the points against each other, for as many of the first bots as fit in `width`. It would mislead
/// where the size of the scores counts.
fn crosstable(tournament: &Tournament, width: usize) -> Option<String> {
    let all = tournament.standings.as_slice();
    let by_name = |rows: &[Standing]| rows.iter().map(|row| row.bot.clone()).collect();
    let by_rank = |rows: &[Standing]| rows.iter().map(|row| format!("#{}", row.rank)).collect();
    let sizes = (2..=all.len().min(MAX_CROSSTABLE_BOTS)).rev().map(|size| &all[..size]);
    let mut layouts =
        sizes.flat_map(|rows| -> [(_, Vec<String>); 2] { [(rows, by_name(rows)), (rows, by_rank(rows))] });
    let (rows, titles) = layouts.find(|(rows, titles)| {
        // A name may hold characters of double width. They are rare enough to be left to wrap.
        let names = rows
            .iter()
            .map(|row| row.bot.chars().count())
            .fold(CORNER.len(), usize::max);
        6 + names
            + titles
                .iter()
                .map(|title| 2 + title.chars().count().max(4))
                .sum::<usize>()
            <= width
    })?;

    let mut shares = HashMap::new();
    for record in &tournament.head_to_head {
        let [of_a, of_b] = record.shares();
        shares.insert((&record.a, &record.b), of_a);
        shares.insert((&record.b, &record.a), of_b);
    }
    let mut table = Table::new(["#".to_owned(), CORNER.to_owned()].into_iter().chain(titles));
    for row in rows {
        let cells = rows.iter().map(|other| match shares.get(&(&row.bot, &other.bot)) {
            Some(share) => format!("{:.0}%", 100.0 * share),
            None if row.rank == other.rank => "-".to_owned(),
            None => String::new(),
        });
        table.row([row.rank.to_string(), row.bot.clone()].into_iter().chain(cells));
    }
    let caption = format!("The first {} of {}:\n", rows.len(), counted(all.len() as u64, "bot"));
    Some(if rows.len() < all.len() {
        caption + &table.aligned()
    } else {
        table.aligned()
    })
}
