//! A bot's socket, driven by hand. It shares no code with the SDK, so it checks the wire and not our own reading of it.

use std::{
    io::ErrorKind,
    net::TcpStream,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

use super::WAIT_TIMEOUT;

/// A `hello` for `name`, which may be `name@version`.
pub fn hello(name: &str, slots: usize) -> Value {
    let (name, version) = name
        .split_once('@')
        .map_or((name, None), |(name, version)| (name, Some(version)));
    json!({"type": "hello", "protocol": 1, "name": name, "version": version, "slots": slots})
}

/// It answers pings only while it is reading, so one that is left alone is a mute socket.
pub struct Client {
    pub socket: WebSocket<TcpStream>,
    /// The `welcome`, if it joined.
    pub welcome: Value,
    pub closed: bool,
}

impl Client {
    /// A socket that has said nothing yet.
    pub fn connect(authority: &str) -> Self {
        let stream = TcpStream::connect(authority).unwrap();
        stream.set_nodelay(true).unwrap();
        let (socket, _) = tungstenite::client(format!("ws://{authority}/ws"), stream).unwrap();
        Self {
            socket,
            welcome: Value::Null,
            closed: false,
        }
    }

    #[track_caller]
    pub fn join(authority: &str, hello: &Value) -> Self {
        let mut client = Self::connect(authority);
        client.send(hello);
        client.welcome = client.expect("welcome");
        client
    }

    /// A failure is ignored: the arbiter may have closed the socket, which the next read shows.
    pub fn send(&mut self, message: &impl ToString) {
        let _ = self.socket.send(Message::text(message.to_string()));
    }

    /// The next message, unless none comes within `wait` or the socket is closed.
    pub fn poll(&mut self, wait: Duration) -> Option<Value> {
        let deadline = Instant::now() + wait;
        while !self.closed {
            let left = deadline
                .saturating_duration_since(Instant::now())
                .max(Duration::from_millis(1));
            self.socket.get_ref().set_read_timeout(Some(left)).unwrap();
            match self.socket.read() {
                Ok(Message::Text(text)) => return Some(serde_json::from_str(&text).unwrap()),
                Ok(_) => {}
                Err(tungstenite::Error::Io(error)) if error.kind() == ErrorKind::Interrupted => {}
                Err(tungstenite::Error::Io(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
                {
                    break;
                }
                Err(_) => self.closed = true,
            }
        }
        None
    }

    /// The next message, or `None` once the socket is closed.
    #[track_caller]
    pub fn receive(&mut self) -> Option<Value> {
        let message = self.poll(WAIT_TIMEOUT);
        assert!(message.is_some() || self.closed, "the arbiter said nothing");
        message
    }

    /// The very next message, which must be of this type.
    #[track_caller]
    pub fn expect(&mut self, kind: &str) -> Value {
        let message = self
            .receive()
            .unwrap_or_else(|| panic!("the socket closed before `{kind}`"));
        assert_eq!(message["type"], kind, "{message}");
        message
    }

    /// The next message of this type, after any others.
    #[track_caller]
    pub fn skip_to(&mut self, kind: &str) -> Value {
        loop {
            let message = self
                .receive()
                .unwrap_or_else(|| panic!("the socket closed before `{kind}`"));
            if message["type"] == kind {
                return message;
            }
        }
    }

    /// The `move` that answers `turn` with `text`.
    pub fn reply(turn: &Value, text: &Value) -> Value {
        json!({"type": "move", "game_id": turn["game_id"], "ply": turn["ply"], "move": text})
    }

    /// Answers `turn` with its first legal move.
    pub fn answer(&mut self, turn: &Value) {
        self.send(&Self::reply(turn, &turn["legal"][0]));
    }

    /// Answers every turn until `games` games are over or the socket closes, and gives all that it received.
    #[track_caller]
    pub fn play(&mut self, mut games: usize) -> Vec<Value> {
        let mut received = Vec::new();
        while games > 0
            && let Some(message) = self.receive()
        {
            if message["type"] == "turn" {
                self.answer(&message);
            }
            games -= usize::from(message["type"] == "game_over");
            received.push(message);
        }
        received
    }

    /// [`Self::play`] on a thread of its own.
    pub fn play_aside(mut self, games: usize) -> std::thread::JoinHandle<Vec<Value>> {
        std::thread::spawn(move || self.play(games))
    }
}
