//! A gauntlet's results: a table for each of a few challengers or one for many, and the gaps between them.

use std::collections::HashMap;

use fairply_competition::{
    HeadToHead, Pentanomial, Standing, Tournament,
    wording::{counted, gap, grouped, percent},
};

use super::text::lines;
use crate::output::Table;

/// Up to this many challengers get a table each.
const MAX_OWN_TABLES: usize = 2;
/// What the table of many challengers needs beside their names and the opponents' columns.
const OTHER_COLUMNS_WIDTH: usize = 50;

/// A challenger, with its record against each opponent that it has met.
struct Challenger<'a> {
    row: &'a Standing,
    records: Vec<&'a HeadToHead>,
}

pub(super) fn paragraphs(tournament: &Tournament, width: usize) -> Vec<String> {
    let mut records = HashMap::<_, Vec<_>>::new();
    for record in &tournament.head_to_head {
        records.entry(&record.a).or_default().push(record);
    }
    let rows = tournament.standings.iter();
    let mut challengers = Vec::from_iter(rows.filter_map(|row| {
        let records = records
            .remove(&row.bot)
            .filter(|_| tournament.challengers.contains(&row.bot))?;
        Some(Challenger { row, records })
    }));
    if challengers.len() > MAX_OWN_TABLES {
        return vec![of_many(tournament, &challengers, width)];
    }
    challengers.sort_by_key(|challenger| challenger.row.starting_rank);
    let table = |challenger| match tournament.scoring().has_pentanomial() {
        true => by_points(challenger),
        false => by_ratings(tournament, challenger),
    };
    challengers.iter().map(table).chain(gap_of_two(tournament)).collect()
}

fn gap_of_two(tournament: &Tournament) -> Option<String> {
    let it = tournament.challenger_gaps.first()?;
    Some(lines([format!(
        "On the {} that both played against the same opponents and openings, {} leads {} by {}.",
        counted(it.pairs, "pair"),
        it.a,
        it.b,
        tournament.scoring().gap(it.gap()?)?
    )]))
}

/// A row for each challenger, with a column for as many opponents as fit in `width`.
fn of_many(tournament: &Tournament, challengers: &[Challenger], width: usize) -> String {
    let scoring = tournament.scoring();
    let name_width = |row: &Standing| 2 + row.bot.chars().count().max(4);
    let names = challengers.iter().map(|it| name_width(it.row)).max().unwrap_or(0);
    let mut room = width.checked_sub(names + OTHER_COLUMNS_WIDTH);
    let all = tournament.standings.iter();
    let all = Vec::from_iter(all.filter(|row| !tournament.challengers.contains(&row.bot)));
    let fits = |row: &&&Standing| {
        room = room.and_then(|room| room.checked_sub(name_width(row)));
        room.is_some()
    };
    let opponents = Vec::from_iter(all.iter().take_while(fits).map(|row| row.bot.as_str()));

    let corner = if scoring.is_by_score() {
        "gap to"
    } else {
        "share against"
    };
    let has_gaps = !tournament.challenger_gaps.is_empty();
    let best = &challengers[0].row.bot;
    let last_titles = [
        scoring.has_pentanomial().then(|| "overall (95% interval)".to_owned()),
        has_gaps.then(|| format!("{best} leads by")),
    ];
    let titles = opponents.iter().map(|&name| name.to_owned());
    let mut table = Table::new(
        [corner.to_owned()]
            .into_iter()
            .chain(titles)
            .chain(last_titles.into_iter().flatten()),
    );
    for Challenger { row, records } in challengers {
        let cell = |&opponent: &&str| {
            let record = records.iter().find(|record| record.b == opponent)?;
            Some(match scoring.is_by_score() {
                true => record.gap().map(|gap| scoring.signed(gap.value, gap.margin()))?,
                false => format!("{:.0}%", 100.0 * record.shares()[0]),
            })
        };
        let overall = overall(records).1.compare().map(|it| {
            let [score, low, high] = [it.score, it.score_low, it.score_high].map(percent);
            format!("{score:>6} ({low} to {high})")
        });
        let behind = tournament
            .challenger_gap(best, &row.bot)
            .and_then(|gap| scoring.gap(gap));
        let last_cells = [scoring.has_pentanomial().then_some(overall), has_gaps.then_some(behind)];
        let cells = opponents.iter().map(cell).chain(last_cells.into_iter().flatten());
        table.row(
            [row.bot.clone()]
                .into_iter()
                .chain(cells.map(Option::unwrap_or_default)),
        );
    }
    let notes = [
        has_gaps.then(|| format!("The lead of {best} is from the pairs with the same opponent and opening.")),
        (opponents.len() < all.len()).then(|| {
            let shown = opponents.len();
            format!(
                "{shown} of {} opponents fit here; --csv --by-opponent gives all.",
                all.len()
            )
        }),
    ];
    let notes = lines(notes.into_iter().flatten());
    format!("{}\n{notes}", table.aligned()).trim_end().to_owned()
}

/// The wins, draws and losses of all `records`, and their pairs.
fn overall(records: &[&HeadToHead]) -> ([u64; 3], Pentanomial) {
    let (mut games, mut pairs) = ([0; 3], Pentanomial::default());
    for record in records {
        for (total, more) in games.iter_mut().zip([record.wins, record.draws, record.losses]) {
            *total += more;
        }
        pairs += record.pentanomial;
    }
    (games, pairs)
}

/// A challenger's results against each opponent, and against all.
fn by_points(Challenger { row, records }: &Challenger) -> String {
    let header = ["won", "drawn", "lost", "win rate", "score", "95% interval", "Elo"].map(str::to_owned);
    let mut table = Table::new([format!("{} against", row.bot)].into_iter().chain(header));
    for record in records {
        table.row(row_of_points(&record.b, &[record]));
    }
    table.row(row_of_points("overall", records));
    table.aligned()
}

/// The same where sets have no pentanomial: how often the challenger was placed above each, and how it is rated.
fn by_ratings(tournament: &Tournament, Challenger { row, records }: &Challenger) -> String {
    let scoring = tournament.scoring();
    let header = [
        &format!("{} against", row.bot),
        &format!("{}s", scoring.set_noun()),
        "ahead",
        "level",
        "behind",
        "gap",
    ];
    let mut table = Table::new(header);
    for record in records {
        let counts = [record.pairs, record.wins, record.draws, record.losses].map(grouped);
        let gap = record.gap().and_then(|gap| scoring.gap(gap)).unwrap_or_default();
        table.row([record.b.clone()].into_iter().chain(counts).chain([gap]));
    }
    table.aligned()
}

fn row_of_points(label: &str, records: &[&HeadToHead]) -> Vec<String> {
    let (games, pairs) = overall(records);
    let mut cells = vec![label.to_owned()];
    cells.extend(games.map(grouped));
    cells.push(percent(games[0] as f64 / games.iter().sum::<u64>().max(1) as f64));
    cells.extend(pairs.compare().map_or_else(Default::default, |result| {
        [
            percent(result.score),
            format!("{:>5} to {:>6}", percent(result.score_low), percent(result.score_high)),
            gap(&result).unwrap_or_default().replace(" Elo", ""),
        ]
    }));
    cells
}
