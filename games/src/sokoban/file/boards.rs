//! Deciding which rows make up each board.
//!
//! A board that stray text or a blank line has cut apart must come out as one refused level. If it came out as none
//! or as two, every later level would have the wrong number.

use std::ops::Range;

use super::row::{
    Row, has_player, holds_piece, holds_piece_between_walls, is_border, is_enclosed, is_floor, is_walled,
};
use crate::sokoban::{level::plain_symbol, level_error::LevelErrorKind};

/// The most lines of text that can stand inside one board.
const MAX_LINES_INSIDE: usize = 3;

/// Each join looks at the whole board again, so their number is bounded.
const MAX_JOINS: usize = 32;

/// The text of a file, by line.
pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(at, _)| at + 1));
        Self { text, starts }
    }

    /// The text of `lines`, which are numbered from 1 and may run past the end.
    pub fn text(&self, lines: Range<usize>) -> &'a str {
        let start = |line: usize| self.starts.get(line - 1).copied().unwrap_or(self.text.len());
        &self.text[start(lines.start)..start(lines.end).max(start(lines.start))]
    }
}

/// The boards among `rows`, which are the lines of a file that are rows or look like damaged ones.
pub(super) fn boards(rows: &[Row], lines: &Lines) -> Vec<Vec<Row>> {
    // A run is adjacent rows that are all valid or all damaged.
    let is_same_run = |a: &Row, b: &Row| b.line <= a.line + 1 && a.error.is_some() == b.error.is_some();
    let mut groups: Vec<Vec<Row>> = Vec::new();
    let mut joins = 0;
    for run in rows.chunk_by(is_same_run).filter_map(without_rulers) {
        if let Some(group) = groups.last_mut()
            && joins < MAX_JOINS
            && continues(group, run, lines)
        {
            group.extend(lines_between(group, run).map(|line| interruption(line, lines)));
            group.extend_from_slice(run);
            joins += 1;
        } else {
            groups.push(run.to_vec());
            joins = 0;
        }
    }
    groups
        .into_iter()
        .map(without_captions)
        .filter(|rows| is_level(rows))
        .collect()
}

/// `run` without the lines at its ends that are made of a board's symbols but are no rows, such as `-----`.
fn without_rulers(run: &[Row]) -> Option<&[Row]> {
    let is_cut_short = |row: &Row| row.text.trim_start().starts_with('#') && row.text.contains(['@', '$']);
    let is_row = |row: &Row| row.error.is_some() || is_border(row) || is_cut_short(row);
    let first = run.iter().position(is_row)?;
    let last = run.iter().rposition(is_row)?;
    Some(&run[first..=last])
}

fn lines_between(above: &[Row], below: &[Row]) -> Range<usize> {
    above[above.len() - 1].line + 1..below[0].line
}

/// Whether `run` is more of the board that `group` starts.
fn continues(group: &[Row], run: &[Row], lines: &Lines) -> bool {
    let gap = lines_between(group, run);
    if gap.len() > MAX_LINES_INSIDE {
        return false;
    }
    if gap.len() > 1 && lines.text(gap.clone()).lines().any(|line| line.trim().is_empty()) {
        return false;
    }
    if has_player(run) && has_player(group) {
        return false;
    }
    let above = &group[group.len() - 1];
    let below = &run[0];
    if gap.is_empty() && (is_damaged_row(above) || is_damaged_row(below)) {
        return !(is_enclosed(run) && is_enclosed(group));
    }
    let is_bottom_then_top = group.len() >= 3 && is_plain_wall(above) && is_plain_wall(below);
    if is_bottom_then_top || is_enclosed(run) {
        return false;
    }
    // Stray text counts as wall, so a damaged last row could seem to close a board that goes on below it.
    match group.iter().rposition(|row| row.error.is_none()) {
        Some(last_valid) if gap.is_empty() => !is_enclosed(&group[..=last_valid]),
        _ => !is_enclosed(group),
    }
}

/// Whether `row` is not valid, but was clearly meant as a row.
fn is_damaged_row(row: &Row) -> bool {
    row.error.is_some() && (is_walled(&row.text) || holds_piece_between_walls(row))
}

/// Whether `row` could be the top or the bottom of a room.
fn is_plain_wall(row: &Row) -> bool {
    row.error.is_none() && row.text.trim_matches(is_floor).chars().all(|symbol| symbol == '#')
}

/// The invalid row that stands for a `line` of text, or a blank one, inside a board.
fn interruption(line: usize, lines: &Lines) -> Row {
    let text = lines.text(line..line + 1).trim_end();
    let error = match text.chars().find(|&c| plain_symbol(c).is_none()) {
        Some(unknown) if text.contains('#') => LevelErrorKind::Character(unknown),
        _ => LevelErrorKind::Interrupted,
    };
    Row {
        line,
        text: text.to_owned(),
        error: Some(error),
    }
}

/// An unreadable line at the top or bottom is a caption, such as `## Level 1 ##`, unless the board is open without it.
fn without_captions(rows: Vec<Row>) -> Vec<Row> {
    let is_row =
        |row: &Row| matches!(row.error, None | Some(LevelErrorKind::TooLarge)) || holds_piece_between_walls(row);
    let Some(first) = rows.iter().position(is_row) else {
        return rows;
    };
    let last = rows.iter().rposition(is_row).unwrap_or(first);
    let board = &rows[first..=last];
    if board.len() < rows.len() && is_enclosed(board) {
        board.to_vec()
    } else {
        rows
    }
}

/// Whether `rows` were meant as a level, and not as a banner or a remark.
fn is_level(rows: &[Row]) -> bool {
    let is_readable = |row: &Row| row.error.is_none();
    let is_whole_row = |row: &Row| is_readable(row) || row.error == Some(LevelErrorKind::TooLarge);
    if rows.iter().any(|row| is_whole_row(row) && holds_piece(row)) {
        return true;
    }
    if rows.iter().all(is_readable) {
        // Without a player or a box it is a level if it is a room, which letters drawn with `#` are not.
        return is_plain_wall(&rows[0]) && is_plain_wall(&rows[rows.len() - 1]) && is_enclosed(rows);
    }
    let is_one_line_board = |row: &Row| row.text.matches('|').count() > 1 && holds_piece_between_walls(row);
    let is_walled_in = rows.len() >= 3 && rows[0].text.contains('#') && rows[rows.len() - 1].text.contains('#');
    let holds_walls = |row: &Row| row.text.matches('#').count() >= 3 && !row.text.contains('\0');
    let has_wall = rows.iter().any(|row| is_border(row) || holds_walls(row));
    let is_damaged_board = is_walled_in && has_wall && rows.iter().any(holds_piece);
    is_damaged_board || rows.iter().any(is_one_line_board)
}
