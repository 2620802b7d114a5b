//! Which messages count as moves, and how games end.

use std::{collections::HashMap, time::Duration};

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::{arbiter::cast::*, support::Client};

#[test]
fn every_message_has_the_fields_of_the_protocol() {
    let (_scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada@2", 1);
    let mut bo = served.join("bo", 1);
    assert_has(&ada.welcome, json!({"protocol": 1, "name": "ada@2", "resumed": []}));
    assert_says(text(&ada.welcome["server"]), &["fairply"]);
    let game = " Nim: heaps=2-3, misere=false";
    served
        .create(json!({"game": game, "bots": ["ADA", "bo"], "openings": ["0:2 1:1"], "pairs": 1, "clock": "600+0.1"}));

    let start = ada.expect("game_start");
    let clock = json!({"initial_ms": 600_000, "increment_ms": 100});
    assert_has(
        &start,
        json!({"game": "nim:heaps=2-3", "seat": 0, "opponent": "bo", "clock": clock, "moves": ["0:2", "1:1"]}),
    );
    let other = bo.expect("game_start");
    assert_has(
        &other,
        json!({"game_id": start["game_id"], "seat": 1, "opponent": "ada@2"}),
    );
    assert!(u32::try_from(start["seed"].as_u64().unwrap()).is_ok() && start["seed"] != other["seed"]);

    let turn = ada.expect("turn");
    let expected = json!({
        "type": "turn", "game_id": start["game_id"], "game": "nim:heaps=2-3", "ply": 2, "seat": 0,
        "state": {"heaps": [0, 2]}, "legal": ["1:1", "1:2"], "last_move": "1:1",
        "time_ms": 600_000, "opponent_time_ms": 600_000,
    });
    assert_has(&turn, expected);
    ada.send(&Client::reply(&turn, &json!("1:2")));
    let over = ada.expect("game_over");
    assert_has(
        &over,
        json!({"game_id": start["game_id"], "result": "1-0", "reason": "normal", "last_move": "1:2"}),
    );
    assert_eq!(bo.expect("game_over"), over);
    assert_has(&bo.expect("game_start"), json!({"seat": 0, "moves": ["0:2", "1:1"]}));
}

#[test]
fn spaces_case_integers_and_unknown_fields_do_not_make_a_move_illegal() {
    for (game, sent, played) in [("tictactoe", json!(" B2\n"), "b2"), ("connect4", json!(4), "4")] {
        let (_scratch, served) = arbiter(&[]);
        let Duel {
            mut ada, mut bo, turn, ..
        } = duel(&served, json!({"game": game}));
        ada.send(&with(Client::reply(&turn, &sent), json!({"mood": ["good"]})));
        assert_eq!(bo.expect("turn")["last_move"], played);
    }
}

#[test]
fn a_malformed_message_costs_neither_the_connection_nor_the_game() {
    let (_scratch, served) = arbiter(&[]);
    let Duel {
        mut ada, mut bo, turn, ..
    } = duel(&served, json!({}));
    let reply = Client::reply(&turn, &json!("0:1"));
    for (message, fault) in [
        ("0:1".to_owned(), "JSON"),
        (json!({"type": "dance"}).to_string(), "dance"),
        (
            json!({"type": "move", "game_id": turn["game_id"], "move": "0:1"}).to_string(),
            "ply",
        ),
        (with(reply.clone(), json!({"ply": "0"})).to_string(), "ply"),
        (with(reply.clone(), json!({"move": null})).to_string(), "move"),
        (crate::support::hello("ada", 1).to_string(), "hello"),
    ] {
        ada.send(&message);
        let error = ada.expect("error");
        assert_eq!(error["code"], "malformed", "{message}");
        assert_says(text(&error["message"]), &[fault]);
    }
    ada.socket.send(Message::binary(reply.to_string())).unwrap();
    assert_eq!(ada.expect("error")["code"], "malformed");
    ada.send(&reply);
    assert_eq!(bo.expect("turn")["ply"], 1);
}

#[test]
fn nobody_moves_or_resigns_for_another() {
    let (_scratch, served) = arbiter(&[]);
    let Duel {
        mut ada, mut bo, turn, ..
    } = duel(&served, json!({}));
    let mut cy = served.join("cy", 1);
    let stale = json!({"code": "stale", "game_id": turn["game_id"]});
    for message in [Client::reply(&turn, &json!("0:6")), resign(&turn)] {
        cy.send(&message);
        assert_has(&cy.expect("error"), stale.clone());
    }
    // Out of turn, and then ahead of its own turn.
    for ply in [0, 1] {
        bo.send(&with(Client::reply(&turn, &json!("0:5")), json!({"ply": ply})));
        assert_has(&bo.expect("error"), stale.clone());
    }
    ada.answer(&turn);
    assert_has(&bo.expect("turn"), json!({"ply": 1, "state": {"heaps": [5]}}));
}

#[test]
fn a_late_move_is_never_played_in_the_next_game() {
    let (_scratch, served) = arbiter(&[]);
    let Duel {
        id,
        mut ada,
        bo: _bo,
        turn: missed,
    } = duel(&served, json!({"clock": "50ms"}));
    assert_eq!(ada.expect("game_over")["reason"], "timeout");
    served.api("DELETE", &format!("/tournaments/{id}"), &served.admin, "");
    let mut cy = served.join("cy", 1);
    served.create(rules(json!({"bots": ["ada", "cy"]})));
    let turn = ada.skip_to("turn");
    assert_eq!((&turn["ply"], &turn["legal"]), (&missed["ply"], &missed["legal"]));

    ada.send(&Client::reply(&missed, &json!("0:3")));
    assert_has(
        &ada.expect("error"),
        json!({"code": "stale", "game_id": missed["game_id"]}),
    );
    ada.send(&Client::reply(&turn, &json!("0:1")));
    assert_eq!(cy.skip_to("turn")["last_move"], "0:1");
    assert_has(
        &served.get(&format!("/games/{}", text(&missed["game_id"]))),
        json!({"reason": "timeout", "moves": []}),
    );
}

#[test]
fn a_move_sent_twice_is_played_once() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        mut ada,
        bo,
        turn: first,
        ..
    } = duel(&served, json!({}));
    let _bo = std::thread::spawn(move || { bo }.play(1));
    ada.answer(&first);
    let second = ada.expect("turn");
    // The copy arrives in ada's next turn, where it would be legal.
    ada.answer(&first);
    assert_eq!(ada.expect("error")["code"], "stale");
    ada.answer(&second);
    ada.answer(&second);
    let rest = ada.play(1);
    assert_eq!(rest.iter().filter(|message| message["code"] == "stale").count(), 1);
    let expected = json!({"moves": "0:1 0:1 0:1 0:1 0:1 0:1", "reason": "normal"});
    assert_eq!(scratch.sql("SELECT moves, reason FROM games"), [expected]);
}

