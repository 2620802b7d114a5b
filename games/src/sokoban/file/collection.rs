//! The levels of a file, numbered as they are read.

use super::{
    error::{FileError, MAX_LEVELS},
    row::Row,
};
use crate::sokoban::{level::Level, level_error::LevelError};

/// The levels read so far. A refused level keeps its place.
#[derive(Debug, Default)]
pub(super) struct Collection {
    pub levels: Vec<Result<Level, LevelError>>,
}

impl Collection {
    /// Adds a board that starts on `first_line`. Without a title it is known by its number.
    pub fn add(&mut self, title: Option<&str>, first_line: usize, rows: &[Row]) -> Result<(), FileError> {
        let number = self.levels.len() + 1;
        if number > MAX_LEVELS {
            return Err(FileError::TooLarge);
        }
        let line_of = |row: Option<usize>| row.map_or(first_line, |row| rows[row].line);
        let level = level_from(title.unwrap_or(&number.to_string()), rows);
        self.levels.push(level.map_err(|error| error.in_file(number, line_of)));
        Ok(())
    }
}

fn level_from(title: &str, rows: &[Row]) -> Result<Level, LevelError> {
    for (i, row) in rows.iter().enumerate() {
        if let Some(error) = row.error {
            return Err(error.in_row(i));
        }
    }
    let texts: Vec<_> = rows.iter().map(|row| &row.text).collect();
    Level::from_rows(title, &texts)
}
