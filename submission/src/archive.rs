//! Unpacking what was handed in, entry by entry.

use std::{
    cell::Cell,
    fmt::Display,
    io::{self, Cursor, Read},
};

use flate2::read::MultiGzDecoder;
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use crate::{
    clutter::is_clutter,
    entry_point::java_file_name,
    error::{Result, SubmissionError, refuse, shown},
    files::{BUILD_OUTPUT, Files, SOURCES, safe_path},
};

/// The most that an archive may hold, clutter included. A tar cannot be read without unpacking all of it.
const MAX_ENTRIES: usize = 100_000;
const MAX_TAR_SIZE: u64 = 600 << 20;

/// The most that is read of a tar between two files. Its long names are held in memory.
const MAX_HEADER_SIZE: u64 = 1 << 20;

const ARCHIVE_EXTENSIONS: [&str; 4] = [".zip", ".tar.gz", ".tgz", ".tar"];

/// A `.zip`, a `.tar.gz` or one source file, as it was handed in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Archive {
    /// What the file was called. One source file needs this.
    pub filename: Option<String>,
    /// Its contents.
    pub bytes: Vec<u8>,
}

/// What an entry of an archive is.
enum Entry {
    File,
    Folder,
    /// A link, a device or a pipe.
    Other,
}

/// `filename` without its extension.
pub fn stem(filename: &str) -> &str {
    let stem = filename.rsplit_once('.').map_or(filename, |(stem, _)| stem);
    stem.strip_suffix(".tar").unwrap_or(stem)
}

fn is_called_an_archive(filename: &str) -> bool {
    let filename = filename.to_ascii_lowercase();
    ARCHIVE_EXTENSIONS.iter().any(|extension| filename.ends_with(extension))
}

impl Archive {
    /// The SHA-256 of its bytes, in hexadecimal.
    pub fn sha256(&self) -> String {
        hex::encode(Sha256::digest(&self.bytes))
    }

    /// What the name of a file with its bytes should end in, without the dot.
    pub fn extension(&self) -> &str {
        match self.bytes[..] {
            [b'P', b'K', 3 | 5, ..] => "zip",
            [0x1f, 0x8b, ..] => "tar.gz",
            _ => {
                let extension = self.filename.as_ref().and_then(|name| name.rsplit_once('.'));
                extension
                    .map(|(_, extension)| extension)
                    .filter(|it| it.chars().all(char::is_alphanumeric))
                    .unwrap_or("tar")
            }
        }
    }

    /// Its files, without clutter and without a folder round them all.
    pub fn unpack(&self) -> Result<Files> {
        let mut files = read(self.filename.as_deref(), &self.bytes)?;
        // A course site puts each student's archive into a folder or an archive of its own.
        if let Some((path, bytes)) = only_file(&files).filter(|(path, _)| is_called_an_archive(path)) {
            files = read(Some(path), bytes)?;
        }
        // It also renames a single file, which Java does not allow.
        if let Some((path, bytes)) = only_file(&files)
            && let Some(name) = java_file_name(path, bytes)
        {
            let path = path.to_owned();
            files.rename(&path, name);
        }
        if files.iter().len() == 0 {
            refuse!("it holds no file; hand in the bot's source");
        }
        files.mend_scripts();
        Ok(files)
    }
}

fn only_file(files: &Files) -> Option<(&str, &[u8])> {
    let mut files = files.without_documents();
    files.next().filter(|_| files.next().is_none())
}

fn read(filename: Option<&str>, bytes: &[u8]) -> Result<Files> {
    let mut files = Files::new(SOURCES);
    let mut add = |path: String, entry: Entry, contents: &mut dyn Read| match entry {
        _ if is_clutter(&path, false) => Ok(()),
        entry => add_entry(&mut files, path, entry, contents),
    };
    match (bytes, filename) {
        ([], _) => refuse!("it is empty; hand in the bot's source"),
        ([b'P', b'K', 3 | 5, 4 | 6, ..], _) => read_zip(bytes, &mut add)?,
        ([0x1f, 0x8b, ..], _) => read_tar(MultiGzDecoder::new(bytes), &mut add)?,
        _ if bytes.get(257..262) == Some(b"ustar") => read_tar(bytes, &mut add)?,
        ([b'R', b'a', b'r', b'!', ..] | [b'7', b'z', 0xbc, ..] | [0xfd, b'7', b'z', ..], _) => {
            refuse!("it is a RAR, 7-Zip or xz archive; hand in a .zip or a .tar.gz")
        }
        (_, Some(name)) if is_called_an_archive(name) => {
            refuse!(
                "`{}` is not the archive that its name says; pack the folder again",
                shown(name)
            )
        }
        (_, Some(name)) => {
            let path = safe_path(name)?;
            let name = path.rsplit('/').next().unwrap_or_default();
            add(name.to_owned(), Entry::File, &mut &*bytes)?;
        }
        (_, None) => refuse!("it is neither a .zip nor a .tar.gz; give a single file's name, as in ?filename=bot.py"),
    }
    files.unwrap_folders();
    Ok(files)
}