#[test]
fn every_kind_of_ending_is_told_once_to_each_seat_as_it_is_stored() {
    type Act = fn(&mut Client, &mut Client, &Value);
    let cases: [(&str, Act, &str, &str); 5] = [
        ("nim:heaps=1", |ada, _, turn| ada.answer(turn), "1-0", "normal"),
        (
            "nim:max_plies=1",
            |ada, _, turn| ada.answer(turn),
            "1/2-1/2",
            "max_plies",
        ),
        ("nim", |_, bo, turn| bo.send(&resign(turn)), "1-0", "resign"),
        (
            "nim",
            |ada, _, turn| ada.send(&Client::reply(turn, &json!("0:9"))),
            "0-1",
            "illegal_move",
        ),
        (
            "nim",
            |ada, _, turn| ada.send(&with(resign(turn), json!({"crashed": true, "log": "boom"}))),
            "0-1",
            "crash",
        ),
    ];
    for (game, act, result, reason) in cases {
        let (_scratch, served) = arbiter(&[]);
        let Duel {
            mut ada, mut bo, turn, ..
        } = duel(&served, json!({"game": game}));
        act(&mut ada, &mut bo, &turn);
        let over = ada.expect("game_over");
        assert_eq!(bo.expect("game_over"), over);
        let told = json!({"result": result, "reason": reason, "detail": over["detail"]});
        assert_has(&over, told.clone());
        assert!(!over.to_string().contains("boom"));
        assert_has(&served.get(&format!("/games/{}", text(&over["game_id"]))), told);
        assert_ne!(ada.expect("game_start")["game_id"], over["game_id"]);
        assert_ne!(bo.expect("game_start")["game_id"], over["game_id"]);
    }
}

#[test]
fn a_move_that_races_its_deadline_is_played_or_late_but_never_both() {
    let (scratch, served) = arbiter(&[]);
    let racers = ["ada", "bo"].map(|name| {
        let mut client = served.join(name, 1);
        std::thread::spawn(move || {
            let mut endings = HashMap::new();
            while endings.len() < 40 {
                let message = client.receive().unwrap();
                let game = text(&message["game_id"]).to_owned();
                if message["type"] == "turn" {
                    assert!(!endings.contains_key(&game));
                    std::thread::sleep(Duration::from_micros(6000 + 200 * endings.len() as u64));
                    client.answer(&message);
                } else if message["type"] == "game_over" {
                    assert!(endings.insert(game, message).is_none());
                }
            }
            endings
        })
    });
    served.create(rules(
        json!({"game": "nim:heaps=1", "pairs": 20, "clock": "10ms", "margin": "0ms", "max_lag": "0ms"}),
    ));
    let [ada, bo] = racers.map(|racer| racer.join().unwrap());
    assert_eq!(ada, bo);
    let games = scratch.json(&["history"]);
    assert_eq!(games.len(), 40);
    for game in games {
        let played = json!({"result": "1-0", "reason": "normal", "last_move": "0:1"});
        let late = json!({"result": "0-1", "reason": "timeout", "last_move": null});
        let told = &ada[text(&game["id"])];
        assert_has(told, if list(&game["moves"]).is_empty() { late } else { played });
        assert_has(&game, json!({"result": told["result"], "reason": told["reason"]}));
    }
}

#[test]
fn a_long_info_or_log_is_cut_and_info_is_hidden_until_the_pair_is_over() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        id,
        mut ada,
        mut bo,
        turn,
    } = duel(&served, json!({}));
    ada.send(&with(
        Client::reply(&turn, &json!("0:1")),
        json!({"info": {"depth": 3, "note": "é".repeat(5000)}}),
    ));
    let next = bo.expect("turn");
    bo.send(&with(
        resign(&next),
        json!({"crashed": true, "log": format!("{}the end", "é".repeat(5000))}),
    ));
    bo.expect("game_over");
    let path = format!("/games/{}", text(&turn["game_id"]));
    assert_eq!(served.get(&path)["info"], json!([null]));

    let second = bo.skip_to("turn");
    bo.send(&resign(&second));
    served.finished(&id);
    let info = &served.get(&path)["info"][0];
    assert!(info["depth"] == 3 && info.to_string().len() <= 1024, "{info}");
    let log = &scratch.sql("SELECT log FROM games WHERE reason = 'crash'")[0]["log"];
    assert!(text(log).len() <= 4096 && text(log).ends_with("the end"));
}
