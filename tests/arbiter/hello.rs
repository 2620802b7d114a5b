//! The first message, and who a bot then is.

use serde_json::json;

use crate::{
    arbiter::cast::*,
    support::{Client, hello},
};

#[test]
fn a_wrong_first_message_is_refused_with_its_code_and_cause() {
    let (_scratch, served) = arbiter(&[]);
    let changed = |changes| with(hello("ada", 1), changes).to_string();
    for (message, code, cause) in [
        ("hi".to_owned(), "bad_hello", "JSON"),
        (json!({"type": "leave"}).to_string(), "bad_hello", "not `hello`"),
        (json!({"type": "hello", "protocol": 1}).to_string(), "bad_hello", "name"),
        (
            json!({"type": "hello", "name": "ada"}).to_string(),
            "bad_hello",
            "protocol",
        ),
        (
            json!({"type": "hello", "protocol": 2, "who": "ada"}).to_string(),
            "unsupported_protocol",
            "protocol 2",
        ),
        (changed(json!({"name": ""})), "bad_hello", "empty"),
        (changed(json!({"name": "a@b"})), "bad_hello", "@"),
        (changed(json!({"name": "a\u{1b}[2J"})), "bad_hello", "control"),
        (changed(json!({"name": "x".repeat(65)})), "bad_hello", "too long"),
        (changed(json!({"version": ""})), "bad_hello", "version"),
        (changed(json!({"slots": 0})), "bad_hello", "slots"),
        (changed(json!({"slots": -1})), "bad_hello", "slots"),
        (changed(json!({"games": "nim"})), "bad_hello", "games"),
    ] {
        let mut client = Client::connect(served.authority());
        client.send(&message);
        assert_refused(&mut client, code, &[cause]);
    }
    assert_eq!(served.get("/bots")["bots"], json!([]));
}

#[test]
fn a_name_in_another_case_is_the_same_player_and_its_slots_add_up() {
    let (_scratch, served) = arbiter(&[]);
    let first = served.join("Ada@V1", 2);
    let second = served.join("ADA@v1", 3);
    assert_eq!(second.welcome["name"], "Ada@V1");
    let mut bo = served.join("bo", 9);
    served.create(rules(json!({"pairs": 9})));
    for _ in 0..5 {
        drop(bo.expect("game_start"));
    }
    assert_eq!(bo.poll(A_WHILE), None);
    let expected = json!({"name": "Ada@V1", "online": true, "connections": 2, "slots": 5, "playing": 5});
    assert_has(&served.get("/bots")["bots"][0], expected);
    drop((first, second));
    await_bot(&served, "Ada@V1", |bot| bot["online"] == false);
}

#[test]
fn an_entrant_without_a_version_is_pinned_to_the_one_that_connected_last() {
    let (scratch, served) = arbiter(&[]);
    let _old = regular(&served, "ada@1", 1);
    let mut new = served.join("ada@2", 1);
    let _bo = regular(&served, "bo", 1);
    let id = served.create(rules(json!({"pairs": 3})));
    new.expect("game_start");
    let _newer = regular(&served, "ada@3", 1);
    new.play(6);
    assert_eq!(standing(&served.finished(&id), "ada@2")["games"], 6);
    assert_eq!(
        column(&scratch.sql("SELECT DISTINCT bot FROM results ORDER BY 1"), "bot"),
        json!(["ada@2", "bo"])
    );
}

#[test]
fn a_tournament_waits_for_a_connection_that_plays_its_game_and_says_for_whom() {
    let (_scratch, served) = arbiter(&[]);
    let id = served.create(rules(json!({"absence": "1ms"})));
    let path = format!("/tournaments/{id}");
    assert_eq!(served.get(&path)["waiting_for"], json!(["ada", "bo"]));
    let _ada = regular(&served, "ada", 1);
    let mut other = Client::join(
        served.authority(),
        &with(hello("bo", 1), json!({"games": ["connect4", "go"]})),
    );
    assert_eq!(other.poll(A_WHILE), None);
    assert_has(&served.get(&path), json!({"waiting_for": ["bo"], "games_played": 0}));
    Client::join(served.authority(), &with(hello("bo", 1), json!({"games": ["nim"]}))).play(2);
    assert_eq!(served.finished(&id)["waiting_for"], json!([]));
}

#[test]
fn odd_names_survive_json_csv_sql_and_paths_and_never_run_as_a_formula() {
    let (scratch, served) = arbiter(&[]);
    let names = [
        "say \"hi\", it's",
        "<b>&amp;%_",
        "../a/b?c#d",
        "将棋 ボット",
        "=1+1",
        "--json",
    ];
    let _bots = names.map(|name| regular(&served, name, 2));
    let id = served.create(rules(json!({"bots": names})));
    let tournament = served.finished(&id);
    let csv_column = |args: &[&str], place: usize| -> Vec<String> {
        let output = scratch.ok(&[args, &["--csv"]].concat());
        csv::Reader::from_reader(output.as_bytes())
            .records()
            .map(|row| row.unwrap()[place].to_owned())
            .collect()
    };
    let in_csv = [
        csv_column(&["standings"], 1),
        csv_column(&["history"], 4),
        csv_column(&["sql", "SELECT bot FROM results"], 0),
    ];
    let in_sql = column(&scratch.sql("SELECT DISTINCT bot FROM results"), "bot");
    let running = served.create(rules(json!({"bots": [names[0], names[2], "absent", "away"]})));
    for name in names {
        assert_eq!(standing(&tournament, name)["games"], 10);
        assert!(list(&in_sql).contains(&json!(name)), "{name}");
        let cell = if name.starts_with(['=', '-']) {
            format!("'{name}")
        } else {
            name.to_owned()
        };
        assert!(in_csv.iter().all(|cells| cells.contains(&cell)), "{name}");
        let filter = [
            "history",
            &format!("--bot={name}"),
            "--tournament",
            &id,
            "--server",
            &served.url,
        ];
        assert_eq!(scratch.json(&filter).len(), 10, "{name}");
    }
    let after = scratch.json(&["tournament", "withdraw", &running, names[2], "--server", &served.url]);
    assert_eq!(standing(&after[0], names[2])["status"], "withdrawn");
}
