//! A bot that says `ready` holds the clocks until it can think.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Client, Served, hello},
};

fn join_saying_ready(served: &Served, name: &str) -> Client {
    Client::join(served.authority(), &with(hello(name, 1), json!({"ready": true})))
}

fn ready(start: &Value) -> Value {
    json!({"type": "ready", "game_id": start["game_id"]})
}

#[test]
fn no_clock_runs_until_both_seats_are_ready() {
    let (_scratch, served) = arbiter(&["--limit", "ready_timeout=5m"]);
    let [mut ada, mut bo] = ["ada", "bo"].map(|name| join_saying_ready(&served, name));
    assert!(list(&ada.welcome["features"]).contains(&json!("ready")));
    served.create(rules(json!({"clock": "300+0"})));
    let start = ada.expect("game_start");
    ada.send(&ready(&start));
    assert_eq!(ada.poll(A_WHILE), None);

    bo.expect("game_start");
    bo.send(&ready(&start));
    let turn = ada.expect("turn");
    assert_has(&turn, json!({"ply": 0, "time_ms": 300_000}));
    // One that nothing waits for is no fault.
    ada.send(&ready(&start));
    ada.answer(&turn);
    bo.expect("turn");
    assert_eq!(metric(&served, "bot_errors_total"), 0.0);
}

#[test]
fn work_that_outlasts_the_clock_is_free_before_ready() {
    let (_scratch, served) = arbiter(&["--limit", "ready_timeout=5m"]);
    let mut ada = join_saying_ready(&served, "ada");
    let _bo = regular(&served, "bo", 1);
    served.create(rules(json!({"clock": "20ms"})));
    let start = ada.expect("game_start");
    assert_eq!(ada.poll(Duration::from_millis(600)), None);
    ada.send(&ready(&start));
    assert_eq!(ada.expect("turn")["time_ms"], 20);
    let over = ada.expect("game_over");
    assert!(
        over["reason"] == "timeout" && !text(&over["detail"]).contains("`ready`"),
        "{over}"
    );
}

#[test]
fn a_bot_that_never_says_ready_is_waited_for_only_so_long() {
    let (_scratch, served) = arbiter(&["--limit", "ready_timeout=50ms"]);
    let mut ada = join_saying_ready(&served, "ada");
    let _bo = regular(&served, "bo", 1);
    let id = served.create(rules(json!({})));
    ada.play(2);
    assert_eq!(standing(&served.finished(&id), "ada")["forfeits"], 0);
}

#[test]
fn a_move_before_the_first_turn_is_stale() {
    let (_scratch, served) = arbiter(&["--limit", "ready_timeout=5m"]);
    let mut ada = join_saying_ready(&served, "ada");
    let _bo = regular(&served, "bo", 1);
    served.create(rules(json!({})));
    let start = ada.expect("game_start");
    ada.send(&json!({"type": "move", "game_id": start["game_id"], "ply": 0, "move": "0:6"}));
    assert_eq!(ada.expect("error")["code"], "stale");
}

#[test]
fn a_connection_that_adopts_a_waiting_game_is_waited_for_in_its_turn() {
    let (_scratch, served) = arbiter(&["--limit", "ready_timeout=5m"]);
    let mut ada = join_saying_ready(&served, "ada");
    let _bo = regular(&served, "bo", 1);
    served.create(rules(json!({})));
    let start = ada.expect("game_start");
    drop(ada);
    let mut ada = join_saying_ready(&served, "ada");
    assert_eq!(ada.expect("game_start")["game_id"], start["game_id"]);
    assert_eq!(ada.poll(A_WHILE), None);
    ada.send(&ready(&start));
    ada.expect("turn");
}

#[test]
fn a_timeout_on_the_first_move_points_to_ready() {
    let (_scratch, served) = arbiter(&[]);
    let Duel { mut bo, ada: _ada, .. } = duel(&served, json!({"clock": "20ms"}));
    assert_says(text(&bo.expect("game_over")["detail"]), &["first move", "`ready`"]);
}
