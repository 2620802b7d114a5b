//! The arbiter's log. A stderr that nobody reads costs lines of it, never a game.

use std::{
    io::{self, Write},
    sync::{
        Arc,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
    time::Duration,
};

use tracing::Level;
use tracing_subscriber::{Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

use super::values::Text;

/// The most lines that wait for stderr.
const BACKLOG: usize = 4096;
/// With fewer digits than this, what looks like the start of a token is more likely a name.
const MIN_SECRET_DIGITS: usize = 8;

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

/// Dropping it gives the last lines a moment to be written.
pub struct Log {
    lines: SyncSender<Option<Vec<u8>>>,
    written: Receiver<()>,
}

struct Queue(SyncSender<Option<Vec<u8>>>);

impl Write for &Queue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let _ = self.0.try_send(Some(without_tokens(line)));
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A refusal quotes what a bot sent, and a garbled `hello` can have its token anywhere.
fn without_tokens(line: &[u8]) -> Vec<u8> {
    let mut line = line.to_vec();
    for start in 0..line.len() {
        if line[start..].starts_with(b"fp_") {
            let secret = &mut line[start + 3..];
            let digits = secret.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
            if digits >= MIN_SECRET_DIGITS {
                secret[..digits].fill(b'*');
            }
        }
    }
    line
}

pub fn start(format: LogFormat, level: Option<Text<Level>>) -> Log {
    let (lines, queued) = sync_channel::<Option<Vec<u8>>>(BACKLOG);
    let (done, written) = sync_channel(1);
    std::thread::spawn(move || {
        for line in queued.iter().map_while(|line| line) {
            drop(io::stderr().write_all(&line));
        }
        let _ = done.send(());
    });
    // Only our own events: a library's debug output could quote a request, token and all.
    let ours = Targets::new().with_target("fairply", level.map_or(Level::INFO, |level| level.0));
    let layer = fmt::layer()
        .with_target(false)
        .with_writer(Arc::new(Queue(lines.clone())));
    let layer = match format {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    tracing_subscriber::registry().with(layer).with(ours).init();
    Log { lines, written }
}

impl Drop for Log {
    fn drop(&mut self) {
        let _ = self.lines.try_send(None);
        let _ = self.written.recv_timeout(Duration::from_millis(500));
    }
}
