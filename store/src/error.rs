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

/// The result of anything that the store, the arbiter or the server does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The remedy for a damaged database. Copying a backup over it would leave the old log beside the new file.
pub const RESTORE: &str = "put a backup in its place with `fairply restore FILE`";

/// Text in the database that this release cannot make sense of.
pub(crate) fn corrupt(what: &str, error: impl std::fmt::Display) -> Error {
    Error::Unreadable(format!(
        "the database holds {what} that cannot be read ({error}); {RESTORE}"
    ))
}

/// SQLite's primary result code, if `error` came from SQLite.
pub(crate) fn result_code(error: &sqlx::Error) -> Option<u8> {
    Some(error.as_database_error()?.code()?.parse::<u32>().ok()? as u8)
}

pub(crate) const SQLITE_BUSY: u8 = 5;
pub(crate) const SQLITE_READONLY: u8 = 8;
pub(crate) const SQLITE_INTERRUPT: u8 = 9;
pub(crate) const SQLITE_IOERR: u8 = 10;
pub(crate) const SQLITE_CORRUPT: u8 = 11;
pub(crate) const SQLITE_FULL: u8 = 13;
pub(crate) const SQLITE_CANTOPEN: u8 = 14;
pub(crate) const SQLITE_NOTADB: u8 = 26;

/// SQLite's own words, without sqlx's wrapping.
pub(crate) fn cause(error: &sqlx::Error) -> String {
    error
        .as_database_error()
        .map_or_else(|| error.to_string(), |error| error.message().to_owned())
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        match result_code(&error) {
            Some(SQLITE_INTERRUPT) => Self::Limit("the query took too long (limit `query_timeout`); narrow it".into()),
            Some(SQLITE_BUSY) => {
                Self::Unavailable("the database is locked by another program; let that finish, or close it".into())
            }
            Some(SQLITE_CORRUPT | SQLITE_NOTADB) => corrupt("pages", cause(&error)),
            _ if matches!(error, sqlx::Error::PoolTimedOut) => {
                Self::Limit("too many queries are waiting (limit `query_timeout`); try again shortly".into())
            }
            _ => Self::Unavailable(format!(
                "the database failed: {}; check its disk and permissions",
                cause(&error)
            )),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(format!("the system refused the arbiter a thread or a socket: {error}"))
    }
}
