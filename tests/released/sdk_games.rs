//! Having a bot that was written with an SDK play, and checking what was stored.
//!
//! The bot is `veteran@1`. It puts the ply and the seat that its SDK told it into each move's `info`, solves the first
//! level of `inputs/levels.xsb`, and gives up the third.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, Served};

const LEVELS: &str = include_str!("inputs/levels.xsb");

/// Each game with a clock. Both shapes of clock are among them.
const GAMES: [(&str, &str); 5] = [
    ("tictactoe", "10m"),
    ("connect4", "10m+1s"),
    ("nim:misere=true", "10m"),
    ("isolation", "10m+1s"),
    ("sith-vs-rebels", "10m"),
];

/// Keeps the settings of whoever runs the tests from a bot, and gives it an arbiter and a token.
pub fn direct_to(arbiter: &Served, token: &str, bot: &mut Command) {
    bot.env_remove("FAIRPLY_STDIO").env_remove("FAIRPLY_CA_CERT");
    bot.env("FAIRPLY_SERVER", &arbiter.url).env("FAIRPLY_TOKEN", token);
}

pub fn add_token(scratch: &Scratch) -> String {
    scratch.json(&["token", "add", "veteran"])[0]["token"]
        .as_str()
        .unwrap()
        .to_owned()
}

/// The bot connects to `arbiter` by itself.
pub fn play_connected(scratch: &Scratch, arbiter: &Served) {
    let _opponent = scratch.spawn(&["bot", "random", "--server", &arbiter.url]);
    for (game, clock) in GAMES {
        let rules = json!({"game": game, "bots": ["veteran", "random"], "pairs": 1, "seed": 1, "clock": clock});
        arbiter.finished(&arbiter.create(rules));
    }
    let rules = json!({"game": "sokoban", "bots": ["veteran"], "levels": LEVELS, "level": "1,3", "clock": "10m"});
    arbiter.finished(&arbiter.create(rules));
    check_history(scratch);
}

/// `run` launches the bot with `command_line`.
pub fn play_launched(scratch: &Scratch, command_line: &str) {
    let run = |rules: &[&str]| scratch.ok(&[&["run", "--concurrency", "1", "--bot", command_line], rules].concat());
    for (game, clock) in GAMES {
        run(&[
            "--game", game, "--bot", "random", "--pairs", "1", "--seed", "1", "--clock", clock,
        ]);
    }
    scratch.write("levels.xsb", LEVELS);
    run(&[
        "--game",
        "sokoban",
        "--levels",
        "levels.xsb",
        "--level",
        "1,3",
        "--clock",
        "10m",
    ]);
    check_history(scratch);
}

fn check_history(scratch: &Scratch) {
    let games = scratch.json(&["history"]);
    assert_eq!(games.len(), 2 * GAMES.len());
    for game in &games {
        check_game(game);
    }
    let attempts = scratch.sql("SELECT bot, level, reason, solution FROM attempts ORDER BY level");
    let solved = json!({"bot": "veteran@1", "level": 1, "reason": "normal", "solution": "rRR"});
    let given_up = json!({"bot": "veteran@1", "level": 3, "reason": "resign", "solution": null});
    assert_eq!(attempts, [solved, given_up]);
}

fn check_game(game: &Value) {
    assert!(game["reason"] == "normal" || game["reason"] == "max_plies", "{game}");
    let seat = game["bots"]
        .as_array()
        .unwrap()
        .iter()
        .position(|bot| bot == "veteran@1")
        .unwrap();
    let opening_plies = game["opening_plies"].as_u64().unwrap() as usize;
    let plies = game["moves"].as_array().unwrap().len();
    for ply in (opening_plies..plies).filter(|ply| ply % 2 == seat) {
        assert_eq!(game["info"][ply], json!({"ply": ply, "seat": seat}), "{game}");
    }
}
