//! Reading the level file that a command was given.

use std::{fs::File, io::Read, path::Path};

use anyhow::Result;
use fairply_games::sokoban::{Level, LevelError, LevelListError, MAX_FILE_BYTES, read_levels};

use crate::failure::usage;

/// Every level of the file at `path`. A refused level keeps its place.
pub fn read(path: &Path) -> Result<Vec<Result<Level, LevelError>>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| usage(format!("cannot read the level file {}: {error}; check the path", path.display())))?;
    read_levels(&bytes).map_err(|error| usage(format!("{}: {error}", path.display())))
}

/// Level `number`, counted from 1.
pub fn pick(levels: &[Result<Level, LevelError>], number: usize) -> Result<&Level> {
    let missing = || usage(LevelListError::Missing { number, count: levels.len() });
    let index = number.checked_sub(1).ok_or_else(|| usage("there is no level 0; levels are numbered from 1"))?;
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
    format!("{moves} move{}, {pushes} push{}", if moves == 1 { "" } else { "s" }, if pushes == 1 { "" } else { "es" })
}
