//! A user's own query.

use futures::TryStreamExt;
use serde_json::Value;
use sqlx::{AssertSqlSafe, Column, Executor, Row, SqlSafeStr, Statement, TypeInfo, ValueRef, sqlite::SqliteRow};

use super::{History, SQLITE_READONLY, cause, result_code};
use crate::{Error, Result};

/// Receives the answer to a query as it is read.
pub trait SqlRows {
    /// Why the receiver may stop.
    type Error: From<Error>;

    /// The names of the columns: once before the rows, and again if a later statement has others.
    fn columns(&mut self, names: Vec<String>) -> Result<(), Self::Error>;

    /// One row of nulls, numbers and text. A blob is given in hexadecimal.
    fn row(&mut self, cells: Vec<Value>) -> Result<(), Self::Error>;
}

impl History {
    /// Runs `query`, which can change nothing.
    pub async fn sql<R: SqlRows>(&self, query: &str, out: &mut R) -> Result<(), R::Error> {
        // Detached, so that the query's pragmas and open transactions reach no other reader.
        let mut db = self.connection().await?.detach();
        // The file is open read-only. Inside a transaction `VACUUM INTO` cannot create another one either.
        db.execute("PRAGMA query_only = ON; BEGIN").await.map_err(refused)?;
        let sql = AssertSqlSafe(query.to_owned()).into_sql_str();
        let names = |columns: &[sqlx::sqlite::SqliteColumn]| columns.iter().map(|c| c.name().to_owned()).collect();
        let mut columns: Vec<String> = names(db.prepare(sql.clone()).await.map_err(refused)?.columns());
        out.columns(columns.clone())?;
        let mut rows = sqlx::raw_sql(sql).fetch(&mut db);
        while let Some(row) = rows.try_next().await.map_err(refused)? {
            if !row.columns().iter().map(Column::name).eq(&columns) {
                columns = names(row.columns());
                out.columns(columns.clone())?;
            }
            out.row((0..row.len()).map(|index| cell(&row, index)).collect::<sqlx::Result<_>>().map_err(refused)?)?;
        }
        Ok(())
    }
}

fn cell(row: &SqliteRow, index: usize) -> sqlx::Result<Value> {
    let raw = row.try_get_raw(index)?;
    Ok(match raw.type_info().name() {
        _ if raw.is_null() => Value::Null,
        "INTEGER" => row.try_get_unchecked::<i64, _>(index)?.into(),
        "REAL" => row.try_get_unchecked::<f64, _>(index)?.into(),
        "BLOB" => {
            row.try_get_unchecked::<&[u8], _>(index)?.iter().map(|b| format!("{b:02x}")).collect::<String>().into()
        }
        _ => String::from_utf8_lossy(row.try_get_unchecked(index)?).into(),
    })
}

fn refused(error: sqlx::Error) -> Error {
    const SQLITE_ERROR: u8 = 1;
    match result_code(&error) {
        Some(SQLITE_READONLY) => Error::Invalid("`sql` is read-only, and this query would write; use SELECT".into()),
        Some(SQLITE_ERROR) | None => Error::Invalid(format!(
            "{}; `sql` is read-only, and the views are games, results, moves, tournaments, attempts and rating_history",
            cause(&error)
        )),
        Some(_) => error.into(),
    }
}
