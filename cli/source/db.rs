//! The database file that a command works on.

use std::path::{Path, PathBuf};

use anyhow::Result;
use fairply_store::History;
use tokio::runtime::{Builder, Runtime};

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
    build_runtime(&mut Builder::new_current_thread())
}

/// Builds a runtime in which programs can be launched. On Windows, each keeps two blocking threads to read its pipes.
pub fn build_runtime(builder: &mut Builder) -> Result<Runtime> {
    Ok(builder.enable_all().max_blocking_threads(1 << 15).build()?)
}

/// What a suggested command needs at its end to find the database `db`.
pub fn db_flag(db: &Path) -> String {
    let default = std::env::var_os("FAIRPLY_DB").unwrap_or_else(|| DEFAULT_DB.into());
    if db == default {
        String::new()
    } else {
        format!(" --db {}", fairply_runner::quoted(&db.to_string_lossy()))
    }
}
