//! The unfinished tournaments of a released database play exactly the games that they owe.

use serde_json::{Value, json};

use crate::{
    released::database::{self, ADA_TOKEN},
    support::{Client, Scratch, hello},
};

fn games_of(scratch: &Scratch, tournament: &str) -> Vec<Value> {
    scratch.json(&["history", "--tournament", tournament])
}

fn opening(game: &Value) -> &[Value] {
    let plies = game["opening_plies"].as_u64().unwrap();
    &game["moves"].as_array().unwrap()[..plies as usize]
}

#[test]
fn half_a_pair_is_finished_by_its_opening_with_the_seats_swapped() {
    let scratch = database::scratch_with_copy();
    let before = games_of(&scratch, "unfinished");
    let first = &before[0];
    assert_eq!(before.len(), 3);
    assert_eq!(first["other_game_id"], Value::Null);

    let arbiter = scratch.serve(&[]);
    let bots = ["ada@2", "bob"].map(|name| {
        let mut hello = hello(name, 1);
        // Otherwise it would join the ladder too.
        hello["games"] = json!(["tictactoe"]);
        hello["token"] = json!((name == "ada@2").then_some(ADA_TOKEN));
        Client::join(arbiter.authority(), &hello).play_aside(1)
    });
    assert_eq!(arbiter.finished("unfinished")["games_played"], 4);
    for bot in bots {
        bot.join().unwrap();
    }

    let after = games_of(&scratch, "unfinished");
    let second = &after[0];
    assert_eq!(after.len(), 4);
    assert_eq!(after[2..], before[1..]);
    assert_eq!(second["pair_id"], first["pair_id"]);
    assert_eq!(second["other_game_id"], first["id"]);
    assert_eq!(second["bots"], json!([first["bots"][1], first["bots"][0]]));
    assert_eq!(opening(second), opening(first));
    assert_eq!(second["reason"], "normal");
}

/// One of its bots is a stored `sh` command.
#[cfg(unix)]
#[test]
fn an_interrupted_run_launches_its_stored_bots_and_finishes() {
    let scratch = database::scratch_with_copy();
    let before = games_of(&scratch, "interrupted");
    assert!(before.len() < 6);

    let tournament = &scratch.json(&["run", "--resume", "interrupted", "--yes"])[0];
    assert_eq!(tournament["status"], "finished");

    let after = games_of(&scratch, "interrupted");
    assert_eq!(after.len(), 6);
    for old in &before {
        assert!(after.iter().any(|game| game["id"] == old["id"]), "{old} is gone");
    }
    for pair in 0..3 {
        let games: Vec<_> = after.iter().filter(|game| game["pair"] == pair).collect();
        assert_eq!(games.len(), 2, "pair {pair}");
        assert_eq!(games[0]["bots"][0], games[1]["bots"][1], "pair {pair}");
        assert_eq!(opening(games[0]), opening(games[1]), "pair {pair}");
    }
    assert!(after.iter().all(|game| game["reason"] == "normal"), "{after:?}");
}
