//! Why a client stopped.

use std::fmt;

/// What ended [`Client::run`](crate::Client::run). Its text names the cause and the remedy.
#[derive(Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A name, an address, a certificate file or another setting cannot be used.
    Settings,
    /// No arbiter was found, or it could not be trusted.
    Unreachable,
    /// The arbiter turned the bot away, as it does for a wrong token.
    Refused,
    /// The operating system refused a thread or a file descriptor.
    System,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self {
            kind,
            message: message.to_string(),
        }
    }

    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// A `main` that returns an error prints it with `Debug`, so this too is the plain message.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
