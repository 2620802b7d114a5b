//! The statistics against values worked out by other programs.

use std::collections::HashMap;

use fairply_competition::{Anchor, PairTable, Pentanomial, Pool, Sprt, SprtModel};
use fairply_games::{Outcome, Seat};
use fairply_protocol::Player;
use serde_json::Value;

#[test]
fn two_bots_and_both_tests_match_every_vector() {
    let mut lines = include_str!("../vectors/pentanomial.tsv")
        .lines()
        .map(|line| line.split('\t'));
    let header: Vec<_> = lines.next().unwrap().collect();
    let rows: Vec<HashMap<_, _>> = lines.map(|cells| header.iter().copied().zip(cells).collect()).collect();
    assert!(rows.len() > 20);
    for row in rows {
        let pairs = Pentanomial(["n0", "n1", "n2", "n3", "n4"].map(|count| row[count].parse().unwrap()));
        let llr = |model, [elo0, elo1]: [&str; 2]| {
            let [elo0, elo1] = [elo0, elo1].map(|column| row[column].parse().unwrap());
            Some(
                Sprt {
                    elo0,
                    elo1,
                    alpha: 0.05,
                    beta: 0.05,
                    model,
                }
                .llr(pairs),
            )
        };
        let it = pairs.compare();
        assert_eq!(it.map(|it| it.floored), row["floored"].parse().ok(), "{}", row["name"]);
        for (column, got) in [
            ("score", it.map(|it| it.score)),
            ("score_low", it.map(|it| it.score_low)),
            ("score_high", it.map(|it| it.score_high)),
            ("elo", it.map(|it| it.elo)),
            ("elo_low", it.map(|it| it.elo_low)),
            ("elo_high", it.map(|it| it.elo_high)),
            ("nelo", it.map(|it| it.nelo)),
            ("nelo_low", it.map(|it| it.nelo_low)),
            ("nelo_high", it.map(|it| it.nelo_high)),
            ("los", it.map(|it| it.los)),
            ("llr_logistic", llr(SprtModel::Logistic, ["elo0", "elo1"])),
            ("llr_normalized", llr(SprtModel::Normalized, ["nelo0", "nelo1"])),
        ] {
            let agrees = match (got, row[column].parse::<f64>()) {
                (Some(got), Ok(expected)) => (got - expected).abs() <= 1e-4 + 1e-6 * expected.abs(),
                (got, _) => got.is_none() && row[column] == "null",
            };
            assert!(agrees, "{} {column}: {got:?}, not {}", row["name"], row[column]);
        }
    }
}

fn player(name: &Value) -> Player {
    name.as_str().unwrap().parse().unwrap()
}

#[test]
fn pool_ratings_match_every_vector() {
    let vectors: Value = serde_json::from_str(include_str!("../vectors/ratings.json")).unwrap();
    let vectors = vectors["pools"].as_array().unwrap();
    assert!(vectors.len() > 4);
    for vector in vectors {
        let name = &vector["name"];
        let expected = &vector["expected"];
        let mut pool = Pool::default();
        for pairing in vector["pairings"].as_array().unwrap() {
            let table = serde_json::from_value(pairing["counts"].clone()).unwrap();
            pool.add_table(&player(&pairing["a"]), &player(&pairing["b"]), table);
        }
        let anchor = vector["anchor"].as_object().map(|it| Anchor {
            bot: player(&it["bot"]),
            elo: it["elo"].as_f64().unwrap(),
        });
        let list = pool.report(anchor.as_ref());
        let check = |got: [f64; 3], expected: &Value| {
            for (got, field) in got.into_iter().zip(["elo", "low", "high"]) {
                assert!(
                    (got - expected[field].as_f64().unwrap()).abs() < 0.01,
                    "{name}: {field} {got} in {expected}"
                );
            }
        };
        assert_eq!(
            list.ratings.len(),
            expected["bots"].as_object().unwrap().len(),
            "{name}"
        );
        for row in &list.ratings {
            let expected = &expected["bots"][&row.bot];
            check([row.elo, row.elo_low, row.elo_high].map(Option::unwrap), expected);
            assert!(
                expected["pairs"] == row.pairs && expected["group"] == row.group,
                "{name}: {row:?}"
            );
        }
        let seat = list.seat_advantage.unwrap();
        check([seat.value, seat.low, seat.high], &expected["seat"]);
        assert!(
            expected["connected"] == list.connected && expected["separated"] == list.separated,
            "{name}"
        );
        assert_eq!(
            list.warnings.len(),
            usize::from(!list.connected) + usize::from(list.separated),
            "{name}"
        );
    }
}

#[test]
fn a_pool_counts_each_opening_once_for_each_two_bots_whoever_began() {
    let [ash, birch, cedar] = ["ash", "birch", "cedar"].map(|name| name.parse::<Player>().unwrap());
    let first = Outcome::Win(Seat::First);
    let second = Outcome::Win(Seat::Second);
    let mut pool = Pool::default();
    pool.add(&ash, &birch, first, second, 7, false);
    pool.add(&birch, &"ASH".parse().unwrap(), first, second, 7, false);
    pool.add(&cedar, &ash, second, first, 7, false);
    pool.add(&cedar, &ash, second, first, 7, true);
    let list = pool.report(Some(&"ash=1500".parse().unwrap()));
    let rows: Vec<_> = list.ratings.iter().map(|row| (row.bot.as_str(), row.pairs)).collect();
    assert_eq!(rows, [("ash", 3), ("birch", 1), ("cedar", 2)]);
    assert_eq!(
        (list.pairs, list.repeats, list.ratings[0].elo_low),
        (3, 1, Some(1500.0))
    );
    assert!(Pool::default().report(None).ratings.is_empty());
}

#[test]
fn an_anchor_is_split_at_its_last_equals_sign() {
    let anchor: Anchor = "alphabeta:depth=6=-12.5".parse().unwrap();
    assert_eq!((anchor.bot.as_str(), anchor.elo), ("alphabeta:depth=6", -12.5));
    for text in ["ash", "=5", "ash=", "ash=nan", "ash=inf", "ash=1e9"] {
        assert!(text.parse::<Anchor>().is_err(), "{text}");
    }
}

#[test]
fn groups_that_never_met_are_ranked_apart() {
    let mut pool = Pool::default();
    for (a, b, won, lost) in [("ash", "birch", 9, 1), ("x", "y", 6, 4), ("y", "z", 6, 4)] {
        let table = PairTable([[lost, 0, 0], [0; 3], [0, 0, won]]);
        pool.add_table(&a.parse().unwrap(), &b.parse().unwrap(), table);
    }
    let list = pool.report(None);
    let rows: Vec<_> = list.ratings.iter().map(|row| (row.rank, row.bot.as_str())).collect();
    assert_eq!(rows, [(1, "x"), (2, "y"), (3, "z"), (1, "ash"), (2, "birch")]);
}
