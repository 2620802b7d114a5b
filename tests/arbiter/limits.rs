//! Each limit is refused by its name, and punishes only whoever passed it.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Client, Served, WAIT_TIMEOUT, eventually, hello},
};

#[track_caller]
fn assert_hello_refused(served: &Served, name: &str, slots: usize, limit: &str) {
    let mut client = Client::connect(served.authority());
    client.send(&hello(name, slots));
    assert_refused(&mut client, "limit", &[&format!("`{limit}`")]);
}

/// All that the arbiter answers to `request` before it closes the socket.
fn raw(served: &Served, request: &str) -> String {
    let mut stream = TcpStream::connect(served.authority()).unwrap();
    let mut answer = String::new();
    stream.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn the_default_limits_are_those_of_the_protocol() {
    let (_scratch, served) = arbiter(&[]);
    assert_hello_refused(&served, "ada", 4097, "slots");
    let mut ada = served.join("ada", 4096);
    ada.send(&"x".repeat(1 << 20));
    assert_eq!(ada.expect("error")["code"], "malformed");
    ada.send(&"x".repeat((1 << 20) + 1));
    assert_refused(&mut ada, "limit", &["`message_size`"]);

    for version in 0..50 {
        drop(served.join(&format!("bo@{version}"), 1));
    }
    assert_hello_refused(&served, "BO@50", 1, "versions_per_day");
    served.join("bo@7", 1);
}

#[test]
fn limits_on_bots_are_settings() {
    let limits = [
        "slots=2",
        "connections=2",
        "message_size=1KiB",
        "versions_per_day=1",
        "errors=1",
    ];
    let (_scratch, served) = arbiter(&limits.map(|limit| ["--limit", limit]).concat());
    assert_hello_refused(&served, "ada@1", 3, "slots");
    let mut ada = served.join("ada@1", 2);
    assert_hello_refused(&served, "ada@2", 1, "versions_per_day");
    let mut bo = served.join("bo", 1);
    assert_hello_refused(&served, "cy", 1, "connections");
    ada.send(&"x".repeat(1025));
    assert_refused(&mut ada, "limit", &["`message_size`"]);
    bo.send(&"?");
    assert_eq!(bo.skip_to("error")["code"], "malformed");
    bo.send(&"?");
    assert_refused(&mut bo, "limit", &["`errors`"]);
}

#[test]
fn a_full_ladder_refuses_a_bot_for_that_ladder_alone() {
    let (_scratch, served) = arbiter(&["--ladder", "isolation", "--limit", "ladder_players=1"]);
    let _ada = regular(&served, "ada", 1);
    let mut bo = served.join("bo", 1);
    let error = bo.expect("error");
    assert_eq!(error["code"], "ladder_full");
    assert_says(text(&error["message"]), &["isolation", "`ladder_players`"]);
    let id = served.create(rules(json!({})));
    bo.play(2);
    assert_eq!(served.finished(&id)["games_played"], 2);
}

#[test]
fn strangers_cannot_add_names_without_end_but_the_known_and_the_invited_get_in() {
    let (scratch, served) = arbiter(&["--open", "--limit", "players=2"]);
    let _known = ["ada", "bo"].map(|name| served.join(name, 1));
    assert_hello_refused(&served, "cy", 1, "players");
    served.join("ada", 1);
    let token = scratch.ok(&["token", "add", "cy"]);
    Client::join(
        served.authority(),
        &with(hello("cy", 1), json!({"token": token.trim()})),
    );
}

#[test]
fn a_game_that_need_never_end_is_drawn_at_the_limit_on_plies() {
    let (scratch, served) = arbiter(&["--limit", "plies=4"]);
    let _bots = ["ada", "bo"].map(|name| {
        script(served.join(name, 1), |_, turn| {
            Some(Client::reply(turn, &turn["legal"][0]))
        })
    });
    for (game, reason, plies) in [
        ("sith-vs-rebels:max_plies=0", "max_plies", 4),
        ("nim:heaps=6", "normal", 6),
    ] {
        let id = served.create(rules(json!({"game": game})));
        served.finished(&id);
        let stored = scratch.json(&["history", "--tournament", &id]).remove(0);
        assert_eq!((text(&stored["reason"]), list(&stored["moves"]).len()), (reason, plies));
        assert_eq!(text(&stored["detail"]).contains("`plies`"), reason == "max_plies");
    }
}

#[test]
fn a_socket_that_says_no_hello_is_closed() {
    let (_scratch, served) = arbiter(&["--limit", "hello_timeout=100ms"]);
    assert_refused(&mut Client::connect(served.authority()), "limit", &["`hello_timeout`"]);
}

#[test]
fn a_bot_that_cannot_keep_up_with_its_output_is_closed() {
    let (_scratch, served) = arbiter(&["--limit", "unread_output=4KiB", "--limit", "errors=9999999"]);
    let mut ada = served.join("ada", 1);
    let _bo = served.join("bo", 1);
    eventually("the close to be logged", || {
        // Each of these earns an error, which is never read.
        for _ in 0..1000 {
            ada.send(&"?");
        }
        served.log().contains("`unread_output`").then_some(())
    });
    await_bot(&served, "ada", |bot| bot["online"] == false);
    await_bot(&served, "bo", |bot| bot["online"] == true);
}

#[test]
fn more_slots_than_the_outbox_has_room_for_lose_no_game() {
    let (scratch, served) = arbiter(&["--limit", "unread_output=64KiB"]);
    let take_all = |_: &Value, turn: &Value| Some(Client::reply(turn, &json!("0:500")));
    let _bots = ["ada", "bo"].map(|name| script(served.join(name, 256), take_all));
    served.finished(&served.create(rules(json!({"game": "nim:heaps=500", "pairs": 128}))));
    assert_eq!(
        count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'"),
        256
    );
    assert!(!served.log().contains("unread_output"), "{}", served.log());
}

#[test]
fn a_flood_is_cut_off_while_instant_play_is_never_throttled() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 32));
    let id = served.create(rules(json!({"game": "nim:heaps=1-1-1-1", "pairs": 500})));
    let mut flood = served.join("cy", 1);
    for _ in 0..1200 {
        flood.send(&"?");
    }
    let errors = Vec::from_iter(std::iter::from_fn(|| flood.receive()));
    let (last, earlier) = errors.split_last().unwrap();
    assert!(earlier.len() >= 1000 && earlier.iter().all(|error| error["code"] == "malformed"));
    assert_eq!(last["code"], "limit");
    served.finished(&id);
    assert_eq!(
        count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'"),
        1000
    );
}

