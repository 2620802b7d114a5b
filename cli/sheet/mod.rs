//! Reading a list as a spreadsheet saves it, or as a person types it.

mod split;
#[cfg(test)]
mod tests;

use std::{cmp::Reverse, path::Path};

use anyhow::Result;
use fairply_protocol::excerpt;

use crate::{failure::usage, text_file};

const DELIMITERS: [char; 3] = ['\t', ';', ','];
/// How many rows of titles may stand above the header.
const MOST_TITLE_ROWS: usize = 20;

/// A column that the caller wants.
#[derive(Debug, Clone, Copy)]
pub struct Column {
    /// The headers that name it, best first. Case, spaces and punctuation do not matter.
    pub headers: &'static [&'static str],
    /// Whether every row must fill it.
    pub required: bool,
}

/// One row of a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line of the file where it starts, from 1.
    pub line: usize,
    /// One cell for each column asked for, trimmed, and empty where the file has none.
    pub cells: Vec<String>,
}

/// The rows of the list at `path`. Without a header, the file's columns are `columns` in order.
/// `what` names the file in an error, as in "roster".
pub fn read(what: &str, path: &Path, columns: &[Column]) -> Result<Vec<Row>> {
    let text = text_file::read(what, path)?;
    parse(&text, columns).map_err(|why| usage(format!("cannot read the {what} {}: {why}", path.display())))
}

fn parse(text: &str, columns: &[Column]) -> Result<Vec<Row>, String> {
    let declared = declared_delimiter(text);
    let readings: Vec<Vec<Row>> = DELIMITERS
        .into_iter()
        .chain(declared.filter(|delimiter| !DELIMITERS.contains(delimiter)))
        .filter(|&delimiter| declared.is_none_or(|declared| declared == delimiter))
        .map(|delimiter| split::rows(text, delimiter))
        .map(|rows| rows.into_iter().filter(|row| !is_comment(row) && (declared.is_none() || row.line > 1)).collect())
        .collect();
    // Of equally good headers `max_by_key` takes the last.
    let headers = readings.iter().flat_map(|rows| Header::candidates(rows, columns));
    let rows = match headers.rev().max_by_key(Header::merit) {
        Some(header) => header.rows(columns)?,
        None => without_header(&readings, columns)?,
    };
    if rows.is_empty() { Err("it lists nobody; write one row for each bot".into()) } else { Ok(rows) }
}

/// Excel's `sep=;` first line.
fn declared_delimiter(text: &str) -> Option<char> {
    let line = text.lines().next()?.trim_start_matches([' ', '"']);
    line.get(..4).filter(|start| start.eq_ignore_ascii_case("sep="))?;
    line[4..].chars().next().filter(char::is_ascii)
}

/// A remark, or the Markdown fence that a pasted list brings along.
fn is_comment(row: &Row) -> bool {
    ["# ", "```"].iter().any(|start| row.cells[0].starts_with(start))
}

/// A row that names at least one of the columns.
struct Header<'a> {
    above: &'a [Row],
    row: &'a Row,
    below: &'a [Row],
    /// Where each column is.
    places: Vec<Option<usize>>,
}

impl<'a> Header<'a> {
    fn candidates(rows: &'a [Row], columns: &[Column]) -> Vec<Self> {
        let header = |(index, row): (usize, &'a Row)| {
            let mut places: Vec<Option<usize>> = Vec::new();
            for column in columns {
                let mut matches = column.headers.iter().flat_map(|header| places_of(row, header));
                let place = matches.find(|&place| !places.contains(&Some(place)));
                places.push(place);
            }
            let (above, below) = (&rows[..index], &rows[index + 1..]);
            places.iter().any(Option::is_some).then_some(Self { above, row, below, places })
        };
        rows.iter().enumerate().take(MOST_TITLE_ROWS + 1).filter_map(header).collect()
    }

    fn named(&self) -> usize {
        self.places.iter().flatten().count()
    }

    /// Of readings that are otherwise equal, the best is the one that dropped the delimiters of empty columns.
    fn merit(&self) -> (usize, usize, bool, bool, bool) {
        let width = self.row.cells.len();
        let is_tidy = |row: &Row| !row.cells.iter().any(|cell| cell.ends_with(DELIMITERS));
        let fits = self.below.iter().all(|row| row.cells.len() <= width);
        (self.named(), width, is_tidy(self.row), fits, self.below.iter().all(is_tidy))
    }

