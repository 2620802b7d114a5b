//! Reading a text file however an editor or a spreadsheet saved it.

use std::{io::Read, path::Path};

use anyhow::Result;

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

/// UTF-8 or UTF-16 by its byte-order mark; without one, UTF-8 if it is valid and otherwise Windows-1252.
fn decode(bytes: &[u8]) -> String {
    let unmarked = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    let text = unmarked.decode(bytes).0;
    text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}').replace("\r\n", "\n").replace('\r', "\n")
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_common_way_of_saving_reads_the_same() {
        let utf16: Vec<u8> = "\u{feff}Zoë\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["Zoë\nb".as_bytes(), "\u{feff}Zoë\r\nb".as_bytes(), b"Zo\xeb\rb", &utf16] {
            assert_eq!(decode(bytes), "Zoë\nb");
        }
    }
}
