//! Every parser of outside text is fed seeded noise and damaged good input. None may panic, and what one accepts
//! must read back the same from its own output. The level and solution readers have such tests beside them.

use std::{fmt::Display, str::FromStr};

use crate::support::Scratch;
use fairply_bots::HouseBot;
use fairply_competition::{Anchor, Request};
use fairply_games::{Rng, Spec, sokoban::LevelList, two_player_games};
use fairply_protocol::{Address, Clock, FromArbiter, FromBot, Player, format_duration, parse_duration};

/// Pieces that parsers tend to trip over.
const SPLINTERS: [&str; 24] = [
    "",
    " ",
    "\0",
    "\n",
    "\r\n",
    "-",
    "+",
    ".",
    ":",
    ",",
    "=",
    "@",
    "\"",
    "\\",
    "[",
    "}",
    "é",
    "将",
    "\u{feff}",
    "0",
    "255",
    "4294967296",
    "99999999999999999999999",
    "1e999",
];

/// `count` inputs: now and then pure noise, and otherwise one of `samples` with up to four edits.
fn damaged(samples: &[&str], count: u64) -> impl Iterator<Item = Vec<u8>> {
    (0..count).map(move |seed| {
        let mut rng = Rng::new(seed);
        if rng.below(10) == 0 {
            return (0..rng.below(64)).map(|_| rng.next_u64() as u8).collect();
        }
        let mut bytes = samples[rng.below(samples.len())].as_bytes().to_vec();
        for _ in 0..rng.below(5) {
            let start = rng.below(bytes.len() + 1);
            let end = (start + rng.below(3)).min(bytes.len());
            let noise = [rng.next_u64() as u8];
            let splinter = if rng.below(4) == 0 {
                &noise
            } else {
                SPLINTERS[rng.below(SPLINTERS.len())].as_bytes()
            };
            bytes.splice(start..end, splinter.iter().copied());
        }
        bytes
    })
}

/// Runs `accepts` on damaged `samples`. Some must pass and some fail, or the inputs would show nothing.
#[track_caller]
fn survives(samples: &[&str], count: u64, accepts: impl Fn(&str) -> bool) {
    let mut accepted = 0;
    for bytes in damaged(samples, count) {
        let text = String::from_utf8_lossy(&bytes);
        let run = std::panic::AssertUnwindSafe(|| accepts(&text));
        accepted += u64::from(std::panic::catch_unwind(run).unwrap_or_else(|_| panic!("on {text:?}")));
    }
    assert!(0 < accepted && accepted < count, "{accepted} of {count} were accepted");
}

fn reads_back<T: FromStr + Display>(text: &str) -> bool {
    let Ok(written) = text.parse::<T>().map(|value| value.to_string()) else {
        return false;
    };
    assert_eq!(written.parse::<T>().ok().map(|value| value.to_string()), Some(written));
    true
}

#[test]
fn messages() {
    let from_bots = [
        r#"{"type":"hello","protocol":1,"name":"a","version":"2","games":["nim"],"slots":3,"launched":true}"#,
        r#"{"type":"move","game_id":"g","ply":3,"move":4,"info":{"depth":2}}"#,
        r#"{"type":"resign","game_id":"g","crashed":true,"log":"x"}"#,
    ];
    survives(&from_bots, 20_000, |text| {
        let written = FromBot::parse(text).map(|message| message.to_json());
        written
            .inspect(|written| assert_eq!(&FromBot::parse(written).unwrap().to_json(), written))
            .is_ok()
    });
    let from_arbiter = [
        r#"{"type":"game_start","game_id":"g","game":"nim","seat":0,"clock":{"move_ms":1},"moves":[],"seed":1}"#,
        r#"{"type":"turn","game_id":"g","game":"nim","ply":0,"seat":0,"state":{},"legal":["0:1"],"time_ms":5}"#,
    ];
    survives(&from_arbiter, 10_000, |text| FromArbiter::parse(text).is_ok());
}

