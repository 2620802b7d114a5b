//! The statements of one write transaction, joined into few queries, since each query wakes SQLite's thread.
//!
//! Each query runs as soon as it is full, so a large transaction neither holds up its thread nor is in memory twice.

use sqlx::{QueryBuilder, Sqlite, SqliteConnection, query_builder::Separated};

/// The most rows in one `INSERT`. Each length is prepared once, and then kept.
const MAX_ROWS_IN_INSERT: usize = 64;
/// Statements are joined into one query while they have no more rows than this between them. More would make too many different
/// texts to keep prepared.
const MAX_ROWS_IN_JOINED_QUERY: usize = 16;

/// The values of one row of an `INSERT`.
pub(crate) type Values<'a> = Separated<'a, Sqlite, &'static str>;

pub(crate) struct Transaction<'a> {
    db: &'a mut SqliteConnection,
    query: QueryBuilder<Sqlite>,
    rows_in_query: usize,
    /// After an error, no more is run.
    outcome: sqlx::Result<()>,
}

impl<'a> Transaction<'a> {
    pub fn new(db: &'a mut SqliteConnection) -> Self {
        Self {
            db,
            query: QueryBuilder::new("BEGIN IMMEDIATE"),
            rows_in_query: 0,
            outcome: Ok(()),
        }
    }

    async fn run_query(&mut self) {
        let mut query = std::mem::take(&mut self.query);
        self.rows_in_query = 0;
        if self.outcome.is_ok() {
            self.outcome = query.build().execute(&mut *self.db).await.map(drop);
        }
    }

    /// Starts a statement that writes `rows` rows.
    async fn statement(&mut self, rows: usize, sql: &str) -> &mut QueryBuilder<Sqlite> {
        if self.rows_in_query > 0 && self.rows_in_query + rows > MAX_ROWS_IN_JOINED_QUERY {
            self.run_query().await;
        } else {
            self.query.push("; ");
        }
        self.rows_in_query += rows;
        self.query.push(sql)
    }

    /// Has the next statement join this query, however many rows that has. It makes no more different texts if
    /// the number of its rows follows from that of the last statement.
    pub fn join_next(&mut self) {
        self.rows_in_query = 0;
    }

    /// Starts an `UPDATE` of one row. The caller adds the rest of it.
    pub async fn update(&mut self, sql: &str) -> &mut QueryBuilder<Sqlite> {
        self.statement(1, sql).await
    }

    /// Inserts `rows` into `table`, which is given with its columns, and says what to do `on_conflict`.
    pub async fn insert<T>(&mut self, [table, on_conflict]: [&str; 2], rows: Vec<T>, bind: fn(&mut Values<'_>, &T)) {
        for chunk in rows.chunks(MAX_ROWS_IN_INSERT) {
            self.statement(chunk.len(), "INSERT INTO ")
                .await
                .push(table)
                .push_values(chunk, |mut values, row| bind(&mut values, row))
                .push(on_conflict);
        }
    }

    /// Stores all of it or nothing.
    pub async fn commit(mut self) -> sqlx::Result<()> {
        self.query.push("; COMMIT");
        self.run_query().await;
        if self.outcome.is_err() {
            // By hand, since SQLite rolls back by itself on a full disk, which sqlx's own transactions lose track of.
            let _ = sqlx::query("ROLLBACK").execute(self.db).await;
        }
        self.outcome
    }
}

#[cfg(test)]
mod tests {
    use sqlx::Connection;

    use super::*;

    async fn insert_each(db: &mut SqliteConnection, statements: &[&[Option<i64>]]) -> sqlx::Result<()> {
        let mut transaction = Transaction::new(db);
        for numbers in statements {
            transaction
                .insert(["t ", ""], numbers.to_vec(), |values, number| {
                    values.push_bind(number);
                })
                .await;
        }
        transaction.commit().await
    }

    #[tokio::test]
    async fn a_failure_in_any_statement_stores_nothing() {
        let mut db = SqliteConnection::connect("sqlite::memory:").await.unwrap();
        sqlx::raw_sql("CREATE TABLE t (n NOT NULL)")
            .execute(&mut db)
            .await
            .unwrap();
        let many: Vec<_> = (1..=100).map(Some).collect();

        assert!(insert_each(&mut db, &[&[Some(1)], &[None], &[Some(2)]]).await.is_err());
        assert!(insert_each(&mut db, &[&many, &[None]]).await.is_err());
        insert_each(&mut db, &[&[Some(1000)], &[Some(2000)], &many])
            .await
            .unwrap();

        let sum: i64 = sqlx::query_scalar("SELECT sum(n) FROM t")
            .fetch_one(&mut db)
            .await
            .unwrap();
        assert_eq!(sum, 3000 + 5050);
    }
}
