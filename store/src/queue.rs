//! Runs on one database take turns.

use std::{
    fs::{File, TryLockError},
    path::Path,
};

use crate::{
    error::Result,
    file::{cannot_lock, check_writable, open_lock_file},
    side_files::{beside, real_path},
};

/// While this lives, other runs on the database wait. Their lock is not the arbiter's, so that a run does not wait for a
/// `serve`, which never ends.
#[derive(Debug)]
pub struct Turn {
    _lock: File,
}

impl Turn {
    /// Blocks until no other run has its turn on `db`, and calls `on_wait` first if one has.
    pub async fn take(db: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        check_writable(db).await?;
        let path = beside(&real_path(db), ".queue");
        let file = open_lock_file(&path)?;
        let locked = match file.try_lock() {
            Ok(()) => Ok(()),
            Err(TryLockError::Error(error)) => Err(error),
            Err(TryLockError::WouldBlock) => {
                on_wait();
                file.lock()
            }
        };
        locked.map_err(|error| cannot_lock(&path, error))?;
        Ok(Self { _lock: file })
    }
}
