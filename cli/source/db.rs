//! The database file that a command works on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fairply_store::History;
use tokio::runtime::Runtime;

pub const DEFAULT_DB: &str = "fairply.db";

/// The `--db` flag.
#[derive(Debug, Clone, Default, clap::Args)]
pub struct DbArg {
    /// The database file [default: FAIRPLY_DB, or fairply.db]
    #[arg(long, value_name = "FILE")]
    pub db: Option<PathBuf>,
}

impl DbArg {
    pub fn path(&self) -> PathBuf {
        self.db
            .clone()
            .or_else(|| setting("FAIRPLY_DB").map(PathBuf::from))
            .unwrap_or_else(|| DEFAULT_DB.into())
    }

    /// Opens the file for reading.
    pub fn open(&self) -> Result<(Runtime, History)> {
        let runtime = runtime()?;
        let history = runtime.block_on(History::open(&self.path()))?;
        Ok((runtime, history))
    }
}

/// An environment variable, unless it is unset or blank.
pub fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// A runtime for a command that does one thing at a time.
pub fn runtime() -> Result<Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}

/// What a suggested command needs at its end to find the database `db`.
pub fn db_flag(db: &Path) -> String {
    let default = std::env::var_os("FAIRPLY_DB").unwrap_or_else(|| DEFAULT_DB.into());
    let path = db.to_string_lossy();
    if db == default {
        String::new()
    } else if path.chars().all(|c| c.is_alphanumeric() || "/._-:".contains(c)) {
        format!(" --db {path}")
    } else if cfg!(windows) {
        format!(" --db \"{path}\"")
    } else {
        format!(" --db '{}'", path.replace('\'', r"'\''"))
    }
}
