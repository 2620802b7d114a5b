//! The rows of a level file, and tests on rows that may be only a part of a board, or have stray text on them.

use crate::sokoban::{
    level::{Level, plain_symbol},
    level_error::{LevelErrorKind, MAX_SIDE},
};

/// A row of XSB, with its line in the file.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub line: usize,
    pub text: String,
    /// Why the text is not a valid row.
    pub error: Option<LevelErrorKind>,
}

/// Adds `row` to a board, unless the board is already too tall to be accepted.
pub(super) fn push_row(rows: &mut Vec<Row>, row: Row) {
    if rows.len() <= MAX_SIDE {
        rows.push(row);
    }
}

pub(super) fn is_floor(symbol: char) -> bool {
    plain_symbol(symbol) == Some(' ')
}

/// Whether `row` can be read, and has a wall or a box on a goal at both ends.
pub(super) fn is_border(row: &Row) -> bool {
    let inner = row.text.trim_matches(is_floor);
    row.error.is_none() && inner.starts_with(['#', '*', 'B']) && inner.ends_with(['#', '*', 'B'])
}

/// Whether `text` has a wall at both ends, whatever is between them.
pub(super) fn is_walled(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| is_floor(c) || c.is_ascii_digit());
    let end = text.trim_end_matches(|c| is_floor(c) || c == '|');
    start.starts_with('#') && end.ends_with('#')
}

pub(super) fn has_player(rows: &[Row]) -> bool {
    rows.iter().any(|row| holds(row, &['@', '+']))
}

/// Whether `row` holds a player, or a box off goal.
pub(super) fn holds_piece(row: &Row) -> bool {
    holds(row, &['@', '+', '$'])
}

/// Whether a stretch of `row` from one wall to the next is part of a board with a player or a box in it.
pub(super) fn holds_piece_between_walls(row: &Row) -> bool {
    let Some((_, after_first_wall)) = row.text.split_once('#') else {
        return false;
    };
    let Some((between_walls, _)) = after_first_wall.rsplit_once('#') else {
        return false;
    };
    let is_board = |stretch: &str| stretch.chars().all(|c| plain_symbol(c).is_some());
    between_walls
        .split('#')
        .any(|stretch| stretch.contains(['@', '+', '$']) && is_board(stretch))
}

/// Whether `row` holds one of `pieces`. Among words, a symbol is not a piece: `b` and `p` are letters there, and `@` is
/// part of an email address.
fn holds(row: &Row, pieces: &[char]) -> bool {
    let text = &row.text;
    if row.error.is_none() || (is_walled(text) && !has_words(text)) {
        return text
            .chars()
            .filter_map(plain_symbol)
            .any(|symbol| pieces.contains(&symbol));
    }
    if is_walled(text) {
        return text.contains(pieces);
    }
    text.contains('#') && text.split('#').any(|part| part.contains(pieces) && !has_words(part))
}

/// Whether `text` has two or more letters that are not symbols of a board.
fn has_words(text: &str) -> bool {
    let letters = text.chars().filter(|&c| c.is_alphabetic() && plain_symbol(c).is_none());
    letters.count() > 1
}

/// Whether `rows` have walls all round their player, or without one, round a cell that a player could stand on.
/// Stray text counts as wall.
pub(super) fn is_enclosed(rows: &[Row]) -> bool {
    if !(3..=MAX_SIDE).contains(&rows.len()) {
        return false;
    }
    let symbols = |row: &Row| {
        row.text
            .chars()
            .take(MAX_SIDE)
            .map(|c| plain_symbol(c).unwrap_or('#'))
            .collect()
    };
    let mut rows: Vec<String> = rows.iter().map(symbols).collect();
    let start = find_cell(&rows, |row| row.find(['@', '+']))
        .or_else(|| find_cell(&rows, |row| row.find(['$', '.', '*'])))
        .or_else(|| find_cell(&rows, |row| row.trim_end().find("# ").map(|wall| wall + 1)));
    let Some((i, j)) = start else { return false };
    // A level has exactly one player, so any others are taken off.
    for row in &mut rows {
        *row = row.replace(['@', '+'], ".");
    }
    rows[i].replace_range(j..=j, "@");
    !Level::from_rows("", &rows).is_err_and(|error| error.is_not_enclosed())
}

/// The first row in which `find_column` finds something, and that column.
fn find_cell(rows: &[String], find_column: impl Fn(&str) -> Option<usize>) -> Option<(usize, usize)> {
    rows.iter()
        .enumerate()
        .find_map(|(i, row)| Some((i, find_column(row)?)))
}
