//! The files that SQLite keeps beside a database: its log, with the newest games, and that log's index.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use crate::error::{Error, Result};

/// The log's suffix, and the index's.
pub(crate) const SUFFIXES: [&str; 2] = [LOG, "-shm"];
const LOG: &str = "-wal";

/// `db` with `suffix` added to its name.
pub fn beside(db: &Path, suffix: &str) -> PathBuf {
    let mut name = db.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The file that `db` leads to. If it is a link, the side files are beside that one.
pub(crate) fn real_path(db: &Path) -> PathBuf {
    dunce::canonicalize(db).unwrap_or_else(|_| db.to_owned())
}

/// Whether the log holds anything. If it does not, the database file alone is the whole history.
pub(crate) fn has_log(db: &Path) -> bool {
    beside(&real_path(db), LOG).metadata().is_ok_and(|log| log.len() > 0)
}

/// Whether side files that this process made would belong to the owner of `db`. SQLite hands root's over.
#[cfg(unix)]
pub(crate) fn would_be_owners(db: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    let user = nix::unistd::geteuid();
    user.is_root() || db.metadata().is_ok_and(|file| file.uid() == user.as_raw())
}

#[cfg(not(unix))]
pub(crate) fn would_be_owners(_db: &Path) -> bool {
    true
}

/// A side file that this process may not write, although it may write `db`.
pub(crate) fn foreign(db: &Path) -> Option<PathBuf> {
    let db = real_path(db);
    let mut side_files = SUFFIXES.into_iter().map(|suffix| beside(&db, suffix));
    side_files
        .find(|file| file.exists() && !is_writable(file))
        .filter(|_| is_writable(&db))
}

/// The file is not opened, because closing it again would release this process's locks on it.
#[cfg(unix)]
pub(crate) fn is_writable(file: &Path) -> bool {
    nix::unistd::access(file, nix::unistd::AccessFlags::W_OK).is_ok()
}

#[cfg(not(unix))]
pub(crate) fn is_writable(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| !file.permissions().readonly())
}

/// Refuses a backup that was copied over a database whose log was left behind. SQLite would mix the two.
pub(crate) fn check_log_is_its_own(db: &Path) -> Result<()> {
    /// Where the header says how the file is journaled. A backup has 1 there until it is first written to.
    const JOURNAL_MODE_AT: usize = 18;

    let Some(mut file) = has_log(db).then(|| File::open(db).ok()).flatten() else {
        return Ok(());
    };
    let mut header = [0; JOURNAL_MODE_AT + 1];
    let is_backup = file.read_exact(&mut header).is_ok() && header[JOURNAL_MODE_AT] == 1;
    if cfg!(unix) {
        // Closing any descriptor of a file releases all the locks that SQLite holds on it in this process.
        std::mem::forget(file);
    }
    if !is_backup {
        return Ok(());
    }
    Err(Error::Unreadable(format!(
        "{0} was replaced, but {0}{LOG} is still the log of the old file, and would damage it; put the backup in its \
         place with `fairply restore FILE`, which moves the old files aside",
        db.display()
    )))
}
