//! `fairply solve`.

use serde_json::json;

use crate::{
    sokoban::{AMPLE, EXAMPLES, columns, with_levels},
    support::Scratch,
};

#[test]
fn every_level_gets_a_line_and_a_bad_one_leaves_the_others_usable() {
    let lines = with_levels().json(&["solve", "levels.xsb", "--bot", "astar", "--clock", AMPLE]);
    assert_eq!(
        columns(&lines, &["level", "bot", "status", "solution", "moves", "pushes"]),
        json!([
            [1, "astar", "solved", "rRR", 3, 2],
            [2, "astar", "invalid", null, null, null],
            [3, "astar", "unsolvable", null, null, null],
            [4, "astar", "solved", "LulDD", 5, 3],
        ])
    );
    assert_eq!(lines[1]["error"], "level 2, line 7: 2 boxes but 1 goal");
    let keys: Vec<_> = lines[0].as_object().unwrap().keys().collect();
    assert_eq!(
        keys,
        [
            "level", "title", "bot", "status", "solution", "moves", "pushes", "expanded", "time_ms"
        ]
    );
}

#[test]
fn the_default_solver_prints_solutions_that_verify_accepts() {
    let scratch = Scratch::new();
    let lines = scratch.json(&["solve", EXAMPLES, "--clock", AMPLE]);
    assert_eq!(columns(&lines, &["bot", "status"]), json!(vec![["quick", "solved"]; 3]));
    for line in lines {
        let level = line["level"].to_string();
        let solution = line["solution"].as_str().unwrap();
        let verdict = scratch.json(&["verify", EXAMPLES, "--level", &level, solution]);
        assert_eq!(
            columns(&verdict, &["moves", "pushes"]),
            columns([&line], &["moves", "pushes"])
        );
    }
}

#[test]
fn several_solvers_stand_side_by_side_in_a_table_or_csv() {
    let scratch = with_levels();
    let args = [
        "solve",
        "levels.xsb",
        "--level",
        "1,3",
        "--bot",
        "astar",
        "--bot",
        "quick",
        "--clock",
        AMPLE,
    ];
    let table = scratch.ok(&args);
    for text in [
        "nodes",
        "Corridor",
        "unsolvable",
        "astar solved 1 of 2",
        "quick solved 1 of 2",
    ] {
        assert!(table.contains(text), "{text}: {table}");
    }
    let csv = scratch.ok(&[&args[..], &["--csv"]].concat());
    assert!(
        csv.lines()
            .nth(2)
            .unwrap()
            .starts_with("1,Corridor,quick,solved,rRR,3,2,"),
        "{csv}"
    );
}

#[test]
fn a_solver_says_whether_the_clock_or_the_memory_stopped_it() {
    let scratch = Scratch::new();
    let status = |limits: &[&str]| {
        scratch.json(&[&["solve", EXAMPLES, "--level", "3", "--bot", "astar"], limits].concat())[0]["status"].clone()
    };
    assert_eq!(status(&["--clock", "20ms"]), "timeout");
    assert_eq!(status(&["--clock", AMPLE, "--memory", "4M"]), "memory");
}

#[test]
fn the_example_levels_show_what_the_manual_says() {
    let scratch = Scratch::new();
    let saving = |level| {
        let bots = ["--bot", "astar:heuristic=manhattan", "--bot", "astar:heuristic=steps"];
        let lines = scratch.json(&[&["solve", EXAMPLES, "--clock", AMPLE, "--level", level][..], &bots].concat());
        assert_eq!(columns(&lines, &["status"]), json!([["solved"], ["solved"]]));
        lines[0]["expanded"].as_f64().unwrap() / lines[1]["expanded"].as_f64().unwrap()
    };
    assert!(saving("1") > 25.0);
    assert!(saving("2") < 1.1);
}

#[test]
fn the_heatmap_draws_steps_and_dead_cells() {
    let scratch = with_levels();
    let drawing = scratch.ok(&["solve", "levels.xsb", "--level", "1", "--heatmap"]);
    assert!(drawing.contains("#@ $ .#    # x 3 2 1 0 #"), "{drawing}");
    let cells = &scratch.json(&["solve", "levels.xsb", "--level", "4", "--heatmap"])[0]["cells"];
    let centre = json!({"row": 2, "col": 2, "steps": 5, "pushes": 3});
    assert!(cells.as_array().unwrap().contains(&centre), "{cells}");
}

#[test]
fn content_decides_the_format() {
    let scratch = Scratch::new();
    let slc = "<SokobanLevels><Level><L>#######</L><L>#@ $ .#</L><L>#######</L></Level></SokobanLevels>";
    for text in [slc, "wwwwwww\r\nwp.b.gw\r\nwwwwwww", "\u{feff}7#|#p-b-.#|7#"] {
        scratch.write("level.xsb", text);
        assert_eq!(
            scratch.json(&["solve", "level.xsb", "--clock", AMPLE])[0]["solution"],
            "rRR",
            "{text}"
        );
    }
}

#[test]
fn wrong_usage_names_the_cause() {
    let scratch = with_levels();
    scratch.write("notes.txt", "No board here.");
    for (args, cause) in [
        (&["missing.xsb"][..], "missing.xsb"),
        (&["notes.txt"], "holds no level"),
        (&["levels.xsb", "--level", "3-9"], "last level is 4"),
        (&["levels.xsb", "--bot", "ab3"], "astar, quick"),
        (&["levels.xsb", "--bot", "astar:heuristic=best"], "manhattan"),
    ] {
        let message = scratch.fails(2, &[&["solve"], args].concat());
        assert!(message.contains(cause), "{args:?}: {message}");
    }
}
