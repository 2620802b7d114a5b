//! The tasks that keep a program's three pipes flowing, whatever its owner is waiting for.

use std::borrow::Cow;

use fairply_protocol::strict_json;
use serde::Deserialize;
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader},
    process::{ChildStderr, ChildStdin, ChildStdout},
    sync::mpsc,
};

use crate::{log::Recorder, stray::StrayLines};

/// A child's three pipes.
pub(crate) type Pipes = (ChildStdin, ChildStdout, ChildStderr);

const CHUNK: usize = 16 << 10;
/// A longer line is log output, whatever it holds.
const MAX_LINE_LENGTH: usize = 8 << 20;
const MAX_ENGINE_LINE: u64 = 32 << 10;

/// Writes the lines of `queue` until either side closes.
pub(crate) async fn write_stdin(mut stdin: impl AsyncWrite + Unpin, mut queue: mpsc::Receiver<String>) {
    let mut lines = Vec::new();
    while queue.recv_many(&mut lines, 64).await > 0 {
        let text = lines.join("\n") + "\n";
        lines.clear();
        if stdin.write_all(text.as_bytes()).await.is_err() || stdin.flush().await.is_err() {
            return;
        }
    }
}

pub(crate) async fn read_stderr(mut stderr: impl AsyncRead + Unpin, recorder: Recorder, stray_lines: StrayLines) {
    let mut chunk = vec![0; CHUNK];
    while let Ok(length @ 1..) = stderr.read(&mut chunk).await {
        recorder.stderr(&chunk[..length]);
        stray_lines.inspect_stderr(&chunk[..length]);
        // A flood must not hold up the moves of other programs on this thread.
        tokio::task::yield_now().await;
    }
}

/// Passes on every line of an engine's `stdout`. Of one that is too long, only the start is.
pub(crate) async fn read_lines(stdout: impl AsyncRead + Unpin, lines: mpsc::Sender<String>) {
    let mut stdout = BufReader::with_capacity(CHUNK, stdout);
    let mut line = Vec::new();
    let mut is_at_start = true;
    while let Ok(1..) = (&mut stdout).take(MAX_ENGINE_LINE).read_until(b'\n', &mut line).await {
        if is_at_start {
            // Without a listener the pipe is drained all the same.
            let text = String::from_utf8_lossy(line.trim_ascii());
            let _ = lines.send(text.trim_start_matches('\u{feff}').to_owned()).await;
        }
        is_at_start = line.ends_with(b"\n");
        line.clear();
    }
}

/// Sorts the lines of `stdout` into `messages` and log output.
pub(crate) async fn read_stdout(
    mut stdout: impl AsyncRead + Unpin,
    messages: mpsc::Sender<String>,
    recorder: Recorder,
    stray_lines: StrayLines,
) {
    let mut chunk = vec![0; CHUNK];
    let mut line = Vec::new();
    let mut stray = Vec::new();
    let mut overlong = false;
    let mut ended = false;
    while !ended {
        let length = stdout.read(&mut chunk).await.unwrap_or(0);
        ended = length == 0;
        let bytes = if ended && !line.is_empty() {
            b"\n"
        } else {
            &chunk[..length]
        };
        let mut found = Vec::new();
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            line.extend_from_slice(part);
            let finished = part.ends_with(b"\n");
            if !finished && line.len() <= MAX_LINE_LENGTH {
                continue;
            }
            match message_in(&line).filter(|_| finished && !overlong) {
                Some(message) => found.push(message.into_owned()),
                None => stray.extend_from_slice(&line),
            }
            overlong = !finished;
            line.clear();
        }
        stray_lines.inspect(&stray, &line);
        recorder.stdout(&std::mem::take(&mut stray), &line);
        for message in found {
            // Without a listener the pipe is drained all the same.
            let _ = messages.send(message).await;
        }
        if length == CHUNK {
            tokio::task::yield_now().await;
        }
    }
}

/// The line, trimmed, if it is a JSON object with a `type`. A `NaN` in it does not make it less of one.
fn message_in(line: &[u8]) -> Option<Cow<'_, str>> {
    let text = str::from_utf8(line).ok()?.trim_start_matches('\u{feff}').trim();
    if !text.starts_with('{') {
        return None;
    }
    if parse_type(text).is_some() {
        return Some(text.into());
    }
    Some(strict_json(text)).filter(|strict| parse_type(strict).is_some())
}

/// The `type` of a message that is known to be JSON. It nearly always comes first, and the rest is then not read.
pub(crate) fn type_of(message: &str) -> Option<Cow<'_, str>> {
    match message
        .strip_prefix(r#"{"type":""#)
        .and_then(|rest| rest.split_once('"'))
    {
        Some((kind, _)) if !kind.contains('\\') => Some(kind.into()),
        _ => parse_type(message),
    }
}

fn parse_type(text: &str) -> Option<Cow<'_, str>> {
    #[derive(Deserialize)]
    struct Typed<'a> {
        #[serde(rename = "type", borrow)]
        kind: Cow<'a, str>,
    }
    text.starts_with('{')
        .then(|| serde_json::from_str::<Typed>(text).ok())
        .flatten()
        .map(|typed| typed.kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn read_all(output: &[u8]) -> (Vec<String>, String) {
        let (sender, mut receiver) = mpsc::channel(16);
        let recorder = Recorder::new(None).unwrap();
        let mut messages = Vec::new();
        read_stdout(output, sender, recorder.clone(), StrayLines::default()).await;
        receiver.recv_many(&mut messages, 16).await;
        (messages, recorder.log().stdout)
    }

    #[tokio::test]
    async fn only_a_whole_object_with_a_type_is_a_message() {
        let output = b"\xef\xbb\xbf{\"type\":\"a\"}\r\nbanner\n{\"depth\":3}\n[\"move\"]\n\xff\n{\"type\":\"b\"}";
        let (messages, log) = read_all(output).await;
        assert_eq!(messages, [r#"{"type":"a"}"#, r#"{"type":"b"}"#]);
        assert_eq!(log, "banner\n{\"depth\":3}\n[\"move\"]\n\u{fffd}\n");
    }

    #[tokio::test]
    async fn the_end_of_an_endless_line_is_no_message() {
        let mut output = vec![b' '; MAX_LINE_LENGTH + 2 * CHUNK];
        output.extend(b"{\"type\":\"a\"}\n{\"type\":\"b\"}\n");
        assert_eq!(read_all(&output).await.0, [r#"{"type":"b"}"#]);
    }
}
