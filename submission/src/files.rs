//! The files of a submission, in memory. Each is checked as it is added.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Read},
    path::Path,
};

use crate::clutter::is_document;
use crate::error::{Result, refuse, shown};

const MAX_PATH_LENGTH: usize = 1000;
const MAX_PART_LENGTH: usize = 255;
const MAX_DEPTH: usize = 32;

/// The most that a set of [`Files`] may hold.
#[derive(Debug, Clone, Copy)]
pub struct FileLimits {
    /// Files.
    pub count: usize,
    /// Their bytes, added up.
    pub bytes: u64,
}

/// For what is handed in.
pub(crate) const SOURCES: FileLimits = FileLimits {
    count: 5000,
    bytes: 64 << 20,
};

/// For the folder that a build leaves.
pub const BUILD_OUTPUT: FileLimits = FileLimits {
    count: 20_000,
    bytes: 256 << 20,
};

/// Regular files, by their relative paths, which have `/` between their parts.
#[derive(Debug, Clone)]
pub struct Files {
    by_path: BTreeMap<String, Vec<u8>>,
    bytes: u64,
    limits: FileLimits,
}

/// `name` as a relative path with `/` between its parts, unless it could lead out of a folder.
pub(crate) fn safe_path(name: &str) -> Result<String> {
    let parts: Vec<_> = name
        .split(['/', '\\'])
        .filter(|part| !matches!(*part, "" | "."))
        .collect();
    let has_drive = parts
        .first()
        .is_some_and(|first| first.len() == 2 && first.ends_with(':'));
    let problem = if parts.contains(&"..") {
        "has `..` in its path"
    } else if name.starts_with(['/', '\\']) || has_drive {
        "has an absolute path"
    } else if name.contains(char::is_control) && !name.ends_with("Icon\r") {
        "has a control character in its name"
    } else if name.len() > MAX_PATH_LENGTH
        || parts.len() > MAX_DEPTH
        || parts.iter().any(|part| part.len() > MAX_PART_LENGTH)
    {
        "has too long a path"
    } else {
        return Ok(parts.join("/"));
    };
    refuse!(
        "`{}` {problem}; pack only the files inside the bot's folder",
        shown(name)
    )
}

/// The name of the file at `path`, without its extension.
pub(crate) fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

impl Files {
    pub(crate) fn new(limits: FileLimits) -> Self {
        Self {
            by_path: BTreeMap::new(),
            bytes: 0,
            limits,
        }
    }

    /// These paths, with their contents.
    pub fn of<'a>(files: impl IntoIterator<Item = (String, &'a [u8])>) -> Result<Self> {
        let mut all = Self::new(SOURCES);
        for (path, contents) in files {
            all.add(safe_path(&path)?, contents)?;
        }
        Ok(all)
    }

    /// Adds the file at a [`safe_path`]. Its bytes are counted as they come, whatever an archive says of them.
    pub(crate) fn add(&mut self, path: String, contents: impl Read) -> Result<()> {
        let FileLimits { count, bytes: size } = self.limits;
        let name = shown(&path);
        if self.by_path.len() == count {
            refuse!("with `{name}` there are over {count} files; leave out those that the bot does not need");
        }
        if self.clashes(&path) {
            refuse!("`{name}` is there twice; pack the folder again");
        }
        let mut bytes = Vec::new();
        if let Err(why) = contents.take(size - self.bytes + 1).read_to_end(&mut bytes) {
            refuse!("`{name}` cannot be read ({why}); pack the folder again");
        }
        self.bytes += bytes.len() as u64;
        if self.bytes > size {
            refuse!(
                "with `{name}` the files come to over {} MiB; leave out those that the bot does not need",
                size >> 20
            );
        }
        self.by_path.insert(path, bytes);
        Ok(())
    }

    /// Whether `path` is taken by a file or a folder, or has a file for one of its folders.
    fn clashes(&self, path: &str) -> bool {
        let as_folder = format!("{path}/");
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..end]);
        let mut later = self.by_path.range(as_folder.clone()..);
        self.by_path.contains_key(path)
            || folders.any(|folder| self.by_path.contains_key(folder))
            || later.next().is_some_and(|(next, _)| next.starts_with(&as_folder))
    }

    pub(crate) fn get(&self, path: &str) -> Option<&[u8]> {
        self.by_path.get(path).map(Vec::as_slice)
    }

    /// Each path with its contents, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &[u8])> {
        self.by_path.iter().map(|(path, bytes)| (path.as_str(), &bytes[..]))
    }

    /// The files but for the documents at the top, which lie beside a bot's folder or archive as often as in it.
    pub(crate) fn without_documents(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.iter().filter(|(path, _)| path.contains('/') || !is_document(path))
    }

    /// Takes off each folder that holds everything else. Documents beside it are dropped.
    pub(crate) fn unwrap_folders(&mut self) {
        while let Some(top) = self.only_folder() {
            let files = std::mem::take(&mut self.by_path).into_iter();
            self.by_path = files
                .filter_map(|(path, bytes)| Some((path.strip_prefix(&top)?.to_owned(), bytes)))
                .collect();
        }
    }

    /// With its `/`.
    fn only_folder(&self) -> Option<String> {
        let mut paths = self.without_documents().map(|(path, _)| path);
        let top = format!("{}/", paths.next()?.split_once('/')?.0);
        paths.all(|path| path.starts_with(&top)).then_some(top)
    }

    /// Linux runs no script that has CRLF line ends or a byte order mark.
    pub(crate) fn mend_scripts(&mut self) {
        for (path, bytes) in &mut self.by_path {
            if let Ok(text) = str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}'))
                && (text.starts_with("#!") || path.ends_with(".sh") || path.ends_with("Makefile"))
            {
                *bytes = text.replace("\r\n", "\n").into_bytes();
            }
        }
    }

    pub(crate) fn rename(&mut self, from: &str, to: String) {
        if let Some(bytes) = self.by_path.remove(from) {
            self.by_path.insert(to, bytes);
        }
    }

    /// Writes them into the empty `folder`. Anyone may read and run each, since archives seldom keep such marks.
    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        open_to_all(folder)?;
        for (path, bytes) in self.iter() {
            for (end, _) in path.match_indices('/') {
                let subfolder = folder.join(&path[..end]);
                if !subfolder.exists() {
                    fs::create_dir(&subfolder)?;
                    open_to_all(&subfolder)?;
                }
            }
            fs::write(folder.join(path), bytes)?;
            open_to_all(&folder.join(path))?;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn open_to_all(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))
}

#[cfg(not(unix))]
fn open_to_all(_path: &Path) -> io::Result<()> {
    Ok(())
}
