//! JSON lines on standard input and output, for a bot that fairply launched.

use std::{
    io::{self, BufRead, Write},
    time::Instant,
};

use tokio::sync::mpsc;

use super::transport::Transport;

pub(crate) struct Stdio {
    lines: mpsc::Receiver<(String, Instant)>,
}

impl Stdio {
    pub(crate) fn open() -> io::Result<Self> {
        let (sender, lines) = mpsc::channel(64);
        std::thread::Builder::new().name("stdin".into()).spawn(move || {
            for line in io::stdin().lock().lines().map_while(Result::ok) {
                if line.trim().is_empty() {
                    continue;
                }
                if sender.blocking_send((line, Instant::now())).is_err() {
                    break;
                }
            }
        })?;
        Ok(Self { lines })
    }
}

impl Transport for Stdio {
    async fn next(&mut self) -> Option<(impl AsRef<str> + use<>, Instant)> {
        self.lines.recv().await
    }

    /// Blocks only for a moment, because a launcher always drains its programs' output.
    async fn send_all(&mut self, messages: impl Iterator<Item = String>) {
        let text: String = messages.map(|message| message + "\n").collect();
        let mut stdout = io::stdout().lock();
        if stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_err() {
            self.lines.close();
        }
    }
}
