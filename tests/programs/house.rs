//! `run` with house bots.

use serde_json::json;

use crate::{
    programs::{assert_has, run, run_args, standing},
    support::Scratch,
};

#[test]
fn the_same_seed_gives_the_same_games_at_any_concurrency() {
    let [one, four] = [1, 4].map(|concurrency| {
        let scratch = Scratch::new();
        let flags = format!("--game connect4 --seed 7 --pairs 4 --clock 1m --concurrency {concurrency}");
        run(&scratch, &flags, &["ab2", "random", "mcts:playouts=20"]);
        scratch.sql("SELECT bot0, bot1, moves, result FROM games ORDER BY 1, 2, 3")
    });
    assert_eq!(one.len(), 24);
    assert_eq!(one, four);
}

#[test]
fn a_slip_is_refused_with_the_remedy_before_any_file_is_made() {
    let scratch = Scratch::new();
    for (flags, bot, remedy) in [
        ("--game conect4", "ab1", "connect4"),
        ("--game nim:heap=3", "ab1", "heaps"),
        ("--game nim --clock 150", "ab1", "150ms"),
        ("--game nim", "alphabta", "alphabeta"),
        ("--game nim", "ab:dept=3", "depth"),
        ("--game nim", "@clasic", "fairply bots"),
        ("--game connect4", "nim-perfect", "only nim"),
        ("--game nim --expect H1", "ab1", "--sprt"),
        ("--game nim --anchor nobody=0", "ab1", "random, ab1"),
        ("--game nim --roster missing.csv", "ab1", "check the path"),
    ] {
        assert_has(&scratch.fails(2, &run_args(flags, &["random", bot])), &[remedy]);
    }
    assert_has(&scratch.fails(2, &["run", "--resume", "abc"]), &["fairply.db"]);
    assert_eq!(std::fs::read_dir(scratch.dir()).unwrap().count(), 0);
}

#[test]
fn a_dry_run_counts_the_games_and_makes_no_file() {
    let scratch = Scratch::new();
    let flags = "--game tictactoe --opening-plies 2 --clock 1s --margin 0 --pairs 5 --concurrency 2 --dry-run";
    let plan = run(&scratch, flags, &["ab1", "ab2", "./not-built-yet"]);
    assert_eq!(
        (&plan["games"], &plan["longest_s"], &plan["longest_elapsed_s"]),
        (&json!(30), &json!(210.0), &json!(112.0))
    );
    assert_eq!(std::fs::read_dir(scratch.dir()).unwrap().count(), 0);
}

#[test]
fn expect_gates_on_the_verdict() {
    let scratch = Scratch::new();
    let flags = "--game connect4 --seed 1 --clock 1m --sprt 0,100 --expect H1";
    assert_eq!(run(&scratch, flags, &["ab3", "random"])["sprt"]["verdict"], "H1");
    assert_has(
        &scratch.fails(3, &run_args(flags, &["random", "ab3"])),
        &["ended in H0"],
    );
}

#[test]
fn a_set_a_repeat_and_an_anchor_are_named_as_typed() {
    let flags = "--game isolation --format gauntlet --pairs 1 --clock 20ms --anchor random=1000";
    let tournament = run(&Scratch::new(), flags, &["random", "@classic"]);
    assert_eq!(tournament["standings"].as_array().unwrap().len(), 8);
    assert_eq!(standing(&tournament, "random")["elo"], 1000.0);
    assert_eq!(standing(&tournament, "Random #2")["games"], 2);
}

#[test]
fn more_thinking_bots_than_cores_earn_a_warning() {
    let scratch = Scratch::new();
    for (bot, warns) in [("ab1", true), ("random", false)] {
        let output = scratch.output(&run_args(
            "--game nim --pairs 1 --clock 1m --concurrency 4096",
            &["random", bot],
        ));
        assert!(output.status.success());
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).contains("more than the cores"),
            warns
        );
    }
}
