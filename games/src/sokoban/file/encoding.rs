//! The encoding of a level file.

use encoding_rs::{Encoding, WINDOWS_1252};
use quick_xml::{Reader, events::Event};

use crate::text::{TextError, decode, decode_as};

/// The text of a level file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LevelText {
    /// The text, with `\n` line ends.
    pub text: String,
    /// The first line that is not UTF-8, if the file does not say what it is instead. Its titles may then be wrong.
    pub doubtful_line: Option<usize>,
}

/// Decodes a level file. Published collections are older than UTF-8 and their boards are ASCII, so unlike other files
/// one in another encoding is not refused: it is in the one that its XML declares, or else taken for Latin-1.
pub fn decode_levels(bytes: &[u8]) -> LevelText {
    let line = match decode(bytes) {
        Ok(text) => {
            return LevelText {
                text,
                doubtful_line: None,
            };
        }
        Err(TextError::Encoding { line } | TextError::Binary { line }) => line,
    };
    match declared_encoding(bytes).map(|encoding| decode_as(encoding, bytes)) {
        Some((text, false)) => LevelText {
            text,
            doubtful_line: None,
        },
        _ => LevelText {
            text: decode_as(WINDOWS_1252, bytes).0,
            doubtful_line: Some(line),
        },
    }
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let first_tag = bytes.trim_ascii_start().split_inclusive(|&byte| byte == b'>').next()?;
    let first_tag = str::from_utf8(first_tag).ok()?;
    let Ok(Event::Decl(declaration)) = Reader::from_str(first_tag).read_event() else {
        return None;
    };
    let label = declaration.encoding()?.ok()?;
    // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).filter(|encoding| encoding.is_ascii_compatible())
}
