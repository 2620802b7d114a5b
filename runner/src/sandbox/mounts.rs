//! The parts of a sandbox's file system, and keeping secrets out of them.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// One part of what a program sees.
#[derive(Debug, Clone)]
pub(crate) enum Mount {
    /// The host's file or folder `from`, read-only.
    Host { from: PathBuf, at: PathBuf },
    /// A symbolic link, which is followed inside the sandbox.
    Link { target: PathBuf, at: PathBuf },
    /// A read-only folder that holds only what later mounts put into it.
    Folder { at: PathBuf },
    /// A private folder in memory, with room for `size` bytes.
    Scratch { at: PathBuf, size: u64 },
}

impl Mount {
    pub fn host(from: impl Into<PathBuf>, at: impl Into<PathBuf>) -> Self {
        Self::Host {
            from: from.into(),
            at: at.into(),
        }
    }
}

/// Paths that no sandbox shows, even where they lie in a folder that it does.
#[derive(Debug, Clone, Default)]
pub(crate) struct Secrets(Vec<PathBuf>);

impl Secrets {
    /// Adds `path`, which need not exist yet, and the files beside it that are named after it, as SQLite's are.
    pub fn add(&mut self, path: &Path) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let in_real_folder = path.parent().and_then(|folder| folder.canonicalize().ok());
        self.0.extend(
            in_real_folder
                .zip(path.file_name())
                .map(|(folder, name)| folder.join(name)),
        );
        self.0.extend(path.canonicalize());
    }

    fn has(&self, path: &Path) -> bool {
        self.0.iter().any(|secret| {
            let rest = path
                .as_os_str()
                .as_encoded_bytes()
                .strip_prefix(secret.as_os_str().as_encoded_bytes());
            matches!(rest, Some([] | [b'/' | b'-' | b'.', ..]))
        })
    }

    /// Adds what shows the host's `from` at `at`, without any secret in it. `from` has no link on its way.
    pub fn show(&self, from: &Path, at: &Path, mounts: &mut Vec<Mount>) {
        if self.has(from) {
            return;
        }
        if let Ok(target) = from.read_link() {
            mounts.push(Mount::Link {
                target,
                at: at.to_owned(),
            });
        } else if self.0.iter().any(|secret| secret.starts_with(from)) {
            self.show_entries(from, at, |_| true, mounts);
        } else if from.is_dir() || from.is_file() {
            mounts.push(Mount::host(from, at));
        }
    }

    /// The same for each entry of the folder `from` that `is_wanted`. A file that is made there later is never seen.
    pub fn show_entries(&self, from: &Path, at: &Path, is_wanted: impl Fn(&str) -> bool, mounts: &mut Vec<Mount>) {
        mounts.push(Mount::Folder { at: at.to_owned() });
        for entry in fs::read_dir(from).into_iter().flatten().flatten() {
            if is_wanted(&entry.file_name().to_string_lossy()) {
                self.show(&entry.path(), &at.join(entry.file_name()), mounts);
            }
        }
    }
}
