//! A begun pair is owed, and its two games never overlap.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::arbiter::cast::*;

#[test]
fn leaving_after_a_loss_does_not_escape_the_second_game() {
    let (_scratch, served) = arbiter(&[]);
    let Duel { id, mut ada, bo, turn } = duel(&served, json!({"pairs": 5}));
    let _bo = bo.play_aside(2);
    ada.send(&json!({"type": "leave"}));
    ada.send(&resign(&turn));
    ada.expect("game_over");
    assert_eq!(ada.expect("game_start")["seat"], 1);
    assert_eq!(ada.play(1).last().unwrap()["reason"], "normal");
    assert_eq!(ada.receive(), None);
    assert_has(
        &served.get(&format!("/tournaments/{id}")),
        json!({"games_played": 2, "status": "running"}),
    );
}

#[test]
fn a_bot_that_owes_nothing_leaves_at_once() {
    let (_scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada", 1);
    ada.send(&json!({"type": "leave"}));
    assert_eq!(ada.receive(), None);
}

#[test]
fn dropping_after_a_loss_loses_the_second_game_too_and_the_pair_counts() {
    let (_scratch, served) = arbiter(&[]);
    let Duel { id, ada, mut bo, .. } = duel(&served, json!({"pairs": 5, "clock": "1s", "absence": "400ms"}));
    let dropped = Instant::now();
    drop(ada);
    assert_eq!(bo.expect("game_over")["result"], "0-1");
    assert_has(
        &bo.skip_to("game_over"),
        json!({"result": "1-0", "reason": "disconnect"}),
    );
    assert!(dropped.elapsed() >= Duration::from_millis(400));
    let tournament = served.get(&format!("/tournaments/{id}"));
    assert_has(&tournament, json!({"games_played": 2, "waiting_for": ["ada"]}));
    assert_has(
        &tournament["head_to_head"][0],
        json!({"a": "ada", "pentanomial": [1, 0, 0, 0, 0]}),
    );
}

#[test]
fn nobody_loses_an_owed_game_while_both_are_absent() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        id,
        mut ada,
        turn,
        bo: _bo,
    } = duel(&served, json!({"absence": "20ms"}));
    ada.send(&resign(&turn));
    ada.expect("game_over");
    drop(served);

    let served = scratch.serve(&[]);
    std::thread::sleep(A_WHILE);
    assert_has(
        &served.get(&format!("/tournaments/{id}")),
        json!({"games_played": 1, "waiting_for": ["ada", "bo"]}),
    );
    assert_has(
        &served.join("ada", 1).skip_to("game_over"),
        json!({"result": "0-1", "reason": "disconnect"}),
    );
}

#[test]
fn a_bot_with_spare_slots_never_holds_both_games_of_a_pair() {
    let (scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada", 4);
    let _bo = regular(&served, "bo", 4);
    served.create(rules(json!({"game": "connect4", "opening_plies": 4, "pairs": 3})));
    let mut open = Vec::new();
    for message in ada.play(6) {
        if message["type"] == "game_start" {
            assert!(
                open.iter().all(|(_, opening)| *opening != message["moves"]),
                "{message}"
            );
            open.push((message["game_id"].clone(), message["moves"].clone()));
        } else if message["type"] == "game_over" {
            open.retain(|(game, _)| *game != message["game_id"]);
        }
    }
    let mirrored = "SELECT count(*) FROM games a JOIN games b USING (pair_id)
                    WHERE a.bot0 = 'ada' AND b.bot1 = 'ada' AND substr(a.moves, 1, 7) = substr(b.moves, 1, 7)";
    assert_eq!(count(&scratch, mirrored), 3);
}

#[test]
fn a_withdrawn_bot_loses_the_rest_of_its_pair_ranks_last_and_can_be_reinstated() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        id, mut ada, mut bo, ..
    } = duel(&served, json!({"bots": ["ada", "bo", "cy"]}));
    let steer = |action: &str| {
        scratch
            .json(&["tournament", action, &id, "ADA", "--server", &served.url])
            .remove(0)
    };
    assert_has(
        &steer("withdraw")["standings"][2],
        json!({"bot": "ada", "status": "withdrawn"}),
    );
    assert_eq!(
        column(&[bo.skip_to("game_over"), bo.skip_to("game_over")], "result"),
        json!(["0-1", "1-0"])
    );
    ada.play(2);
    assert_has(
        standing(&steer("reinstate"), "ada"),
        json!({"status": "active", "losses": 2}),
    );
    let _bots = (ada.play_aside(2), bo.play_aside(2), regular(&served, "cy", 1));
    assert_eq!(served.finished(&id)["games_played"], 6);
}

#[test]
fn cancelling_voids_the_game_in_play_and_keeps_the_finished_one() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        id,
        mut ada,
        mut bo,
        turn,
    } = duel(&served, json!({}));
    ada.send(&resign(&turn));
    let cut_off = bo.skip_to("turn");
    let cancelled = scratch.json(&["tournament", "cancel", &id, "--server", &served.url]);
    assert_has(&cancelled[0], json!({"status": "cancelled", "games_played": 1}));
    assert_has(
        &bo.expect("game_over"),
        json!({"game_id": cut_off["game_id"], "result": null, "reason": "void"}),
    );
    drop(served);
    assert_eq!(
        scratch.serve(&[]).get(&format!("/tournaments/{id}"))["status"],
        "cancelled"
    );
    assert_eq!(
        column(&scratch.sql("SELECT id FROM games"), "id"),
        json!([turn["game_id"]])
    );
}
