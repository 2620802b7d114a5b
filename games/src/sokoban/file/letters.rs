//! The letter format: `w` wall, `.` floor, `g` goal, `b` box and `p` player, in upper case on a goal.

use super::{
    Collection, FileError, Row, push_row,
    shape::{has_player, is_enclosed},
};
use crate::sokoban::{
    Level, LevelError,
    level::{Fault, without_margins},
};

pub(super) fn matches(text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or("").trim_end();
    first.contains('w') && first.chars().all(|c| matches!(c, 'w' | '.' | '…')) && !text.contains('#')
}

pub(super) fn read(text: &str) -> Result<Vec<Result<Level, LevelError>>, FileError> {
    let mut levels = Collection::default();
    let (mut board, mut paragraph) = (Vec::new(), Vec::new());
    let mut is_text = true;
    for (line, content) in (1..).zip(text.lines().chain([""]).map(without_margins)) {
        if !content.is_empty() {
            is_text &= !could_be_a_row(content);
            push_row(&mut paragraph, row(line, content));
            continue;
        }
        let rows = std::mem::take(&mut paragraph);
        if std::mem::replace(&mut is_text, true) {
            continue;
        }
        if is_rest_of(&board, &rows) {
            let blank = Row { line: rows[0].line - 1, text: String::new(), fault: Some(Fault::Interrupted) };
            std::iter::once(blank).chain(rows).for_each(|row| push_row(&mut board, row));
        } else {
            add(&mut levels, &std::mem::replace(&mut board, rows))?;
        }
    }
    add(&mut levels, &board)?;
    Ok(levels.0)
}

fn add(levels: &mut Collection, board: &[Row]) -> Result<(), FileError> {
    board.first().map_or(Ok(()), |first| levels.add(None, first.line, board))
}

/// A paragraph without such a line is a title or a remark, and takes no level's number.
fn could_be_a_row(content: &str) -> bool {
    let letters = content.trim_start_matches([' ', '.']).to_ascii_lowercase();
    letters.starts_with('w') && letters.ends_with('w') || letters.contains("wwww")
}

/// Whether a single blank line has cut one board into `board` and `rows`.
fn is_rest_of(board: &[Row], rows: &[Row]) -> bool {
    if board.last().is_none_or(|last| last.line + 2 != rows[0].line) || has_player(rows) && has_player(board) {
        return false;
    }
    !is_enclosed(rows) && !is_enclosed(board)
}

fn row(line: usize, content: &str) -> Row {
    let letters = content.trim_start_matches(' ');
    let mut row = Row { line, text: " ".repeat(content.len() - letters.len()), fault: None };
    for letter in letters.chars() {
        row.text += match letter {
            'w' => "#",
            '.' => " ",
            '…' => "   ",
            'g' => ".",
            'b' => "$",
            'B' => "*",
            'p' => "@",
            'P' => "+",
            _ => {
                row.fault.get_or_insert(Fault::Character(letter));
                "#"
            }
        };
    }
    row
}
