//! The record of tests: listing them, extending one, comparing challengers, and looking at one game.

use serde_json::{Value, json};

use crate::{
    programs::{assert_has, run, run_args},
    support::Scratch,
};

const CONNECT4: &str = "--game connect4 --seed 1 --clock 1m";

fn id(tournament: &Value) -> &str {
    tournament["id"].as_str().unwrap()
}

#[test]
fn the_list_and_the_view_have_the_figures_of_each_report() {
    let scratch = Scratch::new();
    let reports = [
        run(
            &scratch,
            &format!("{CONNECT4} --sprt 0,300"),
            &["new=random", "old=ab2"],
        ),
        run(
            &scratch,
            &format!("{CONNECT4} --sprt 0,5 --pairs 6"),
            &["new=ab3", "old=ab1"],
        ),
        run(&scratch, &format!("{CONNECT4} --pairs 3"), &["ab2", "ab1"]),
    ];
    run(&scratch, &format!("{CONNECT4} --pairs 1"), &["ab3", "ab2", "ab1"]);
    let mut listed = scratch.json(&["standings", "--list"]);
    let field = listed.remove(0);
    assert_eq!((&field["games"], field.get("bots")), (&json!(6), None));
    let rows = scratch.sql("SELECT * FROM tests ORDER BY created_at");
    let expected = [
        (json!(["random", "ab2"]), json!("H0")),
        (json!(["ab3", "ab1"]), json!("inconclusive")),
        (json!(["ab2", "ab1"]), Value::Null),
    ];
    assert_eq!((listed.len(), rows.len()), (3, 3));
    for (((report, line), row), (builds, verdict)) in reports.iter().zip(listed.iter().rev()).zip(rows).zip(expected) {
        let record = &report["head_to_head"][0];
        assert_eq!((&line["builds"], &line["verdict"]), (&builds, &verdict));
        assert_eq!(
            (&json!([row["build"], row["opponent_build"]]), &row["verdict"]),
            (&builds, &verdict)
        );
        assert_eq!(line["bots"], json!([record["a"], record["b"]]));
        assert_eq!(line["bots"], json!([row["bot"], row["opponent"]]));
        assert_eq!([&line["games"], &row["games"]], [&report["games_played"]; 2]);
        assert_eq!((&line["elo"], &row["score"]), (&record["elo"], &record["score"]));
        let [exact, summed] = [&record["elo"], &row["elo"]].map(|elo| elo.as_f64().unwrap());
        assert!((exact - summed).abs() < 1.0, "{exact} and {summed}");
    }
    assert_has(
        &scratch.ok(&["standings", "--list"]),
        &["new / old", "ab3 / ab1", "inconclusive"],
    );
}

#[test]
fn an_extended_match_has_the_games_of_one_that_was_planned_so_long() {
    let lines = (1..=7).flat_map(|first| (1..=7).map(move |second| format!("{first} {second}\n")));
    let book: String = lines.collect();
    for openings in ["", "--openings book --openings-order random", "--openings balanced"] {
        let [extended, whole] = [2, 15].map(|pairs| {
            let scratch = Scratch::new();
            scratch.write("book", &book);
            let first = run(
                &scratch,
                &format!("{CONNECT4} {openings} --pairs {pairs}"),
                &["ab1", "random"],
            );
            let last = scratch
                .json(&["run", "--resume", id(&first), "--pairs", "15"])
                .remove(0);
            assert_eq!(
                (&last["games_played"], &last["status"]),
                (&json!(30), &json!("finished"))
            );
            scratch.sql("SELECT bot0, moves, repeat FROM games ORDER BY 1, 2")
        });
        assert_eq!(extended, whole, "{openings}");
    }
}

