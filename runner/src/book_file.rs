//! The lines of an opening book, which may be zipped or gzipped, and far too large to hold in memory.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Seek},
    path::Path,
    sync::mpsc::{SyncSender, sync_channel},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use fairply_competition::BookLines;
use fairply_games::text::{TextError, decode};
use fairply_protocol::excerpt;
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

/// How much is read at once, which is also the longest that a line may be.
const BLOCK_SIZE: usize = 1 << 20;
/// The most bytes of a book, once it is unpacked.
const MAX_SIZE: usize = 1 << 30;
const TOO_LARGE: &str = "it holds more than 1 GiB; give a part of it";

/// Each block is whole lines, or says why no more can be read.
type Blocks = SyncSender<Result<Vec<String>, String>>;

/// The lines of the book at `path`. A thread unpacks and decodes them a little ahead of their reader.
///
/// PGN is in Latin-1 by its standard, and only in tags and comments does that differ from UTF-8. So in a book for
/// `chess`, bytes that are not UTF-8 are no error.
pub fn read_book(path: &Path, chess: bool) -> BookLines<'static> {
    let (blocks, received) = sync_channel(2);
    let path = path.to_owned();
    std::thread::spawn(move || {
        if let Err(why) = unpack(&path, &mut |text| send_lines(text, chess, &blocks)) {
            let _ = blocks.send(Err(format!("cannot read the opening book {}: {why}", path.display())));
        }
    });
    Box::new(received.into_iter().flat_map(|block| {
        let (lines, error) = block.map_or_else(|why| (Vec::new(), Some(why)), |lines| (lines, None));
        lines.into_iter().map(Ok).chain(error.map(Err))
    }))
}

/// Hands `read` the bytes of the text that the file at `path` holds.
fn unpack(path: &Path, read: &mut dyn FnMut(&mut dyn Read) -> Result<(), String>) -> Result<(), String> {
    let wrong_path = |error| format!("{error}; check the path");
    let file = File::open(path).map_err(wrong_path)?;
    if file.metadata().is_ok_and(|file| file.len() > MAX_SIZE as u64) {
        return Err(TOO_LARGE.to_owned());
    }
    let mut file = BufReader::new(file);
    match file.fill_buf().map_err(wrong_path)? {
        [0x1f, 0x8b, ..] => read(&mut MultiGzDecoder::new(file)),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            let damaged = |error| format!("{error}; unpack it, or fetch it again");
            let mut archive = ZipArchive::new(file).map_err(damaged)?;
            let name = book_in(&archive)?;
            let mut book = archive.by_name(&name).map_err(damaged)?;
            if book.size() > MAX_SIZE as u64 {
                return Err(TOO_LARGE.to_owned());
            }
            read(&mut book)
        }
        _ => read(&mut file),
    }
}

/// The name of the only file of `archive`, or of the only one that is named like a book.
fn book_in(archive: &ZipArchive<impl Read + Seek>) -> Result<String, String> {
    let is_file = |name: &String| {
        let base_name = name.rsplit('/').next().unwrap_or_default();
        !base_name.is_empty() && !base_name.starts_with('.')
    };
    let files: Vec<_> = archive
        .file_names()
        .flatten()
        .map(String::from)
        .filter(is_file)
        .collect();
    let is_book = |name: &&String| {
        [".epd", ".fen", ".pgn"]
            .iter()
            .any(|end| name.to_ascii_lowercase().ends_with(end))
    };
    match (&files[..], &Vec::from_iter(files.iter().filter(is_book))[..]) {
        ([only], _) | (_, &[only]) => Ok(only.clone()),
        _ => Err(format!(
            "it is a workbook, or an archive of {} files ({}); save or unpack the one book as plain text",
            files.len(),
            excerpt(&files.join(", "))
        )),
    }
}

/// Stops early, with no error, once nobody is reading.
fn send_lines(bytes: &mut dyn Read, is_lossy: bool, blocks: &Blocks) -> Result<(), String> {
    let mut utf8 = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(bytes);
    let mut block = Vec::new();
    let mut lines_before = 0;
    let mut size = 0;
    loop {
        let read = (&mut utf8).take(BLOCK_SIZE as u64).read_to_end(&mut block);
        let length = read.map_err(|error| format!("{error}; fetch it again"))?;
        size += length;
        if size > MAX_SIZE {
            return Err(TOO_LARGE.to_owned());
        }
        let is_last = length < BLOCK_SIZE;
        let last = |line_end| block.iter().rposition(|&byte| byte == line_end);
        let end = match last(b'\n').or_else(|| last(b'\r')) {
            Some(line_end) if !is_last => line_end + 1,
            None if !is_last && !block.contains(&0) => {
                return Err(format!(
                    "line {} is longer than 1 MiB; check that it is the right file",
                    lines_before + 1
                ));
            }
            _ => block.len(),
        };
        let text = match is_lossy {
            true => decode(String::from_utf8_lossy(&block[..end]).as_bytes()),
            false => decode(&block[..end]),
        };
        let text = text.map_err(|error: TextError| error.after_lines(lines_before).to_string())?;
        let lines: Vec<_> = text.lines().map(str::to_owned).collect();
        lines_before += lines.len();
        block.drain(..end);
        if blocks.send(Ok(lines)).is_err() || is_last {
            return Ok(());
        }
    }
}
