//! The letter format: `w` wall, `.` floor, `g` goal, `b` box and `p` player, in upper case on a goal.

use super::{Collection, FileError, Row, push_row};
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
    let mut rows = Vec::new();
    for (line, content) in (1..).zip(text.lines().chain([""]).map(without_margins)) {
        if !content.is_empty() {
            push_row(&mut rows, row(line, content));
        } else if let Some(first) = rows.first() {
            levels.add(None, first.line, &rows)?;
            rows.clear();
        }
    }
    Ok(levels.0)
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
            _ => return Row { fault: Some(Fault::Character(letter)), ..row },
        };
    }
    row
}
