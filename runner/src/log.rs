//! What a program writes that is not a message.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use fairply_protocol::{head, tail};

/// Together with an exit status, the two tails fit the 4 KiB that an arbiter keeps of a `log`.
const STDERR_TAIL: usize = 3000;
const STDOUT_TAIL: usize = 700;
/// Of an engine, which has no other lines on stdout. A longer line loses its middle, so that a `position` fits.
const DIALOGUE_TAIL: usize = 2000;
const DIALOGUE_LINE_END: usize = 150;
/// A program that prints in an endless loop must not fill the disk that the games are stored on.
const MAX_FILE_SIZE: u64 = 256 << 20;

/// The end of a program's log output. The streams are kept apart so that chatter cannot push out a traceback.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Log {
    /// The end of stderr.
    pub stderr: String,
    /// The end of the lines on stdout that were not messages.
    pub stdout: String,
    /// The end of a line on stdout that has not been finished.
    pub unfinished: String,
    /// The last lines that a UCI engine was sent, after `>`, and wrote, after `<`.
    pub dialogue: Box<str>,
}

impl Log {
    /// Each stream that holds something, under its name.
    pub fn text(&self) -> String {
        let stdout = format!("{}{}", self.stdout, self.unfinished);
        let streams = [
            ("stdout", stdout.trim_start_matches('\n').trim_end()),
            ("stderr", self.stderr.trim_end()),
            ("UCI", self.dialogue.trim_end()),
        ];
        let parts = streams
            .iter()
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| format!("{name}:\n{text}"));
        parts.collect::<Vec<_>>().join("\n")
    }
}

/// Collects a [`Log`] from the tasks that drain the pipes.
#[derive(Debug, Clone)]
pub(crate) struct Recorder(Arc<Mutex<Tails>>);

#[derive(Debug, Default)]
struct Tails {
    stderr: Vec<u8>,
    stdout: Vec<u8>,
    unfinished: Vec<u8>,
    dialogue: Vec<u8>,
    file: Option<File>,
}

impl Recorder {
    pub fn new(file: Option<&Path>) -> io::Result<Self> {
        let file = file
            .map(|path| File::options().create(true).append(true).open(path))
            .transpose()?;
        Ok(Self(Arc::new(Mutex::new(Tails {
            file,
            ..Tails::default()
        }))))
    }

    pub fn stderr(&self, bytes: &[u8]) {
        let mut tails = self.tails();
        keep_end(&mut tails.stderr, bytes, STDERR_TAIL);
        tails.write(bytes);
    }

    pub fn stdout(&self, lines: &[u8], unfinished: &[u8]) {
        let mut tails = self.tails();
        keep_end(&mut tails.stdout, lines, STDOUT_TAIL);
        tails.unfinished.clear();
        keep_end(&mut tails.unfinished, unfinished, STDOUT_TAIL / 4);
        tails.write(lines);
    }

    /// Notes a line that goes in the `direction` `>` or `<`.
    pub fn dialogue(&self, direction: &str, line: &str) {
        let mut tails = self.tails();
        let parts = if line.len() > 2 * DIALOGUE_LINE_END {
            [head(line, DIALOGUE_LINE_END), " … ", tail(line, DIALOGUE_LINE_END)]
        } else {
            [line, "", ""]
        };
        for part in [direction, " "].into_iter().chain(parts).chain(["\n"]) {
            tails.dialogue.extend_from_slice(part.as_bytes());
        }
        // It is cut only now and then, since there are several lines for each move.
        if let excess @ DIALOGUE_TAIL.. = tails.dialogue.len().saturating_sub(DIALOGUE_TAIL) {
            tails.dialogue.drain(..excess - 1);
        }
        if tails.file.is_some() {
            tails.write(format!("{direction} {line}\n").as_bytes());
        }
    }

    pub fn log(&self) -> Log {
        let tails = self.tails();
        let text = |bytes: &[u8], max_length| {
            tail(&String::from_utf8_lossy(bytes).replace("\r\n", "\n"), max_length).to_owned()
        };
        let mut dialogue = text(&tails.dialogue, DIALOGUE_TAIL);
        if tails.dialogue.len() > DIALOGUE_TAIL {
            dialogue.drain(..dialogue.find('\n').map_or(0, |line_end| line_end + 1));
        }
        Log {
            stderr: text(&tails.stderr, STDERR_TAIL - dialogue.len().saturating_sub(STDOUT_TAIL)),
            dialogue: dialogue.into(),
            stdout: text(&tails.stdout, STDOUT_TAIL),
            unfinished: text(&tails.unfinished, STDOUT_TAIL / 4),
        }
    }

    fn tails(&self) -> MutexGuard<'_, Tails> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tails {
    /// A full disk is the host's fault: it ends the file, never the draining.
    fn write(&mut self, bytes: &[u8]) {
        let Some(file) = self.file.as_mut().filter(|_| !bytes.is_empty()) else {
            return;
        };
        if let Err(error) = append(file, bytes) {
            let _ = writeln!(io::stderr(), "warning: a bot's log file is cut short: {error}");
            self.file = None;
        }
    }
}

/// The size is the file's own, because all the processes of a program share it.
fn append(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let size = file.metadata()?.len();
    if size >= MAX_FILE_SIZE {
        return Ok(());
    }
    file.write_all(bytes)?;
    if size + bytes.len() as u64 >= MAX_FILE_SIZE {
        writeln!(
            file,
            "\n[fairply keeps no more than {} MiB of a program's output]",
            MAX_FILE_SIZE >> 20
        )?;
    }
    Ok(())
}

fn keep_end(tail: &mut Vec<u8>, bytes: &[u8], max_length: usize) {
    tail.extend_from_slice(&bytes[bytes.len().saturating_sub(max_length)..]);
    tail.drain(..tail.len().saturating_sub(max_length));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_file_stops_growing_and_says_so() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len(MAX_FILE_SIZE - 2).unwrap();
        let sizes = [(); 2].map(|()| {
            Recorder::new(Some(file.path())).unwrap().stderr(b"last");
            file.as_file().metadata().unwrap().len()
        });
        assert!(sizes[0] > MAX_FILE_SIZE + 2 && sizes[1] == sizes[0], "{sizes:?}");
    }

    #[test]
    fn chatter_on_stdout_does_not_push_out_a_traceback() {
        let recorder = Recorder::new(None).unwrap();
        recorder.stderr(&[0xff; 10_000]);
        recorder.stderr(b"ValueError\r\n");
        recorder.stdout(&b"thinking\n".repeat(10_000), &[b'x'; 10_000]);
        let text = recorder.log().text();
        assert!(text.ends_with("ValueError") && text.len() < 4000, "{}", text.len());
    }
}
