//! Making an archive of what is on disk.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::Path,
};

use flate2::{Compression, write::GzEncoder};

use crate::{
    archive::Archive,
    clutter::is_clutter,
    error::{Result, SubmissionError, refuse, shown},
    files::{Files, SOURCES, safe_path},
};

/// The file at `path` as it is, or the folder there as a `.tar.gz`. The same files always give the same bytes.
pub fn pack(path: &Path) -> Result<Archive> {
    let metadata = path.metadata().map_err(|why| unreadable(path, why))?;
    if metadata.is_dir() {
        let mut files = Files::new(SOURCES);
        add_folder(&mut files, path, "")?;
        return pack_files(&files, path);
    }
    if !metadata.is_file() {
        refuse!("{} is a device or a pipe; give a file or a folder", path.display());
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(SOURCES.bytes + 1).read_to_end(&mut bytes));
    if read.map_err(|why| unreadable(path, why))? as u64 > SOURCES.bytes {
        refuse!(
            "{} is over {} MiB; leave out what the bot does not need",
            path.display(),
            SOURCES.bytes >> 20
        );
    }
    Ok(Archive {
        filename: path.file_name().map(|name| name.to_string_lossy().into_owned()),
        bytes,
    })
}

/// `files`, which come from `folder`, as a `.tar.gz`.
pub(crate) fn pack_files(files: &Files, folder: &Path) -> Result<Archive> {
    Ok(Archive {
        filename: None,
        bytes: to_tar_gz(files).map_err(|why| unreadable(folder, why))?,
    })
}

pub(crate) fn unreadable(path: &Path, why: io::Error) -> SubmissionError {
    SubmissionError(format!("cannot read {}: {why}; check the path", path.display()))
}

/// Adds all that is in `folder`, under `prefix`.
fn add_folder(files: &mut Files, folder: &Path, prefix: &str) -> Result<()> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    for entry in entries.map_err(|why| unreadable(folder, why))? {
        let path = safe_path(&format!("{prefix}{}", entry.file_name().to_string_lossy()))?;
        let unreadable = |why| unreadable(&entry.path(), why);
        let kind = entry.file_type().map_err(unreadable)?;
        if is_clutter(&path, !kind.is_file()) {
            continue;
        }
        if kind.is_dir() {
            add_folder(files, &entry.path(), &format!("{path}/"))?;
        } else if kind.is_file() {
            files.add(path, File::open(entry.path()).map_err(unreadable)?)?;
        } else {
            refuse!(
                "`{}` is a link or a device, and only regular files are taken; put a copy of the file in its place",
                shown(&path)
            );
        }
    }
    Ok(())
}

fn to_tar_gz(files: &Files) -> io::Result<Vec<u8>> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
    for (path, bytes) in files.iter() {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o755);
        tar.append_data(&mut header, path, bytes)?;
    }
    tar.into_inner()?.finish()
}
