//! Each bot's record against each opponent, for a spreadsheet.

use fairply_competition::{Format, HeadToHead, Interval, Tournament};

use crate::output::Table;

/// A row for each challenger of a gauntlet and each opponent. In any other format, every two bots have a row each way.
pub(super) fn table(tournament: &Tournament) -> Table {
    let scoring = tournament.scoring();
    let unit = if scoring.is_by_score() { "rating" } else { "elo" };
    let header = [
        "bot",
        "opponent",
        "wins",
        "draws",
        "losses",
        "pairs",
        "score",
        "score_low",
        "score_high",
    ];
    let gap_header = ["", "_low", "_high"].map(|end| format!("{unit}{end}"));
    let mut table = Table::new(header.map(str::to_owned).into_iter().chain(gap_header));
    let decimals =
        |places: usize| move |figure: Option<f64>| figure.map_or_else(String::new, |it| format!("{it:.places$}"));
    let mut add = |bots: [&String; 2], counts: [u64; 4], score: Option<Interval>, gap: Option<Interval>| {
        let score = Interval::parts(score).map(decimals(4));
        let gap = Interval::parts(gap).map(decimals(if scoring.is_by_score() { 6 } else { 1 }));
        let cells = bots.into_iter().cloned().chain(counts.map(|count| count.to_string()));
        table.row(cells.chain(score).chain(gap));
    };
    for record in &tournament.head_to_head {
        let HeadToHead {
            a,
            b,
            wins,
            draws,
            losses,
            pairs,
            ..
        } = record;
        let score = Interval::from_parts([record.score, record.score_low, record.score_high]);
        add([a, b], [*wins, *draws, *losses, *pairs], score, record.gap());
        if tournament.format != Format::Gauntlet {
            let rest = |share: Interval| Interval {
                value: 1.0 - share.value,
                low: 1.0 - share.high,
                high: 1.0 - share.low,
            };
            let gap = record.gap().map(Interval::reversed);
            add([b, a], [*losses, *draws, *wins, *pairs], score.map(rest), gap);
        }
    }
    table
}
