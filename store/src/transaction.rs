//! The statements of one write transaction, joined into few queries, since each query wakes SQLite's thread.

use sqlx::{QueryBuilder, Sqlite, SqliteConnection, query_builder::Separated};

/// The most rows in one `INSERT`. Each length is prepared once, and then kept.
const MAX_ROWS_IN_INSERT: usize = 64;
/// Statements are joined into one query while they have no more rows than this between them. More would make too many different
/// texts to keep prepared.
const MAX_ROWS_IN_JOINED_QUERY: usize = 8;

/// The values of one row of an `INSERT`.
pub(crate) type Values<'a> = Separated<'a, Sqlite, &'static str>;

pub(crate) struct Transaction {
    earlier_queries: Vec<QueryBuilder<Sqlite>>,
    query: QueryBuilder<Sqlite>,
    rows_in_query: usize,
}

impl Transaction {
    pub fn new() -> Self {
        Self {
            earlier_queries: Vec::new(),
            query: QueryBuilder::new("BEGIN IMMEDIATE"),
            rows_in_query: 0,
        }
    }

    /// Starts a statement that writes `rows` rows.
    fn statement(&mut self, rows: usize, sql: &str) -> &mut QueryBuilder<Sqlite> {
        if self.rows_in_query > 0 && self.rows_in_query + rows > MAX_ROWS_IN_JOINED_QUERY {
            self.earlier_queries.push(std::mem::take(&mut self.query));
            self.rows_in_query = 0;
        } else {
            self.query.push("; ");
        }
        self.rows_in_query += rows;
        self.query.push(sql)
    }

    /// Starts an `UPDATE` of one row. The caller adds the rest of it.
    pub fn update(&mut self, sql: &str) -> &mut QueryBuilder<Sqlite> {
        self.statement(1, sql)
    }

    /// Adds `head`, the `VALUES` of `rows`, and `tail`.
    pub fn insert<T>(&mut self, [head, tail]: [&str; 2], rows: Vec<T>, bind: fn(&mut Values<'_>, &T)) {
        for chunk in rows.chunks(MAX_ROWS_IN_INSERT) {
            self.statement(chunk.len(), head)
                .push_values(chunk, |mut values, row| bind(&mut values, row))
                .push(tail);
        }
    }

    /// Stores all of it or nothing.
    pub async fn commit(mut self, db: &mut SqliteConnection) -> sqlx::Result<()> {
        self.query.push("; COMMIT");
        self.earlier_queries.push(self.query);
        for query in &mut self.earlier_queries {
            if let Err(error) = query.build().execute(&mut *db).await {
                // By hand, since SQLite rolls back by itself on a full disk, which sqlx's own transactions lose track of.
                let _ = sqlx::query("ROLLBACK").execute(db).await;
                return Err(error);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use sqlx::Connection;

    use super::*;

    async fn insert_each(db: &mut SqliteConnection, statements: &[&[Option<i64>]]) -> sqlx::Result<()> {
        let mut transaction = Transaction::new();
        for numbers in statements {
            transaction.insert(["INSERT INTO t ", ""], numbers.to_vec(), |values, number| {
                values.push_bind(number);
            });
        }
        transaction.commit(db).await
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
