//! Formats and their figures, as a served tournament shows them.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Client, Scratch, hello},
};

/// A game with many openings, none of which a bot can win before its opponent has had the chance to resign.
const LONG_GAME: &str = "isolation";

fn tournament(changes: Value) -> Value {
    with(
        json!({"game": LONG_GAME, "bots": ["ada", "bo"], "clock": "5m", "seed": 1}),
        changes,
    )
}

#[test]
fn a_swiss_has_no_rematch_and_no_second_bye() {
    let (scratch, served) = arbiter(&[]);
    let bots = ["ada", "bo", "cy", "dee", "eve"];
    let _bots = bots.map(|name| alphabetical(&served, name, 1));
    for (size, rounds) in [(4, 3), (5, 5)] {
        let id = served.create(tournament(
            json!({"format": "swiss", "bots": bots[..size], "rounds": rounds, "pairs": 1}),
        ));
        let finished = served.finished(&id);
        assert_eq!(column(list(&finished["standings"]), "bot"), json!(bots[..size]));
        assert_eq!(list(&finished["rounds"]).len(), rounds);
        for round in list(&finished["rounds"]) {
            let named = Vec::from_iter(
                list(&round["matches"])
                    .iter()
                    .flat_map(|m| [&m["a"], &m["b"]])
                    .filter_map(Value::as_str),
            );
            assert_eq!(
                (named.len(), HashSet::<&&str>::from_iter(&named).len()),
                (size, size),
                "{round}"
            );
        }
        // Without a rematch or a second bye, that many rounds are a round robin.
        let meetings =
            format!("SELECT count(*) AS games FROM results WHERE tournament_id = '{id}' GROUP BY bot, opponent");
        assert_eq!(scratch.sql(&meetings), vec![json!({"games": 2}); size * (size - 1)]);
    }
}

#[test]
fn lopsided_scores_give_finite_figures_and_no_empty_interval() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| alphabetical(&served, name, 32));
    let _never_resigns = regular(&served, "cy", 8);
    let sprt = json!({"sprt": {"elo0": 0, "elo1": 20}});
    for (changes, verdict) in [
        (json!({"pairs": 100}), json!("H1")),
        (json!({"pairs": 100, "bots": ["bo", "ada"]}), json!("H0")),
        (
            json!({"pairs": 20, "game": "nim:max_plies=1", "opening_plies": 0, "bots": ["ada", "cy"]}),
            json!(null),
        ),
        (json!({"pairs": 1}), json!(null)),
    ] {
        for (test, verdict) in [(json!({}), Value::Null), (sprt.clone(), verdict)] {
            let finished = served.finished(&served.create(tournament(with(changes.clone(), test))));
            assert_eq!(finished["sprt"]["verdict"], verdict, "{finished}");
            assert!(finished["sprt"].is_null() || finished["sprt"]["llr"].is_number());
            for row in list(&finished["standings"])
                .iter()
                .chain(list(&finished["head_to_head"]))
            {
                let [low, elo, high] = ["elo_low", "elo", "elo_high"].map(|field| number(&row[field]));
                assert!(low <= elo && elo <= high && low < high, "{row}");
            }
            assert_finite(&scratch);
        }
    }
    let unplayed = served.create(tournament(with(json!({"bots": ["x", "y"]}), sprt)));
    let unplayed = served.get(&format!("/tournaments/{unplayed}"));
    assert_has(
        &unplayed["standings"][0],
        json!({"games": 0, "elo": null, "elo_low": null, "elo_high": null}),
    );
    assert_has(&unplayed["sprt"], json!({"llr": 0.0, "verdict": null}));
    assert_finite(&scratch);
}

#[track_caller]
fn assert_finite(scratch: &Scratch) {
    let printed = scratch.ok(&["standings"]) + &scratch.ok(&["standings", "--csv"]);
    let mut words = printed.split(|c: char| !c.is_alphanumeric());
    assert!(
        !words.any(|word| ["nan", "inf"].contains(&&*word.to_lowercase())),
        "{printed}"
    );
}

