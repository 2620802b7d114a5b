//! House bots in tournaments, and their list.

use serde_json::json;

use crate::{
    lab::{AMPLE, words},
    support::Scratch,
};

#[test]
fn every_listed_bot_plays_or_solves() {
    let scratch = Scratch::new();
    let (bots, table) = (scratch.json(&["bots"]), scratch.ok(&["bots"]));
    let names: Vec<_> = bots.iter().map(|bot| bot["name"].as_str().unwrap()).collect();
    assert_eq!(
        names,
        [
            "random",
            "minimax",
            "alphabeta",
            "mcts",
            "nim-heuristic",
            "nim-perfect",
            "astar",
            "quick"
        ]
    );
    scratch.write("one.xsb", "######\n#@$ .#\n######\n");
    for (bot, name) in bots.iter().zip(names) {
        assert!(
            bot["options"]
                .as_object()
                .unwrap()
                .keys()
                .all(|option| table.contains(option)),
            "{table}"
        );
        match bot["games"][0].as_str().unwrap() {
            "sokoban" => {
                scratch.ok(&[
                    "run", "--game", "sokoban", "--levels", "one.xsb", "--bot", name, "--clock", AMPLE,
                ]);
                let solution = scratch.sql(&format!("select solution from attempts where bot = '{name}'"));
                assert_eq!(solution, [json!({"solution": "RR"})]);
            }
            // Small enough for every search to end in a proof, long before the clock.
            _ => assert_eq!(
                scratch.json(&["play", "nim:heaps=1-2", name, "random", "--clock", AMPLE])[0]["reason"],
                "normal"
            ),
        }
    }
}

#[test]
fn the_classic_gauntlet_gives_each_challenger_a_win_rate_against_each_opponent_and_overall() {
    let scratch = Scratch::new();
    // On this board the iterative searches end in a proof, and not at the clock.
    let run = "run --game isolation:width=4,height=4 --format gauntlet --challengers 2 --pairs 2";
    let text = scratch.ok(&words(&format!(
        "{run} --bot ab1 --bot mm2 --bot @classic --clock {AMPLE}"
    )));
    for challenger in ["ab1", "mm2"] {
        let table = text
            .split("\n\n")
            .find(|table| table.starts_with(&format!("{challenger} against")))
            .unwrap();
        let rates = scratch.sql(&format!(
            "select opponent, 100 * avg(score) as rate from results where bot = '{challenger}' group by opponent
             union all select 'overall', 100 * avg(score) from results where bot = '{challenger}'"
        ));
        assert_eq!((rates.len(), table.lines().count()), (8, 9), "{text}");
        for row in rates {
            let line = table
                .lines()
                .find(|line| line.starts_with(row["opponent"].as_str().unwrap()))
                .unwrap();
            let rate = format!("{:.1}%", row["rate"].as_f64().unwrap());
            assert_eq!(line.split_whitespace().nth(4), Some(&*rate), "{text}");
        }
    }
}

#[test]
fn a_fixed_depth_that_the_clock_cuts_short_is_stored_and_warned_of() {
    let scratch = Scratch::new();
    let run = "run --game connect4 --opening-plies 0 --pairs 1 --bot mm30 --bot random --clock 50ms --margin 10s";
    let warnings = scratch.json(&words(run))[0]["warnings"].to_string();
    assert!(
        warnings.contains("mm30") && warnings.contains("truncated"),
        "{warnings}"
    );
    let cut = "select count(*) as moves from moves where ply < 2 and info ->> 'truncated' and info ->> 'depth' < 30";
    assert_eq!(scratch.sql(cut), [json!({"moves": 2})]);
}
