//! The letter format: `w` wall, `.` floor, `g` goal, `b` box and `p` player, in upper case on a goal.

use super::{
    collection::Collection,
    error::FileError,
    row::{Row, has_player, is_enclosed, push_row},
};
use crate::sokoban::{
    level::{Level, without_margins},
    level_error::{LevelError, LevelErrorKind},
};

pub(super) fn matches(text: &str) -> bool {
    let first = text.trim_start().lines().next().unwrap_or("").trim_end();
    first.contains('w') && first.chars().all(|c| matches!(c, 'w' | '.' | '…')) && !text.contains('#')
}

pub(super) fn read(text: &str) -> Result<Vec<Result<Level, LevelError>>, FileError> {
    let mut collection = Collection::default();
    let mut board = Vec::new();
    for paragraph in paragraphs(text) {
        if is_rest_of(&board, &paragraph) {
            let blank = Row {
                line: paragraph[0].line - 1,
                text: String::new(),
                error: Some(LevelErrorKind::Interrupted),
            };
            push_row(&mut board, blank);
            for row in paragraph {
                push_row(&mut board, row);
            }
        } else {
            add_board(&mut collection, &board)?;
            board = paragraph;
        }
    }
    add_board(&mut collection, &board)?;
    Ok(collection.levels)
}

/// The rows of each paragraph that has any. Other paragraphs are titles or remarks, and take no level's number.
fn paragraphs(text: &str) -> impl Iterator<Item = Vec<Row>> {
    // The added blank line ends the last paragraph.
    let mut lines = (1..).zip(text.lines().chain([""]).map(without_margins));
    std::iter::from_fn(move || {
        let mut rows = Vec::new();
        let mut has_row = false;
        for (line, content) in &mut lines {
            if !content.is_empty() {
                has_row |= could_be_a_row(content);
                push_row(&mut rows, to_xsb(line, content));
            } else if has_row {
                return Some(rows);
            } else {
                rows.clear();
            }
        }
        None
    })
}

fn add_board(collection: &mut Collection, board: &[Row]) -> Result<(), FileError> {
    match board.first() {
        Some(first) => collection.add(None, first.line, board),
        None => Ok(()),
    }
}

fn could_be_a_row(content: &str) -> bool {
    let letters = content.trim_start_matches([' ', '.']).to_ascii_lowercase();
    (letters.starts_with('w') && letters.ends_with('w')) || letters.contains("wwww")
}

/// Whether a single blank line has cut one board into `board` and `rows`.
fn is_rest_of(board: &[Row], rows: &[Row]) -> bool {
    let is_one_line_apart = board.last().is_some_and(|last| last.line + 2 == rows[0].line);
    let has_two_players = has_player(rows) && has_player(board);
    is_one_line_apart && !has_two_players && !is_enclosed(rows) && !is_enclosed(board)
}

fn to_xsb(line: usize, content: &str) -> Row {
    let letters = content.trim_start_matches(' ');
    let mut row = Row {
        line,
        text: " ".repeat(content.len() - letters.len()),
        error: None,
    };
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
                row.error.get_or_insert(LevelErrorKind::Character(letter));
                "#"
            }
        };
    }
    row
}
