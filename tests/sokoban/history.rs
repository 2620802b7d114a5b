//! An attempt is an ordinary game of one seat, in the commands, the API and the pages.

use serde_json::{Value, json};

use crate::{
    sokoban::{AMPLE, columns, with_levels},
    support::Scratch,
};

/// A database with one pair of Nim, and then the attempts of `astar` at a level with a solution and at one without.
fn with_attempts() -> Scratch {
    let scratch = with_levels();
    let run = |args: &str| scratch.ok(&args.split(' ').chain(["--clock", AMPLE]).collect::<Vec<_>>());
    run("run --game nim --bot ab1 --bot ab2 --pairs 1");
    run("run --game sokoban --bot astar --levels levels.xsb --level 1,3 --name contest --concurrency 1");
    scratch
}

fn games_of(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["game"].as_str().unwrap()).collect()
}

#[test]
fn lists_for_programs_have_two_seats_unless_asked_for_more() {
    let scratch = with_attempts();
    let served = scratch.serve(&["--read-only"]);
    let two_seats = ["nim", "nim"].as_slice();
    let one_seat = ["sokoban", "sokoban"].as_slice();
    for (filter, value, expected) in [
        ("limit", "10", two_seats),
        ("seats", "2", two_seats),
        ("bot", "astar", &[]),
        ("seats", "1", one_seat),
        ("game", "sokoban", one_seat),
        ("tournament", "contest", one_seat),
        ("result", "solved", &["sokoban"]),
        ("seats", "any", &["sokoban", "sokoban", "nim", "nim"]),
    ] {
        let command = ["history", &format!("--{filter}"), value];
        assert_eq!(games_of(&scratch.json(&command)), expected, "{command:?}");
        let remote = scratch.json(&[command.as_slice(), &["--server", &served.url]].concat());
        assert_eq!(games_of(&remote), expected, "{command:?}");
        let csv = scratch.ok(&[command.as_slice(), &["--csv"]].concat());
        assert_eq!(csv.lines().skip(1).count(), expected.len(), "{command:?}");
        let page = served.get(&format!("/games?{filter}={value}"));
        assert_eq!(games_of(page["games"].as_array().unwrap()), expected, "{command:?}");
    }
    assert!(scratch.fails(2, &["history", "--seats", "many"]).contains("write any"));
    let hint = scratch.output(&["record", "astar", "--json"]).stderr;
    assert!(String::from_utf8(hint).unwrap().contains("--seats any"));
}

#[test]
fn an_attempt_has_its_level_its_figures_and_its_info() {
    let scratch = with_attempts();
    let attempts = scratch.json(&["history", "--game", "sokoban"]);
    assert_eq!(
        columns(&attempts, &["bots", "level", "title", "result", "moves"]),
        json!([
            [["astar"], 3, "Cornered", "unsolved", []],
            [["astar"], 1, "Corridor", "solved", ["rRR"]]
        ])
    );
    let solved = &attempts[1];
    assert_eq!(solved["stats"], json!({"moves": 3, "pushes": 2}));
    assert!(solved["info"][0]["nodes"].is_u64(), "{solved}");
    let shown = scratch.ok(&["show", solved["id"].as_str().unwrap()]);
    assert!(shown.contains("rRR") && shown.contains("\"nodes\""), "{shown}");
}

#[test]
fn tables_and_pages_show_attempts_unasked() {
    let scratch = with_attempts();
    let history = scratch.ok(&["history"]);
    assert_eq!(history.matches("sokoban").count(), 2, "{history}");
    assert_eq!(history.matches("nim").count(), 2, "{history}");

    assert_eq!(scratch.ok(&["record", "astar"]).lines().count(), 2);
    let record = scratch.json(&["record", "astar", "--seats", "any"]);
    assert_eq!(columns(&record, &["games", "wins", "losses"]), json!([[2, 1, 1]]));

    let served = scratch.serve(&["--read-only"]);
    let (status, page) = served.request("GET", "/players?name=astar", &[], "");
    assert_eq!(status, 200);
    for attempt in scratch.sql("SELECT id FROM attempts") {
        assert!(page.contains(attempt["id"].as_str().unwrap()), "{page}");
    }
}
