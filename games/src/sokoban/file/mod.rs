//! Level files. Their content decides their format, never their name.

mod boards;
mod encoding;
mod letters;
mod shape;
mod slc;
mod titles;
mod xsb;

pub use encoding::{LevelText, decode_levels};

use super::{Level, LevelError, MAX_SIDE, level::Fault};
use crate::text::{TextError, decode};

/// The largest level file, in bytes.
pub const MAX_FILE_BYTES: usize = 16 << 20;

/// The most levels in one file.
pub const MAX_LEVELS: usize = 100_000;

/// Why a whole file was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    /// Nothing in it is a board.
    #[error("the file holds no level; levels are read from XSB, .sok, SLC, boxoban and letter files")]
    NoLevel,
    /// It is not text.
    #[error(transparent)]
    Text(TextError),
    /// It is past [`MAX_FILE_BYTES`] or [`MAX_LEVELS`], or its run-length rows expand too far.
    #[error("the file is too large: the limits are 16 MiB, 100,000 levels and 64 MiB of expanded rows; split it")]
    TooLarge,
    /// It is an SLC file whose XML is broken.
    #[error("line {line}: the SLC file is not well-formed XML: {why}")]
    Xml {
        /// The line of the file, from 1.
        line: usize,
        /// What the XML reader found.
        why: String,
    },
}

/// Reads every level of a file. Entry i is level i + 1; a refused level keeps its place.
pub fn read_levels(bytes: &[u8]) -> Result<Vec<Result<Level, LevelError>>, FileError> {
    if bytes.len() > MAX_FILE_BYTES {
        return Err(FileError::TooLarge);
    }
    // Boards copied from a web page come with no-break spaces as floor.
    let text = decode_levels(bytes).text.replace('\u{a0}', " ");
    let levels = if slc::matches(&text) {
        slc::read(&text)?
    } else if letters::matches(&text) {
        letters::read(&text)?
    } else {
        xsb::read(&text)?
    };
    if levels.is_empty() { Err(why_no_level(bytes)) } else { Ok(levels) }
}

fn why_no_level(bytes: &[u8]) -> FileError {
    match decode(bytes) {
        Err(error @ TextError::Binary { .. }) => FileError::Text(error),
        _ => FileError::NoLevel,
    }
}

/// A row of XSB, or why it cannot be one, with its line in the file.
#[derive(Debug, Clone)]
struct Row {
    line: usize,
    text: String,
    fault: Option<Fault>,
}

/// The levels read so far.
#[derive(Debug, Default)]
struct Collection(Vec<Result<Level, LevelError>>);

impl Collection {
    /// Adds a board that starts on `first_line`. Without a title it is known by its number.
    fn add(&mut self, title: Option<&str>, first_line: usize, rows: &[Row]) -> Result<(), FileError> {
        let number = self.0.len() + 1;
        if number > MAX_LEVELS {
            return Err(FileError::TooLarge);
        }
        let level = level_from(title.unwrap_or(&number.to_string()), rows);
        self.0.push(level.map_err(|error| error.in_file(number, |row| row.map_or(first_line, |row| rows[row].line))));
        Ok(())
    }
}

fn level_from(title: &str, rows: &[Row]) -> Result<Level, LevelError> {
    if let Some(error) = rows.iter().enumerate().find_map(|(i, row)| Some(row.fault?.in_row(i))) {
        return Err(error);
    }
    Level::from_rows(title, &rows.iter().map(|row| &row.text).collect::<Vec<_>>())
}

/// Adds `row` to a board, unless the board is already too tall to be accepted.
fn push_row(rows: &mut Vec<Row>, row: Row) {
    if rows.len() <= MAX_SIDE {
        rows.push(row);
    }
}
