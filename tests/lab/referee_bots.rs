//! The house bots in a referee's game.

use serde_json::{Value, json};

use crate::{
    lab::{
        AMPLE,
        referee::{REFEREE, python_referee, with_referee},
    },
    support::{Scratch, eventually},
};

fn play(scratch: &Scratch, args: &[&str]) -> Value {
    scratch
        .json(&[&["play", "--referee", REFEREE, "--seed", "1"], args].concat())
        .remove(0)
}

fn points_of_mcts(scratch: &Scratch, referee: &str) -> f64 {
    let flags = ["--pairs", "10", "--seed", "1", "--clock", AMPLE, "--opening-plies", "0"];
    let bots = [
        "run",
        "--referee",
        referee,
        "--bot",
        "mcts=mcts:playouts=200",
        "--bot",
        "random",
    ];
    let tournament = scratch.json(&[&bots[..], &flags].concat()).remove(0);
    let mut standings = tournament["standings"].as_array().unwrap().iter();
    standings.find(|row| row["bot"] == "mcts").unwrap()["points"]
        .as_f64()
        .unwrap()
}

#[test]
fn mcts_beats_random() {
    let points = points_of_mcts(&with_referee("PILE=10"), REFEREE);
    assert!(points >= 16.0, "{points} of 20");
}

#[test]
#[ignore = "needs python3"]
fn mcts_beats_random_with_a_python_referee() {
    let points = points_of_mcts(&Scratch::new(), &python_referee("bot-sdk/python/tests/nim_referee.py"));
    assert!(points >= 16.0, "{points} of 20");
}

#[test]
fn mcts_proves_a_small_game_and_repeats_itself_within_its_playouts() {
    let scratch = with_referee("");
    let game = play(&scratch, &["mcts:playouts=1000", "--clock", AMPLE]);
    // Only a move that leaves a multiple of 3 wins.
    assert_eq!((&game["moves"][0], &game["result"]), (&json!("1"), &json!("1-0")));
    assert_eq!(
        (&game["info"][0]["value"], &game["info"][1]["value"]),
        (&json!(1), &json!(-1))
    );

    let scratch = with_referee(r#"PILE=20 HELLO=',"seats":[3]'"#);
    let [first, second] = [(); 2].map(|()| play(&scratch, &["mcts:playouts=7", "--clock", AMPLE]));
    assert_eq!(first["info"][0]["nodes"], 7);
    assert_eq!((&first["moves"], &first["info"]), (&second["moves"], &second["info"]));
}

#[test]
fn mcts_plays_for_score_alone_and_in_simultaneous_steps() {
    let by_score = r#"HELLO=',"rank_by":"score","worst_score":0'"#;
    let game = play(
        &with_referee(&format!("bids; {by_score}")),
        &["mcts:playouts=300", "--clock", AMPLE],
    );
    assert_eq!(game["scores"], json!([6.0, 6.0]));

    // Its score is the number of moves that it makes.
    let alone = r#"HELLO=',"seats":[1]'; PILE=5
        on_start() { pile=$PILE seat=0 made=0; ask; }
        on_moves() { made=$((made + 1)); play; }
        over() { say over '"scores":['$made']'; }"#;
    let game = play(&with_referee(alone), &["mcts:playouts=300", "--clock", AMPLE]);
    assert_eq!(game["scores"], json!([5.0]));
}

#[test]
fn mcts_moves_although_its_own_referee_crashes_or_stalls() {
    let own = |failure: &str| format!("on_moves() {{ case $id in explore*) {failure};; esac; play; }}");
    let game = play(&with_referee(&own("exit 1")), &["mcts", "random", "--clock", AMPLE]);
    assert_eq!(game["reason"], "normal");
    assert!(
        game["info"][0]["note"]
            .as_str()
            .unwrap()
            .contains("the referee crashed"),
        "{game}"
    );

    let game = play(&with_referee(&own("sleep 60")), &["mcts", "random", "--clock", "500ms"]);
    assert_eq!(
        (&game["reason"], &game["info"][0]["nodes"]),
        (&json!("normal"), &json!(0))
    );
}

#[test]
fn mcts_has_its_referee_running_before_its_clock_starts() {
    // A move has less time than the referee takes to start.
    let game = play(&with_referee("PILE=2; sleep 2"), &["mcts", "--clock", "1500ms"]);
    assert_eq!((&game["moves"], &game["info"][0]["value"]), (&json!(["2"]), &json!(1)));
}

#[test]
fn a_bot_that_cannot_play_the_game_is_refused_before_a_run_starts() {
    for (changes, bot, cause) in [
        ("", "ab3", "knows only built-in games; use `mcts`"),
        ("", "astar", "knows only built-in games"),
        (r#"HELLO=',"chance":true'"#, "mcts", "which has chance"),
        (r#"HELLO=',"hidden":true'"#, "mcts", "which has hidden information"),
        ("free_text", "random", "does not list its moves"),
    ] {
        let scratch = with_referee(changes);
        let stderr = scratch.fails(2, &["run", "--referee", REFEREE, "--bot", bot, "--bot", "other=random"]);
        assert!(stderr.contains(cause), "{stderr}");
        assert!(!scratch.dir().join("fairply.db").exists());
    }
}

#[test]
fn bot_offers_a_game_by_name_with_or_without_its_referee() {
    let scratch = with_referee("");
    let arbiter = scratch.serve(&["--referee", REFEREE]);
    let connect = |args: &[&str]| scratch.spawn(&[&["bot", "--server", &arbiter.url, "--game", "race"], args].concat());
    let _bots = [
        connect(&["random"]),
        connect(&["m=mcts:playouts=5", "--referee", REFEREE]),
    ];
    eventually("two bots", || {
        (arbiter.get("/bots")["bots"].as_array().unwrap().len() == 2).then_some(())
    });
    let id = arbiter.create(json!({"game": "race", "bots": ["random", "m"], "pairs": 2, "clock": "1m"}));
    let tournament = arbiter.finished(&id);
    let standings = tournament["standings"].as_array().unwrap();
    assert!(
        standings.iter().all(|row| row["games"] == 4 && row["forfeits"] == 0),
        "{tournament}"
    );

    for (bot, remedy) in [("mcts", "give its --referee"), ("ab3", "`random` and `mcts` play")] {
        let stderr = scratch.fails(2, &["bot", bot, "--game", "race"]);
        assert!(stderr.contains(remedy), "{stderr}");
    }
}
