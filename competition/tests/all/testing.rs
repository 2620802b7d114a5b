//! What helps a bot's author along: the forecast of a test, doubts about its openings, and the gaps between challengers.

use fairply_competition::{PairScore, ReportContext, Tournament};
use fairply_games::Seat;
use serde_json::json;

use crate::arena::{Arena, warns};

#[test]
fn the_forecast_of_a_test_is_near_its_mean_length() {
    for (gap, model) in [(0.0, "logistic"), (30.0, "normalized"), (150.0, "logistic")] {
        let (mut foreseen, mut played) = (0, 0);
        for seed in 0..25 {
            let sprt = json!({"elo0": 0, "elo1": 50, "model": model});
            let mut arena = Arena::new(&[gap, 0.0], json!({"seed": seed, "opening_plies": 8, "sprt": sprt}));
            arena.play_until(18);
            assert_eq!(arena.report().likely_games_left(), None);
            arena.play_until(40);
            foreseen += arena.report().likely_games_left().unwrap();
            played += arena.finish().games_played.saturating_sub(40);
        }
        let ratio = foreseen as f64 / played as f64;
        println!("gap {gap}: the forecast is {ratio:.2} times the games that were left");
        assert!((0.33..3.0).contains(&ratio), "gap {gap}: {ratio}");
    }
}

#[test]
fn openings_are_blamed_only_when_they_decide_more_pairs_than_chance_would() {
    let blamed = |bias: f64| {
        let is_blamed = |&seed: &u64| {
            let mut arena = Arena::new(&[0.0; 2], json!({"seed": seed, "pairs": 100}));
            (arena.opening_bias, arena.draw_rate, arena.seat_advantage) = (bias, 0.0, 0.0);
            warns(&arena.finish(), "the openings decide most pairs")
        };
        (0..40).filter(is_blamed).count()
    };
    assert!(blamed(0.0) <= 3);
    assert_eq!(blamed(800.0), 40);
}

/// The report with the pairs that a store would read for it.
fn with_pair_scores(arena: &Arena) -> Tournament {
    let advantage = |game: &crate::arena::Game| {
        let seat = Seat::BOTH[usize::from(game.played.leg)];
        f64::from(game.outcome.unwrap().value_for(seat)) / 4.0
    };
    let mut games = Vec::from_iter(&arena.games);
    games.sort_by_key(|game| game.played.key);
    let score = |pair: &[&crate::arena::Game]| PairScore {
        pairing: pair[0].played.key.pairing,
        number: pair[0].played.key.number,
        advantage: advantage(pair[0]) + advantage(pair[1]),
    };
    arena.competition.report(&ReportContext {
        pair_scores: games.chunks(2).map(score).collect(),
        ..arena.context()
    })
}

#[test]
fn the_gap_between_two_challengers_has_an_honest_interval() {
    const RUNS: u64 = 300;
    let contains_the_truth = |&seed: &u64| {
        let options = json!({"seed": seed, "format": "gauntlet", "challengers": 2, "pairs": 20});
        let mut arena = Arena::new(&[80.0, 0.0, -200.0, 50.0, 250.0], options);
        arena.finish();
        let report = with_pair_scores(&arena);
        let [found] = &report.challenger_gaps[..] else {
            panic!("{report:?}")
        };
        assert_eq!(found.pairs, 60);
        let truth = if found.a == "b0" { 80.0 } else { -80.0 };
        (found.elo_low.unwrap()..found.elo_high.unwrap()).contains(&truth)
    };
    let share = (0..RUNS).filter(contains_the_truth).count() as f64 / RUNS as f64;
    println!("{share:.3} of the intervals contain the true gap");
    assert!((0.92..0.985).contains(&share), "{share}");
}

#[test]
fn among_many_challengers_each_is_compared_with_the_best() {
    for (challengers, gaps) in [(10, 45), (11, 10)] {
        let options = json!({"format": "gauntlet", "challengers": challengers, "pairs": 5});
        let mut arena = Arena::new(&[0.0; 12], options);
        arena.finish();
        assert_eq!(with_pair_scores(&arena).challenger_gaps.len(), gaps);
    }
}
