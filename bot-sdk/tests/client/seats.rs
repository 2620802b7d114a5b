//! An untyped bot in the games of referees.

use std::sync::{Arc, Barrier};

use fairply_sdk::{Client, Turn, Untyped};
use serde_json::{Value, json};

use crate::arbiter::{Arbiter, Connection};

/// Plays `x`, and reports what it knows.
fn reporting(_: &Untyped, turn: &mut Turn) -> String {
    let new_moves: Vec<_> = turn.new_moves().collect();
    let known = json!([turn.seats(), turn.players(), turn.moves(), new_moves]);
    turn.info("known", known);
    "x".to_owned()
}

fn start(connection: &mut Connection, seat: u8, moves: &[&str]) {
    connection.send(
        json!({"type": "game_start", "game_id": "g", "game": "own:size=3", "seat": seat, "opponent": "c",
        "clock": {"move_ms": 60_000}, "moves": moves, "seed": 7, "seats": 3, "players": ["a", "b", "c"]}),
    );
}

fn known_at(connection: &mut Connection, ply: u32, new_moves: Value) -> Value {
    connection.send(
        json!({"type": "turn", "game_id": "g", "game": "own:size=3", "ply": ply, "seat": 1, "state": 0,
        "legal": null, "last_move": null, "time_ms": 60_000, "opponent_time_ms": 60_000, "new_moves": new_moves}),
    );
    connection.read()["info"]["known"].take()
}

fn welcome_reporting() -> Connection {
    Arbiter::with(Client::new("t").untyped_bot(reporting)).welcome(&[])
}

#[test]
fn an_untyped_bot_names_no_games_and_follows_simultaneous_steps() {
    let mut connection = welcome_reporting();
    assert_eq!(connection.hello.get("games"), None);
    start(&mut connection, 1, &["o"]);
    assert_eq!(
        known_at(&mut connection, 2, json!([])),
        json!([3, ["a", "b", "c"], ["o"], []])
    );
    let step = json!([{"seat": 0, "move": "p"}, {"seat": 1, "move": "x"}, {"seat": 2, "move": "q"}]);
    let known = known_at(&mut connection, 5, step);
    assert_eq!(known[2], json!(["o", "p", "x", "q"]));
    assert_eq!(known[3], json!([[0, "p"], [1, "x"], [2, "q"]]));
}

#[test]
fn a_hidden_game_has_no_moves_not_even_the_bots_own() {
    let mut connection = welcome_reporting();
    start(&mut connection, 0, &[]);
    for ply in [0, 1, 4] {
        assert_eq!(known_at(&mut connection, ply, json!([]))[2], json!([]));
    }
}

#[test]
fn the_new_fields_are_worked_out_for_an_older_arbiter() {
    let mut connection = welcome_reporting();
    connection.start("g", "nim", &["o"]);
    connection.turn("g", "nim", 1, Some("o"));
    assert_eq!(connection.read()["info"]["known"], json!([2, ["o", "t"], ["o"], []]));
    connection.turn("g", "nim", 3, Some("p"));
    assert_eq!(
        connection.read()["info"]["known"],
        json!([2, ["o", "t"], ["o", "x", "p"], [[1, "x"], [0, "p"]]])
    );
}

#[test]
fn ready_waits_for_the_factory() {
    let barrier = Arc::new(Barrier::new(2));
    let theirs = barrier.clone();
    let client = Client::new("t").untyped_bot_factory(move |spec| {
        theirs.wait();
        let spec = spec.to_owned();
        move |_: &Untyped, _: &mut Turn| spec.clone()
    });
    let mut connection = Arbiter::with(client).accept();
    connection.send(
        json!({"type": "welcome", "protocol": 1, "name": "t", "server": "test", "resumed": [],
        "features": ["ready"]}),
    );
    start(&mut connection, 1, &[]);
    connection.ping();
    barrier.wait();
    assert_eq!(connection.read(), json!({"type": "ready", "game_id": "g"}));
    connection.turn("g", "own:size=3", 1, None);
    assert_eq!(connection.read()["move"], "own:size=3");
}
