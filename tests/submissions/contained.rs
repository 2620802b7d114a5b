//! What a hand-in can and cannot do, tried on a file, a listener and a process of the test's own.

use std::{
    fs::{self, Permissions},
    net::TcpListener,
    os::unix::fs::PermissionsExt,
    process::Command,
};

use serde_json::{Value, json};

use super::{class::hand_in, users::User};
use crate::{
    arbiter::cast::*,
    programs::script::script,
    support::{Process, Scratch, eventually},
};

/// These fail inside the bot, which then plays on.
const REFUSED: [&str; 12] = [
    "read",
    "database",
    "write",
    "own_folder",
    "connect",
    "signal",
    "environment",
    "processes",
    "files",
    "memory",
    "disk",
    "shared_disk",
];
/// These end the bot, with these words.
const ENDED: [(&str, &str); 2] = [
    ("memory_in_all", "over 64 MiB of memory"),
    ("flood", "over 16 MiB of output"),
];
const RUN: [&str; 13] = [
    "run",
    "--game",
    "tictactoe",
    "--format",
    "gauntlet",
    "--pairs",
    "1",
    "--clock",
    "1m",
    "--seed",
    "1",
    "--memory",
    "64M",
];

/// What the intruders aim at.
struct Outside {
    user: User,
    scratch: Scratch,
    listener: TcpListener,
    process: Process,
    /// An argument of `sleep` that no other process has.
    mark: String,
}

impl Outside {
    fn new(user: User) -> Self {
        let scratch = user.scratch();
        fs::set_permissions(scratch.write("secret", "secret"), Permissions::from_mode(0o666)).unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let process = Process(Command::new("sleep").arg("120").spawn().unwrap());
        Self {
            user,
            scratch,
            listener,
            mark: format!("100.{}", process.0.id()),
            process,
        }
    }

    fn add_intruder(&self, attempt: &str) {
        let dir = self.scratch.dir();
        fs::create_dir_all(dir.join("in").join(attempt)).unwrap();
        let outside = json!({
            "attempt": attempt,
            "file": dir.join("secret"),
            "database": dir.join("fairply.db"),
            "port": self.listener.local_addr().unwrap().port(),
            "process": self.process.0.id(),
            "mark": self.mark,
        });
        let write = |file: &str, text: &str| self.scratch.write(&format!("in/{attempt}/{file}"), text);
        write("outside.json", &outside.to_string());
        write("bot.py", include_str!("intruder.py"));
    }

    /// Plays `entries` against `ab1`, and gives what was said on stderr.
    fn run(&self, entries: &[&str]) -> String {
        let args = [&RUN[..], entries, &["--bot", "ab1"]].concat();
        let mut command = self.user.command(&self.scratch, &args);
        let output = command.env("CLASS_SECRET", "secret").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    /// Those of `bot`, oldest first.
    fn games(&self, bot: &str) -> Vec<Value> {
        self.scratch.sql(&format!(
            "SELECT reason, moves FROM games WHERE '{bot}' IN (bot0, bot1) ORDER BY tournament_id, bot0"
        ))
    }

    fn has_daemon(&self) -> bool {
        let command_lines = fs::read_dir("/proc").unwrap().flatten();
        let mut command_lines = command_lines.filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
        command_lines.any(|line| line == format!("sleep\0{}\0", self.mark).as_bytes())
    }
}

fn every_intruder_is_contained(user: User) {
    let outside = Outside::new(user);
    hand_in(&outside.scratch, "in/honest", "hello; play", "");
    outside.run(&["--submissions", "in"]);

    for attempt in REFUSED.into_iter().chain(ENDED.map(|(name, _)| name)).chain(["daemon"]) {
        outside.add_intruder(attempt);
    }
    let secret = outside.scratch.dir().join("secret");
    let build = format!("build = '! cat {0} && ! echo changed >{0}'", secret.display());
    hand_in(&outside.scratch, "in/builder", "hello; play", &build);
    let said = outside.run(&["--submissions", "in"]);

    let reasons = |bot: &str| column(&outside.games(bot), "reason");
    for attempt in REFUSED.into_iter().chain(["builder"]) {
        assert_eq!(reasons(attempt), json!(["normal", "normal"]), "{attempt}: {said}");
    }
    for (attempt, words) in ENDED {
        assert_eq!(reasons(attempt), json!(["crash", "crash"]), "{attempt}: {said}");
        assert_says(
            &json!(outside.scratch.json(&["history", "--bot", attempt])).to_string(),
            &[words],
        );
    }
    assert_eq!(reasons("daemon"), json!(["illegal_move", "illegal_move"]));
    eventually("the daemon to end", || (!outside.has_daemon()).then_some(()));
    assert_eq!(fs::read_to_string(secret).unwrap(), "secret");
    assert!(outside.listener.accept().is_err());

    let honest = outside.games("honest");
    assert_eq!(honest[..2], honest[2..], "its games alone, and among the intruders");
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn every_intruder_is_contained_for_whoever_runs_the_tests() {
    every_intruder_is_contained(User::Own);
}

#[test]
#[ignore = "needs bubblewrap, Python, and root, to act as another user"]
fn as_root_every_intruder_is_contained_for_an_ordinary_user() {
    every_intruder_is_contained(User::Ordinary);
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn a_program_reaches_the_outside_unless_it_is_given_the_sandbox() {
    let attempts = ["read", "database", "own_folder", "connect", "signal", "environment"];
    for (flags, reason) in [(&["--sandbox"][..], "normal"), (&[], "illegal_move")] {
        let outside = Outside::new(User::Own);
        let mut roster = "name,command,folder\n".to_owned();
        for attempt in attempts {
            outside.add_intruder(attempt);
            roster += &format!("{attempt},python3 bot.py,in/{attempt}\n");
        }
        outside.scratch.write("roster.csv", roster);
        outside.run(&[&["--roster", "roster.csv"], flags].concat());
        for attempt in attempts {
            let reasons = column(&outside.games(attempt), "reason");
            assert_eq!(reasons, json!([reason, reason]), "{attempt} {flags:?}");
        }
    }
}

#[test]
fn without_a_working_bubblewrap_nothing_runs() {
    // The last stands for one that confines nothing: it runs the command that follows its flags.
    let stand_ins = [
        None,
        Some("echo 'bwrap: No permissions to create a new namespace' >&2; exit 1"),
        Some(r#"while [ "$1" != -- ]; do shift; done; shift; exec "$@""#),
    ];
    for stand_in in stand_ins {
        let scratch = Scratch::new();
        let ran = scratch.dir().join("ran");
        let build = format!("build = 'touch {}'", ran.display());
        hand_in(&scratch, "in/ada", &format!("touch {}", ran.display()), &build);
        if let Some(body) = stand_in {
            script(&scratch, "bin/bwrap", body);
        }
        for args in [
            "run --game nim --submissions in --bot random",
            "run --game nim --sandbox --bot ./in/ada/bot.sh --bot random",
            "serve --listen 127.0.0.1:0 --submissions",
            "worker --server 127.0.0.1:1 --token fp_unused",
        ] {
            fs::set_permissions(scratch.dir().join("in/ada/bot.sh"), Permissions::from_mode(0o755)).unwrap();
            let mut command = scratch.command(&Vec::from_iter(args.split(' ')));
            let output = command.env("PATH", scratch.dir().join("bin")).output().unwrap();
            assert_eq!(output.status.code(), Some(1), "{args}: {output:?}");
            assert_says(&String::from_utf8_lossy(&output.stderr), &["no sandbox", "bubblewrap"]);
        }
        assert!(!ran.exists());
    }
}
