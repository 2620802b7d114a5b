//! Cutting text into rows and cells.
//!
//! A strict CSV reader would spoil what people type: it takes `ada, "a, b"` for three cells, and drops the quotes of
//! `"bot 1/run" --fast`. Here a cell is quoted only if the quotes enclose all of it.

use super::Row;

/// The rows of `text` that hold something, without their empty last cells.
pub fn rows(mut text: &str, delimiter: char) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut line = 1;
    while !text.is_empty() {
        let mut row = Row { line, cells: Vec::new() };
        loop {
            let (cell, rest) = quoted(text, delimiter).unwrap_or_else(|| {
                let (cell, rest) = text.split_at(text.find([delimiter, '\n']).unwrap_or(text.len()));
                (cell.to_owned(), rest)
            });
            line += cell.matches('\n').count();
            row.cells.push(cell.trim_matches(is_blank).to_owned());
            text = rest.get(1..).unwrap_or("");
            if !rest.starts_with(delimiter) {
                break;
            }
        }
        line += 1;
        row.cells.truncate(row.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        if !row.cells.is_empty() {
            rows.push(row);
        }
    }
    rows
}

/// The quoted cell that `text` starts with, and the text from the delimiter or line end after it.
fn quoted(text: &str, delimiter: char) -> Option<(String, &str)> {
    let padding = |c| is_blank(c) && c != delimiter && c != '\n';
    let mut rest = text.trim_start_matches(padding).strip_prefix('"')?;
    let mut cell = String::new();
    loop {
        let (part, after) = rest.split_once('"')?;
        cell += part;
        let Some(more) = after.strip_prefix('"') else {
            let after = after.trim_start_matches(padding);
            return (after.is_empty() || after.starts_with([delimiter, '\n'])).then_some((cell, after));
        };
        cell.push('"');
        rest = more;
    }
}

/// Pasting from a web page brings spaces that have no width.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')
}
