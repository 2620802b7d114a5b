//! Turning the bytes of a file into text.

use encoding_rs::{Encoding, UTF_8};

/// Why the bytes of a file are not text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TextError {
    /// They are not UTF-8, or not what their byte-order mark says.
    #[error("line {line} is not UTF-8; save the file as UTF-8, which a spreadsheet calls \"CSV UTF-8\"")]
    Encoding {
        /// The first line that cannot be read, from 1.
        line: usize,
    },
    /// They hold a zero byte.
    #[error(
        "line {line} is not text: the file is a workbook or another binary file, or UTF-16 without a byte-order mark; \
         save it as plain text or CSV, in UTF-8"
    )]
    Binary {
        /// The line of the first zero byte, from 1.
        line: usize,
    },
}

impl TextError {
    /// The same error in a part of a file that has `lines` before it.
    pub fn after_lines(self, lines: usize) -> Self {
        match self {
            Self::Encoding { line } => Self::Encoding { line: lines + line },
            Self::Binary { line } => Self::Binary { line: lines + line },
        }
    }
}

/// The text of a file in UTF-8, or in UTF-16 with a byte-order mark. It has `\n` line ends and no mark.
pub fn decode(bytes: &[u8]) -> Result<String, TextError> {
    let (text, is_damaged) = decode_as(UTF_8, bytes);
    let line_of = |found: char| text.find(found).map(|at| text[..at].matches('\n').count() + 1);
    if let Some(line) = line_of('\0') {
        return Err(TextError::Binary { line });
    }
    match line_of(char::REPLACEMENT_CHARACTER) {
        Some(line) if is_damaged => Err(TextError::Encoding { line }),
        _ => Ok(text),
    }
}

/// The text in `encoding`, unless a byte-order mark names another, and whether any bytes had to be replaced.
pub(crate) fn decode_as(encoding: &'static Encoding, bytes: &[u8]) -> (String, bool) {
    let (text, _, is_damaged) = encoding.decode(bytes);
    // Joining files leaves marks in the middle, and DOS editors end a file with Ctrl-Z.
    let text = text.replace(['\u{feff}', '\u{1a}'], "");
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    (text, is_damaged)
}

#[cfg(test)]
mod tests {
    use super::{TextError, decode};

    fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(to_bytes).collect()
    }

    #[test]
    fn every_common_way_of_saving_reads_the_same() {
        let utf8 = [
            "Zoë\nb",
            "Zoë\rb",
            "\u{feff}Zoë\r\nb",
            "\u{feff}Zoë\n\u{feff}b",
            "Zoë\r\r\nb\u{1a}",
        ]
        .map(Vec::from);
        let marked = [u16::to_le_bytes, u16::to_be_bytes].map(|order| utf16("\u{feff}Zoë\r\nb", order));
        for bytes in utf8.iter().chain(&marked) {
            assert_eq!(decode(bytes).as_deref(), Ok("Zoë\nb"));
        }
    }

    #[test]
    fn any_other_encoding_is_refused_with_its_line() {
        assert_eq!(
            decode(b"name\r\nada\r\n\xc8\xe2\xe0\xed\r\n"),
            Err(TextError::Encoding { line: 3 })
        );
        assert_eq!(decode(b"\xef\xbb\xbfada\rZo\xeb"), Err(TextError::Encoding { line: 2 }));
        assert_eq!(
            decode(&utf16("ada\nZoë", u16::to_le_bytes)),
            Err(TextError::Binary { line: 1 })
        );
    }
}
