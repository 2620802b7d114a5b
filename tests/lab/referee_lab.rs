//! `lab perft` and `lab balance` with a referee, and `lab balance` with `--bot`.

use serde_json::{Value, json};

use crate::{
    lab::{
        object,
        referee::{REFEREE, python_referee, with_referee},
        refuses, words,
    },
    support::Scratch,
};

/// Each seat's exact value must be within 1.7 half-widths of its mean, which chance misses once in 1,000.
#[track_caller]
fn assert_near(report: &Value, exact: &[f64], max_width: f64) {
    let seats = report["seats"].as_array().unwrap();
    assert_eq!(seats.len(), exact.len());
    for (seat, exact) in seats.iter().zip(exact) {
        let [score, low, high] = ["score", "low", "high"].map(|field| seat[field].as_f64().unwrap());
        assert!(
            (score - exact).abs() < 0.85 * (high - low) && high - low < max_width,
            "{exact}: {seat}"
        );
    }
}

#[test]
fn perft_counts_the_sequences_of_a_referee() {
    let perft =
        |changes, args: &[&str]| with_referee(changes).ok(&[&["lab", "perft", "--referee", REFEREE], args].concat());
    // Five moves of 1 or 2 take at most 7 if no more than two of them are a 2: 1 + 5 + 10.
    assert_eq!(perft("", &["5"]), "16\n");
    assert_eq!(perft("", &["race", "2", "--moves", "2 2", "--divide"]), "1 2\n2 1\n3\n");
    assert_eq!(perft("", &["race:max_plies=2", "3"]), "0\n");
    assert_eq!(
        [perft("bids", &["3"]), perft("bids", &["4"]), perft("bids", &["5"])],
        ["27\n", "81\n", "0\n"]
    );
}

#[test]
#[ignore = "needs python3"]
fn perft_of_nim_as_a_referee_is_that_of_the_compiled_nim() {
    let referee = python_referee("bot-sdk/python/tests/nim_referee.py");
    for (options, depth) in [("", "4"), (":heaps=1-2-3", "5"), (":heaps=2-2,misere=true", "3")] {
        let ours = object(&["lab", "perft", &format!("nim{options}"), depth, "--divide"]);
        let theirs = object(&[
            "lab",
            "perft",
            &format!("pynim{options}"),
            depth,
            "--divide",
            "--referee",
            &referee,
        ]);
        assert!(ours["nodes"].as_u64().unwrap() > 0);
        assert_eq!((&ours["nodes"], &ours["moves"]), (&theirs["nodes"], &theirs["moves"]));
    }
}

#[test]
fn balance_has_mcts_find_the_seat_that_wins() {
    for (pile, favoured) in [("PILE=4", 0), ("PILE=3", 1)] {
        let report = with_referee(pile)
            .json(&["lab", "balance", "--referee", REFEREE, "--pairs", "3"])
            .remove(0);
        assert_eq!(
            (&report["bot"], &report["games"]),
            (&json!("mcts:playouts=100"), &json!(6))
        );
        assert_eq!(
            (&report["favoured_seats"], &report["seats"][favoured]["score"]),
            (&json!([favoured]), &json!(1.0))
        );
    }
}

#[test]
fn balance_takes_bots_in_a_built_in_game_and_repeats() {
    let args = words("lab balance tictactoe --bot random --pairs 250 --clock 1m");
    let report = object(&args);
    // At random the first seat wins 737 of 1260 games, and draws 160.
    let first = (737.0 + 80.0) / 1260.0;
    assert_near(&report, &[first, 1.0 - first], 0.1);
    assert_eq!(
        (&report["measure"], &report["favoured_seats"]),
        (&json!("share"), &json!([0]))
    );
    assert_eq!(report, object(&args));

    let scratch = Scratch::new();
    let csv = scratch.ok(&words(
        "lab balance nim --bot random --bot ab2 --pairs 2 --opening-plies 2 --csv",
    ));
    assert!(
        csv.starts_with("game,bot,games,seat,score,") && csv.contains("nim,ab2,4,1,"),
        "{csv}"
    );
    let text = scratch.ok(&words("lab balance nim --bot nim-perfect --pairs 2"));
    assert!(
        text.contains("100.0% [100.0, 100.0]") && text.contains("favours seat 0"),
        "{text}"
    );
}

#[test]
fn balance_warns_of_forfeits_and_restarts_the_bot() {
    let scratch = with_referee("");
    scratch.write(
        "bot.sh",
        r#"echo '{"type":"hello","protocol":1,"name":"dies"}'; read -r _; read -r _; read -r _"#,
    );
    let output = scratch.output(&[
        "lab",
        "balance",
        "--referee",
        REFEREE,
        "--bot",
        "sh bot.sh",
        "--pairs",
        "3",
    ]);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && stderr.contains("dies forfeited in 6 of 6 games"),
        "{stderr}"
    );
}

#[test]
#[ignore = "needs python3"]
fn kuhn_poker_at_random_has_its_exact_values() {
    let referee = python_referee("examples/referees/kuhn.py");
    let args = words("lab balance kuhn kuhn:seats=3 --bot random --pairs 1000 --clock 1m --referee");
    let reports = Scratch::new().json(&[&args[..], &[&referee]].concat());
    assert_eq!(reports[0]["measure"], "score");
    // A game's score has a standard deviation of about 1.5 with two seats, and of 1.8 with three.
    assert_near(&reports[0], &[1.0 / 8.0, -1.0 / 8.0], 0.14);
    assert_near(&reports[1], &[15.0 / 64.0, -3.0 / 64.0, -3.0 / 16.0], 0.18);
}

#[test]
fn what_cannot_work_is_refused_with_the_remedy() {
    let scratch = with_referee(r#"HELLO=',"chance":true'"#);
    for (line, remedy) in [
        ("perft 2", "race has chance, and so cannot be searched; `fairply check"),
        ("balance", "--bot random"),
        ("balance --bot ab3", "knows only built-in games"),
        ("balance --bot random --depths 1,2", "leave them out"),
        ("search", "takes no --referee"),
        ("depth race", "takes no --referee"),
        ("tree race", "takes no --referee"),
    ] {
        let stderr = scratch.fails(2, &[&["lab"], &words(line)[..], &["--referee", REFEREE]].concat());
        assert!(stderr.contains(remedy), "{line}: {stderr}");
    }
    refuses(&[
        (&words("lab perft race 2"), "needs its --referee"),
        (&words("lab balance sokoban --bot astar"), "no seats to compare"),
        (&words("lab balance nim --clock 1s"), "give a --bot"),
    ]);
}
