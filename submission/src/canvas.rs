//! The loose files of a download from Canvas, which calls `bot.py` something like `ada_31337_5503_bot-2.py`.

use std::{fs, path::Path};

use crate::{
    archive::Archive,
    clutter::is_document,
    error::Result,
    files::{Files, SOURCES, safe_path},
    pack::{pack, pack_files, unreadable},
};

/// What the names of one student's files have in common, and what the student called this one.
fn split(filename: &str) -> Option<(&str, String)> {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let (_, rest) = filename.split_once('_')?;
    let (student, rest) = rest.strip_prefix("LATE_").unwrap_or(rest).split_once('_')?;
    let (upload, own_name) = rest.split_once('_')?;
    // A file that is handed in again gets a number.
    let (stem, extension) = own_name.rsplit_once('.')?;
    let again = stem.rsplit_once('-').filter(|(_, number)| is_number(number));
    let own_name = format!("{}.{extension}", again.map_or(stem, |(stem, _)| stem));
    (is_number(student) && is_number(upload)).then(|| (&filename[..filename.len() - rest.len()], own_name))
}

/// What all the files have in common that were handed in together with the one of this name, if it is from Canvas.
pub fn canvas_prefix(filename: &str) -> Option<&str> {
    Some(split(filename)?.0)
}

/// Like [`pack`], but a file from Canvas comes with those beside it that were handed in together with it.
pub fn pack_hand_in(path: &Path) -> Result<Archive> {
    let filename = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((prefix, folder)) = canvas_prefix(&filename).zip(path.parent()) else {
        return pack(path);
    };
    let mut together = Vec::new();
    for entry in fs::read_dir(folder).map_err(|why| unreadable(folder, why))?.flatten() {
        let filename = entry.file_name().to_string_lossy().into_owned();
        if let Some((_, own_name)) = split(&filename).filter(|(other, _)| *other == prefix)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && !is_document(&own_name)
        {
            together.push((entry.path(), own_name));
        }
    }
    if together.len() < 2 {
        return pack(path);
    }
    let mut files = Files::new(SOURCES);
    for (path, own_name) in together {
        let file = fs::File::open(&path).map_err(|why| unreadable(&path, why))?;
        files.add(safe_path(&own_name)?, file)?;
    }
    pack_files(&files, folder)
}
