//! The read-only side of the store. Its queries are in the modules beside this one, by subject.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use sqlx::{
    Sqlite, SqlitePool,
    pool::PoolConnection,
    sqlite::{SqliteConnectOptions, SqlitePoolOptions},
};

use super::{PlayerRow, beside, cause, file, parse};
use crate::{Error, Result};

/// A database, for reading, with or without an arbiter running on it. Clones share their connections.
#[derive(Debug, Clone)]
pub struct History {
    pool: SqlitePool,
    time_limit: Option<Duration>,
}

impl History {
    /// Opens the file at `path`. It is never created or changed.
    pub async fn open(path: &Path) -> Result<Self> {
        Ok(Self::with_options(file::read_options(path).await?))
    }

    fn with_options(options: SqliteConnectOptions) -> Self {
        // Without timeouts the pool starts no task, so it can be used from any runtime.
        let pool = SqlitePoolOptions::new().max_connections(4).idle_timeout(None).max_lifetime(None);
        Self { pool: pool.test_before_acquire(false).connect_lazy_with(options), time_limit: None }
    }

    /// The same history, with connections of its own.
    pub(crate) fn apart(&self) -> Self {
        Self::with_options((*self.pool.connect_options()).clone())
    }

    /// The same history, with queries that are cut off after `limit`.
    pub(crate) fn with_time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// A connection whose time limit, if there is one, starts now.
    pub(crate) async fn connection(&self) -> Result<PoolConnection<Sqlite>> {
        let Some(limit) = self.time_limit else { return Ok(self.pool.acquire().await?) };
        let mut db =
            tokio::time::timeout(limit, self.pool.acquire()).await.unwrap_or(Err(sqlx::Error::PoolTimedOut))?;
        let deadline = Instant::now() + limit;
        db.lock_handle().await?.set_progress_handler(10_000, move || Instant::now() < deadline);
        Ok(db)
    }

    /// Waits for the connections to close.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    pub(crate) async fn players(&self) -> Result<Vec<PlayerRow>> {
        let rows: Vec<(i64, String, String, String, i64)> =
            sqlx::query_as("SELECT id, label, first_seen, connected_at, arrival FROM player ORDER BY id")
                .fetch_all(&mut *self.connection().await?)
                .await?;
        let row = |(id, label, first_seen, connected_at, arrival): (i64, String, String, String, i64)| {
            let (first_seen, connected_at) = (parse("a time", &first_seen)?, parse("a time", &connected_at)?);
            Ok(PlayerRow { id, player: parse("a name", &label)?, first_seen, connected_at, arrival })
        };
        rows.into_iter().map(row).collect()
    }

    /// Writes a consistent copy to the new file `to`, while an arbiter goes on, and gives the games in it.
    pub async fn backup(&self, to: &Path) -> Result<u64> {
        let shown = to.display();
        if to.symlink_metadata().is_ok() {
            return Err(Error::Invalid(format!("{shown} already exists; name a new file, or remove that one first")));
        }
        let failed = |why: String| {
            Error::Unavailable(format!("cannot write {shown}: {why}; check that its folder exists and has room"))
        };
        // Under another name until it is whole, so that an interrupted backup is never taken for a good one.
        let partial = beside(&Path::new(".").join(to), &format!(".{}.partial", std::process::id()));
        let name = partial.to_str().ok_or_else(|| failed("its name is not UTF-8".into()))?;
        let written = async {
            let copy = sqlx::query("VACUUM INTO ?").bind(name).execute(&mut *self.connection().await?).await;
            copy.map_err(|error| failed(cause(&error)))?;
            let copy = Self::open(&partial).await?;
            let games: i64 = sqlx::query_scalar("SELECT count(*) FROM game").fetch_one(&copy.pool).await?;
            copy.close().await;
            std::fs::File::options()
                .write(true)
                .open(&partial)
                .and_then(|file| file.sync_all())
                .and_then(|()| std::fs::rename(&partial, to))
                .map_err(|error| failed(error.to_string()))?;
            Ok(games as u64)
        };
        written.await.inspect_err(|_| drop(std::fs::remove_file(&partial)))
    }
}
