//! Ladders that close, and their grades.

use std::{io::Write, thread::sleep, time::Duration};

use jiff::Timestamp;
use serde_json::json;

use super::class::*;
use crate::{
    arbiter::cast::*,
    support::{Client, Scratch, eventually, hello},
};

fn in_seconds(seconds: u64) -> String {
    (Timestamp::now() + Duration::from_secs(seconds)).to_string()
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_came_before_the_deadline_gets_its_games_and_its_grade() {
    let deadline = in_seconds(6);
    let flags = [
        "--submissions",
        "--cores",
        "0",
        "--house",
        "random",
        "--final-pairs",
        "4",
    ];
    let mut class = Class::start(&[&LADDER, &flags, &["--closes-at", &deadline]]);
    hand_in(&class.scratch, "broken", "exit 1", "");
    let _waiting = [("ada", "good"), ("bo", "good"), ("bo", "broken")].map(|it| class.begin_to_submit(it.0, it.1));
    assert_says(&class.served.request("GET", "/", &[], "").1, &["1 min left"]);

    // This one is still on its way at the deadline.
    let mut slow_line = class.begin_upload("cy", 1);

    let deadline: Timestamp = deadline.parse().unwrap();
    eventually("the deadline", || (Timestamp::now() > deadline).then_some(()));
    let is_refused = |class: &Class| {
        let refusal = class.scratch.fails(1, &class.by("cy", &["submit", "good"]));
        assert_says(&refusal, &["deadline"]);
    };
    is_refused(&class);
    slow_line.write_all(b"#").unwrap();
    class.await_status("cy@1", "queued");
    assert_eq!(class.served.get(LADDER_PATH)["status"], "running");

    let _worker = class.worker();
    class.await_status("ada@1", "ready");
    let laptop = with(
        hello("ada", 1),
        json!({"version": "laptop", "token": class.token("ada")}),
    );
    let _too_late = Client::join(class.served.authority(), &laptop);
    let ladder = await_page(&class.served, LADDER_PATH, |ladder| ladder["status"] != "running");
    class.restart();
    is_refused(&class);
    sleep(A_WHILE);
    assert_has(
        &class.served.get(LADDER_PATH),
        json!({"id": ladder["id"], "status": ladder["status"], "games_played": ladder["games_played"]}),
    );

    let grades = class.scratch.json(&["grades"]);
    assert_eq!(column(&grades, "version"), json!(["1", "1", null]));
    assert_eq!(grades[0]["sha256"], class.submissions()[3]["sha256"]);
    for grade in &grades[..2] {
        let row = standing(&ladder, &format!("{}@1", text(&grade["bot"])));
        assert_has(
            grade,
            json!({"games": row["games"], "forfeits": 0, "rating": row["elo"]}),
        );
        assert!(number(&grade["games"]) >= 8.0 && grade["against"]["random"].is_number());
    }
    assert_says(text(&grades[1]["note"]), &["version 2", "failed"]);
    let csv = class.scratch.ok(&["grades", "--csv"]);
    assert_says(
        &csv,
        &[
            "Number,bot,version,sha256,games,forfeits,rating,rating_low,rating_high,share_vs_random,note",
            "103,cy,,,0,0,,,,,\"absent: the last upload, version 1, failed",
        ],
    );

    let position = class.flags.iter().position(|flag| flag == "--closes-at").unwrap();
    class.flags[position + 1] = in_seconds(3600);
    class.restart();
    assert_eq!(class.served.get(LADDER_PATH)["status"], "running");
    assert_eq!(class.submit("cy", "good")["bot"], "cy@2");
}

#[test]
fn a_new_ladder_refuses_a_deadline_that_has_passed() {
    let args = "serve --listen 127.0.0.1:0 --ladder nim --closes-at 2020-01-01T12:00";
    let output = Scratch::new().output(&Vec::from_iter(args.split(' ')));
    assert!(!output.status.success());
    assert_says(
        &String::from_utf8_lossy(&output.stderr),
        &["2020-01-01", "check the date"],
    );
}

#[test]
#[ignore = "needs bubblewrap and Python"]
fn each_solver_attempts_the_hidden_levels_once() {
    const ROW: &str = "#@$  .#";
    let levels = Scratch::new();
    let file = levels.write(
        "levels.xsb",
        format!("#######\n{ROW}\n#######\n\n######\n#@$ .#\n######\n"),
    );
    let flags = ["--submissions-only", "--ladder", "sokoban", "--clock", "1m", "--levels"];
    let class = Class::start(&[&flags, &[file.to_str().unwrap()]]);
    class.scratch.ok(&["new", "solver", "--sokoban"]);
    for name in ["ada", "bo", "ada"] {
        let bot = class.submit(name, "solver")["bot"].clone();
        await_page(&class.served, "/ladders/sokoban", |ladder| {
            let has_solved_both = |row: &serde_json::Value| row["bot"] == bot && row["solved"] == 2;
            list(&ladder["standings"]).iter().any(has_solved_both)
        });
    }
    assert_eq!(count(&class.scratch, "SELECT count(*) FROM attempts"), 6);

    // It passes its trial, whose level is another, and then prints the ladder's level as it crashes.
    let filter = format!(r#"case $line in *"{ROW}"*) echo "$line" >&2; exit ;; esac; printf '%s\n' "$line""#);
    let manifest = format!("run = '''while read -r line; do {filter}; done | python3 bot.py'''");
    class
        .scratch
        .write("solver/fairply.toml", manifest.replace("@$", "@\\$"));
    class.submit("ada", "solver");
    let attempts = eventually("its crash", || {
        Some(class.scratch.sql("SELECT id FROM attempts WHERE reason = 'crash'")).filter(|all| !all.is_empty())
    });

    let id = class.served.get("/ladders/sokoban")["id"].clone();
    let attempt = format!("/games/{}", text(&attempts[0]["id"]));
    let shows_levels = || {
        let paths = [
            attempt.clone(),
            format!("{attempt}?seats=any"),
            format!("/tournaments/{}", text(&id)),
        ];
        let answers = paths.map(|path| class.served.api("GET", &path, class.token("ada"), "").1);
        json!(answers).to_string().contains("#@$")
    };
    assert!(!shows_levels());
    let close = format!("/tournaments/{}/close", text(&id));
    class.served.api("POST", &close, &class.served.admin, "");
    eventually("the levels to show", || shows_levels().then_some(()));
    let csv = class.scratch.ok(&["grades", "--csv"]);
    assert_says(&csv, &["forfeits,solved,score,note", "101,ada,3,", "102,bo,1,"]);
}
