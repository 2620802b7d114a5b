//! Opening the database file without harming it, and saying clearly why it cannot be opened.

use std::{
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    time::Duration,
};

use fairply_migrations::MIGRATIONS;
use sqlx::{
    AssertSqlSafe, ConnectOptions, Connection, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteSynchronous},
};

use crate::{
    error::{
        Error, RESTORE, Result, SQLITE_BUSY, SQLITE_CANTOPEN, SQLITE_CORRUPT, SQLITE_FULL, SQLITE_IOERR, SQLITE_NOTADB,
        SQLITE_READONLY, cause, result_code,
    },
    side_files::{self, beside},
};

/// The schema that this release writes.
pub(crate) const LATEST_SCHEMA: i64 = MIGRATIONS.len() as i64;

/// "FPLY", in the file's header.
const APPLICATION_ID: i32 = 0x4650_4c59;
/// How long to wait for another program's lock before saying so.
const BUSY_TIMEOUT: Duration = Duration::from_secs(5);

fn options(path: &Path) -> SqliteConnectOptions {
    // Behind `./`, a name such as `:memory:` or `file:x` is a file like any other.
    let path = Path::new(".").join(path);
    SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(BUSY_TIMEOUT)
        .row_buffer_size(1024)
        .disable_statement_logging()
}

/// How a database can be read.
#[derive(Debug, Clone)]
pub(crate) struct ReadAccess {
    pub path: PathBuf,
    pub options: SqliteConnectOptions,
    /// Reading beside a writer needs the side files. A reader that cannot make them, or whose own would lock the owner
    /// out, reads the file as it lies for as long as there is no log.
    pub makes_side_files: bool,
}

impl ReadAccess {
    /// Whether the file must be read without side files just now.
    pub fn is_direct(&self) -> bool {
        !self.makes_side_files && !side_files::has_log(&self.path)
    }

    pub fn direct_options(&self) -> SqliteConnectOptions {
        self.options.clone().immutable(true)
    }

    async fn inspect(&self) -> sqlx::Result<Contents> {
        inspect(&if self.is_direct() {
            self.direct_options()
        } else {
            self.options.clone()
        })
        .await
    }
}

/// How to read the history at `path`, once it is known to be one. Nothing is created.
pub(crate) async fn read_access(path: &Path) -> Result<ReadAccess> {
    let shown = path.display();
    if !path.exists() {
        return Err(Error::Unreadable(format!(
            "there is no database at {shown}; name one with --db, or make one with `fairply demo`, `run` or `serve`"
        )));
    }
    check_is_file(path)?;
    side_files::check_log_is_its_own(path)?;
    let makes_side_files = side_files::would_be_owners(path);
    let mut access = ReadAccess {
        path: path.to_owned(),
        options: options(path).read_only(true),
        makes_side_files,
    };
    let mut found = access.inspect().await;
    let cannot_make_them = |error: &sqlx::Error| {
        matches!(
            result_code(error),
            Some(SQLITE_READONLY | SQLITE_CANTOPEN | SQLITE_IOERR | SQLITE_FULL)
        )
    };
    if found.as_ref().is_err_and(cannot_make_them) {
        access.makes_side_files = false;
        found = access.inspect().await;
    }
    match found.map_err(|error| explain(path, &error))?.version(path)? {
        0 => Err(Error::Unreadable(format!(
            "{shown} holds no history yet; check --db, or play with `fairply run`"
        ))),
        _ => Ok(access),
    }
}

fn write_options(path: &Path) -> SqliteConnectOptions {
    let options = options(path)
        .create_if_missing(true)
        .synchronous(SqliteSynchronous::Full)
        .foreign_keys(false);
    // On macOS a plain `fsync` leaves the data in the drive's cache. Other systems ignore this.
    options.pragma("fullfsync", "ON")
}

/// Makes sure that the file at `path` is new or a history of ours, and gives its schema, which for a new one is 0.
pub(crate) async fn check_writable(path: &Path) -> Result<i64> {
    check_is_file(path)?;
    // Merely opening it would leave side files of this user's, which would lock the owner out.
    if path.exists() && !side_files::is_writable(path) {
        let shown = path.display();
        return Err(Error::Unavailable(format!(
            "cannot write {shown}; run this as its owner, or check its permissions"
        )));
    }
    side_files::check_log_is_its_own(path)?;
    inspect(&write_options(path))
        .await
        .map_err(|error| explain(path, &error))?
        .version(path)
}

/// Opens a file that has passed [`check_writable`], and marks it as ours.
pub(crate) async fn connect_to_write(path: &Path) -> Result<SqliteConnection> {
    let connect = async {
        let mut db = write_options(path).connect().await?;
        if sqlx::query_scalar::<_, i32>("PRAGMA application_id")
            .fetch_one(&mut db)
            .await?
            != APPLICATION_ID
        {
            sqlx::raw_sql(AssertSqlSafe(format!("PRAGMA application_id = {APPLICATION_ID}")))
                .execute(&mut db)
                .await?;
        }
        // The empty transaction finds a lock, or a file that cannot be written, now rather than at the first result.
        sqlx::raw_sql("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; COMMIT")
            .execute(&mut db)
            .await?;
        Ok(db)
    };
    connect.await.map_err(|error| explain(path, &error))
}

