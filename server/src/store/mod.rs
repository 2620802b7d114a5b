//! All the SQL. One writer commits in groups; readers have a read-only pool of their own.

mod attempts;
mod backup;
mod batch;
mod file;
mod filter;
mod games;
mod history;
pub(crate) mod overview;
mod ratings;
mod side_files;
mod sql;
mod tokens;
mod tournaments;
mod writer;

pub use attempts::Attempt;
pub use backup::{Restored, restore};
pub(crate) use batch::{Batch, FinishedGame, PlayerRow, RatingRow, TournamentRow};
pub use filter::Filter;
pub use games::{Game, GamePage, PAGE_LIMIT, Played};
pub use history::History;
pub use ratings::{RatingPoint, Record, Tally};
pub(crate) use side_files::beside;
pub use sql::SqlRows;
pub use tokens::{TokenBook, TokenEntry};
pub(crate) use tournaments::Stored;
pub use tournaments::{ReportOptions, TournamentEntry, TournamentPage};
pub(crate) use writer::Writer;

use crate::Error;

/// The remedy for a damaged database. Copying a backup over it would leave the old log beside the new file.
pub(crate) const RESTORE: &str = "put a backup in its place with `fairply restore FILE`";

/// Text in the database that this release cannot make sense of.
fn corrupt(what: &str, error: impl std::fmt::Display) -> Error {
    Error::Unreadable(format!("the database holds {what} that cannot be read ({error}); {RESTORE}"))
}

/// Reads a column that holds the text form of a type.
fn parse<T: std::str::FromStr<Err: std::fmt::Display>>(what: &str, text: &str) -> crate::Result<T> {
    text.parse().map_err(|error| corrupt(what, error))
}

/// Reads a column that holds JSON.
fn from_json<'a, T: serde::Deserialize<'a>>(what: &str, text: &'a str) -> crate::Result<T> {
    serde_json::from_str(text).map_err(|error| corrupt(what, error))
}

/// SQLite's primary result code, if `error` came from SQLite.
fn result_code(error: &sqlx::Error) -> Option<u8> {
    Some(error.as_database_error()?.code()?.parse::<u32>().ok()? as u8)
}

const SQLITE_BUSY: u8 = 5;
const SQLITE_READONLY: u8 = 8;
const SQLITE_INTERRUPT: u8 = 9;
const SQLITE_IOERR: u8 = 10;
const SQLITE_CORRUPT: u8 = 11;
const SQLITE_FULL: u8 = 13;
const SQLITE_CANTOPEN: u8 = 14;
const SQLITE_NOTADB: u8 = 26;

/// SQLite's own words, without sqlx's wrapping.
fn cause(error: &sqlx::Error) -> String {
    error.as_database_error().map_or_else(|| error.to_string(), |error| error.message().to_owned())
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
            _ => Self::Unavailable(format!("the database failed: {}; check its disk and permissions", cause(&error))),
        }
    }
}

/// The rows of `table` whose id starts or ends with `text`: none, one, or two if it is ambiguous.
async fn match_id(db: &mut sqlx::SqliteConnection, table: &'static str, text: &str) -> crate::Result<Vec<i64>> {
    let text = text.trim().to_ascii_lowercase();
    if text.is_empty() || !text.chars().all(|c| c.is_ascii_hexdigit() || c == '-') {
        return Ok(Vec::new());
    }
    // A start is found by the index. Only a part of an id can also be an end, which takes a scan.
    let mut sql = format!("SELECT seq FROM {table} WHERE id GLOB '{text}*'");
    if text.len() < uuid::fmt::Hyphenated::LENGTH {
        sql += &format!(" UNION SELECT seq FROM {table} WHERE id GLOB '*{text}'");
    }
    Ok(sqlx::query_scalar(sqlx::AssertSqlSafe(sql + " LIMIT 2")).persistent(false).fetch_all(db).await?)
}