#[test]
fn one_late_move_for_each_lost_game_is_not_held_against_a_bot() {
    let (_scratch, served) = arbiter(&["--limit", "errors=2"]);
    let mut ada = served.join("ada", 10);
    let _bo = served.join("bo", 10);
    served.create(rules(json!({"pairs": 10, "clock": "20ms"})));
    let turns = Vec::from_iter((0..10).map(|_| ada.skip_to("turn")));
    await_page(&served, "/games?bot=ada&result=loss", |page| {
        list(&page["games"]).len() == 10
    });
    for turn in turns {
        ada.answer(&turn);
        assert_eq!(ada.skip_to("error")["code"], "stale");
    }
}

#[test]
fn limits_on_requests_are_settings() {
    let (_scratch, served) = arbiter(&["--limit", "body_size=1KiB", "--limit", "entrants=2"]);
    for (body, status, limit) in [
        (rules(json!({"bots": ["a", "b", "c"]})), 400, "`entrants`"),
        (rules(json!({"name": "x".repeat(1024)})), 413, "`body_size`"),
    ] {
        let (got, answer) = served.api("POST", "/tournaments", &served.admin, &body.to_string());
        assert_eq!((got, &answer["error"]["code"]), (status, &json!("limit")));
        assert_says(text(&answer["error"]["message"]), &[limit]);
    }
}

#[test]
fn a_request_that_never_ends_is_cut_off() {
    let (_scratch, served) = arbiter(&["--limit", "request_timeout=1500ms"]);
    let head = format!(
        "POST /api/v1/tournaments HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {}\r\n",
        served.admin
    );
    std::thread::scope(|scope| {
        scope.spawn(|| assert_says(&raw(&served, &head), &["408", "`request_timeout`"]));
        assert_says(
            &raw(&served, &format!("{head}content-length: 99\r\n\r\n{{")),
            &["408", "`request_timeout`"],
        );
    });
}

#[test]
fn a_query_that_takes_too_long_is_cut_off() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    served.finished(&served.create(rules(json!({}))));
    drop(served);
    // No real history is small and slow at once, so this one is made to count for ever.
    let endless = "ALTER TABLE rating_point RENAME TO spare;
        CREATE VIEW rating_point AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)
        SELECT spare.* FROM (SELECT max(i) AS top FROM n) LEFT JOIN spare ON top > 0;
        UPDATE tournament SET format = 'ladder'";
    drop(Outsider::run(&scratch, "fairply.db", endless));
    let served = scratch.serve(&["--read-only", "--limit", "query_timeout=100ms"]);
    let (_, answer) = served.api("GET", "/ladders/nim:heaps=6/history", "", "");
    assert_eq!(answer["error"]["code"], "limit");
    assert_says(text(&answer["error"]["message"]), &["`query_timeout`"]);
}

#[test]
fn a_game_that_is_lost_to_a_closed_connection_names_the_limit() {
    let (_scratch, served) = arbiter(&["--limit", "message_size=1KiB"]);
    let Duel {
        mut ada, mut bo, turn, ..
    } = duel(&served, json!({"clock": "2s"}));
    ada.send(&with(
        Client::reply(&turn, &turn["legal"][0]),
        json!({"info": {"tree": "x".repeat(2000)}}),
    ));
    assert_says(
        text(&bo.skip_to("game_over")["detail"]),
        &["ada was not connected", "`message_size`"],
    );
}
