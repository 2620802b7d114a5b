//! What can be told about rows that may be only a part of a board, or have stray text on them.

use super::Row;
use crate::sokoban::{Level, MAX_SIDE, level::plain_symbol};

pub(super) fn is_floor(symbol: char) -> bool {
    plain_symbol(symbol) == Some(' ')
}

/// Whether `row` can be read, and has a wall or a box on a goal at both ends.
pub(super) fn is_border(row: &Row) -> bool {
    let inner = row.text.trim_matches(is_floor);
    row.fault.is_none() && inner.starts_with(['#', '*', 'B']) && inner.ends_with(['#', '*', 'B'])
}

/// Whether `text` has a wall at both ends, whatever is between them.
pub(super) fn is_walled(text: &str) -> bool {
    text.trim_start_matches(|c: char| is_floor(c) || c.is_ascii_digit()).starts_with('#')
        && text.trim_end_matches(|c| is_floor(c) || c == '|').ends_with('#')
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
    let walled = row.text.split_once('#').and_then(|(_, rest)| rest.rsplit_once('#'));
    let is_board = |stretch: &str| stretch.chars().all(|c| plain_symbol(c).is_some());
    walled.is_some_and(|(inner, _)| inner.split('#').any(|part| part.contains(['@', '+', '$']) && is_board(part)))
}

/// Among words, a symbol is not a piece: `b` and `p` are letters there, and `@` is part of an address.
fn holds(row: &Row, pieces: &[char]) -> bool {
    let has_words = |text: &str| text.chars().filter(|&c| c.is_alphabetic() && plain_symbol(c).is_none()).count() > 1;
    if row.fault.is_none() || !has_words(&row.text) && is_walled(&row.text) {
        return row.text.chars().filter_map(plain_symbol).any(|symbol| pieces.contains(&symbol));
    }
    is_walled(&row.text) && row.text.contains(pieces)
        || row.text.contains('#') && row.text.split('#').any(|part| part.contains(pieces) && !has_words(part))
}

/// Whether `rows` have walls all round their player, or without one, round a cell that a player could stand on.
/// Stray text counts as wall.
pub(super) fn is_enclosed(rows: &[Row]) -> bool {
    if !(3..=MAX_SIDE).contains(&rows.len()) {
        return false;
    }
    let symbols = |row: &Row| row.text.chars().take(MAX_SIDE).map(|c| plain_symbol(c).unwrap_or('#')).collect();
    let mut rows: Vec<String> = rows.iter().map(symbols).collect();
    let first =
        |find: &dyn Fn(&str) -> Option<usize>| rows.iter().enumerate().find_map(|(i, row)| Some((i, find(row)?)));
    let start = first(&|row| row.find(['@', '+']))
        .or_else(|| first(&|row| row.find(['$', '.', '*'])))
        .or_else(|| first(&|row| row.trim_end().find("# ").map(|wall| wall + 1)));
    let Some((i, j)) = start else { return false };
    rows.iter_mut().for_each(|row| *row = row.replace(['@', '+'], "."));
    rows[i].replace_range(j..=j, "@");
    !Level::from_rows("", &rows).is_err_and(|error| error.is_not_enclosed())
}