    fn rows(&self, columns: &[Column]) -> Result<Vec<Row>, String> {
        self.check(columns)?;
        let repeats_header = |row: &Row| row.cells == self.row.cells;
        let rows = self.below.iter().filter(|row| !repeats_header(row));
        rows.map(|row| pick(row, self.row.cells.len(), &self.places, columns)).collect()
    }

    fn check(&self, columns: &[Column]) -> Result<(), String> {
        let line = self.row.line;
        for (column, place) in columns.iter().zip(&self.places) {
            match place.map(|place| &self.row.cells[place]) {
                None if column.required => {
                    let headers = column.headers.join(", ");
                    return Err(format!("line {line}: the header lacks a column; call it one of: {headers}"));
                }
                Some(header) if places_of(self.row, header).count() > 1 => {
                    return Err(format!("line {line}: two columns are called `{}`; rename one", excerpt(header)));
                }
                _ => {}
            }
        }
        // A list without a header may hold a bot called `student`, and the rows above that are no titles.
        let Some(last_title) = self.above.last() else { return Ok(()) };
        let plainly_a_header = self.named() > 1
            || columns.iter().any(|column| places_of(self.row, column.headers[0]).next().is_some())
            || last_title.line + 1 < line && self.above.len() <= 3
            || self.above.iter().all(|title| title.cells.len() < self.row.cells.len());
        if plainly_a_header {
            return Ok(());
        }
        Err(format!("line {line} could be a header or an entry; {}", add_header(columns)))
    }
}

fn places_of<'a>(row: &'a Row, header: &'a str) -> impl Iterator<Item = usize> + 'a {
    let letters = |text: &'a str| text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    (0..row.cells.len()).filter(move |&place| letters(&row.cells[place]).eq(letters(header)))
}

fn without_header(readings: &[Vec<Row>], columns: &[Column]) -> Result<Vec<Row>, String> {
    let places: Vec<_> = (0..columns.len()).map(Some).collect();
    let read = |rows: &Vec<Row>| -> Result<Vec<Row>, String> {
        let rows = rows.iter().map(|row| pick(row, columns.len(), &places, columns));
        rows.collect::<Result<_, _>>().map_err(|why| format!("{why}, or {}", add_header(columns)))
    };
    let rows_split = |rows: &&Vec<Row>| rows.iter().filter(|row| row.cells.len() > 1).count();
    let mut fitting = readings.iter().filter(|rows| rows_split(rows) > 0).filter_map(|rows| read(rows).ok());
    match (fitting.next(), fitting.next()) {
        (Some(rows), None) => Ok(rows),
        (Some(_), Some(_)) => Err(format!("it is not clear what separates the columns; {}", add_header(columns))),
        // With nothing split, the shortest reading is the one that dropped the delimiters of empty columns.
        _ => {
            let length = |rows: &Vec<Row>| rows.iter().map(|row| row.cells[0].len()).sum::<usize>();
            let likeliest = readings.iter().max_by_key(|rows| (rows_split(rows), Reverse(length(rows))));
            likeliest.map_or(Ok(Vec::new()), read)
        }
    }
}

/// The cells of `row` at `places`, if it is no wider than `width` and fills every required column.
fn pick(row: &Row, width: usize, places: &[Option<usize>], columns: &[Column]) -> Result<Row, String> {
    let line = row.line;
    if let Some(extra) = row.cells.iter().skip(width).find(|cell| !cell.is_empty()) {
        let extra = excerpt(extra);
        return Err(format!(
            "line {line}: `{extra}` is in no known column; put quotes round a cell with a separator in it"
        ));
    }
    let cell = |place: &Option<usize>| place.and_then(|place| row.cells.get(place)).cloned().unwrap_or_default();
    let cells: Vec<String> = places.iter().map(cell).collect();
    match columns.iter().zip(&cells).find(|(column, cell)| column.required && cell.is_empty()) {
        Some((column, _)) => Err(format!("line {line} has no {}; fill it in or remove the row", column.headers[0])),
        None => Ok(Row { line, cells }),
    }
}

fn add_header(columns: &[Column]) -> String {
    let headers: Vec<_> = columns.iter().map(|column| column.headers[0]).collect();
    format!("start the file with a header such as `{}`", headers.join(","))
}