#[test]
fn what_cannot_be_extended_is_refused_and_left_as_it_was() {
    let scratch = Scratch::new();
    let book = |first: u32| String::from_iter((0..40).map(|n| format!("{first} {} {}\n", 1 + n / 7, 1 + n % 7)));
    scratch.write("book", book(1));
    for (flags, pairs, cause) in [
        ("--pairs 2", "1", "the new total"),
        ("--pairs 1 --format swiss", "5", "rounds"),
        ("--pairs 99 --sprt 0,400", "200", "verdict is final"),
        ("--pairs 1 --opening-plies 0", "5", "only 1 distinct opening"),
        ("--pairs 1 --openings book", "30", "put the old book back"),
    ] {
        let report = run(&scratch, &format!("{CONNECT4} {flags}"), &["random", "ab2"]);
        scratch.write("book", book(1 + u32::from(flags.contains("book"))));
        assert_has(
            &scratch.fails(2, &["run", "--resume", id(&report), "--pairs", pairs]),
            &[cause],
        );
        assert_eq!(scratch.json(&["standings"]), [report]);
    }
    scratch.fails(2, &["run", "--resume", "any", "--sprt", "0,5"]);
}

#[test]
fn a_gauntlet_compares_its_challengers_pair_by_pair() {
    let scratch = Scratch::new();
    let flags = format!("{CONNECT4} --format gauntlet --challengers 3 --pairs 6");
    let text = scratch.ok(&run_args(&flags, &["random", "ab1", "ab3", "x=ab2", "mm2"]));
    assert_has(&text, &["share against", "overall (95% interval)", "ab3 leads by"]);
    let report = scratch.json(&["standings"]).remove(0);
    let rating = |bot: &Value| {
        crate::programs::standing(&report, bot.as_str().unwrap())["elo"]
            .as_f64()
            .unwrap()
    };
    let gaps = report["challenger_gaps"].as_array().unwrap();
    assert_eq!(gaps.len(), 3);
    for gap in gaps {
        // The estimate differs from that of the ratings only by their prior.
        let (paired, fitted) = (gap["elo"].as_f64().unwrap(), rating(&gap["a"]) - rating(&gap["b"]));
        assert!(
            gap["pairs"] == 12 && (paired / fitted - 1.0).abs() < 0.25,
            "{gap}: {fitted}"
        );
    }
    let csv = scratch.ok(&["standings", "--csv", "--by-opponent"]);
    let won = "SELECT count(*) AS n FROM results WHERE bot = 'ab3' AND opponent = 'x' AND score = 1";
    let row = format!("\nab3,x,{},", scratch.sql(won)[0]["n"]);
    assert_has(&csv, &["bot,opponent,wins,draws,losses,pairs,score", &row]);
    assert_eq!(csv.lines().count(), 7);
}

#[test]
fn show_has_a_row_for_each_move_and_one_board_with_the_move_marked() {
    let scratch = Scratch::new();
    scratch.write("book", "b2 a1");
    let flags = "--game tictactoe --openings book --pairs 1 --clock 1m+7s";
    run(&scratch, flags, &["ab3", "ab2"]);
    let game = scratch.json(&["history", "--limit", "1"]).remove(0);
    let id = id(&game);
    assert_has(
        &scratch.ok(&["show", id, "--ply", "1"]),
        &["ply 1: ", " 2 . X .\n 1[O]. .\n"],
    );
    assert_has(
        &scratch.fails(2, &["show", id, "--ply", "9"]),
        &["choose one from 0 to "],
    );

    let compact = scratch.ok(&["show", id, "--compact"]);
    let row = compact
        .lines()
        .find(|line| line.trim_start().starts_with("2  "))
        .unwrap();
    let cells = Vec::from_iter(row.split_whitespace());
    let used_ms = game["times_ms"][2].as_f64().unwrap();
    assert_eq!(cells[3], game["moves"][2]);
    assert_eq!(cells[4].parse().ok(), game["info"][2]["score"].as_f64());
    assert_eq!(cells[7], format!("{used_ms:.1}"));
    assert_eq!(cells[9].parse(), Ok((67_000.0 - used_ms).floor()));
}
