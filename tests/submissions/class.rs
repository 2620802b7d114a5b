//! An arbiter that takes submissions, its students, and what they hand in.

use std::{fs, io::Write, net::TcpStream, process::Stdio};

use serde_json::Value;

use crate::{
    arbiter::cast::*,
    support::{Process, Scratch, Served, eventually},
};

/// A ladder whose games are short, and which no busy machine decides.
pub const LADDER: [&str; 4] = ["--ladder", "nim:heaps=2-3-4", "--clock", "1m"];
pub const LADDER_PATH: &str = "/ladders/nim:heaps=2-3-4";

/// Writes the folder `path`, with a shell bot of the parts in `bot.sh` and `body`. `more` goes into its `fairply.toml`.
pub fn hand_in(scratch: &Scratch, path: &str, body: &str, more: &str) {
    fs::create_dir_all(scratch.dir().join(path)).unwrap();
    let parts = include_str!("../programs/bot.sh");
    scratch.write(&format!("{path}/bot.sh"), format!("#!/bin/sh\n{parts}\n{body}\n"));
    scratch.write(&format!("{path}/fairply.toml"), format!("run = './bot.sh'\n{more}\n"));
}

pub struct Class {
    pub served: Served,
    pub scratch: Scratch,
    /// With their names.
    tokens: Vec<(String, String)>,
    pub flags: Vec<String>,
}

impl Class {
    /// Starts an arbiter with `flags`, for ada, bo and cy. The folder `good` holds a bot that works.
    pub fn start(flags: &[&[&str]]) -> Self {
        let scratch = Scratch::new();
        hand_in(&scratch, "good", "hello; play", "");
        scratch.write("class.csv", "Number,Bot\n101,ada\n102,bo\n103,cy\n");
        let mut rows = scratch.json(&["token", "add", "--from", "class.csv"]);
        rows.extend(scratch.json(&["token", "add", "node", "--worker"]));
        let pair = |row: &Value| (text(&row["name"]).to_owned(), text(&row["token"]).to_owned());
        let flags = flags.concat();
        Self {
            served: scratch.serve(&flags),
            scratch,
            tokens: rows.iter().map(pair).collect(),
            flags: flags.into_iter().map(str::to_owned).collect(),
        }
    }

    /// Kills the arbiter, and starts it again at its address.
    pub fn restart(&mut self) {
        self.served.process.0.kill().unwrap();
        self.served.process.wait();
        let mut command = self.scratch.command(&["serve", "--listen", self.served.authority()]);
        command.args(&self.flags);
        self.served = Served::start(&self.scratch, command);
    }

    pub fn token(&self, name: &str) -> &str {
        &self.tokens.iter().find(|(own, _)| own == name).unwrap().1
    }

    /// `args`, sent to the arbiter with the token of `name`.
    pub fn by<'a>(&'a self, name: &str, args: &[&'a str]) -> Vec<&'a str> {
        [args, &["--server", &self.served.url, "--token", self.token(name)]].concat()
    }

    /// Hands `path` in, which must become ready.
    #[track_caller]
    pub fn submit(&self, name: &str, path: &str) -> Value {
        self.scratch.json(&self.by(name, &["submit", path])).remove(0)
    }

    /// Hands `path` in without waiting for more than its being stored.
    pub fn begin_to_submit(&self, name: &str, path: &str) -> Process {
        let before = self.submissions().len();
        let submit = self.scratch.spawn(&self.by(name, &["submit", path]));
        eventually("the upload", || (self.submissions().len() > before).then_some(()));
        submit
    }

    /// Sends the head of a request to upload `size` bytes, and leaves the body to the caller.
    pub fn begin_upload(&self, name: &str, size: usize) -> TcpStream {
        let mut stream = TcpStream::connect(self.served.authority()).unwrap();
        let head = format!(
            "POST /api/v1/submissions?filename=bot.py HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n\
             Content-Length: {size}\r\n\r\n",
            self.token(name)
        );
        stream.write_all(head.as_bytes()).unwrap();
        stream
    }

    /// All of them, newest first.
    pub fn submissions(&self) -> Vec<Value> {
        let (_, answer) = self.served.api("GET", "/submissions", &self.served.admin, "");
        list(&answer["submissions"]).to_vec()
    }

    #[track_caller]
    pub fn await_status(&self, bot: &str, status: &str) {
        let has_it = |it: &Value| it["bot"] == bot && it["status"] == status;
        eventually(status, || self.submissions().iter().any(has_it).then_some(()));
    }

    #[track_caller]
    pub fn await_games(&self, bot: &str, games: usize) {
        let path = format!("/games?bot={bot}&limit={games}");
        let has_them = || {
            let (_, answer) = self.served.api("GET", &path, "", "");
            answer["games"].as_array().is_some_and(|all| all.len() == games)
        };
        eventually("games to be played", || has_them().then_some(()));
    }

    /// Starts a worker with two cores.
    pub fn worker(&self) -> Process {
        let mut command = self.scratch.command(&self.by("node", &["worker", "--cores", "2"]));
        Process(command.stderr(Stdio::null()).spawn().unwrap())
    }
}
