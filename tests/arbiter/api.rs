//! The routes for tournaments, and the shape of errors.

use serde_json::{Value, json};

use crate::arbiter::cast::*;

#[test]
fn a_tournament_has_the_fixed_fields_and_is_the_same_from_every_source() {
    let (scratch, served) = arbiter(&[]);
    assert_eq!(
        served.get("/health"),
        json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")})
    );
    let _bots = ["ada", "bo"].map(|name| alphabetical(&served, name, 2));
    let new = [
        "tournament",
        "new",
        "--game",
        "Isolation",
        "--bot",
        "bo",
        "--bot",
        "ada",
        "--seed",
        "7",
        "--clock",
        "5m",
    ];
    let printed = scratch.json(&[&new[..], &["--name", "final", "--wait", "--server", served.authority()]].concat());
    let tournament = &printed[0];
    let expected = json!({
        "name": "final", "game": "isolation", "format": "round-robin", "clock": "5m", "seed": 7, "opening_plies": 2,
        "status": "finished", "games_played": 20, "waiting_for": [], "sprt": null,
    });
    assert_has(tournament, expected);
    let winner = json!({
        "rank": 1, "bot": "ada", "status": "active", "games": 20, "wins": 20, "draws": 0, "losses": 0, "forfeits": 0,
        "points": 20.0,
    });
    assert_has(&tournament["standings"][0], winner);
    assert_has(
        &tournament["head_to_head"][0],
        json!({"a": "bo", "b": "ada", "pentanomial": [10, 0, 0, 0, 0]}),
    );
    assert!(number(&tournament["head_to_head"][0]["los"]) < 0.001);

    let id = text(&tournament["id"]);
    assert_eq!(served.get(&format!("/tournaments/{id}")), *tournament);
    assert_eq!(served.get("/tournaments")["tournaments"], json!(printed));
    let socket = format!("ws://{}/ws", served.authority());
    for command in [
        &["standings"][..],
        &["standings", "final"],
        &["standings", &id[28..]],
        &["standings", "--server", &socket],
        &["tournament", "show", id, "--server", &served.url],
        &["tournament", "list", "--server", &served.url],
    ] {
        assert_eq!(scratch.json(command), printed, "{command:?}");
    }
}

#[test]
fn a_bad_tournament_gets_a_400_that_names_the_fault_and_is_not_made() {
    let (_scratch, served) = arbiter(&[]);
    let changed = |changes| with(json!({"game": "nim", "bots": ["a", "b"]}), changes).to_string();
    for (body, fault) in [
        ("pairs=3".to_owned(), "JSON"),
        (json!({"game": "nim"}).to_string(), "bots"),
        (changed(json!({"pears": 3})), "pears"),
        (changed(json!({"bots": ["a", "A"]})), "twice"),
        (changed(json!({"bots": ["a"]})), "bots"),
        (changed(json!({"game": "shogi"})), "shogi"),
        (changed(json!({"game": "nim:heap=3"})), "heaps"),
        (changed(json!({"format": "league"})), "swiss"),
        (changed(json!({"format": "ladder"})), "--ladder"),
        (changed(json!({"pairs": 0})), "pairs"),
        (changed(json!({"pairs": -1})), "pairs"),
        (changed(json!({"clock": "25h"})), "25h"),
        (changed(json!({"clock": 150})), "clock"),
        (changed(json!({"margin": "soon"})), "margin"),
        (changed(json!({"seed": 1_u64 << 53})), "seed"),
        (changed(json!({"openings": ["0:1", "0:9"]})), "0:9"),
        (changed(json!({"sprt": {"elo0": 5, "elo1": 0}})), "elo0"),
        (changed(json!({"sprt": {"elo0": 0, "elo1": 5, "gamma": 1}})), "gamma"),
        (changed(json!({"format": "gauntlet", "challengers": 2})), "challengers"),
    ] {
        let (status, answer) = served.api("POST", "/tournaments", &served.admin, &body);
        assert_eq!((status, &answer["error"]["code"]), (400, &json!("invalid")), "{body}");
        assert_says(text(&answer["error"]["message"]), &[fault]);
    }
    assert_eq!(served.get("/tournaments")["tournaments"], json!([]));
}

#[test]
fn every_refusal_is_json_with_a_code_and_a_message() {
    let (_scratch, served) = arbiter(&[]);
    let over = format!("/tournaments/{}", served.create(rules(json!({}))));
    assert_eq!(
        served.api("DELETE", &format!("{over}/bots/cy"), &served.admin, "").0,
        404
    );
    served.api("DELETE", &over, &served.admin, "");
    for (method, path, status, code) in [
        ("GET", "/nothing", 404, "not_found"),
        ("GET", "/games/ffffffff", 404, "not_found"),
        ("GET", "/games/%ff", 400, "invalid"),
        ("GET", "/tournaments/'%20OR%201", 404, "not_found"),
        ("GET", "/ladders/nim", 404, "not_found"),
        ("GET", "/ladders/shogi", 400, "invalid"),
        ("GET", "/games?player=ada", 400, "invalid"),
        ("GET", "/games?bot=a&bot=b", 400, "invalid"),
        ("GET", "/games?limit=many", 400, "invalid"),
        ("GET", "/games?cursor=x", 400, "invalid"),
        ("GET", "/games?result=win", 400, "invalid"),
        ("GET", "/games?reason=bored", 400, "invalid"),
        ("GET", "/games?since=yesterday", 400, "invalid"),
        ("GET", "/ratings", 400, "invalid"),
        ("GET", "/records", 400, "invalid"),
        ("DELETE", "/games", 405, "method_not_allowed"),
        ("DELETE", &over, 409, "conflict"),
        ("DELETE", &format!("{over}/bots/ada"), 409, "conflict"),
    ] {
        let (got, answer) = served.api(method, path, &served.admin, "");
        assert_eq!((got, text(&answer["error"]["code"])), (status, code), "{method} {path}");
        assert!(!text(&answer["error"]["message"]).is_empty());
    }
}

#[test]
fn tournaments_come_in_pages_newest_first() {
    let (_scratch, served) = arbiter(&[]);
    let ids = [0, 1, 2].map(|_| served.create(rules(json!({}))));
    let first = served.get("/tournaments?limit=2");
    assert_eq!(column(list(&first["tournaments"]), "id"), json!([ids[2], ids[1]]));
    let last = served.get(&format!("/tournaments?limit=2&cursor={}", text(&first["next"])));
    assert_eq!(
        (column(list(&last["tournaments"]), "id"), &last["next"]),
        (json!([ids[0]]), &Value::Null)
    );
}
