//! The standings, with each rating's interval drawn on a common scale.

use askama::{Template, filters::HtmlSafe};
use fairply_competition::{
    EntrantStatus, Format, Standing, Tournament,
    wording::{grouped, score},
};

use crate::http::web::{
    chart::{Axis, extent},
    rating_chart::rating_axis,
    text,
};

#[derive(Debug, Template)]
#[template(path = "tournament/standings.html")]
pub(in crate::http::web) struct Standings {
    /// The headings of the figures, and whether a narrow screen puts each on a second line.
    columns: Vec<(&'static str, bool)>,
    pub rows: Vec<Row>,
    /// None while nobody is rated, and in a match between two bots.
    scale: Option<Axis>,
    /// What its ratings are called.
    pub unit: &'static str,
    /// The entrants that have no row here.
    pub left_out: usize,
}

impl HtmlSafe for Standings {}

#[derive(Debug)]
pub(in crate::http::web) struct Row {
    pub rank: usize,
    pub bot: String,
    /// Why it was withdrawn, if it is.
    pub withdrawn: Option<String>,
    cells: Vec<(String, bool)>,
    pub rating: Option<Rating>,
}

#[derive(Debug, Template)]
#[template(path = "tournament/interval.html")]
pub(in crate::http::web) struct Rating {
    pub value: String,
    pub margin: String,
    range: String,
    /// Percentages of the scale: the low end, the rating, the high end and zero.
    at: [f64; 4],
}

impl HtmlSafe for Rating {}

/// A heading, whether a narrow screen puts it on a second line, and its figure for a row.
type Column = (&'static str, bool, fn(&Standing) -> String);

const ROUND: &str = "Round";

fn columns(tournament: &Tournament) -> Vec<Column> {
    if tournament.has_levels() {
        return vec![
            ("Solved", false, |row| {
                format!("{} of {}", grouped(row.wins), grouped(row.games))
            }),
            ("Score", false, |row| {
                format!("{:.2}", row.contest.unwrap_or_default().score)
            }),
            ("Forfeits", true, |row| grouped(row.forfeits)),
            ("Moves", true, |row| grouped(row.contest.unwrap_or_default().moves)),
            ("Pushes", true, |row| grouped(row.contest.unwrap_or_default().pushes)),
            ("Time", true, |row| {
                text::millis(row.contest.unwrap_or_default().time_ms)
            }),
        ];
    }
    let [is_swiss, is_ladder, is_knockout] =
        [Format::Swiss, Format::Ladder, Format::Knockout].map(|format| tournament.played_as() == format);
    let any_forfeit = tournament.standings.iter().any(|row| row.forfeits > 0);
    let scoring = tournament.scoring();
    let has_opponents = scoring.seats > 1;
    let columns: [(bool, Column); 10] = [
        (
            is_knockout,
            (ROUND, false, |row| {
                row.round_reached.map_or("–".into(), |round| round.to_string())
            }),
        ),
        (
            is_swiss || (!is_ladder && !is_knockout && scoring.has_pentanomial()),
            ("Points", !is_swiss, |row| text::points(row.points)),
        ),
        (
            is_swiss,
            ("Buchholz", true, |row| text::points(row.buchholz.unwrap_or(0.0))),
        ),
        (
            scoring.seats > 2,
            ("Mean place", scoring.is_by_score(), |row| {
                row.mean_place.map_or("–".into(), |place| format!("{place:.2}"))
            }),
        ),
        (
            has_opponents && !scoring.has_pentanomial(),
            ("Mean score", !scoring.is_by_score(), |row| {
                row.mean_score.map_or("–".into(), score)
            }),
        ),
        (
            !scoring.is_by_score(),
            (
                if scoring.seats > 2 { "Share" } else { "Score" },
                scoring.seats > 2 || is_swiss || is_ladder || is_knockout,
                |row| row.share.map_or("–".into(), text::percent),
            ),
        ),
        (true, ("Games", true, |row| grouped(row.games))),
        (
            has_opponents && !tournament.has_filler(),
            ("W / D / L", true, |row| {
                [row.wins, row.draws, row.losses].map(grouped).join(" / ")
            }),
        ),
        (any_forfeit, ("Forfeits", true, |row| grouped(row.forfeits))),
        (
            !tournament.connected,
            ("Group", false, |row| {
                row.group.map_or("–".into(), |it| (it + 1).to_string())
            }),
        ),
    ];
    columns
        .into_iter()
        .filter_map(|(wanted, column)| wanted.then_some(column))
        .collect()
}

impl Standings {
    /// The first `max` rows that a search for `find` gives.
    pub fn new(tournament: &Tournament, find: &str, max: usize) -> Self {
        let found = Vec::from_iter(tournament.standings.iter().filter(|row| text::holds(&row.bot, find)));
        let shown = &found[..max.min(found.len())];
        let columns = columns(tournament);
        let scoring = tournament.scoring();
        let ends = extent(
            shown
                .iter()
                .filter_map(|row| row.interval())
                .flat_map(|it| [it.low, it.high]),
        );
        // A match's summary gives its gap, which two ratings would only split in halves.
        let scale = ends
            .filter(|_| tournament.duel().is_none())
            .map(|(low, high)| rating_axis(scoring.is_by_score(), low.min(0.0), high.max(0.0)));
        let rating = |row: &Standing| {
            let scale = scale.as_ref()?;
            let rating = row.interval()?;
            let figure = |figure| match scoring.seats {
                1 => scoring.figure(figure, rating.margin()),
                _ => scoring.signed(figure, rating.margin()),
            };
            Some(Rating {
                value: figure(rating.value),
                margin: format!("±{}", scoring.figure(rating.margin(), rating.margin())),
                range: format!("{} to {}", figure(rating.low), figure(rating.high)),
                at: [rating.low, rating.value, rating.high, 0.0].map(|value| scale.percent(value)),
            })
        };
        // A champion is counted as having reached the round after the final.
        let is_champion = |row: &Standing| row.round_reached > tournament.rounds_planned;
        let cell = |row: &Standing, &(heading, optional, figure): &Column| {
            (
                if heading == ROUND && is_champion(row) {
                    "winner".to_owned()
                } else {
                    figure(row)
                },
                optional,
            )
        };
        let row = |row: &Standing| Row {
            rank: row.rank,
            bot: row.bot.clone(),
            withdrawn: (row.status == EntrantStatus::Withdrawn).then(|| row.cause.clone().unwrap_or_default()),
            cells: columns.iter().map(|column| cell(row, column)).collect(),
            rating: rating(row),
        };
        Self {
            rows: shown.iter().copied().map(row).collect(),
            columns: columns
                .iter()
                .map(|&(heading, optional, _)| (heading, optional))
                .collect(),
            left_out: found.len() - shown.len(),
            scale,
            unit: match (scoring.seats, scoring.is_by_score()) {
                (1, _) => "Mean score",
                (_, true) => "Rating",
                (_, false) => "Elo",
            },
        }
    }

    pub fn is_rated(&self) -> bool {
        self.scale.is_some()
    }
}
