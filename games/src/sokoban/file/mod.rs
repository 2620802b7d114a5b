//! Level files. Their content decides their format, never their name.

mod boards;
mod collection;
mod encoding;
mod error;
mod letters;
mod row;
mod slc;
mod titles;
mod xsb;

pub use encoding::{LevelText, decode_levels};
pub use error::{FileError, MAX_FILE_BYTES, MAX_LEVELS};

use super::{level::Level, level_error::LevelError};
use crate::text::{TextError, decode};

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
    if levels.is_empty() {
        Err(why_no_level(bytes))
    } else {
        Ok(levels)
    }
}

fn why_no_level(bytes: &[u8]) -> FileError {
    match decode(bytes) {
        Err(error @ TextError::Binary { .. }) => FileError::Text(error),
        _ => FileError::NoLevel,
    }
}
