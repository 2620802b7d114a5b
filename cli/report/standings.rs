//! The table of standings.

use fairply_competition::{
    ContestScore, EntrantStatus, Format, Standing, Status, Tournament,
    wording::{grouped, to_precision},
};

use super::text::finest_margin;
use crate::output::Table;

/// A table that is put together a column at a time.
struct Columns<'a> {
    rows: &'a [Standing],
    header: Vec<&'static str>,
    cells: Vec<Vec<String>>,
}

impl<'a> Columns<'a> {
    fn new(rows: &'a [Standing]) -> Self {
        Self {
            rows,
            header: Vec::new(),
            cells: vec![Vec::new(); rows.len()],
        }
    }

    fn add(&mut self, title: &'static str, cell: impl Fn(&Standing) -> String) {
        self.header.push(title);
        for (cells, row) in self.cells.iter_mut().zip(self.rows) {
            cells.push(cell(row));
        }
    }

    /// Adds the column only if some row has something to say in it.
    fn add_if_any(&mut self, title: &'static str, cell: impl Fn(&Standing) -> Option<String>) {
        if self.rows.iter().any(|row| cell(row).is_some()) {
            self.add(title, |row| cell(row).unwrap_or_default());
        }
    }

    fn into_table(self) -> Table {
        let mut table = Table::new(self.header);
        for cells in self.cells {
            table.row(cells);
        }
        table
    }
}

fn contest(row: &Standing) -> ContestScore {
    row.contest.unwrap_or_default()
}

/// Columns named as in the JSON, with plain numbers. They depend only on the format and the kind of game.
pub(super) fn for_spreadsheets(tournament: &Tournament) -> Table {
    let decimals = |figure: Option<f64>, places| figure.map(|figure| format!("{figure:.places$}")).unwrap_or_default();
    let mut columns = Columns::new(&tournament.standings);
    columns.add("rank", |row| row.rank.to_string());
    columns.add("bot", |row| row.bot.clone());
    columns.add("status", |row| row.status.as_str().to_owned());
    if tournament.has_levels() {
        columns.add("levels", |row| contest(row).levels.to_string());
        columns.add("solved", |row| contest(row).solved.to_string());
        columns.add("score", |row| format!("{:.4}", contest(row).score));
        columns.add("moves", |row| contest(row).moves.to_string());
        columns.add("pushes", |row| contest(row).pushes.to_string());
        columns.add("time_ms", |row| format!("{:.1}", contest(row).time_ms));
        columns.add("forfeits", |row| row.forfeits.to_string());
    } else {
        columns.add("games", |row| row.games.to_string());
        columns.add("wins", |row| row.wins.to_string());
        columns.add("draws", |row| row.draws.to_string());
        columns.add("losses", |row| row.losses.to_string());
        columns.add("forfeits", |row| row.forfeits.to_string());
        columns.add("points", |row| row.points.to_string());
        columns.add("elo", |row| decimals(row.elo, 1));
        columns.add("elo_low", |row| decimals(row.elo_low, 1));
        columns.add("elo_high", |row| decimals(row.elo_high, 1));
        columns.add("share", |row| decimals(row.share, 4));
        columns.add_if_any("buchholz", |row| row.buchholz.map(|points| points.to_string()));
        columns.add_if_any("round_reached", |row| row.round_reached.map(|round| round.to_string()));
    }
    columns.add("cause", |row| row.cause.clone().unwrap_or_default());
    if !tournament.has_levels() && !tournament.scoring().has_pentanomial() {
        let exact = |figure: Option<f64>| figure.map(|figure| figure.to_string()).unwrap_or_default();
        columns.add("mean_score", |row| exact(row.mean_score));
        columns.add("mean_place", |row| decimals(row.mean_place, 4));
        columns.add("rating", |row| exact(row.rating));
        columns.add("rating_low", |row| exact(row.rating_low));
        columns.add("rating_high", |row| exact(row.rating_high));
    }
    columns.into_table()
}

