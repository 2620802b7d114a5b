//! The forms in which values are stored.

use jiff::Timestamp;

use sqlx::{AssertSqlSafe, SqliteConnection, sqlite::SqliteRow};

use crate::error::{Result, corrupt};

/// RFC 3339 in UTC, always with milliseconds, so that times sort as text.
pub fn rfc3339(time: Timestamp) -> String {
    jiff::fmt::temporal::DateTimePrinter::new()
        .precision(Some(3))
        .timestamp_to_string(&time)
}

/// Reads a column that holds the text form of a type.
pub(crate) fn parse<T: std::str::FromStr<Err: std::fmt::Display>>(what: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| corrupt(what, error))
}

/// Reads a column that holds JSON.
pub(crate) fn from_json<'a, T: serde::Deserialize<'a>>(what: &str, text: &'a str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| corrupt(what, error))
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("what is stored has only text as keys")
}

pub(crate) fn to_json_array(items: impl Iterator<Item: serde::Serialize>) -> String {
    let mut json = Vec::with_capacity(128);
    serde::Serializer::collect_seq(&mut serde_json::Serializer::new(&mut json), items)
        .expect("writing to memory cannot fail");
    String::from_utf8(json).expect("JSON is text")
}

/// Values for an `IN (…)`. They must be numbers, or text that is already quoted.
pub(crate) fn sql_list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(",")
}

/// Runs a query without keeping it prepared, because its text holds values and is unlikely to repeat.
pub(crate) async fn fetch_uncached(db: &mut SqliteConnection, sql: String) -> Result<Vec<SqliteRow>> {
    Ok(sqlx::query(AssertSqlSafe(sql)).persistent(false).fetch_all(db).await?)
}

/// Whether `db` shows a file of schema 1, which lacks some totals and indexes, through temporary views.
pub(crate) async fn is_schema_1(db: &mut SqliteConnection) -> Result<bool> {
    let query = sqlx::query_scalar("SELECT EXISTS (SELECT 1 FROM sqlite_temp_schema WHERE name = 'game')");
    Ok(query.fetch_one(db).await?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_seconds_keep_their_milliseconds() {
        assert_eq!(rfc3339(Timestamp::UNIX_EPOCH), "1970-01-01T00:00:00.000Z");
    }
}
