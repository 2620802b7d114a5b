//! Reading a text file that a user names.

use std::{fmt::Display, fs::File, io::Read, path::Path};

use anyhow::Result;
use fairply_games::text::decode;

use crate::failure::usage;

const MAX_FILE_SIZE: u64 = 64 << 20;

/// The text of the file at `path`, with `\n` line ends. `what` names the file in an error, as in "opening book".
pub fn read(what: &str, path: &Path) -> Result<String> {
    decode(&read_bytes(what, path)?).map_err(|why| unreadable(what, path, why))
}

/// Like [`read`], for standard input.
pub fn read_stdin(what: &str) -> Result<String> {
    let text = read_all(std::io::stdin()).and_then(|bytes| decode(&bytes).map_err(|why| why.to_string()));
    text.map_err(|why| usage(format!("cannot read the {what} on standard input: {why}")))
}

/// The bytes of the file at `path`, for a format that may declare its own encoding.
pub fn read_bytes(what: &str, path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|error| format!("{error}; check the path"));
    file.and_then(read_all).map_err(|why| unreadable(what, path, why))
}

/// The error for a file that is refused.
pub fn unreadable(what: &str, path: &Path, why: impl Display) -> anyhow::Error {
    usage(format!("cannot read the {what} {}: {why}", path.display()))
}

fn read_all(source: impl Read) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    source
        .take(MAX_FILE_SIZE + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| format!("{error}; check the path"))?;
    if bytes.len() as u64 > MAX_FILE_SIZE {
        return Err("it is larger than 64 MiB; check that it is the right file".into());
    }
    Ok(bytes)
}