#[test]
fn openings_repeat_only_once_they_have_run_out_and_then_with_a_warning() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 4));
    let finished = served.finished(&served.create(tournament(
        json!({"game": "tictactoe", "opening_plies": 1, "pairs": 12}),
    )));
    assert_says(&finished["warnings"].to_string(), &["only 9 distinct openings"]);
    assert_eq!(finished["games_played"], 24);
    assert_eq!(
        list(&finished["head_to_head"][0]["pentanomial"])
            .iter()
            .map(number)
            .sum::<f64>(),
        9.0
    );
    let games = scratch.json(&["history"]);
    assert!(
        games
            .iter()
            .all(|game| game["repeat"] == (number(&game["pair"]) >= 9.0))
    );
    let fresh = games
        .iter()
        .filter(|game| game["repeat"] == false)
        .map(|game| text(&game["moves"][0]));
    assert_eq!(HashSet::<&str>::from_iter(fresh).len(), 9);
}

#[test]
fn a_running_contest_hides_its_levels_and_solutions() {
    let (scratch, served) = arbiter(&[]);
    let levels = "#####\n#@$.#\n#####\n\n######\n#@$ .#\n######\n";
    let id = served.create(json!({"game": "sokoban", "bots": ["ada"], "levels": levels, "clock": "5m"}));
    let hello = with(hello("ada", 1), json!({"games": ["sokoban"]}));
    let mut ada = Client::join(served.authority(), &hello);
    assert_has(&ada.expect("game_start"), json!({"seat": 0, "opponent": null}));
    let mut attempt = || {
        let turn = ada.skip_to("turn");
        ada.send(&Client::reply(&turn, &json!("R")));
        ada.expect("game_over")
    };
    let solved = attempt();
    assert_eq!(solved["result"], "solved");
    let path = format!("/games/{}", text(&solved["game_id"]));
    assert_has(&served.get(&path), json!({"rows": null, "solution": null}));
    assert_eq!(served.api("GET", &path, &served.admin, "").1["solution"], "R");

    assert_has(&attempt(), json!({"result": "unsolved", "reason": "incomplete"}));
    assert_has(
        standing(&served.finished(&id), "ada"),
        json!({"levels": 2, "solved": 1}),
    );
    assert_eq!(served.get(&path)["solution"], "R");
    assert_eq!(
        column(
            list(&served.get(&format!("/tournaments/{id}/attempts"))["attempts"]),
            "solved"
        ),
        json!([true, false])
    );
    assert_eq!(
        column(&scratch.sql("SELECT solved FROM attempts ORDER BY level"), "solved"),
        json!([1, 0])
    );
    assert_eq!(count(&scratch, "SELECT count(*) FROM games"), 0);
    assert_says(
        &scratch.ok(&["show", text(&solved["game_id"])]),
        &["#@$.#", "# @*#", "solution: R"],
    );
}

#[test]
fn a_swiss_keeps_its_past_rounds_when_a_withdrawal_is_taken_back_at_once() {
    let (scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada", 1);
    let _others = ["bo", "cy", "dee"].map(|name| alphabetical(&served, name, 1));
    let id = served.create(rules(
        json!({"format": "swiss", "bots": ["ada", "bo", "cy", "dee"], "rounds": 3, "pairs": 2}),
    ));
    ada.skip_to("turn");

    // While the file is locked, the withdrawal's forfeits cannot be stored.
    let lock = Outsider::run(&scratch, "fairply.db", "BEGIN IMMEDIATE");
    let steer = |method| {
        served
            .api(method, &format!("/tournaments/{id}/bots/ada"), &served.admin, "")
            .0
    };
    std::thread::scope(|scope| {
        scope.spawn(|| steer("DELETE"));
        std::thread::sleep(A_WHILE);
        scope.spawn(|| steer("PUT"));
        std::thread::sleep(A_WHILE);
        drop(lock);
    });
    let _ada = ada.play_aside(99);
    let tournament = served.finished(&id);
    assert_eq!(tournament["games_played"], tournament["games_planned"]);
    assert_eq!(
        tournament["games_played"],
        count(&scratch, "SELECT count(*) FROM games")
    );
    assert_eq!(
        scratch.json(&["standings", &id])[0]["standings"],
        tournament["standings"]
    );
}
