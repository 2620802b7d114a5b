//! The file in which `--bot-logs` keeps a program's output, with a line that marks each game and ply.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use fairply_protocol::printable;
use serde::Deserialize;

/// A program that prints in an endless loop must not fill the disk that the games are stored on.
const MAX_FILE_SIZE: u64 = 256 << 20;

/// One process's handle on a file that all the processes of its program share.
#[derive(Debug)]
pub(crate) struct LogFile {
    path: PathBuf,
    file: File,
    /// What the process is working on.
    mark: String,
    /// The file's size after this process last wrote under that mark. Any other size means that the mark is due.
    marked_to: Option<u64>,
    is_mid_line: bool,
}

/// What a mark tells of a message.
#[derive(Deserialize)]
struct Message<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    game_id: String,
    ply: Option<u32>,
    game: Option<String>,
    seat: Option<u8>,
    opponent: Option<String>,
    result: Option<String>,
    reason: Option<String>,
}

impl LogFile {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            file: File::options().create(true).append(true).open(path)?,
            mark: String::new(),
            marked_to: None,
            is_mid_line: false,
        })
    }

    /// Notes a message that the process is sent. A game's start and end are always marked, and a ply if there is output.
    pub fn note_message(&mut self, message: &str) -> io::Result<()> {
        let Some((mark, is_ply)) = mark_for(message) else {
            return Ok(());
        };
        self.mark = format!("--- {} ---\n", printable(&mark));
        self.marked_to = None;
        if is_ply { Ok(()) } else { self.append(b"") }
    }

    /// The size is the file's own, because other processes add to it too.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        let size = self.file.metadata()?.len();
        if size >= MAX_FILE_SIZE {
            return Ok(());
        }
        let mut text = Vec::new();
        if self.marked_to != Some(size) && !self.mark.is_empty() {
            text.extend(self.is_mid_line.then_some(b'\n'));
            text.extend(self.mark.bytes());
        }
        text.extend(bytes);
        if size + text.len() as u64 >= MAX_FILE_SIZE {
            let mebibytes = MAX_FILE_SIZE >> 20;
            writeln!(
                text,
                "\n[fairply keeps no more than {mebibytes} MiB of a program's output]"
            )?;
        }
        self.marked_to = Some(size + text.len() as u64);
        self.is_mid_line = !text.ends_with(b"\n");
        self.file.write_all(&text)
    }

    /// Moves what the file holds to the end of the file at `path`, and goes on there.
    pub fn move_to(&mut self, path: &Path) -> io::Result<()> {
        let mut moved = Self::open(path)?;
        io::copy(&mut File::open(&self.path)?, &mut moved.file)?;
        moved.is_mid_line = self.is_mid_line;
        let old_path = std::mem::replace(self, moved).path;
        std::fs::remove_file(old_path)
    }
}

/// The words that mark `message`, and whether they are for a ply.
fn mark_for(message: &str) -> Option<(String, bool)> {
    let message: Message = serde_json::from_str(message).ok()?;
    let id = message.game_id;
    Some(match &*message.kind {
        "game_start" => {
            let against = message.opponent.map(|opponent| format!(", against {opponent}"));
            let (game, seat, against) = (message.game?, message.seat?, against.unwrap_or_default());
            (format!("game {id} starts: {game}, seat {seat}{against}"), false)
        }
        "turn" => (format!("game {id}, ply {}", message.ply?), true),
        "game_over" => {
            let result = message.result.unwrap_or_else(|| "no result".to_owned());
            (format!("game {id} is over: {result} ({})", message.reason?), false)
        }
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_file_stops_growing_and_says_so() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_FILE_SIZE - 2).unwrap();
        let sizes = [(); 2].map(|()| {
            LogFile::open(file.path()).unwrap().append(b"last").unwrap();
            file.as_file().metadata().unwrap().len()
        });
        assert!(sizes[0] > MAX_FILE_SIZE + 2 && sizes[1] == sizes[0], "{sizes:?}");
    }

    #[test]
    fn output_stands_under_its_own_ply_when_two_processes_share_the_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let [mut one, mut other] = [(); 2].map(|()| LogFile::open(file.path()).unwrap());
        let turn = |id: &str, ply: u32| format!(r#"{{"type":"turn","game_id":"{id}","ply":{ply}}}"#);
        one.note_message(&turn("a", 0)).unwrap();
        one.note_message(&turn("a", 2)).unwrap();
        other.note_message(&turn("b", 5)).unwrap();
        one.append(b"1\n").unwrap();
        one.append(b"2\n").unwrap();
        other.append(b"3\n").unwrap();
        one.append(b"4").unwrap();
        one.note_message(r#"{"type":"game_over","game_id":"a","result":"1-0","reason":"normal"}"#)
            .unwrap();
        assert_eq!(
            std::fs::read_to_string(file.path()).unwrap(),
            "--- game a, ply 2 ---\n1\n2\n--- game b, ply 5 ---\n3\n--- game a, ply 2 ---\n4\n\
             --- game a is over: 1-0 (normal) ---\n"
        );
    }
}
