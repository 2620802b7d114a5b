//! Output on stdout that is no message, but may have been meant as a move.
//!
//! Such a line is log output like any other, since programs print their messages while debugging. It matters only if no
//! move follows, and is then named in the forfeit.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use fairply_protocol::{FromBot, excerpt};
use tokio::sync::Notify;

/// No move of a game that lists its moves is longer.
const MAX_BARE_MOVE: usize = 32;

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
    /// A line that names `move`, with what is wrong with it.
    unreadable: Option<String>,
    /// A line so short that it may be a move by itself.
    short: Option<String>,
}

impl StrayLines {
    /// Looks through whole `lines` that were no messages, and the `unfinished` one that follows them.
    pub fn inspect(&self, lines: &[u8], unfinished: &[u8]) {
        let lacks_newline = unfinished.trim_ascii_end().ends_with(b"}") && names_a_move(unfinished);
        let unreadable = if lacks_newline {
            Some(describe(unfinished, "it does not end with a newline"))
        } else if names_a_move(lines) {
            lines.rsplit(|&byte| byte == b'\n').find(|line| names_a_move(line)).map(|line| describe(line, &fault(line)))
        } else {
            None
        };
        let last = lines.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let short = str::from_utf8(last.trim_ascii()).ok().filter(|line| (1..=MAX_BARE_MOVE).contains(&line.len()));
        if unreadable.is_none() && short.is_none() {
            return;
        }
        let mut latest = self.latest();
        latest.unreadable = unreadable.or(latest.unreadable.take());
        latest.short = short.map(str::to_owned).or(latest.short.take());
        self.0.arrived.notify_one();
    }

    /// Waits until there may be something new to [`take`](Self::take). Safe to cancel.
    pub async fn arrived(&self) {
        self.0.arrived.notified().await;
    }

    /// The last line since the last call that seems to hold a move, and why it is no message.
    pub fn take(&self, legal: &[String]) -> Option<String> {
        let Latest { unreadable, short } = std::mem::take(&mut *self.latest());
        let bare = short.filter(|line| legal.iter().any(|text| text.eq_ignore_ascii_case(line)));
        unreadable.or_else(|| Some(describe(bare?.as_bytes(), "a move goes inside a `move` message, not on its own")))
    }

    fn latest(&self) -> MutexGuard<'_, Latest> {
        self.0.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn names_a_move(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    // The second is a message as JavaScript or Python prints it, and the third is JSON that was encoded twice.
    ["\"move\"", "'move'", "\\\"move\\\""].iter().any(|word| text.contains(word))
}

fn describe(line: &[u8], fault: &str) -> String {
    format!("the line `{}` on its stdout is no message, as {fault}", excerpt(String::from_utf8_lossy(line).trim()))
}

/// Why a whole `line` is not a JSON object with a `type`.
fn fault(line: &[u8]) -> String {
    let Ok(text) = str::from_utf8(line).map(str::trim) else { return "it is not UTF-8".to_owned() };
    if text.contains("'move'") {
        "JSON takes double quotes; write it with a JSON library".to_owned()
    } else if text.contains("\\\"move\\\"") {
        "it was turned into JSON twice".to_owned()
    } else if !text.contains('{') || !text.contains('}') {
        "it holds only a part of one; write each message on one line".to_owned()
    } else if !text.starts_with('{') {
        "other text comes before the JSON; end that with a newline, or send it to stderr".to_owned()
    } else {
        FromBot::parse(text).err().map_or("it is too long".to_owned(), |malformed| format!("the reader {malformed}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(lines: &[u8], unfinished: &[u8]) -> Option<String> {
        let stray = StrayLines::default();
        stray.inspect(lines, unfinished);
        stray.take(&["b2".to_owned()])
    }

    #[test]
    fn each_way_of_garbling_a_move_is_named() {
        for (lines, why) in [
            (&b"{'type': 'move', 'move': 'b2'}\nthinking\n"[..], "double quotes"),
            (b"depth 3{\"type\":\"move\"}\r\n", "other text comes before"),
            (b"{\n  \"type\": \"move\",\n  \"move\": \"b2\"\n}\n", "on one line"),
            (b"{\"type\":\"move\",\"info\":{\"note\":\"\xe9\"}}\n", "not UTF-8"),
            (b"{\"move\":\"b2\"}\n", "missing field `type`"),
            (b"{\"type\":\"move\"}{\"type\":\"move\"}\n", "trailing characters"),
            (b"\"{\\\"type\\\":\\\"move\\\"}\"\n", "twice"),
            (b"B2\n", "not on its own"),
        ] {
            let found = named(lines, b"").unwrap_or_default();
            assert!(found.contains(why), "{why}: {found}");
        }
        assert!(named(b"", b"{\"type\":\"move\"}").unwrap().contains("newline"));
    }

    #[test]
    fn ordinary_log_output_is_not_named() {
        assert_eq!(named(b"my move is next\n{'last_move': 'b2'}\n17\n", b"{\"type\":\"mo"), None);
    }
}
