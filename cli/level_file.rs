//! Reading the level file that a command was given.

use std::path::Path;

use anyhow::Result;
use fairply_games::sokoban::{Level, LevelError, LevelListError, LevelText, decode_levels, read_levels};

use crate::{failure::usage, notes::warn, text_file};

/// Every level of the file at `path`. A refused level keeps its place.
pub fn read(path: &Path) -> Result<Vec<Result<Level, LevelError>>> {
    read_with_text(path).map(|(levels, _)| levels)
}

/// Like [`read`], with the text of the file, which is how a request carries the levels.
pub fn read_with_text(path: &Path) -> Result<(Vec<Result<Level, LevelError>>, String)> {
    let bytes = text_file::read_bytes("level file", path)?;
    let levels = read_levels(&bytes).map_err(|why| text_file::unreadable("level file", path, why))?;
    let LevelText { text, doubtful_line } = decode_levels(&bytes);
    let doubtful_title = levels
        .iter()
        .flatten()
        .map(Level::title)
        .find(|title| !title.is_ascii());
    if let Some((line, title)) = doubtful_line.zip(doubtful_title) {
        warn(&format!(
            "{}: line {line} is not UTF-8, so the file is read as Latin-1 and titles such as `{title}` may be wrong; \
             save it as UTF-8",
            path.display()
        ));
    }
    Ok((levels, text))
}

/// Level `number`, counted from 1.
pub fn pick(levels: &[Result<Level, LevelError>], number: usize) -> Result<&Level> {
    let missing = || {
        usage(LevelListError::Missing {
            number,
            count: levels.len(),
        })
    };
    let index = number
        .checked_sub(1)
        .ok_or_else(|| usage("there is no level 0; levels are numbered from 1"))?;
    levels.get(index).ok_or_else(missing)?.as_ref().map_err(usage)
}

/// `level 3`, with the title if it says more than the number.
pub fn label(number: usize, level: &Level) -> String {
    match fairply_protocol::printable(level.title()) {
        title if title == number.to_string() => format!("level {number}"),
        title => format!("level {number} ({title})"),
    }
}

/// `33 moves, 8 pushes`.
pub fn length(moves: usize, pushes: usize) -> String {
    format!(
        "{moves} move{}, {pushes} push{}",
        if moves == 1 { "" } else { "s" },
        if pushes == 1 { "" } else { "es" }
    )
}
