//! What a program writes that is not a message.

use std::{
    io::{self, Write},
    path::Path,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use fairply_protocol::{head, tail};

use crate::log_file::LogFile;

/// Together with an exit status, the two tails fit the 4 KiB that an arbiter keeps of a `log`.
const STDERR_TAIL: usize = 3000;
const STDOUT_TAIL: usize = 700;
/// Of an engine, which has no other lines on stdout. A longer line loses its middle, so that a `position` fits.
const DIALOGUE_TAIL: usize = 2000;
const DIALOGUE_LINE_END: usize = 150;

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
    file: Option<LogFile>,
}

impl Recorder {
    pub fn new(file: Option<&Path>) -> io::Result<Self> {
        let file = file.map(LogFile::open).transpose()?;
        Ok(Self(Arc::new(Mutex::new(Tails {
            file,
            ..Tails::default()
        }))))
    }

    /// Notes a message to the program, so that its file can say which game and ply the output belongs to.
    pub fn message(&self, message: &str) {
        self.tails().change_file(|file| file.note_message(message));
    }

    /// Moves its file, if it has one, to the end of the file at `path`.
    pub fn move_file(&self, path: &Path) {
        self.tails().change_file(|file| file.move_to(path));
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
    fn write(&mut self, bytes: &[u8]) {
        if !bytes.is_empty() {
            self.change_file(|file| file.append(bytes));
        }
    }

    /// A full disk is the host's fault: it ends the file, never the draining.
    fn change_file(&mut self, change: impl FnOnce(&mut LogFile) -> io::Result<()>) {
        if let Some(Err(error)) = self.file.as_mut().map(change) {
            let _ = writeln!(io::stderr(), "warning: a bot's log file is cut short: {error}");
            self.file = None;
        }
    }
}

fn keep_end(tail: &mut Vec<u8>, bytes: &[u8], max_length: usize) {
    tail.extend_from_slice(&bytes[bytes.len().saturating_sub(max_length)..]);
    tail.drain(..tail.len().saturating_sub(max_length));
}

#[cfg(test)]
mod tests {
    use super::*;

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
