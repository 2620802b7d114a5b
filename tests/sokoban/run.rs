//! Contests of the house solvers, with `fairply run`.

use serde_json::{Value, json};

use crate::{
    sokoban::{AMPLE, EXAMPLES, columns, with_levels},
    support::{Scratch, eventually},
};

fn contest(scratch: &Scratch, game: &str, args: &[&str]) -> Value {
    scratch
        .json(&[&["run", "--game", game, "--clock", AMPLE], args].concat())
        .remove(0)
}

#[test]
fn a_contest_on_a_file_is_played_stored_and_shown() {
    let scratch = with_levels();
    let report = contest(&scratch, "sokoban", &["--levels", "levels.xsb", "--bot", "astar"]);
    assert_eq!(
        columns([&report], &["format", "status"]),
        json!([["contest", "finished"]])
    );
    assert!(report["warnings"].to_string().contains("level 2, line 7"), "{report}");
    assert_eq!(
        columns(
            report["standings"].as_array().unwrap(),
            &["bot", "levels", "solved", "score", "moves", "pushes"]
        ),
        json!([["astar", 3, 2, 2.0, 8, 5]])
    );

    let attempts = scratch.sql("SELECT * FROM attempts ORDER BY level");
    let names: Vec<_> = attempts[0].as_object().unwrap().keys().map(String::as_str).collect();
    let promised = "id tournament_id bot level title solved reason detail solution moves pushes time_ms finished_at";
    assert_eq!(names.join(" "), promised);
    assert_eq!(
        columns(
            &attempts,
            &["level", "title", "solved", "reason", "solution", "moves", "pushes"]
        ),
        json!([
            [1, "Corridor", 1, "normal", "rRR", 3, 2],
            [3, "Cornered", 0, "resign", null, null, null],
            [4, "Bend", 1, "normal", "LulDD", 5, 3],
        ])
    );
    assert_eq!(attempts[0]["tournament_id"], report["id"]);
    assert_eq!(scratch.sql("SELECT count(*) AS n FROM games")[0]["n"], 0);

    let replay = scratch.ok(&["show", attempts[0]["id"].as_str().unwrap()]);
    assert!(
        ["#@ $ .#", "#  @$.#", "#   @*#"]
            .iter()
            .all(|board| replay.contains(board)),
        "{replay}"
    );
    assert_eq!(scratch.json(&["standings"])[0]["standings"], report["standings"]);
}

#[test]
fn a_seed_gives_the_same_generated_levels_and_all_can_be_solved() {
    let solutions = |seed| {
        let scratch = Scratch::new();
        let report = contest(
            &scratch,
            "sokoban",
            &["--count", "5", "--seed", seed, "--bot", "astar", "--bot", "quick"],
        );
        assert_eq!(
            columns(report["standings"].as_array().unwrap(), &["levels", "solved"]),
            json!([[5, 5], [5, 5]])
        );
        scratch.sql("SELECT solution FROM attempts ORDER BY bot, level")
    };
    let first = solutions("7");
    assert_eq!(first, solutions("7"));
    assert_ne!(first, solutions("8"));
}

#[test]
fn astar_follows_the_metric_of_the_contest() {
    let scratch = Scratch::new();
    let bots = [
        "--bot",
        "astar:metric=moves",
        "--bot",
        "astar",
        "--count",
        "8",
        "--seed",
        "1",
    ];
    let report = contest(&scratch, "sokoban:metric=pushes", &bots);
    let [first, second] = report["standings"].as_array().unwrap().as_slice() else {
        panic!("{report}")
    };
    assert_eq!(columns([first], &["bot", "score"]), json!([["astar", 8.0]]));
    assert!(first["pushes"].as_u64() < second["pushes"].as_u64(), "{report}");
    assert!(first["moves"].as_u64() > second["moves"].as_u64(), "{report}");
}

#[test]
fn a_solver_out_of_memory_resigns_and_goes_on() {
    let scratch = Scratch::new();
    contest(
        &scratch,
        "sokoban",
        &["--levels", EXAMPLES, "--level", "3,2", "--bot", "astar:memory=4m"],
    );
    let attempts = scratch.sql("SELECT id, level, reason FROM attempts ORDER BY level");
    assert_eq!(
        columns(&attempts, &["level", "reason"]),
        json!([[2, "normal"], [3, "resign"]])
    );
}

#[test]
fn a_killed_run_resumes_without_its_level_file() {
    let scratch = Scratch::new();
    let file = scratch.write("levels.xsb", std::fs::read(EXAMPLES).unwrap());
    // A* spends its whole clock on level 3, and the kill comes then.
    let rules = [
        "--levels",
        "levels.xsb",
        "--level",
        "2-3",
        "--clock",
        "3s",
        "--concurrency",
        "1",
    ];
    let run = scratch.spawn(&[&["run", "--game", "sokoban", "--bot", "astar"][..], &rules].concat());
    let before: Value = eventually("the first attempt", || {
        let output = scratch.output(&["sql", "SELECT * FROM attempts WHERE level = 2", "--json"]);
        serde_json::from_slice(&output.stdout).ok()
    });
    drop(run);
    std::fs::remove_file(file).unwrap();

    let report = scratch
        .json(&["run", "--resume", before["tournament_id"].as_str().unwrap(), "--yes"])
        .remove(0);
    assert_eq!(report["status"], "finished");
    let after = scratch.sql("SELECT * FROM attempts ORDER BY level");
    assert_eq!(columns(&after, &["title"]), json!([["Rails"], ["Warehouse"]]));
    assert_eq!(after[0], before);
}

#[test]
fn a_contest_that_cannot_be_played_is_refused_before_anything_is_stored() {
    let scratch = with_levels();
    for (args, cause) in [
        (
            &["--bot", "quick", "--levels", "levels.xsb", "--level", "2"][..],
            "level 2, line 7",
        ),
        (&["--bot", "quick", "--levels", "missing.xsb"], "missing.xsb"),
        (&["--bot", "quick", "--format", "swiss"], "contest"),
        (&["--bot", "ab3"], "sokoban"),
    ] {
        let message = scratch.fails(2, &[&["run", "--game", "sokoban"], args].concat());
        assert!(message.contains(cause), "{args:?}: {message}");
    }
    assert!(!scratch.dir().join("fairply.db").exists());
}
