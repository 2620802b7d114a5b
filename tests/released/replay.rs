//! Playing the bots' part of a transcript against today's arbiter.
//!
//! Every step waits for the messages that the transcript has before it, so nothing depends on how fast the machine is.

use std::{
    collections::{BTreeMap, VecDeque},
    io::ErrorKind,
    time::{Duration, Instant},
};

use serde_json::{Map, Value, json};
use tokio_tungstenite::tungstenite::{Error, Message};

use crate::{
    released::{
        masks::Masks,
        pin::{Case, NewMembers, Report},
        requests::ask_over_http,
    },
    support::{Client, Served, WAIT_TIMEOUT, eventually},
};

/// What a transcript has in place of a message when the arbiter closes the socket.
const CLOSED: &str = "\"closed\"";

/// Replays `case`, and reports how the messages that each connection receives differ from the released ones.
pub fn replay(case: &Case, arbiter: &Served, report: &mut Report) {
    let mut sockets = Sockets {
        arbiter,
        open: BTreeMap::new(),
    };
    let mut released = Received::new(case);
    let mut today = Received::new(case);
    for line in &case.lines {
        let (name, step) = line.split_once(' ').unwrap();
        if let Some(text) = step.strip_prefix("> ") {
            let ids = released.masks.game_ids.iter().zip(&today.masks.game_ids);
            let text = ids.fold(text.to_owned(), |text, (old, new)| text.replace(old, new));
            sockets.send(name, &text);
        } else if let Some(released_text) = step.strip_prefix("< ") {
            let Some(text) = sockets.receive(name) else {
                return report.fail(case, &format!("nothing came in place of: {line}"));
            };
            let released_type = released.add(name, released_text)["type"].clone();
            if today.add(name, &text)["type"] != released_type {
                return report.fail(case, &format!("{text} came in place of: {line}"));
            }
        } else if step == "hangs up" {
            sockets.hang_up(name);
        } else {
            let answer = ask_over_http(arbiter, line);
            if answer.status.is_some_and(|status| status >= 300) {
                return report.fail(case, &format!("`{line}` was refused: {}", answer.text));
            }
        }
    }
    report.compare(
        case,
        &released.by_connection.into(),
        today.by_connection.into(),
        NewMembers::AtTheEnd,
    );
}

/// The masked messages of one run.
struct Received<'a> {
    masks: Masks<'a>,
    by_connection: Map<String, Value>,
}

impl<'a> Received<'a> {
    fn new(case: &'a Case) -> Self {
        Self {
            masks: Masks::new(&case.rounded),
            by_connection: Map::new(),
        }
    }

    fn add(&mut self, name: &str, text: &str) -> Value {
        let message = self.masks.apply(text);
        let messages = self.by_connection.entry(name).or_insert(json!([]));
        messages.as_array_mut().unwrap().push(message.clone());
        message
    }
}

struct Sockets<'a> {
    arbiter: &'a Served,
    open: BTreeMap<String, Socket>,
}

impl Sockets<'_> {
    /// A name's first message opens its socket.
    fn send(&mut self, name: &str, text: &str) {
        let connect = || Socket {
            client: Client::connect(self.arbiter.authority()),
            unread: VecDeque::new(),
        };
        self.open
            .entry(name.to_owned())
            .or_insert_with(connect)
            .client
            .send(&text);
    }

    /// All the sockets are read meanwhile, as a bot that has lost on time gets no game until it answers a ping.
    fn receive(&mut self, name: &str) -> Option<String> {
        let deadline = Instant::now() + WAIT_TIMEOUT;
        while self.open[name].unread.is_empty() && Instant::now() < deadline {
            for socket in self.open.values_mut() {
                socket.poll();
            }
        }
        let text = self.open.get_mut(name)?.unread.pop_front()?;
        if text == CLOSED {
            self.open.remove(name);
        }
        Some(text)
    }

    /// Drops the socket of the bot `name`, and waits until the arbiter knows.
    fn hang_up(&mut self, name: &str) {
        self.open.remove(name);
        let is_still_online = |bot: &Value| {
            let player = bot["name"].as_str().unwrap();
            bot["online"] == true && player.split('@').next() == Some(name)
        };
        eventually("the arbiter to see a bot go", || {
            let bots = self.arbiter.get("/bots");
            (!bots["bots"].as_array().unwrap().iter().any(is_still_online)).then_some(())
        });
    }
}

struct Socket {
    client: Client,
    /// The text of each frame, as it came.
    unread: VecDeque<String>,
}

impl Socket {
    fn poll(&mut self) {
        if self.client.closed {
            return;
        }
        self.client
            .socket
            .get_ref()
            .set_read_timeout(Some(Duration::from_millis(2)))
            .unwrap();
        let may_retry = [ErrorKind::WouldBlock, ErrorKind::TimedOut, ErrorKind::Interrupted];
        match self.client.socket.read() {
            Ok(Message::Text(text)) => self.unread.push_back(text.to_string()),
            Ok(Message::Binary(_)) => panic!("the arbiter sent a binary frame"),
            Ok(_) => {}
            Err(Error::Io(error)) if may_retry.contains(&error.kind()) => {}
            Err(_) => {
                self.client.closed = true;
                self.unread.push_back(CLOSED.to_owned());
            }
        }
    }
}
