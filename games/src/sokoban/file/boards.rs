//! Deciding which rows make up each board.
//!
//! A board that stray text or a blank line has cut apart must come out as one refused level. If it came out as none
//! or as two, every later level would have the wrong number.

use std::ops::Range;

use super::{
    Row,
    shape::{has_player, holds_piece, holds_piece_between_walls, is_border, is_enclosed, is_floor, is_walled},
};
use crate::sokoban::level::{Fault, plain_symbol};

/// The most lines of text that can stand inside one board.
const MOST_LINES_INSIDE: usize = 3;

/// Each join looks at the whole board again, so their number is bounded.
const MOST_JOINS: usize = 32;

/// The text of a file, by line.
pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, starts: std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect() }
    }

    /// The text of `lines`, which are numbered from 1 and may run past the end.
    pub fn text(&self, lines: Range<usize>) -> &'a str {
        let start = |line: usize| self.starts.get(line - 1).copied().unwrap_or(self.text.len());
        &self.text[start(lines.start)..start(lines.end).max(start(lines.start))]
    }
}

/// The boards among `rows`, which are the lines of a file that are rows or look like damaged ones.
pub(super) fn boards(rows: &[Row], lines: &Lines) -> Vec<Vec<Row>> {
    let is_same_run = |a: &Row, b: &Row| b.line <= a.line + 1 && a.fault.is_some() == b.fault.is_some();
    let mut groups: Vec<Vec<Row>> = Vec::new();
    let mut joins = 0;
    for run in rows.chunk_by(is_same_run).filter_map(without_rulers) {
        match groups.last_mut().filter(|group| joins < MOST_JOINS && continues(group, run, lines)) {
            Some(group) => {
                group.extend(lines_between(group, run).map(|line| interruption(line, lines)));
                group.extend_from_slice(run);
                joins += 1;
            }
            None => {
                groups.push(run.to_vec());
                joins = 0;
            }
        }
    }
    groups.into_iter().map(without_captions).filter(|rows| is_level(rows)).collect()
}

/// `run` without the lines at its ends that are made of a board's symbols but are no rows, such as `-----`.
fn without_rulers(run: &[Row]) -> Option<&[Row]> {
    let is_cut_short = |row: &Row| row.text.trim_start().starts_with('#') && row.text.contains(['@', '$']);
    let is_row = |row: &Row| row.fault.is_some() || is_border(row) || is_cut_short(row);
    Some(&run[run.iter().position(is_row)?..=run.iter().rposition(is_row)?])
}

fn lines_between(above: &[Row], below: &[Row]) -> Range<usize> {
    above[above.len() - 1].line + 1..below[0].line
}

/// Whether `run` is more of the board that `group` starts.
fn continues(group: &[Row], run: &[Row], lines: &Lines) -> bool {
    let between = lines_between(group, run);
    let has_blank = || lines.text(between.clone()).lines().any(|line| line.trim().is_empty());
    if between.len() > MOST_LINES_INSIDE || between.len() > 1 && has_blank() || has_player(run) && has_player(group) {
        return false;
    }
    let touching = [&group[group.len() - 1], &run[0]];
    let is_damaged_row = |row: &&Row| row.fault.is_some() && (is_walled(&row.text) || holds_piece_between_walls(row));
    if between.is_empty() && touching.iter().any(is_damaged_row) {
        !(is_enclosed(run) && is_enclosed(group))
    } else {
        let ends_meet = group.len() >= 3 && touching.into_iter().all(is_plain_wall);
        // Stray text counts as wall, so a damaged last row could seem to close a board that goes on below it.
        let readable = group.iter().rposition(|row| row.fault.is_none()).filter(|_| between.is_empty());
        !ends_meet && !is_enclosed(run) && !is_enclosed(readable.map_or(group, |last| &group[..=last]))
    }
}

/// Whether `row` could be the top or the bottom of a room.
fn is_plain_wall(row: &Row) -> bool {
    row.fault.is_none() && row.text.trim_matches(is_floor).chars().all(|symbol| symbol == '#')
}

fn interruption(line: usize, lines: &Lines) -> Row {
    let text = lines.text(line..line + 1).trim_end();
    let unknown = text.chars().find(|&c| plain_symbol(c).is_none()).filter(|_| text.contains('#'));
    Row { line, text: text.to_owned(), fault: Some(unknown.map_or(Fault::Interrupted, Fault::Character)) }
}

/// An unreadable line at the top or bottom is a caption, such as `## Level 1 ##`, unless the board is open without it.
fn without_captions(rows: Vec<Row>) -> Vec<Row> {
    let is_row = |row: &Row| matches!(row.fault, None | Some(Fault::TooLarge)) || holds_piece_between_walls(row);
    match rows.iter().position(is_row).zip(rows.iter().rposition(is_row)) {
        Some((first, last)) if last - first + 1 < rows.len() && is_enclosed(&rows[first..=last]) => {
            rows[first..=last].to_vec()
        }
        _ => rows,
    }
}

/// Whether `rows` were meant as a level, and not as a banner or a remark.
fn is_level(rows: &[Row]) -> bool {
    let is_readable = |row: &Row| row.fault.is_none();
    let is_whole_row = |row: &Row| is_readable(row) || row.fault == Some(Fault::TooLarge);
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
    is_walled_in && has_wall && rows.iter().any(holds_piece) || rows.iter().any(is_one_line_board)
}
