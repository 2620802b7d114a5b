//! Ratings and tests where sets have no pentanomial, against bots of known strength.

use fairply_competition::{Interval, Pool, Tournament, Verdict};
use fairply_games::Rng;
use fairply_protocol::Player;
use serde_json::json;

use crate::{
    arena::{through_json, uniform, warns},
    table_arena::{ELO, TableArena, seated},
};

/// The strengths, or seat advantages, of one simulation: up to `reach` either way, with a mean of 0.
fn spread(rng: &mut Rng, count: usize, reach: f64) -> Vec<f64> {
    let drawn = Vec::from_iter((0..count).map(|_| reach * (2.0 * uniform(rng) - 1.0)));
    let mean = drawn.iter().sum::<f64>() / count as f64;
    drawn.iter().map(|value| value - mean).collect()
}

/// The shares of the bots' and of the seats' intervals that hold the truth, after the first `sets` of a round robin.
fn coverage(bots: usize, seats: usize, rank_by: &str, sets: usize, runs: u64) -> [f64; 2] {
    let unit = if rank_by == "place" { ELO } else { 1.0 };
    let pairs = (sets * seats * (seats - 1)).div_ceil(bots * (bots - 1)).min(sets);
    let mut covered = [0; 2];
    for seed in 0..runs {
        let rng = &mut Rng::new(seed);
        let mut arena = TableArena::new(
            seats,
            rank_by,
            &spread(rng, bots, 1.0),
            json!({"seed": seed, "pairs": pairs}),
        );
        arena.seat_advantages = spread(rng, seats, 0.3);
        arena.play_until(sets * fairply_competition::games_in_a_set(seats));
        let report = arena.report();
        for row in &report.standings {
            let Interval { low, high, .. } = row.interval().unwrap();
            covered[0] +=
                u32::from((low..high).contains(&(unit * arena.strengths[row.bot[1..].parse::<usize>().unwrap()])));
        }
        for (seat, truth) in report.seat_advantages.iter().zip(&arena.seat_advantages) {
            covered[1] += u32::from((seat.low..seat.high).contains(&(unit * truth)));
        }
    }
    [(covered[0], bots), (covered[1], seats)].map(|(covered, each)| f64::from(covered) / (each as u64 * runs) as f64)
}

fn assert_coverage(rank_by: &str) {
    let cases = [
        (8, 3, 20, 400),
        (8, 4, 20, 400),
        (8, 8, 20, 300),
        (12, 8, 20, 200),
        (2, 4, 20, 1500),
        (8, 3, 100, 200),
        (8, 4, 100, 200),
        (8, 8, 100, 150),
    ];
    let measured = cases.map(|(bots, seats, sets, runs)| {
        let [ratings, of_seats] = coverage(bots, seats, rank_by, sets, runs);
        println!("{rank_by}, {bots} bots, {seats} seats, {sets} sets, {runs} runs: {ratings:.3}, seats {of_seats:.3}");
        ratings
    });
    assert!(
        measured.iter().all(|share| (0.93..=0.97).contains(share)),
        "{measured:?}"
    );
}

#[test]
fn intervals_by_place_hold_the_truth_95_times_in_100() {
    assert_coverage("place");
}

#[test]
fn intervals_by_score_hold_the_truth_95_times_in_100() {
    assert_coverage("score");
}

#[test]
fn the_sequential_test_keeps_its_error_rates() {
    const RUNS: u64 = 500;
    let t1 = 60.0 * std::f64::consts::SQRT_2 / (2.0 * ELO);
    for (seats, rank_by) in [(2, "score"), (4, "place")] {
        for (t, wrong) in [(0.0, Verdict::H1), (t1, Verdict::H0)] {
            let mut errors = 0;
            for seed in 0..RUNS {
                let mut arena = TableArena::new(seats, rank_by, &[0.0; 2], json!({"sprt": {"elo0": 0, "elo1": 60}}));
                arena.judge = Some(Box::new(move |bots, number| {
                    let luck = uniform(&mut Rng::new(seed << 32 | number));
                    // Either way, a set's advantage has the mean `t` times its standard deviation.
                    let advantage = match rank_by {
                        "score" => t + (luck - 0.5) * 12f64.sqrt(),
                        _ => (1.0 + t / t.hypot(1.0)) / 2.0 - luck,
                    };
                    Vec::from_iter(bots.iter().map(|&bot| if bot == 0 { advantage } else { 0.0 }))
                }));
                arena.play_until(usize::MAX);
                let test = arena.report().sprt.unwrap();
                assert!(test.pairs >= 30);
                errors += u64::from(test.verdict.unwrap() == wrong);
            }
            println!("{rank_by}, {seats} seats: {wrong} was wrongly accepted in {errors} of {RUNS}");
            assert!((5..=35).contains(&errors), "{rank_by}: {errors}");
        }
    }
}

