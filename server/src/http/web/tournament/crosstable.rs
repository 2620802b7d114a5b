//! Each bot's share of the points against each other.

use std::collections::HashMap;

use askama::{Template, filters::HtmlSafe};
use fairply_competition::{Format, Standing, Tournament, wording::grouped};

use super::window::Window;
use crate::http::web::text;

const SIDE: usize = 20;

#[derive(Debug, Template)]
#[template(path = "tournament/crosstable.html")]
pub(super) struct Crosstable {
    pub windows: [Window; 2],
    /// The rank and the name of each.
    columns: Vec<(usize, String)>,
    rows: Vec<(usize, String, Vec<Cell>)>,
}

impl HtmlSafe for Crosstable {}

#[derive(Debug)]
enum Cell {
    Itself,
    NotMet,
    Met(HeadToHeadCell),
}

#[derive(Debug)]
struct HeadToHeadCell {
    share: String,
    /// From 0 for no points to 6 for all.
    shade: u8,
    description: String,
    link: String,
}

impl Crosstable {
    /// The block with this row and column in it. None until two bots have met, where a bracket says it all, and where
    /// shares would mislead because the size of the scores counts.
    pub fn new(tournament: &Tournament, (row, column): (usize, usize)) -> Option<Self> {
        tournament
            .head_to_head
            .first()
            .filter(|_| tournament.format != Format::Knockout && !tournament.scoring().is_by_score())?;
        let all = Vec::from_iter(&tournament.standings);
        let mut opponents = all.clone();
        if tournament.format == Format::Gauntlet && all.len() > SIDE {
            opponents.retain(|standing| tournament.challengers.contains(&standing.bot));
        }
        let windows = [
            Window::new("row", "Rows", all.len(), SIDE, row),
            Window::new("column", "Columns", opponents.len(), SIDE, column),
        ];
        let (rows, columns) = (&all[windows[0].shown.clone()], &opponents[windows[1].shown.clone()]);
        let is_row = |bot: &str| rows.iter().any(|row| row.bot == bot);
        let mut results = HashMap::new();
        for record in tournament
            .head_to_head
            .iter()
            .filter(|record| is_row(&record.a) || is_row(&record.b))
        {
            results.insert((&record.a, &record.b), [record.wins, record.draws, record.losses]);
            results.insert((&record.b, &record.a), [record.losses, record.draws, record.wins]);
        }
        let cell = |row: &Standing, column: &Standing| match results.get(&(&row.bot, &column.bot)) {
            _ if row.rank == column.rank => Cell::Itself,
            Some(&results) => Cell::Met(HeadToHeadCell::new(&tournament.id, &row.bot, &column.bot, results)),
            None => Cell::NotMet,
        };
        let line = |row: &&Standing| {
            (
                row.rank,
                row.bot.clone(),
                columns.iter().map(|it| cell(row, it)).collect(),
            )
        };
        Some(Self {
            columns: columns.iter().map(|column| (column.rank, column.bot.clone())).collect(),
            rows: rows.iter().map(line).collect(),
            windows,
        })
    }
}

impl HeadToHeadCell {
    fn new(tournament: &str, bot: &str, opponent: &str, [wins, draws, losses]: [u64; 3]) -> Self {
        let share = (wins as f64 + draws as f64 / 2.0) / (wins + draws + losses).max(1) as f64;
        let [won, drew, lost] = [wins, draws, losses].map(grouped);
        Self {
            share: text::percent(share),
            shade: (3.0 + ((share - 0.5) * 6.0).round()) as u8,
            description: format!("{bot} against {opponent}: won {won}, drew {drew}, lost {lost}"),
            link: games_of(tournament, bot, opponent),
        }
    }
}

/// The address of the games between two entrants.
pub(super) fn games_of(tournament: &str, bot: &str, opponent: &str) -> String {
    text::link(
        "/games",
        &[("tournament", tournament), ("bot", bot), ("opponent", opponent)],
    )
}
