//! The error for a move that cannot be played.

use fairply_protocol::short_excerpt;

/// A move that the rules do not allow, or text that is no move.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a legal move: {why}")]
pub struct IllegalMove {
    text: String,
    why: String,
}

impl IllegalMove {
    #[cold]
    pub(crate) fn new(text: &str, why: &str) -> Self {
        Self {
            text: short_excerpt(text),
            why: why.to_owned(),
        }
    }
}