#[test]
fn clocks_names_addresses_and_other_small_values() {
    survives(&["150ms", "10+0.1", "1.5m+2s"], 10_000, reads_back::<Clock>);
    survives(&["ada@2", "将棋"], 5000, reads_back::<Player>);
    survives(
        &["wss://example.org/club/ws", "[::1]:80", "localhost"],
        10_000,
        reads_back::<Address>,
    );
    survives(&["ada@2=1500", "random=-3.5"], 5000, reads_back::<Anchor>);
    survives(&["25ms", "1.5h"], 5000, |text| {
        parse_duration(text)
            .inspect(|&time| assert_eq!(parse_duration(&format_duration(time)), Ok(time)))
            .is_ok()
    });
    survives(&["512M", "2GiB"], 5000, |text| {
        fairply_protocol::parse_size(text).is_ok()
    });
    survives(&["1-20,25"], 5000, |text| {
        text.parse::<LevelList>().is_ok_and(|list| list.select(30).is_ok())
    });
}

#[test]
fn games_moves_and_house_bots() {
    let specs = [
        "nim:heaps=7-6-5,misere=true",
        "tictactoe:width=15,height=4,k=5",
        "sith-vs-rebels:layout=.S.S.-.....-.....-.....-RRJRR,jedi=knight",
        "isolation:width=3,max_plies=2",
        "sokoban:metric=pushes",
    ];
    survives(&specs, 10_000, reads_back::<Spec>);
    for name in two_player_games() {
        let start = name.parse::<Spec>().unwrap().start().unwrap();
        let legal = start.legal();
        survives(&Vec::from_iter(legal.iter().map(String::as_str)), 3000, |text| {
            start.clone().try_play(text).is_ok()
        });
    }
    let bots = [
        "ab3",
        "alphabeta:depth=6,eval=improved,table=false",
        "mcts:playouts=100",
    ];
    survives(&bots, 10_000, |text| text.parse::<HouseBot>().is_ok());
}

#[test]
fn tournament_requests() {
    let requests = [
        r#"{"game":"nim","bots":["a","b"],"pairs":3,"opening_plies":1,"seed":7,"sprt":{"elo0":0,"elo1":20}}"#,
        r#"{"game":"connect4","bots":["a","b","c"],"format":"swiss","rounds":2,"openings":["4 4","1 2"]}"#,
        r######"{"game":"sokoban","bots":["a"],"levels":"#####\n#@$.#\n#####","level":"1"}"######,
    ];
    survives(&requests, 3000, |text| {
        serde_json::from_str::<Request>(text).is_ok_and(|body| body.settle(&Default::default(), 1).is_ok())
    });
}

#[test]
fn files_that_users_bring() {
    let scratch = Scratch::new();
    let check = |sample: &str, args: &[&str]| {
        for bytes in damaged(&[sample], 40) {
            scratch.write("input", &bytes);
            let output = scratch.output(args);
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(
                matches!(output.status.code(), Some(0..=2)),
                "{:?}: {stderr}",
                String::from_utf8_lossy(&bytes)
            );
        }
    };
    let dry_run = ["run", "--dry-run", "--game", "connect4"];
    check(
        "4 4\r\n1 2 # a comment\r\n",
        &[&dry_run[..], &["--bot", "ab1", "--bot", "ab2", "--openings", "input"]].concat(),
    );
    check(
        "name;command\nada;ab1\n\"bo\";\"ab2\"\n",
        &[&dry_run[..], &["--roster", "input"]].concat(),
    );
    // A database in a folder that does not exist ends each of these once its file has been read.
    check(
        "Name,Email\nada,a@example.org\n\"b, o\",\n",
        &["token", "add", "--from", "input", "--db", "none/x.db"],
    );
    let config = "clock = \"1s\"\n[[ladder]]\ngame = \"nim\"\n[limits]\nslots = 8\n";
    check(
        config,
        &[
            "serve",
            "--config",
            "input",
            "--listen",
            "127.0.0.1:0",
            "--db",
            "none/x.db",
        ],
    );
}
