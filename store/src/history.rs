//! The read-only side of the store. Its queries are in the modules beside this one, by subject.

use std::{
    path::Path,
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use fairply_migrations::READ_SCHEMA_1;
use sqlx::{
    ConnectOptions, Row, Sqlite, SqliteConnection, SqlitePool,
    pool::PoolConnection,
    sqlite::{SqlitePoolOptions, SqliteRow},
};

use crate::{
    batch::PlayerRow,
    columns::parse,
    error::{Error, Result},
    file::{self, ReadAccess},
    ids::PlayerId,
};

/// A database, for reading, with or without an arbiter running on it. Clones share their connections.
#[derive(Debug, Clone)]
pub struct History {
    pub(crate) access: Arc<ReadAccess>,
    pool: SqlitePool,
    /// For reading without side files. Such a connection would not notice a writer, so it serves one query.
    direct_pool: SqlitePool,
    time_limit: Option<Duration>,
}

impl History {
    /// Opens the file at `path`. It is never created or changed.
    pub async fn open(path: &Path) -> Result<Self> {
        Ok(Self::with_access(file::read_access(path).await?.into()))
    }

    fn with_access(access: Arc<ReadAccess>) -> Self {
        // Without timeouts the pool starts no task, so it can be used from any runtime.
        let pool = SqlitePoolOptions::new()
            .max_connections(4)
            .idle_timeout(None)
            .max_lifetime(None);
        let pool = pool.test_before_acquire(false);
        let saw_old_schema = Arc::new(AtomicBool::new(false));
        let seen = saw_old_schema.clone();
        let pool = pool.after_connect(move |db, _| Box::pin(show_as_latest_schema(db, seen.clone())));
        let single_use = pool.clone().after_release(|_, _| Box::pin(async { Ok(false) }));
        // The views over an older schema would notice neither a new attempt nor an upgrade.
        let pool = pool.after_release(move |_, _| {
            let keep = !saw_old_schema.load(Ordering::Relaxed);
            Box::pin(async move { Ok(keep) })
        });
        Self {
            pool: following_replacement(pool, &access.path).connect_lazy_with(access.options.clone()),
            direct_pool: single_use.connect_lazy_with(access.direct_options()),
            access,
            time_limit: None,
        }
    }

    /// The same history, with connections of its own.
    pub fn with_own_connections(&self) -> Self {
        Self::with_access(self.access.clone())
    }

    /// The same history, with queries that are cut off after `limit`.
    pub fn with_time_limit(self, limit: Duration) -> Self {
        Self {
            time_limit: Some(limit),
            ..self
        }
    }

    /// A connection whose time limit, if there is one, starts now.
    pub(crate) async fn connection(&self) -> Result<PoolConnection<Sqlite>> {
        let pool = if self.access.is_direct() {
            &self.direct_pool
        } else {
            &self.pool
        };
        let Some(limit) = self.time_limit else {
            return Ok(pool.acquire().await?);
        };
        let mut db = tokio::time::timeout(limit, pool.acquire())
            .await
            .unwrap_or(Err(sqlx::Error::PoolTimedOut))?;
        let deadline = Instant::now() + limit;
        db.lock_handle()
            .await?
            .set_progress_handler(10_000, move || Instant::now() < deadline);
        Ok(db)
    }

    /// A connection of the caller's own, which sees the file's tables as they are.
    pub(crate) async fn plain_connection(&self) -> Result<SqliteConnection> {
        let options = if self.access.is_direct() {
            self.access.direct_options()
        } else {
            self.access.options.clone()
        };
        Ok(options.connect().await?)
    }

    /// Runs `read`, which may take long. Without side files nothing keeps a writer from changing the file meanwhile,
    /// so then it fails if one did.
    pub(crate) async fn read_unless_modified<T, E: From<Error>>(
        &self,
        read: impl Future<Output = Result<T, E>>,
    ) -> Result<T, E> {
        let modified = || self.access.path.metadata().and_then(|file| file.modified()).ok();
        let before = self.access.is_direct().then(modified);
        let outcome = read.await;
        if before.is_some_and(|before| before != modified()) {
            let shown = self.access.path.display();
            return Err(
                Error::Unavailable(format!("{shown} was written to while it was being read; try again")).into(),
            );
        }
        outcome
    }

    /// Waits for the connections to close.
    pub async fn close(&self) {
        self.pool.close().await;
        self.direct_pool.close().await;
    }

    /// Every player that has ever connected.
    pub async fn players(&self) -> Result<Vec<PlayerRow>> {
        let query =
            sqlx::query("SELECT id, label, first_seen, connected_at, arrival, is_house FROM player ORDER BY id");
        let rows = query.fetch_all(&mut *self.connection().await?).await?;
        let row = |row: SqliteRow| {
            Ok(PlayerRow {
                id: PlayerId(row.try_get("id")?),
                player: parse("a name", row.try_get("label")?)?,
                first_seen: parse("a time", row.try_get("first_seen")?)?,
                connected_at: parse("a time", row.try_get("connected_at")?)?,
                arrival: row.try_get("arrival")?,
                is_house: row.try_get("is_house")?,
            })
        };
        rows.into_iter().map(row).collect()
    }
}

async fn show_as_latest_schema(db: &mut SqliteConnection, saw_old_schema: Arc<AtomicBool>) -> sqlx::Result<()> {
    let schema: i64 = sqlx::query_scalar("PRAGMA user_version").fetch_one(&mut *db).await?;
    if schema == 1 {
        saw_old_schema.store(true, Ordering::Relaxed);
        sqlx::raw_sql(READ_SCHEMA_1).execute(db).await?;
    }
    Ok(())
}

/// Makes `pool` drop the connections that it opened before `restore` put another file at `path`.
fn following_replacement(pool: SqlitePoolOptions, path: &Path) -> SqlitePoolOptions {
    let path = path.to_owned();
    let current = Mutex::new((inode(&path), Instant::now()));
    pool.before_acquire(move |_, connection| {
        let mut current = current.lock().unwrap_or_else(PoisonError::into_inner);
        let found = inode(&path);
        if found != current.0 {
            *current = (found, Instant::now());
        }
        let is_fresh = connection.age <= current.1.elapsed();
        Box::pin(async move { Ok(is_fresh) })
    })
}

#[cfg(unix)]
fn inode(path: &Path) -> Option<u64> {
    path.metadata()
        .ok()
        .map(|file| std::os::unix::fs::MetadataExt::ino(&file))
}

/// Windows cannot rename a file that is open.
#[cfg(not(unix))]
fn inode(_path: &Path) -> Option<u64> {
    None
}