/// Only the columns that have something to say.
pub(super) fn for_people(tournament: &Tournament) -> Table {
    let scoring = tournament.scoring();
    let finest = finest_margin(tournament.standings.iter().filter_map(Standing::interval));
    let forfeits = |row: &Standing| (row.forfeits > 0).then(|| grouped(row.forfeits));
    let mut columns = Columns::new(&tournament.standings);
    columns.add("#", |row| row.rank.to_string());
    columns.add("bot", |row| row.bot.clone());
    if tournament.has_levels() {
        columns.add("levels", |row| grouped(contest(row).levels));
        columns.add("solved", |row| grouped(contest(row).solved));
        columns.add("score", |row| format!("{:.2}", contest(row).score));
        columns.add("moves", |row| grouped(contest(row).moves));
        columns.add("pushes", |row| grouped(contest(row).pushes));
        columns.add("time", |row| {
            format!("{} ms", grouped(contest(row).time_ms.round() as u64))
        });
        columns.add_if_any("forfeits", forfeits);
    } else if scoring.seats == 1 {
        columns.add_if_any("mean score", |row| Some(to_precision(row.mean_score?, finest)));
        columns.add_if_any("±", |row| Some(to_precision(row.interval()?.margin(), finest)));
        columns.add("games", |row| grouped(row.games));
        columns.add_if_any("forfeits", forfeits);
    } else {
        // A match's summary gives its gap, which two ratings would only split in halves.
        if tournament.duel().is_none() {
            columns.add_if_any(scoring.rating_noun(), |row| {
                Some(scoring.figure(row.interval()?.value, finest))
            });
            columns.add_if_any("±", |row| Some(scoring.figure(row.interval()?.margin(), finest)));
        }
        columns.add_if_any("group", |row| {
            row.group
                .filter(|_| !tournament.connected)
                .map(|group| group.to_string())
        });
        columns.add("games", |row| grouped(row.games));
        if !tournament.has_filler() {
            columns.add("won", |row| grouped(row.wins));
            columns.add("drawn", |row| grouped(row.draws));
            columns.add("lost", |row| grouped(row.losses));
        }
        columns.add_if_any("forfeits", forfeits);
        if scoring.has_pentanomial() || tournament.format == Format::Swiss {
            columns.add("points", |row| format!("{:.1}", row.points));
        }
        columns.add_if_any("Buchholz", |row| row.buchholz.map(|points| format!("{points:.1}")));
        if !scoring.is_by_score() {
            columns.add_if_any("share", |row| row.share.map(|share| format!("{:.1}%", 100.0 * share)));
        }
        if scoring.seats > 2 {
            columns.add_if_any("mean place", |row| row.mean_place.map(|place| format!("{place:.2}")));
        }
        if !scoring.has_pentanomial() {
            let largest = tournament
                .standings
                .iter()
                .filter_map(|row| row.mean_score)
                .map(f64::abs)
                .fold(0.1, f64::max);
            let precision = if scoring.is_by_score() && finest > 0.0 {
                finest
            } else {
                largest / 10.0
            };
            columns.add_if_any("mean score", |row| Some(to_precision(row.mean_score?, precision)));
        }
        columns.add_if_any("reached", |row| Some(reached(tournament, row.round_reached?)));
    }
    columns.add_if_any("status", |row| {
        (row.status != EntrantStatus::Active).then(|| row.status.as_str().to_owned())
    });
    columns.into_table()
}

fn reached(tournament: &Tournament, round: u32) -> String {
    match tournament.rounds_planned.unwrap_or(0).checked_sub(round) {
        None if tournament.status == Status::Finished => "champion".to_owned(),
        None | Some(0) => "final".to_owned(),
        Some(1) => "semi-final".to_owned(),
        Some(2) => "quarter-final".to_owned(),
        Some(_) => format!("round {round}"),
    }
}