#[test]
fn a_test_ends_for_a_bot_that_wins_every_set_alike() {
    let mut arena = TableArena::new(4, "place", &[100.0, 0.0], json!({"sprt": {"elo0": 0, "elo1": 20}}));
    let report = arena.finish();
    let test = report.sprt.unwrap();
    assert!(test.verdict == Some(Verdict::H1) && test.pairs < 100, "{test:?}");
    assert!(
        report.summary.contains("sets, so b0 is stronger than b1"),
        "{}",
        report.summary
    );
    assert!(warns(&report, "b1 has taken no points from b0 in the counted sets"));
}

#[test]
fn a_bot_that_is_always_first_is_stronger_by_at_least_a_bound() {
    for (strengths, words) in [
        (&[0.0, 100.0][..], "b1 is stronger than b0: at least +"),
        (&[0.0, 100.0, 0.0, 0.0], "b1 wins, and is rated clearly above b"),
    ] {
        let summary = TableArena::new(4, "place", strengths, json!({"pairs": 10}))
            .finish()
            .summary;
        assert!(summary.starts_with(words), "{summary}");
    }
}

#[test]
fn no_results_give_an_interval_without_width_or_end() {
    let check = |report: &Tournament| {
        assert_eq!(&through_json(report), report);
        let gaps = report.head_to_head.iter().map(|record| record.gap());
        for interval in report.standings.iter().map(|row| row.interval()).chain(gaps).flatten() {
            assert!(interval.low < interval.high && interval.high.is_finite(), "{report:?}");
        }
        assert!(report.seat_advantages.iter().all(|seat| seat.low < seat.high));
    };
    for rank_by in ["place", "score"] {
        for (bots, seats) in [(2, 3), (7, 3), (9, 4), (16, 16)] {
            for step in [0.0, 1e-9, 1.0, 1e300] {
                let mut arena = TableArena::new(seats, rank_by, &vec![0.0; bots], json!({"pairs": 3}));
                arena.judge = Some(Box::new(move |bots, _| {
                    Vec::from_iter(bots.iter().map(|&bot| step * bot as f64))
                }));
                for sets in [1, 2, 5] {
                    arena.play_until(sets * fairply_competition::games_in_a_set(seats));
                    check(&arena.report());
                }
                check(&arena.finish());
            }
        }
    }
}

#[test]
fn a_pool_of_the_same_sets_gives_the_tournaments_ratings() {
    for rank_by in ["place", "score"] {
        let mut arena = TableArena::new(4, rank_by, &[0.0, 0.2, 0.4, 0.6, 0.8, 1.0], json!({}));
        let report = arena.finish();
        let players: Vec<&Player> = arena.competition.entrants().iter().map(|it| &it.player).collect();
        let mut pool = Pool::new(report.scoring());
        for set in arena.sets() {
            let games = arena.games.iter().filter(|(_, game)| game.key == set.key);
            let games = Vec::from_iter(games.map(|(_, game)| {
                let bots = seated(set, game.leg).into_iter().map(|bot| players[bot]);
                Vec::from_iter(bots.zip(game.seats.iter().copied()))
            }));
            pool.add_set(&games, Some(set.draw));
            pool.add_set(&games, Some(set.draw));
        }
        let list = pool.report(None);
        assert_eq!([list.pairs, list.repeats], [arena.sets().count() as u64; 2]);
        for (row, expected) in list.ratings.iter().zip(&report.standings) {
            let off = row.interval().low - expected.interval().unwrap().low;
            assert!(
                row.bot == expected.bot && off.abs() < 1e-4,
                "{row:?} is not {expected:?}"
            );
        }
        let anchored = pool.report(Some(&"b0=7".parse().unwrap()));
        let anchor = anchored.ratings.iter().find(|row| row.bot == "b0").unwrap().interval();
        assert_eq!([anchor.low, anchor.high], [7.0; 2]);
    }
}
