//! Bringing a database to the latest schema.
//!
//! Each migration is one transaction, so a kill at any point leaves one schema or the other, whole.

use std::{
    fmt,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, Instant},
};

use fairply_competition::wording::{counted, grouped};
use fairply_migrations::MIGRATIONS;
use sqlx::{
    SqlStr, SqliteConnection,
    migrate::{MigrateError, Migration, MigrationType, Migrator},
};

use crate::{
    error::{Error, RESTORE, Result, SQLITE_FULL, SQLITE_IOERR, cause, result_code},
    file::{LATEST_SCHEMA, explain},
};

const REPORT_INTERVAL: Duration = Duration::from_secs(2);

/// How far the upgrade of a database has come. `Display` gives a line for the operator.
#[derive(Debug, Clone)]
pub struct UpgradeProgress {
    path: PathBuf,
    games: u64,
    stage: Stage,
}

#[derive(Debug, Clone, Copy)]
enum Stage {
    Starting,
    Running { games_copied: u64, elapsed: Duration },
    Done { elapsed: Duration },
}

impl fmt::Display for UpgradeProgress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display();
        let games = counted(self.games, "game");
        match self.stage {
            Stage::Starting => write!(
                f,
                "upgrading {path}, with {games}, to schema {LATEST_SCHEMA}, which earlier releases cannot open; \
                 stopping now loses nothing"
            ),
            Stage::Running { games_copied, elapsed } if games_copied < self.games => {
                write!(
                    f,
                    "upgrading: {} of {games} copied ({} s)",
                    grouped(games_copied),
                    elapsed.as_secs()
                )
            }
            Stage::Running { elapsed, .. } => {
                write!(f, "upgrading: writing seats and indexes ({} s)", elapsed.as_secs())
            }
            Stage::Done { elapsed } => write!(f, "upgraded {path} in {:.1} s", elapsed.as_secs_f64()),
        }
    }
}

/// Runs the migrations that `db` lacks.
pub(crate) async fn migrate(db: &mut SqliteConnection, path: &Path) -> Result<()> {
    let migrations = MIGRATIONS.iter().zip(1..).map(|(&(name, sql), version)| {
        Migration::new(
            version,
            name.into(),
            MigrationType::Simple,
            SqlStr::from_static(sql),
            false,
        )
    });
    let migrator = Migrator::with_migrations(migrations.collect());
    let mut migrated = migrator.run_direct(None, db, false).await;
    // Another process, such as `token add`, may be creating the same file: the loser of each race tries again.
    for _ in MIGRATIONS {
        if migrated.as_ref().is_err_and(|error| !is_out_of_room(error)) {
            tokio::time::sleep(Duration::from_millis(200)).await;
            migrated = migrator.run_direct(None, db, false).await;
        }
    }
    migrated.map_err(|error| match sqlite_error(&error) {
        Some(failure) if is_out_of_room(&error) => Error::Unavailable(format!(
            "cannot upgrade {} ({}): its disk is full or failing, and nothing has been changed; free two and a half \
             times the size of the file",
            path.display(),
            cause(failure)
        )),
        Some(failure) => explain(path, failure),
        None => Error::Unreadable(format!("cannot upgrade {}: {error}; {RESTORE}", path.display())),
    })
}

fn sqlite_error(error: &MigrateError) -> Option<&sqlx::Error> {
    match error {
        MigrateError::Execute(error) | MigrateError::ExecuteMigration(error, _) => Some(error),
        _ => None,
    }
}

fn is_out_of_room(error: &MigrateError) -> bool {
    matches!(
        sqlite_error(error).and_then(result_code),
        Some(SQLITE_FULL | SQLITE_IOERR)
    )
}

/// Like [`migrate`], for a database of schema 1, which may hold many games. The caller must hold the arbiter's lock.
pub(crate) async fn upgrade(db: &mut SqliteConnection, path: &Path, report: fn(&UpgradeProgress)) -> Result<()> {
    let count = "SELECT (SELECT coalesce(max(seq), 0) FROM game) + (SELECT count(*) FROM attempt)";
    let games: u64 = sqlx::query_scalar(count).fetch_one(&mut *db).await?;
    let report = |stage| {
        report(&UpgradeProgress {
            path: path.to_owned(),
            games,
            stage,
        })
    };
    report(Stage::Starting);
    let games_copied = Arc::new(AtomicU64::new(0));
    let counter = games_copied.clone();
    db.lock_handle().await?.set_update_hook(move |change| {
        counter.fetch_add(u64::from(change.table == "game"), Ordering::Relaxed);
    });
    let began = Instant::now();
    let work = async {
        migrate(db, path).await?;
        db.lock_handle().await?.remove_update_hook();
        // The log is now as large as the database.
        sqlx::raw_sql("PRAGMA wal_checkpoint(TRUNCATE)").execute(db).await?;
        Ok::<_, Error>(())
    };
    let mut work = std::pin::pin!(work);
    loop {
        match tokio::time::timeout(REPORT_INTERVAL, &mut work).await {
            Ok(outcome) => {
                return outcome.inspect(|()| {
                    report(Stage::Done {
                        elapsed: began.elapsed(),
                    })
                });
            }
            Err(_) => report(Stage::Running {
                games_copied: games_copied.load(Ordering::Relaxed),
                elapsed: began.elapsed(),
            }),
        }
    }
}
