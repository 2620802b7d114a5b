//! Reading a list of bots as a spreadsheet saves it, or as a person types it.
//!
//! Every line is an entry, or is named in a note, or stops the reading.

mod columns;
mod header;
mod headerless;
mod people;
mod split;
#[cfg(test)]
mod tests;
mod wording;

use std::path::Path;

use anyhow::Result;
pub use columns::{Column, HeaderChoice};
use fairply_protocol::excerpt;
use header::Header;
use split::{Record, Table};
use wording::{MAX_NAMED, quoted_list};

use crate::{notes::note, text_file};

/// One entry of a list.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// The line of the file where it starts, from 1.
    pub line: usize,
    /// One cell for each column asked for, trimmed, and empty where the file has none.
    pub cells: Vec<String>,
    /// Every cell that has a header, after that header.
    pub columns: Vec<(String, String)>,
}

/// A list, of at least one entry.
#[derive(Debug)]
pub struct List {
    pub rows: Vec<Row>,
    pub has_header: bool,
    /// How the file was read, and what was left out.
    notes: Vec<String>,
}

/// The list at `path`, with notes on stderr on how it was read. Without a header, the file's columns are `columns` in
/// order. `what` names the file in an error, as in "roster".
pub fn read(what: &str, path: &Path, columns: &[Column], choice: HeaderChoice) -> Result<List> {
    let text = text_file::read(what, path)?;
    let list = parse(&text, columns, choice).map_err(|why| text_file::unreadable(what, path, why))?;
    for text in &list.notes {
        note(&format!("{}: {text}", path.display()));
    }
    Ok(list)
}

fn parse(text: &str, columns: &[Column], choice: HeaderChoice) -> Result<List, String> {
    let tables = split::tables(text);
    let header = match choice {
        HeaderChoice::Unstated => Header::find(&tables, columns, None),
        HeaderChoice::Names(chosen) => Header::find(&tables, columns, Some(chosen)),
        HeaderChoice::Absent => None,
    };
    let list = match header {
        Some(header) => below_header(&header, columns, choice)?,
        None => without_header(headerless::choose(&tables, columns.len())?, columns, choice)?,
    };
    if list.rows.is_empty() {
        Err("it lists nobody; write one row for each bot".into())
    } else {
        Ok(list)
    }
}

fn below_header(header: &Header, columns: &[Column], choice: HeaderChoice) -> Result<List, String> {
    header.check_columns(columns)?;
    if choice == HeaderChoice::Unstated {
        header.check_titles()?;
        people::check(header)?;
    }
    let mut rows = Vec::new();
    let mut skipped = Vec::from_iter(header.above);
    for record in header.below {
        let repeats_header = record.cells == header.row.cells;
        if repeats_header && header.width() == 1 {
            return Err(format!(
                "line {} repeats the header; remove it, or if it is a bot's name, give the column another header",
                record.line
            ));
        } else if repeats_header || people::is_points_row(record) {
            skipped.push(record);
        } else {
            rows.push(Row {
                columns: header.label(record),
                ..pick(header.table, record, header.width(), &header.places)?
            });
        }
    }
    let mut notes = vec![header.describe(columns)];
    notes.extend(header.cut_command());
    notes.extend(left_out(header.table, skipped)?);
    Ok(List {
        rows,
        has_header: true,
        notes,
    })
}

