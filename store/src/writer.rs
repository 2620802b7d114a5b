//! The one connection that writes results.

use std::{fs::File, path::Path};

use sqlx::{Connection, SqliteConnection};

use crate::{
    batch::Batch,
    error::Result,
    file::{self, LATEST_SCHEMA},
    rows,
    upgrade::{UpgradeProgress, migrate, upgrade},
};

/// Holds the database against other arbiters.
#[derive(Debug)]
pub struct Writer {
    db: SqliteConnection,
    /// The number of the last game that is stored. Games are numbered here, so that their seats can name them.
    last_game: i64,
    _lock: File,
}

impl Writer {
    /// Opens the database at `path`, which is created or upgraded as need be.
    pub async fn open(path: &Path, on_upgrade: fn(&UpgradeProgress)) -> Result<Self> {
        let schema = file::check_writable(path).await?;
        let lock = file::lock(path)?;
        let mut db = file::connect_to_write(path).await?;
        sqlx::raw_sql("PRAGMA cache_size = -16000").execute(&mut db).await?;
        if (1..LATEST_SCHEMA).contains(&schema) {
            upgrade(&mut db, path, on_upgrade).await?;
        } else {
            migrate(&mut db, path).await?;
        }
        // A short wait for locks, because the caller retries and meanwhile reports the trouble.
        // Rarer checkpoints write a hot page once for many commits; the size limit shrinks the log afterwards.
        sqlx::raw_sql(
            "PRAGMA busy_timeout = 1000; PRAGMA temp_store = MEMORY;
             PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432",
        )
        .execute(&mut db)
        .await?;
        let last_game = sqlx::query_scalar("SELECT coalesce(max(seq), 0) FROM game")
            .fetch_one(&mut db)
            .await?;
        Ok(Self {
            db,
            last_game,
            _lock: lock,
        })
    }

    /// Returns once `batch` is durable. Writing a batch twice, after an error, changes nothing.
    pub async fn commit(&mut self, batch: &Batch) -> Result<()> {
        rows::store(&mut self.db, batch, self.last_game + 1).await?;
        self.last_game += batch.games.len() as i64;
        Ok(())
    }

    /// Folds the log into the file, so that a copy of the file alone is whole.
    pub async fn close(mut self) {
        let _ = sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)")
            .execute(&mut self.db)
            .await;
        let _ = self.db.close().await;
    }
}
