//! Grades as the rows of a gradebook.

use fairply_protocol::{RankBy, spreadsheet_text};

use crate::{
    export::csv_writer,
    grades::{Grade, Grades},
};

/// The columns that every table has between the list's and those of its game.
const COLUMNS: [&str; 5] = ["bot", "version", "sha256", "games", "forfeits"];

impl Grades {
    /// A header, and a row for each grade. The list's own columns come first, as a gradebook finds its people by them.
    pub fn table(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let has_levels = self.grades.iter().any(|grade| grade.contest.is_some());
        let mut own = Vec::from(COLUMNS.map(str::to_owned));
        match has_levels {
            true => own.extend(["solved", "score"].map(str::to_owned)),
            false => own.extend(["rating", "rating_low", "rating_high"].map(str::to_owned)),
        }
        let house = if has_levels { &[][..] } else { &self.house };
        own.extend(house.iter().map(|bot| format!("share_vs_{bot}")));
        own.push("note".to_owned());

        let listed = self.listed_headers();
        let is_taken = |header: &str| own.iter().any(|own| own.eq_ignore_ascii_case(header));
        let renamed = |&(header, _): &(&str, usize)| {
            if is_taken(header) {
                format!("{header} (list)")
            } else {
                header.to_owned()
            }
        };
        let header = listed.iter().map(renamed).chain(own.iter().cloned()).collect();
        let row = |grade: &Grade| {
            let cells = listed.iter().map(|&(header, nth)| {
                let mut under_header = grade.columns.iter().filter(|(other, _)| other == header);
                under_header.nth(nth).map(|(_, cell)| cell.clone()).unwrap_or_default()
            });
            cells.chain(own_cells(grade, has_levels, self.rank_by, house)).collect()
        };
        (header, self.grades.iter().map(row).collect())
    }

    /// The table as CSV, in which no cell runs as a formula.
    pub fn csv(&self) -> Vec<u8> {
        let (header, rows) = self.table();
        let mut csv = csv_writer(Vec::new());
        for row in [header].iter().chain(&rows) {
            let cells = row.iter().map(|cell| spreadsheet_text(cell).into_owned());
            csv.write_record(cells).expect("writing to memory cannot fail");
        }
        csv.into_inner().expect("writing to memory cannot fail")
    }

    /// The list's headers in their order, each with how many of the same came before it. A column `bot` that only
    /// repeats the names is left out.
    fn listed_headers(&self) -> Vec<(&str, usize)> {
        let mut headers = Vec::new();
        for Grade { bot, columns, .. } in &self.grades {
            for (index, (header, cell)) in columns.iter().enumerate() {
                let column = (
                    header.as_str(),
                    columns[..index].iter().filter(|(other, _)| other == header).count(),
                );
                let repeats_name = header.eq_ignore_ascii_case("bot") && cell == bot;
                if !repeats_name && !headers.contains(&column) {
                    headers.push(column);
                }
            }
        }
        headers
    }
}

fn own_cells(grade: &Grade, has_levels: bool, rank_by: RankBy, house: &[String]) -> Vec<String> {
    let figure =
        |value: Option<f64>, decimals: usize| value.map(|value| format!("{value:.decimals$}")).unwrap_or_default();
    let mut cells = vec![
        grade.bot.clone(),
        grade.version.clone().unwrap_or_default(),
        grade.sha256.clone().unwrap_or_default(),
        grade.games.to_string(),
        grade.forfeits.to_string(),
    ];
    if has_levels {
        cells.push(figure(grade.contest.map(|contest| contest.solved as f64), 0));
        cells.push(figure(grade.contest.map(|contest| contest.score), 3));
    } else {
        // A game that is ranked by score may have small units.
        let decimals = if rank_by == RankBy::Score { 4 } else { 1 };
        cells.extend([grade.rating, grade.rating_low, grade.rating_high].map(|rating| figure(rating, decimals)));
    }
    cells.extend(house.iter().map(|bot| figure(grade.against.get(bot).copied(), 4)));
    cells.push(grade.note.clone());
    cells
}