fn without_header(table: &Table, columns: &[Column], choice: HeaderChoice) -> Result<List, String> {
    // Titles are narrower than the header that they stand above.
    let widest = table.records.iter().take(20).rev().max_by_key(|row| row.cells.len());
    let Some(top) = table
        .records
        .iter()
        .find(|row| Some(row.line) == table.header_line)
        .or(widest)
    else {
        return Ok(List {
            rows: Vec::new(),
            has_header: false,
            notes: Vec::new(),
        });
    };
    let is_first = top.line == table.records[0].line;
    let is_too_wide = top.cells.len() > columns.len() && (is_first || columns.len() == 1);
    match choice {
        HeaderChoice::Names(chosen) => {
            let line = top.line;
            let found = quoted_list(&top.cells);
            return Err(format!(
                "no column is called `{}`; give --column one of line {line}: {found}",
                excerpt(chosen)
            ));
        }
        HeaderChoice::Unstated if is_too_wide || table.header_line.is_some() => return Err(header::no_names(top)),
        HeaderChoice::Unstated if columns.len() == 1 => headerless::check_names(&table.records)?,
        _ => {}
    }
    let places: Vec<_> = (0..columns.len()).map(Some).collect();
    let rows = table
        .records
        .iter()
        .map(|row| pick(table, row, columns.len(), &places))
        .collect::<Result<_, _>>()?;
    let first = &table.records[0];
    let order = Vec::from_iter(columns.iter().map(|column| column.what)).join(", ");
    let how = format!(
        "no header; reading each row as {order}, from `{}` on line {}",
        excerpt(first.cell(0)),
        first.line
    );
    Ok(List {
        rows,
        has_header: false,
        notes: std::iter::once(how).chain(left_out(table, Vec::new())?).collect(),
    })
}

/// The cells of `record` at `places`, if it is no wider than `width`.
fn pick(table: &Table, record: &Record, width: usize, places: &[Option<usize>]) -> Result<Row, String> {
    let line = record.line;
    if table.header_line.is_some() && !record.text.contains('|') {
        return Err(format!(
            "line {line} is outside the table; remove it, or start it with `# `"
        ));
    }
    let cells: Vec<_> = places
        .iter()
        .map(|place| place.map_or("", |place| record.cell(place)).to_owned())
        .collect();
    let is_open = |cell: &String| cell.strip_prefix('"').is_some_and(|rest| !rest.contains('"'));
    if cells.iter().any(|cell| cell.contains('\n') || is_open(cell)) {
        return Err(open_quote(line));
    }
    if let Some(extra) = record.cells.iter().skip(width).find(|cell| !cell.is_empty()) {
        return Err(format!(
            "line {line}: `{}` is in no known column; put quotes round a cell with a separator in it, or give the \
             column a header",
            excerpt(extra)
        ));
    }
    Ok(Row {
        line,
        cells,
        columns: Vec::new(),
    })
}

/// Notes on the lines that are no entries: those `skipped`, remarks, and the later lines of a cell.
fn left_out<'a>(table: &'a Table, mut skipped: Vec<&'a Record<'a>>) -> Result<Vec<String>, String> {
    let mut notes = Vec::new();
    for record in table
        .records
        .iter()
        .chain(&table.remarks)
        .filter(|record| record.text.contains('\n'))
    {
        if holds_rows(record, table.delimiter) {
            return Err(open_quote(record.line));
        }
        let last = record.line + record.text.matches('\n').count();
        notes.push((
            record.line,
            format!("lines {} to {last} are one row, as quotes enclose a cell", record.line),
        ));
    }
    skipped.extend(&table.remarks);
    notes.extend(
        skipped
            .iter()
            .map(|row| (row.line, format!("skipped line {}, `{}`", row.line, excerpt(row.text)))),
    );
    notes.sort();
    let more = (notes.len() > MAX_NAMED).then(|| format!("and {} more such lines", notes.len() - MAX_NAMED));
    Ok(notes
        .into_iter()
        .take(MAX_NAMED)
        .map(|(_, note)| note)
        .chain(more)
        .collect())
}

/// Whether the later lines of a cell are rows that an open quote took in. A note has a space after its commas.
fn holds_rows(record: &Record, delimiter: char) -> bool {
    let is_row = |line: &str| {
        line.split(delimiter)
            .skip(1)
            .any(|rest| !rest.is_empty() && !rest.starts_with(' '))
    };
    let mut long_cells = record.cells.iter().filter(|cell| cell.contains('\n'));
    long_cells.any(|cell| cell.lines().skip(1).filter(|line| !line.is_empty()).all(is_row))
}

fn open_quote(line: usize) -> String {
    format!(
        "line {line}: a quote opens a cell that does not end on that line; close it, or remove the cell's line break"
    )
}
