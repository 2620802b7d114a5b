//! Output that is no message, but may have been meant as a move.
//!
//! Such a line is log output like any other, since programs print their messages while debugging. It matters only if no
//! move follows, and is then named in the forfeit.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fairply_protocol::{FromBot, excerpt};
use tokio::sync::Notify;

/// No move of a game that lists its moves is longer.
const MAX_BARE_MOVE: usize = 32;
/// How many short lines are kept, in case one is a move.
const MAX_SHORT_LINES: usize = 8;
/// How much of each end of an unfinished line is looked at, as it is looked at again whenever it grows.
const LINE_END: usize = 4096;

/// The latest of such lines. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct StrayLines(Arc<Shared>);

#[derive(Default)]
struct Shared {
    latest: Mutex<Latest>,
    arrived: Notify,
}

#[derive(Default)]
struct Latest {
    /// A line that looks like a `move` message, with what is wrong with it.
    unreadable: Option<String>,
    /// The ply of a well-formed `move` that went to stderr.
    on_stderr: Option<u32>,
    /// Lines so short that they may be moves by themselves.
    short: Vec<String>,
}

impl StrayLines {
    /// Looks through whole `lines` of stdout that were no messages, and the `unfinished` one that follows them.
    pub fn inspect(&self, lines: &[u8], unfinished: &[u8]) {
        let start = &unfinished[..unfinished.len().min(LINE_END)];
        let end = &unfinished[unfinished.len().saturating_sub(LINE_END)..];
        let unreadable = if end.contains(&b'}') && looks_like_a_move(start) {
            Some(describe(start, "it does not end with a newline"))
        } else if looks_like_a_move(lines) {
            last_lines(lines)
                .find(|line| looks_like_a_move(line))
                .map(|line| describe(line, &cause(line)))
        } else {
            None
        };
        let recent = std::iter::once(start)
            .chain(last_lines(lines))
            .take(MAX_SHORT_LINES)
            .map(<[u8]>::trim_ascii);
        let short = recent.filter(|line| (1..=MAX_BARE_MOVE).contains(&line.len()));
        let mut short: Vec<_> = short.map(|line| String::from_utf8_lossy(line).into_owned()).collect();
        if unreadable.is_none() && short.is_empty() {
            return;
        }
        let mut latest = self.latest();
        latest.unreadable = unreadable.or(latest.unreadable.take());
        short.append(&mut latest.short);
        short.truncate(MAX_SHORT_LINES);
        latest.short = short;
        self.0.arrived.notify_one();
    }

    /// Looks through what has just come on stderr.
    pub fn inspect_stderr(&self, bytes: &[u8]) {
        let objects = last_lines(bytes).filter(|line| line.starts_with(b"{"));
        let ply_of_move = |line| match FromBot::parse(str::from_utf8(line).ok()?) {
            Ok(FromBot::Move(reply)) => Some(reply.ply),
            _ => None,
        };
        if let Some(ply) = objects.take(MAX_SHORT_LINES).find_map(ply_of_move) {
            self.latest().on_stderr = Some(ply);
            self.0.arrived.notify_one();
        }
    }

    /// Waits until there may be something new to [`take`](Self::take). Safe to cancel.
    pub async fn arrived(&self) {
        self.0.arrived.notified().await;
    }

    /// The last line since the last call that seems to hold the move for `ply`, and why it is no message.
    pub fn take(&self, ply: u32, legal: &[String]) -> Option<String> {
        let Latest {
            unreadable,
            on_stderr,
            short,
        } = std::mem::take(&mut *self.latest());
        if unreadable.is_some() {
            return unreadable;
        }
        if on_stderr == Some(ply) {
            return Some("its move came on stderr, but only stdout is read; write it there, and flush".to_owned());
        }
        let bare = short
            .iter()
            .find(|line| legal.iter().any(|text| text.eq_ignore_ascii_case(line)))?;
        Some(describe(
            bare.as_bytes(),
            "a move goes inside a `move` message, not on its own",
        ))
    }

    /// Forgets what has come so far.
    pub fn clear(&self) {
        *self.latest() = Latest::default();
    }

    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.0.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The lines of `bytes`, from the last to the first.
fn last_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.rsplit(|&byte| byte == b'\n')
}

/// `bytes` as a person would read them. UTF-16 is ASCII with zero bytes in between.
fn readable(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace('\0', "")
}

