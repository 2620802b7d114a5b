//! A user's own query.

use fairply_protocol::excerpt;
use futures::TryStreamExt;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Column, Executor, Row, SqlSafeStr, Statement, TypeInfo, ValueRef, sqlite::SqliteRow};

use crate::{
    error::{Error, Result, SQLITE_READONLY, cause, result_code},
    history::History,
};

/// Receives the answer to a query as it is read.
pub trait SqlRows {
    /// Why the receiver may stop.
    type Error: From<Error>;

    /// The names of the columns, once before the rows.
    fn columns(&mut self, names: Vec<String>) -> Result<(), Self::Error>;

    /// One row of nulls, numbers and text. A blob is given in hexadecimal.
    fn row(&mut self, cells: Vec<Value>) -> Result<(), Self::Error>;
}

impl History {
    /// Runs `query`, which is one statement and can change nothing.
    pub async fn sql<R: SqlRows>(&self, query: &str, out: &mut R) -> Result<(), R::Error> {
        // A first statement could end the transaction below, and so let a second one write a file.
        if let Some(rest) = second_statement(query) {
            let rest = excerpt(rest);
            return Err(Error::Invalid(format!("`sql` runs one read-only statement; run `{rest}` by itself")).into());
        }
        let read = async {
            // Its own, so that the query's pragmas and open transactions reach no other reader.
            let mut db = self.plain_connection().await?;
            // The file is open read-only. Inside a transaction `VACUUM INTO` cannot create another one either.
            db.execute("PRAGMA query_only = ON; BEGIN").await.map_err(refused)?;
            let sql = AssertSqlSafe(query.to_owned()).into_sql_str();
            let statement = db.prepare(sql.clone()).await.map_err(refused)?;
            out.columns(
                statement
                    .columns()
                    .iter()
                    .map(|column| column.name().to_owned())
                    .collect(),
            )?;
            let mut rows = sqlx::raw_sql(sql).fetch(&mut db);
            while let Some(row) = rows.try_next().await.map_err(refused)? {
                let cells: sqlx::Result<_> = (0..row.len()).map(|index| cell(&row, index)).collect();
                out.row(cells.map_err(refused)?)?;
            }
            Ok(())
        };
        self.read_unless_modified(read).await
    }
}

/// What follows the first statement of `query`, unless that is only spaces, comments and semicolons.
fn second_statement(query: &str) -> Option<&str> {
    const COMMENTS: [(&str, &str); 2] = [("--", "\n"), ("/*", "*/")];
    const QUOTES: [(&str, &str); 4] = [("'", "'"), ("\"", "\""), ("`", "`"), ("[", "]")];
    let skip = |text: &'_ str, pairs: &[(&str, &str)]| {
        let (open, close) = pairs.iter().find(|(open, _)| text.starts_with(open))?;
        Some(
            text[open.len()..]
                .find(close)
                .map_or(text.len(), |end| open.len() + end + close.len()),
        )
    };
    let mut rest = query;
    let mut has_begun = false;
    let mut has_ended = false;
    while let Some(first) = rest.chars().next() {
        let length = if let Some(comment) = skip(rest, &COMMENTS) {
            comment
        } else if first == ';' || first.is_ascii_whitespace() {
            has_ended |= first == ';' && has_begun;
            1
        } else if has_ended {
            return Some(rest);
        } else {
            has_begun = true;
            skip(rest, &QUOTES)
                .or_else(|| parameter_length(rest))
                .unwrap_or(first.len_utf8())
        };
        rest = &rest[length..];
    }
    None
}

/// The length of a parameter such as `$name(suffix)`, in whose brackets a quote opens nothing.
fn parameter_length(text: &str) -> Option<usize> {
    let name = text.strip_prefix(['$', '@', ':', '#'])?;
    let suffix = name.trim_start_matches(|c: char| c.is_alphanumeric() || !c.is_ascii() || "_$:".contains(c));
    let end = suffix
        .strip_prefix('(')?
        .find(|c: char| c == ')' || c == ';' || c.is_ascii_whitespace())?;
    Some(text.len() - suffix.len() + 1 + end)
}

fn cell(row: &SqliteRow, index: usize) -> sqlx::Result<Value> {
    let raw = row.try_get_raw(index)?;
    Ok(match raw.type_info().name() {
        _ if raw.is_null() => Value::Null,
        "INTEGER" => row.try_get_unchecked::<i64, _>(index)?.into(),
        "REAL" => row.try_get_unchecked::<f64, _>(index)?.into(),
        "BLOB" => hex::encode(row.try_get_unchecked::<&[u8], _>(index)?).into(),
        _ => String::from_utf8_lossy(row.try_get_unchecked(index)?).into(),
    })
}

fn refused(error: sqlx::Error) -> Error {
    const SQLITE_ERROR: u8 = 1;
    match result_code(&error) {
        Some(SQLITE_READONLY) => Error::Invalid("`sql` is read-only, and this query would write; use SELECT".into()),
        Some(SQLITE_ERROR) | None => Error::Invalid(format!(
            "{}; `sql` is read-only, and the views are games, results, moves, all_games, placings, all_moves, tournaments, \
             tests, attempts, submissions and rating_history",
            cause(&error)
        )),
        Some(_) => error.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::second_statement;

    #[test]
    fn only_a_semicolon_outside_quotes_and_comments_ends_a_statement() {
        for one in [
            "SELECT 1",
            ";SELECT 1;; -- done; really",
            "SELECT ';', 'it''s;', \"a;b\", [c;d], `e;f` /* ; x */;",
        ] {
            assert_eq!(second_statement(one), None, "{one}");
        }
        for two in [
            "COMMIT; x",
            "SELECT '' -- '\n;x",
            "SELECT 1 /* ' */;/**/x",
            "SELECT $a(');x",
        ] {
            assert_eq!(second_statement(two), Some("x"), "{two}");
        }
    }
}
