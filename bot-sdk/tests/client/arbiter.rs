//! An arbiter that a test scripts, message by message.

use std::{
    net::{TcpListener, TcpStream},
    thread::{self, JoinHandle},
    time::Duration,
};

use fairply_sdk::{Client, Error};
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

pub struct Arbiter {
    listener: TcpListener,
    pub client: JoinHandle<Result<(), Error>>,
}

pub struct Connection {
    pub socket: WebSocket<TcpStream>,
    pub hello: Value,
}

impl Arbiter {
    pub fn with(client: Client) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let client = client.server(listener.local_addr().unwrap().to_string());
        // The port stays taken while the client lives, or its reconnects could reach another test's arbiter.
        let port = listener.try_clone().unwrap();
        Self {
            listener,
            client: thread::spawn(move || {
                let _port = port;
                client.run()
            }),
        }
    }

    pub fn accept(&self) -> Connection {
        let stream = self.listener.accept().unwrap().0;
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut connection = Connection {
            socket: tungstenite::accept(stream).unwrap(),
            hello: Value::Null,
        };
        connection.hello = connection.read();
        connection
    }

    pub fn welcome(&self, resumed: &[&str]) -> Connection {
        let mut connection = self.accept();
        connection.send(json!({"type": "welcome", "protocol": 1, "name": "t", "server": "test", "resumed": resumed}));
        connection
    }
}

impl Connection {
    pub fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).unwrap();
    }

    pub fn read(&mut self) -> Value {
        serde_json::from_str(self.socket.read().unwrap().to_text().unwrap()).unwrap()
    }

    /// Returns once the client has read all that was sent, having sent nothing in answer.
    pub fn ping(&mut self) {
        self.socket.send(Message::Ping(Default::default())).unwrap();
        assert!(self.socket.read().unwrap().is_pong());
    }

    pub fn start(&mut self, id: &str, game: &str, moves: &[&str]) {
        self.send(
            json!({"type": "game_start", "game_id": id, "game": game, "seat": moves.len() % 2, "opponent": "o",
            "clock": {"move_ms": 60_000}, "moves": moves, "seed": 7}),
        );
    }

    pub fn turn(&mut self, id: &str, game: &str, ply: u32, last_move: Option<&str>) {
        self.send(
            json!({"type": "turn", "game_id": id, "game": game, "ply": ply, "seat": ply % 2, "state": {"n": ply},
            "legal": ["x", "y"], "last_move": last_move, "time_ms": 60_000, "opponent_time_ms": 60_000}),
        );
    }

    pub fn begin(&mut self, id: &str, game: &str) {
        self.start(id, game, &[]);
        self.turn(id, game, 0, None);
    }
}