/// Refuses a folder or a device where a database should be.
pub(crate) fn check_is_file(path: &Path) -> Result<()> {
    let what = match path.metadata() {
        Ok(found) if found.is_dir() => "a folder",
        Ok(found) if !found.is_file() => "a device or a pipe",
        _ => return Ok(()),
    };
    Err(Error::Unreadable(format!(
        "{} is {what}, not a database; name a file with --db",
        path.display()
    )))
}

/// Makes this process the one arbiter on `path`, for as long as the returned file is open.
pub(crate) fn lock(path: &Path) -> Result<File> {
    let shown = path.display();
    // SQLite's own locks must stay free for `token` and for readers, hence a file of its own.
    let lock_path = beside(&side_files::real_path(path), ".lock");
    let file = open_lock_file(&lock_path)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(error)) => Err(cannot_lock(&lock_path, error)),
        Err(TryLockError::WouldBlock) => Err(Error::Unavailable(format!(
            "{shown} is locked: another arbiter is using it; stop that one, or choose another file with --db"
        ))),
    }
}

/// Opens a file that is only there to be locked.
pub(crate) fn open_lock_file(path: &Path) -> Result<File> {
    let opened = File::options().write(true).create(true).truncate(false).open(path);
    opened.map_err(|error| cannot_lock(path, error))
}

pub(crate) fn cannot_lock(path: &Path, error: std::io::Error) -> Error {
    Error::Unavailable(format!(
        "cannot lock {}: {error}; check who owns that file and its folder",
        path.display()
    ))
}

/// What a SQLite file says about itself.
struct Contents {
    application_id: i32,
    objects: i64,
    version: i64,
}

impl Contents {
    /// The schema's version, 0 for an empty file, unless this release must leave the file alone.
    fn version(&self, path: &Path) -> Result<i64> {
        let shown = path.display();
        if self.application_id != APPLICATION_ID && self.objects > 0 {
            let remedy = "choose another file with --db";
            return Err(Error::Unreadable(format!(
                "{shown} is another program's database, not fairply's; {remedy}"
            )));
        }
        if self.version > LATEST_SCHEMA {
            return Err(Error::Unreadable(format!(
                "{shown} was written by a newer fairply (schema {}; this one knows up to {}); upgrade fairply",
                self.version, LATEST_SCHEMA
            )));
        }
        Ok(self.version)
    }
}

async fn inspect(options: &SqliteConnectOptions) -> sqlx::Result<Contents> {
    let mut db = options.connect().await?;
    let contents = async {
        let (application_id, mut version, objects, migrated): (i32, i64, i64, bool) = sqlx::query_as(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema),
                    EXISTS (SELECT 1 FROM sqlite_schema WHERE name = '_sqlx_migrations')
             FROM pragma_application_id, pragma_user_version",
        )
        .fetch_one(&mut db)
        .await?;
        if migrated {
            let applied = sqlx::query_scalar("SELECT coalesce(max(version), 0) FROM _sqlx_migrations");
            version = version.max(applied.fetch_one(&mut db).await?);
        }
        Ok(Contents {
            application_id,
            objects,
            version,
        })
    }
    .await;
    db.close().await?;
    contents
}

pub(crate) fn explain(path: &Path, error: &sqlx::Error) -> Error {
    let shown = path.display();
    let cause = cause(error);
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    match result_code(error) {
        _ if folder.is_some_and(|folder| !folder.is_dir()) => Error::Unreadable(format!(
            "the folder of {shown} does not exist; create it, or change --db"
        )),
        Some(SQLITE_NOTADB) => Error::Unreadable(format!("{shown} is not a database; choose another file with --db")),
        Some(SQLITE_CORRUPT) => Error::Unreadable(format!("{shown} is damaged ({cause}); {RESTORE}")),
        Some(SQLITE_BUSY) => Error::Unavailable(format!(
            "{shown} is locked by another program; let that finish, or close it"
        )),
        Some(SQLITE_IOERR | SQLITE_FULL) => Error::Unavailable(format!(
            "cannot open {shown} ({cause}): its disk is full or failing, and even reading needs room for {shown}-shm; \
             free some space there, and do not remove {shown}-wal, which holds the newest games"
        )),
        _ => Error::Unavailable(match side_files::foreign(path) {
            Some(file) => format!(
                "cannot write {shown}, because {} belongs to another user, who has read the database; give that file \
                 and its twin to the database's owner, or remove both if the -wal file is empty",
                file.display()
            ),
            None => format!("cannot open {shown}: {cause}; check its permissions and the free disk space"),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_writer_flushes_all_the_way_to_the_drive() {
        let folder = tempfile::tempdir().unwrap();
        let mut db = connect_to_write(&folder.path().join("new.db")).await.unwrap();
        for (pragma, value) in [("PRAGMA fullfsync", 1), ("PRAGMA synchronous", 2)] {
            assert_eq!(
                sqlx::query_scalar::<_, i64>(pragma).fetch_one(&mut db).await.unwrap(),
                value,
                "{pragma}"
            );
        }
    }
}