/// Whether `bytes` have the word `move` in quotes, or together with another word of that message.
fn looks_like_a_move(bytes: &[u8]) -> bool {
    let text = readable(bytes).to_ascii_lowercase();
    let has_word = |word| {
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .any(|found| found == word)
    };
    if !has_word("move") {
        return false;
    }
    let is_quoted = text.contains("\"move\"") || text.contains("'move'");
    let has_brace = text.contains('{');
    is_quoted || has_word("type") && (has_brace || has_word("ply")) || has_brace && has_word("game_id")
}

fn describe(line: &[u8], cause: &str) -> String {
    format!(
        "the line `{}` on its stdout is no message, as {cause}",
        excerpt(readable(line).trim())
    )
}

/// Why a whole `line` is not a JSON object with a `type`.
fn cause(line: &[u8]) -> String {
    let Some(text) = str::from_utf8(line).ok().filter(|text| !text.contains('\0')) else {
        return "it is not UTF-8".to_owned();
    };
    let text = text.trim();
    let cause = match text.split_once('{').filter(|(_, rest)| rest.contains('}')) {
        None => "it is not a whole JSON object; write each message on one line",
        Some(("\"", _)) => "it was turned into JSON twice",
        Some(("[", _)) => "it is a list; write the object alone",
        Some(("b'", _)) => "it is printed as Python's bytes; decode them first",
        Some(("", rest)) if !rest.trim_start().starts_with('"') => "JSON takes double quotes; use a JSON library",
        Some(("", _)) => match FromBot::parse(text) {
            Ok(_) => "it is too long",
            Err(malformed) => return format!("the reader {malformed}"),
        },
        Some(_) => "other text comes before the JSON; end that with a newline, or send it to stderr",
    };
    cause.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(lines: &[u8], unfinished: &[u8]) -> Option<String> {
        let stray = StrayLines::default();
        stray.inspect(lines, unfinished);
        stray.take(0, &["b2".to_owned()])
    }

    #[test]
    fn each_way_of_garbling_a_move_is_named() {
        let utf16: Vec<_> = "{\"type\":\"move\"}\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for (lines, why) in [
            (&b"{'type': 'move', 'move': 'b2'}\nthinking\n"[..], "double quotes"),
            (b"{type=move, move=b2}\n", "double quotes"),
            (b"depth 3{\"type\":\"move\"}\r\n", "other text comes before"),
            (b"{\n  \"type\": \"move\",\n  \"move\": \"b2\"\n}\n", "on one line"),
            (b"type=move ply=0 move=b2\n", "not a whole JSON object"),
            (b"{\"type\":\"move\",\"info\":{\"note\":\"\xe9\"}}\n", "not UTF-8"),
            (&utf16, "not UTF-8"),
            (b"{\"move\":\"b2\"}\n", "missing field `type`"),
            (b"{\"Type\":\"Move\",\"Move\":\"b2\"}\n", "missing field `type`"),
            (
                b"{\"type\":\"move\",\"info\":{\"note\":\"'move'\"},}\n",
                "trailing comma",
            ),
            (b"{\"type\":\"move\"}{\"type\":\"move\"}\n", "trailing characters"),
            (b"\"{\\\"type\\\":\\\"move\\\"}\"\n", "twice"),
            (b"[{\"type\":\"move\"}]\n", "a list"),
            (b"b'{\"type\":\"move\"}'\n", "bytes"),
            (b"B2\nthat was easy\n", "not on its own"),
        ] {
            let found = named(lines, b"").unwrap_or_default();
            assert!(found.contains(why), "{why}: {found}");
        }
    }

    #[test]
    fn a_move_without_a_newline_is_named() {
        let long = format!(
            "{{\"type\":\"move\",\"info\":{{\"tree\":\"{}\"}}}}",
            "x".repeat(100_000)
        );
        for unfinished in ["{\"type\":\"move\"}", "{\"type\":\"move\"}\\n", &long] {
            assert!(named(b"", unfinished.as_bytes()).unwrap().contains("newline"));
        }
        assert!(named(b"", b"b2").unwrap().contains("not on its own"));
    }

    #[test]
    fn a_move_on_stderr_is_named_only_in_its_own_turn() {
        for (ply, is_named) in [(4, true), (6, false)] {
            let stray = StrayLines::default();
            stray.inspect_stderr(b"{\"type\":\"move\",\"game_id\":\"g\",\"ply\":4,\"move\":\"b2\"}\n");
            assert_eq!(stray.take(ply, &[]).is_some_and(|why| why.contains("stderr")), is_named);
        }
    }

    #[test]
    fn ordinary_log_output_is_not_named() {
        assert_eq!(
            named(
                b"my move is next\n{'last_move': 'b2', 'type': 'turn'}\n17\n",
                b"{\"type\":\"mo"
            ),
            None
        );
    }
}
