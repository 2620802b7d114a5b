//! The limits of a level file, and why one is refused.

use crate::text::TextError;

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
