//! `lab balance`, on games whose answers are known.

use serde_json::json;

use crate::{
    lab::{object, refuses, svg_texts, words},
    support::Scratch,
};

#[test]
fn solved_games_get_the_verdicts_that_theory_gives() {
    let scratch = Scratch::new();
    let args = words("lab balance nim:heaps=1-2-4 nim:heaps=1-2-3 tictactoe --depths 9,1 --pairs 60 --eval null");
    let [won, lost, drawn] = scratch.json(&args).try_into().unwrap();
    for (game, verdict, score) in [
        (&won, "favours seat 0", 1.0),
        (&lost, "favours seat 1", 0.0),
        (&drawn, "balanced, drawish", 0.5),
    ] {
        assert_eq!(
            (&game["seat_verdict"], &game["table"][1][1]),
            (&json!(verdict), &json!(score)),
            "{game}"
        );
        assert_eq!(
            (&game["depths"], &game["games"], &game["opening_plies"]),
            (&json!([1, 9]), &json!(360), &json!(0))
        );
    }
    // The table is seat 0's score, with its depth down the side. Perfect play keeps a won game from either seat.
    assert_eq!((&won["table"][1][0], &lost["table"][0][1]), (&json!(1.0), &json!(0.0)));
    assert_eq!(drawn["skill_verdict"], "skill wins from either seat");
    assert_eq!(drawn["equal_skill"][1]["draw_rate"], 1.0);
}

#[test]
fn a_game_without_choices_is_all_seat_and_says_how_few_games_differ() {
    let game = object(&words("lab balance nim:heaps=1-1-1 --depths 1,4 --pairs 50"));
    assert_eq!(
        (&game["skill_verdict"], &game["distinct_games"]),
        (&json!("seat beats skill"), &json!(6))
    );
}

#[test]
fn a_line_depends_on_the_seed_and_not_on_the_rest_of_the_study() {
    let line = |rest: &str| {
        let games = Scratch::new().json(&words(&format!("lab balance --pairs 30 {rest}")));
        games.last().unwrap()["equal_skill"]
            .as_array()
            .unwrap()
            .last()
            .unwrap()
            .clone()
    };
    let alone = line("isolation --depths 3");
    assert_eq!(alone, line("nim isolation --depths 1,3"));
    assert_ne!(alone, line("isolation --depths 3 --seed 1"));
}

#[test]
fn variants_stand_side_by_side_in_the_summary_the_plot_and_the_csv() {
    let scratch = Scratch::new();
    let args = "lab balance sith-vs-rebels sith-vs-rebels:sith=3 --depths 1,2 --pairs 10";
    let text = scratch.ok(&words(&format!("{args} --svg balance.svg")));
    let drawn = svg_texts(&scratch.dir().join("balance.svg"));
    for (line, game) in text.lines().rev().zip(["sith-vs-rebels:sith=3 ", "sith-vs-rebels "]) {
        assert!(
            line.starts_with(game) && drawn.iter().any(|text| text.starts_with(game)),
            "{text}"
        );
    }
    assert_eq!(scratch.ok(&words(&format!("{args} --csv"))).lines().count(), 1 + 2 * 4);
}

#[test]
fn a_study_that_cannot_finish_is_refused_before_it_starts() {
    refuses(&[
        (
            &words("lab balance connect4 sith-vs-rebels:max_plies=0 --depths 40"),
            "may never end",
        ),
        (
            &words("lab balance connect4 --depths 40 --svg missing/plot.svg"),
            "there is no folder missing",
        ),
        (
            &words("lab balance isolation nim --eval improved"),
            "judges only isolation",
        ),
        (&words("lab balance nim --pairs 0"), "--pairs"),
    ]);
}

#[test]
fn each_cell_has_its_wins_draws_and_losses_and_a_hidden_effect_of_depth_is_pointed_out() {
    let study = |flags: &str| {
        object(&words(&format!(
            "lab balance tictactoe --depths 1,2,4 --pairs 30 {flags}"
        )))
    };
    let report = study("--eval default");
    assert_eq!(report["outcomes"][2][0], serde_json::json!([0, 30, 0]));
    assert!(report["hidden_depth"]["without_eval"].as_f64() > Some(0.7), "{report}");

    let report = study("--eval null");
    assert!(report["hidden_depth"].is_null());
    for (first, second) in [(0, 2), (2, 0), (1, 1)] {
        let [wins, draws, losses] = [0, 1, 2].map(|it| report["outcomes"][first][second][it].as_f64().unwrap());
        let score = report["table"][first][second].as_f64().unwrap();
        assert!((score - (wins + draws / 2.0) / (wins + draws + losses)).abs() < 1e-9);
    }
}
