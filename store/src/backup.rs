//! Copying a database, and putting a copy back.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use jiff::Timestamp;
use tempfile::NamedTempFile;

use crate::{
    error::{Error, Result, SQLITE_CORRUPT, cause, result_code},
    file,
    history::History,
    side_files::{self, beside},
};

/// What [`restore`] did.
#[derive(Debug)]
pub struct Restored {
    /// The games of two seats in the database now.
    pub games: u64,
    /// Where the database that was there before has gone, with its side files.
    pub kept_as: Option<PathBuf>,
}

fn cannot_write(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!(
        "cannot write {}: {why}; check that its folder exists and has room",
        path.display()
    ))
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path).with_file_name("")
}

/// Makes a rename in the folder of `path` durable. Only Unix can, and needs to.
fn sync_folder(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder_of(path))?.sync_all()
    } else {
        Ok(())
    }
}

impl History {
    /// Writes a consistent copy to the new file `to`, while an arbiter goes on, and gives the number of two-seat games in it.
    pub async fn backup(&self, to: &Path) -> Result<u64> {
        if to.symlink_metadata().is_ok() {
            let shown = to.display();
            return Err(Error::Invalid(format!(
                "{shown} already exists; name a new file, or remove that one first"
            )));
        }
        let (copy, games) = self.copy_for(to).await?;
        let finish = || {
            copy.persist_noclobber(to)?;
            sync_folder(to)
        };
        finish().map_err(|error| cannot_write(to, error))?;
        Ok(games)
    }

    /// A durable copy in the folder of `to`, and the games in it. It has another name, so that an
    /// interrupted copy is never taken for a good one.
    async fn copy_for(&self, to: &Path) -> Result<(NamedTempFile, u64)> {
        // Whoever can read the copy sees all that the database holds, so it is no more open than that or the umask.
        let copy = self.access.path.metadata().and_then(|original| {
            let mut builder = tempfile::Builder::new();
            builder
                .prefix("fairply-")
                .suffix(".partial")
                .permissions(writable(original.permissions()));
            builder.tempfile_in(folder_of(to))
        });
        let copy = copy.map_err(|error| cannot_write(to, error.kind()))?;
        let name = copy
            .path()
            .to_str()
            .ok_or_else(|| cannot_write(to, "its name is not UTF-8"))?;
        let write = async {
            let written = sqlx::query("VACUUM INTO ?")
                .bind(name)
                .execute(&mut self.plain_connection().await?)
                .await;
            written.map_err(|error| match result_code(&error) {
                Some(SQLITE_CORRUPT) => {
                    let from = self.access.path.display();
                    let cause = cause(&error);
                    Error::Unreadable(format!(
                        "{from} is damaged ({cause}), so it cannot be copied; use an earlier backup"
                    ))
                }
                _ => cannot_write(to, cause(&error)),
            })
        };
        self.read_unless_modified(write).await?;
        let written = Self::open(copy.path()).await?;
        let count = sqlx::query_scalar("SELECT count(*) FROM game WHERE seats = 2");
        let games: u64 = count.fetch_one(&mut *written.connection().await?).await?;
        written.close().await;
        copy.as_file().sync_all().map_err(|error| cannot_write(to, error))?;
        Ok((copy, games))
    }
}

/// Makes `db` a copy of `backup`. Whatever was at `db` is renamed, and nothing is removed.
pub async fn restore(backup: &History, db: &Path) -> Result<Restored> {
    let db = side_files::real_path(db);
    if side_files::real_path(&backup.access.path) == db {
        let shown = db.display();
        return Err(Error::Invalid(format!(
            "{shown} is the database itself; name the backup, and the database with --db"
        )));
    }
    file::check_is_file(&db)?;
    let lock = file::lock(&db)?;
    let (copy, games) = backup.copy_for(&db).await?;
    let replace = || {
        if let Ok(old) = db.metadata() {
            copy.as_file().set_permissions(writable(old.permissions()))?;
            give_to_owner(copy.as_file(), &old);
            give_to_owner(&lock, &old);
        }
        let kept_as = move_aside(&db)?;
        copy.persist(&db)?;
        sync_folder(&db)?;
        Ok::<_, io::Error>(kept_as)
    };
    Ok(Restored {
        games,
        kept_as: replace().map_err(|error| cannot_replace(&db, error))?,
    })
}

fn cannot_replace(db: &Path, error: io::Error) -> Error {
    const SHARING_VIOLATION: i32 = 32;
    if cfg!(windows) && error.raw_os_error() == Some(SHARING_VIOLATION) {
        let db = db.display();
        return Error::Unavailable(format!(
            "{db} is open in another program; close that, and restore again"
        ));
    }
    cannot_write(db, error)
}

/// Gives `new` to the owner of `old` if this process may, as when root restores for a service.
#[cfg(unix)]
fn give_to_owner(new: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(new, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn give_to_owner(_new: &File, _old: &fs::Metadata) {}

/// `permissions`, with leave for the owner to write. A backup is often kept read-only.
fn writable(mut permissions: fs::Permissions) -> fs::Permissions {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | 0o200);
    }
    #[cfg(not(unix))]
    #[expect(clippy::permissions_set_readonly_false, reason = "the lint is about Unix")]
    permissions.set_readonly(false);
    permissions
}

/// Renames `db` and its side files so that they still open together, and gives the new name if there were any.
fn move_aside(db: &Path) -> io::Result<Option<PathBuf>> {
    let time = Timestamp::now().strftime("%Y%m%dT%H%M%S%.3f");
    let new_name = beside(db, &format!(".replaced-{time}"));
    let mut moved = false;
    // The log goes first: one that is left without its database is removed by the next program to open that name.
    for suffix in side_files::SUFFIXES.into_iter().chain([""]) {
        match fs::rename(beside(db, suffix), beside(&new_name, suffix)) {
            Ok(()) => moved = true,
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error),
        }
    }
    Ok(moved.then_some(new_name))
}
