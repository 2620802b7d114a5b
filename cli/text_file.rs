//! Reading a text file however an editor or a spreadsheet saved it.

use std::{io::Read, path::Path};

use anyhow::Result;
use fairply_games::text::decode;

use crate::failure::usage;

const LARGEST: u64 = 64 << 20;

/// The text of the file at `path`, with `\n` line ends. `what` names the file in an error, as in "opening book".
pub fn read(what: &str, path: &Path) -> Result<String> {
    let refuse = |why: &dyn std::fmt::Display| usage(format!("cannot read the {what} {}: {why}", path.display()));
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LARGEST + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(&format!("{error}; check the path")))?;
    if bytes.len() as u64 > LARGEST {
        return Err(refuse(&"it is larger than 64 MiB; check that it is the right file"));
    }
    let text = decode(&bytes);
    if text.contains('\0') {
        return Err(refuse(&"it is not text; save it as plain text or CSV"));
    }
    Ok(text)
}
