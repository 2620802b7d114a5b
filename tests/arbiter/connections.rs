//! Sockets that drop, return or go mute.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Client, hello},
};

fn sorted(values: &Value) -> Vec<&str> {
    let mut texts: Vec<_> = list(values).iter().map(text).collect();
    texts.sort_unstable();
    texts
}

#[test]
fn ten_games_resume_after_a_reconnect_with_their_moves_and_the_time_really_left() {
    let (scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada", 10);
    let _bo = alphabetical(&served, "a-bo", 10);
    let id = served.create(rules(json!({"bots": ["ada", "a-bo"], "pairs": 10, "max_lag": "0ms"})));
    let mut pending = Vec::new();
    while pending.len() < 10 {
        let turn = ada.skip_to("turn");
        if turn["ply"] == 0 {
            ada.answer(&turn)
        } else {
            pending.push(turn)
        }
    }
    drop(ada);
    await_bot(&served, "ada", |bot| bot["online"] == false);
    std::thread::sleep(Duration::from_millis(200));

    let mut ada = served.join("ada", 10);
    assert_eq!(sorted(&ada.welcome["resumed"]), sorted(&column(&pending, "game_id")));
    let resumed = (0..10).map(|_| {
        assert_eq!(ada.expect("game_start")["moves"], json!(["0:1", "0:1"]));
        ada.expect("turn")
    });
    for turn in Vec::from_iter(resumed) {
        assert!(turn["ply"] == 2 && number(&turn["time_ms"]) < 300_000.0, "{turn}");
        ada.answer(&turn);
    }
    ada.play(20);
    served.finished(&id);
    assert_eq!(
        count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'"),
        20
    );
}

#[test]
fn a_bot_that_never_returns_loses_as_disconnect_when_its_clock_runs_out() {
    let (_scratch, served) = arbiter(&[]);
    let Duel { ada, mut bo, .. } = duel(&served, json!({"clock": "1500ms"}));
    drop(ada);
    assert_has(
        &bo.expect("game_over"),
        json!({"result": "0-1", "reason": "disconnect"}),
    );
}

#[test]
fn orphans_are_adopted_only_as_far_as_the_new_slots_go() {
    let (_scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada", 3);
    let _bo = regular(&served, "bo", 3);
    served.create(rules(json!({"pairs": 3})));
    for _ in 0..3 {
        drop(ada.skip_to("turn"));
    }
    drop(ada);
    await_bot(&served, "ada", |bot| bot["online"] == false);
    let small = served.join("ada", 1);
    let large = served.join("ada", 5);
    assert_eq!(
        [&small, &large].map(|client| list(&client.welcome["resumed"]).len()),
        [1, 2]
    );
}

#[test]
fn the_same_instance_replaces_a_connection_that_still_looks_alive() {
    let (_scratch, served) = arbiter(&[]);
    let join = |instance: &str| {
        Client::join(
            served.authority(),
            &with(hello("ada", 1), json!({"instance": instance})),
        )
    };
    let mut old = join("a");
    let _bo = regular(&served, "bo", 1);
    served.create(rules(json!({})));
    let turn = old.skip_to("turn");
    assert_eq!(join("b").welcome["resumed"], json!([]));
    let mut new = join("a");
    assert_eq!(new.welcome["resumed"], json!([turn["game_id"]]));
    assert_eq!(old.receive(), None);
    assert_eq!(new.play(1).last().unwrap()["reason"], "normal");
}

#[test]
fn a_mute_socket_is_closed_but_not_while_its_own_clock_runs() {
    let (_scratch, served) = arbiter(&["--limit", "ping_timeout=1s"]);
    let id = served.create(rules(json!({})));
    let _bo = regular(&served, "bo", 1);
    let mut ada = served.join("ada", 1);
    let turn = ada.skip_to("turn");
    let _mute = served.join("cy", 1);
    await_bot(&served, "cy", |bot| bot["online"] == false);
    std::thread::sleep(Duration::from_millis(1200));
    ada.send(&Client::reply(&turn, &json!("0:6")));
    let path = format!("/games?tournament={id}&reason=normal");
    await_page(&served, &path, |page| !list(&page["games"]).is_empty());

    let waiting = served.create(rules(json!({"bots": ["cy", "dee"]})));
    assert_eq!(
        served.get(&format!("/tournaments/{waiting}"))["waiting_for"],
        json!(["cy", "dee"])
    );
}

#[test]
fn a_socket_that_goes_mute_with_200_games_to_play_loses_only_its_pair() {
    let (scratch, served) = arbiter(&["--limit", "ping_timeout=1500ms"]);
    let id = served.create(rules(json!({"pairs": 100, "clock": "20ms", "absence": "50ms"})));
    let _bo = regular(&served, "bo", 1);
    let mut mute = Client::connect(served.authority());
    mute.send(&hello("ada", 1));
    let tournament = await_page(&served, &format!("/tournaments/{id}"), |page| page["games_played"] == 2);
    assert_has(standing(&tournament, "ada"), json!({"losses": 2, "forfeits": 2}));
    std::thread::sleep(A_WHILE);
    assert_eq!(
        column(&scratch.json(&["history"]), "reason"),
        json!(["disconnect", "timeout"])
    );
    assert_eq!(served.get(&format!("/tournaments/{id}"))["waiting_for"], json!(["ada"]));
}

#[test]
fn a_launched_connection_is_closed_after_a_crash_so_that_no_clock_runs_while_it_reloads() {
    let (_scratch, served) = arbiter(&[]);
    let mut ada = Client::join(served.authority(), &with(hello("ada", 1), json!({"launched": true})));
    let _bo = regular(&served, "bo", 1);
    served.create(rules(json!({})));
    let turn = ada.skip_to("turn");
    ada.send(&with(resign(&turn), json!({"crashed": true})));
    assert_eq!(ada.expect("game_over")["reason"], "crash");
    assert_eq!(ada.receive(), None);
    assert_has(
        &served.join("ada", 1).expect("game_start"),
        json!({"seat": 1, "moves": []}),
    );
}

#[test]
fn a_connection_that_was_opened_before_the_old_one_closed_adopts_its_game() {
    let (_scratch, served) = arbiter(&[]);
    let Duel { id, ada: old, bo, turn } = duel(&served, json!({}));
    let mut new = served.join("ada", 1);
    assert_eq!(new.welcome["resumed"], json!([]));
    drop(old);
    assert_eq!(new.expect("game_start")["game_id"], turn["game_id"]);
    let _bots = (new.play_aside(2), bo.play_aside(2));
    assert_eq!(standing(&served.finished(&id), "ada")["forfeits"], 0);
}

#[test]
fn a_bot_that_is_connected_for_other_games_is_not_called_absent() {
    let (scratch, served) = arbiter(&[]);
    let _ada = Client::join(
        served.authority(),
        &with(hello("ada", 1), json!({"games": ["connect4"]})),
    );
    let new = scratch.output(&[
        "tournament",
        "new",
        "--game",
        "nim",
        "--bot",
        "ada",
        "--bot",
        "bo",
        "--server",
        &served.url,
    ]);
    assert_says(
        &String::from_utf8_lossy(&new.stderr),
        &["bo to connect", "ada, which is connected but does not play nim"],
    );
    let standings = scratch.ok(&["standings", "--server", &served.url]);
    assert_says(
        &standings,
        &["Waiting for bo to connect", "ada is connected, but does not play nim"],
    );
}
