//! Referees in Python, against results that are known.

use serde_json::Value;

use super::{example, python, run_args};
use crate::support::Scratch;

/// `python3 kuhn_bot.py king` bets or calls with the king only, and with any other word it always bets.
const KUHN_BOT: &str = r#"import json, sys
print(json.dumps({"type": "hello", "protocol": 1, "name": sys.argv[1]}), flush=True)
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "turn":
        move = "bet" if sys.argv[1] != "king" or m["state"]["card"] == "K" else "pass"
        print(json.dumps({"type": "move", "game_id": m["game_id"], "ply": m["ply"], "move": move}), flush=True)
"#;

/// Its move depends on nothing but its name and the position, so it plays alike under any rules that are alike.
const NIM_BOT: &str = r#"import json, random, sys
print(json.dumps({"type": "hello", "protocol": 1, "name": sys.argv[1]}), flush=True)
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "turn":
        dice = random.Random(sys.argv[1] + str(m["state"]))
        move = dice.choice(m["legal"]) if dice.random() > 0.02 else "9:9"
        print(json.dumps({"type": "move", "game_id": m["game_id"], "ply": m["ply"], "move": move}), flush=True)
"#;

#[test]
#[ignore = "needs python3"]
fn nim_as_a_referee_plays_the_same_openings_to_the_same_results_as_the_compiled_nim() {
    let referee = python("bot-sdk/python/tests/nim_referee.py");
    for options in ["heaps=3-4-5,misere=true", "heaps=9-9-9,max_plies=7"] {
        let [own, compiled] = ["pynim", "nim"].map(|name| {
            let scratch = Scratch::new();
            scratch.write("bot.py", NIM_BOT);
            let flags = format!("--game {name}:{options} --pairs 40 --seed 3 --concurrency 4");
            let bots = ["python3 bot.py a", "python3 bot.py b"];
            let tournament = scratch.json(&run_args(&referee, &flags, &bots)).remove(0);
            let games = scratch.sql("SELECT bot0, moves, opening_plies, result, reason FROM games ORDER BY 1, 2");
            (games, tournament["head_to_head"].clone())
        });
        assert_eq!(own.0.len(), 80);
        assert_eq!(own, compiled, "{options}");
    }
}

/// Asserts that the mean score in each `group` of the placings is within four standard errors of what is `exact`.
#[track_caller]
fn assert_means(scratch: &Scratch, group: &str, exact: &[f64]) {
    let rows = scratch.sql(&format!(
        "SELECT avg(score) AS mean, (avg(score * score) - avg(score) * avg(score)) / count(*) AS variance
         FROM placings GROUP BY {group} ORDER BY {group}"
    ));
    assert_eq!(rows.len(), exact.len());
    for (row, exact) in rows.iter().zip(exact) {
        let [mean, variance] = ["mean", "variance"].map(|column| row[column].as_f64().unwrap());
        assert!(
            variance.sqrt() < 0.035 && (mean - exact).abs() < 4.0 * variance.sqrt(),
            "{rows:?}"
        );
    }
}

/// The seed is fixed, so every run plays the same hands.
fn kuhn(flags: &str, bots: &[&str]) -> (Scratch, Value) {
    let scratch = Scratch::new();
    scratch.write("kuhn_bot.py", KUHN_BOT);
    let flags = format!("{flags} --seed 1 --concurrency 16");
    let tournament = scratch.json(&run_args(&example("kuhn"), &flags, bots)).remove(0);
    (scratch, tournament)
}

#[test]
#[ignore = "needs python3"]
fn random_players_get_the_exact_value_of_each_seat_in_kuhn_poker() {
    let (scratch, _) = kuhn("--sets 2000", &["a=random", "b=random"]);
    assert_means(&scratch, "seat", &[1.0 / 8.0, -1.0 / 8.0]);
    let (scratch, _) = kuhn("--game kuhn:seats=3 --sets 700", &["a=random", "b=random", "c=random"]);
    assert_means(&scratch, "seat", &[15.0 / 64.0, -3.0 / 64.0, -3.0 / 16.0]);
}

#[test]
#[ignore = "needs python3"]
fn kuhn_poker_is_rated_by_chips_and_not_by_hands() {
    let (scratch, _) = kuhn("--sets 1500", &["python3 kuhn_bot.py always", "random"]);
    assert_means(&scratch, "bot", &[3.0 / 8.0, -3.0 / 8.0]);

    let (scratch, tournament) = kuhn(
        "--sets 1500",
        &["python3 kuhn_bot.py always", "python3 kuhn_bot.py king"],
    );
    assert_means(&scratch, "bot", &[0.0, 0.0]);
    let hands = scratch.sql("SELECT avg(place = 1) AS won FROM placings WHERE bot = 'always'");
    assert!(
        (hands[0]["won"].as_f64().unwrap() - 2.0 / 3.0).abs() < 0.035,
        "{hands:?}"
    );
    for row in tournament["standings"].as_array().unwrap() {
        assert!(
            row["elo"].is_null() && row["rating"].as_f64().unwrap().abs() < 0.12,
            "{row}"
        );
    }
}

#[test]
#[ignore = "needs python3"]
fn a_duplicate_set_has_one_deal_and_any_other_has_one_for_each_game() {
    for (flag, deals) in [("--duplicate", 5), ("", 10)] {
        let (scratch, _) = kuhn(&format!("--sets 5 {flag}"), &["a=random", "b=random"]);
        let games = scratch.json(&["history"]);
        let deal = |game: &Value| scratch.json(&["show", game["id"].as_str().unwrap()])[0]["deal"].clone();
        let all = Vec::from_iter(games.iter().map(deal));
        let distinct = |key| std::collections::HashSet::<_>::from_iter(all.iter().map(|deal| deal[key].as_u64())).len();
        assert_eq!((distinct("seed"), distinct("secret")), (5, deals));
    }
}
