//! What can go wrong, sorted by who has to act.

/// A failure whose message names the cause and the remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The request makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// No tournament, game or bot goes by that name.
    #[error("{0}")]
    NotFound(String),
    /// The request does not fit the present state.
    #[error("{0}")]
    Conflict(String),
    /// A limit was passed. The message names the setting.
    #[error("{0}")]
    Limit(String),
    /// A file is missing, or is not what it should be.
    #[error("{0}")]
    Unreadable(String),
    /// A port, a lock or the disk cannot be had just now.
    #[error("{0}")]
    Unavailable(String),
}

/// The result of anything that the server does.
pub type Result<T, E = Error> = std::result::Result<T, E>;
