//! What a new bot author meets: `new`, the starters, the guides, the JSON Schema and completions.

#[cfg(unix)]
mod guides;
mod new;
#[cfg(unix)]
mod referee;
mod reference;
#[cfg(unix)]
pub mod shell;
#[cfg(unix)]
mod tournament;

use std::path::{Path, PathBuf};

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}