/// The folder that a build has left, from its tar.
pub fn read_build_output(tar: impl Read) -> Result<Files> {
    let mut files = Files::new(BUILD_OUTPUT);
    read_tar(tar, &mut |path, entry, contents| {
        add_entry(&mut files, path, entry, contents)
    })?;
    Ok(files)
}

fn add_entry(files: &mut Files, path: String, entry: Entry, contents: &mut dyn Read) -> Result<()> {
    match entry {
        Entry::File if !path.is_empty() => files.add(path, contents),
        Entry::File | Entry::Folder => Ok(()),
        Entry::Other => refuse!(
            "`{}` is a link or a device, and only regular files are taken; put a copy of the file in its place",
            shown(&path)
        ),
    }
}

/// Is given each entry of an archive, with its safe path.
type Visitor<'a> = dyn FnMut(String, Entry, &mut dyn Read) -> Result<()> + 'a;

fn damaged(why: impl Display) -> SubmissionError {
    SubmissionError(format!(
        "the archive cannot be read ({}); pack the folder again, as a .zip or a .tar.gz without a password",
        shown(&why.to_string())
    ))
}

fn too_many_entries() -> SubmissionError {
    SubmissionError(format!(
        "the archive has over {MAX_ENTRIES} entries; leave out what the bot does not need"
    ))
}

fn read_zip(bytes: &[u8], visit: &mut Visitor) -> Result<()> {
    const FILE_TYPE: u32 = 0o170_000;
    const REGULAR: u32 = 0o100_000;
    let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    if zip.len() > MAX_ENTRIES {
        return Err(too_many_entries());
    }
    for index in 0..zip.len() {
        let mut file = zip.by_index(index).map_err(damaged)?;
        let name = file.name().map_err(damaged)?.into_owned();
        let entry = match file.unix_mode().map(|mode| mode & FILE_TYPE) {
            _ if file.is_dir() => Entry::Folder,
            None | Some(0 | REGULAR) => Entry::File,
            Some(_) => Entry::Other,
        };
        visit(safe_path(&name)?, entry, &mut file)?;
    }
    Ok(())
}

/// Like [`io::Take`], with a limit that can be changed while a tar's reader holds it.
struct Limited<'a, R> {
    stream: R,
    left: &'a Cell<u64>,
}

impl<R: Read> Read for Limited<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.stream.by_ref().take(self.left.get()).read(buffer)?;
        self.left.set(self.left.get() - length as u64);
        Ok(length)
    }
}

fn read_tar(stream: impl Read, visit: &mut Visitor) -> Result<()> {
    let left = &Cell::new(MAX_HEADER_SIZE);
    let mut tar = tar::Archive::new(Limited { stream, left });
    for (index, file) in tar.entries().map_err(damaged)?.enumerate() {
        let mut file = file.map_err(damaged)?;
        let name = String::from_utf8_lossy(&file.path_bytes()).into_owned();
        if index == MAX_ENTRIES {
            return Err(too_many_entries());
        }
        if file.raw_file_position().saturating_add(file.size()) > MAX_TAR_SIZE {
            refuse!(
                "with `{}` the archive unpacks to over {} MiB; leave out what the bot does not need",
                shown(&name),
                MAX_TAR_SIZE >> 20
            );
        }
        left.set(file.size() + MAX_HEADER_SIZE);
        let entry = match file.header().entry_type() {
            kind if kind.is_pax_global_extensions() => continue,
            kind if kind.is_dir() => Entry::Folder,
            kind if kind.is_file() => Entry::File,
            _ => Entry::Other,
        };
        visit(safe_path(&name)?, entry, &mut file)?;
    }
    // Only its end shows that a gzip stream is whole.
    io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(damaged)?;
    Ok(())
}
