//! The statistics against bots of known strength. The manual's figures come from the larger samples of a release
//! build: `cargo test --release -p fairply-competition simulation -- --nocapture`.

use std::{f64::consts::TAU, ops::Range};

use fairply_competition::{NewTournament, Pentanomial, Verdict};
use fairply_games::Rng;
use serde_json::{Value, json};

use crate::arena::{Arena, request, uniform};

const FULL_SAMPLE: bool = !cfg!(debug_assertions);

/// The seeds of a simulation's runs. The ladder's constants were chosen on seeds below 1,000, so these start there.
fn seeds(quick: u64, full: u64) -> Range<u64> {
    1000..1000 + if FULL_SAMPLE { full } else { quick }
}

/// Ratings that average 0, from a normal distribution.
fn true_ratings(seed: u64, bots: usize, deviation: f64) -> Vec<f64> {
    let mut rng = Rng::new(seed);
    let mut normal = || (-2.0 * (1.0 - uniform(&mut rng)).ln()).sqrt() * (TAU * uniform(&mut rng)).cos();
    let elos: Vec<_> = (0..bots).map(|_| deviation * normal()).collect();
    let mean = elos.iter().sum::<f64>() / bots as f64;
    elos.iter().map(|elo| elo - mean).collect()
}

/// Makes the same tournament for any seed and ratings, and checks its rules only once.
fn tournaments(bots: usize, options: Value) -> impl Fn(u64, &[f64]) -> Arena {
    let tournament = request(bots, options).settle(&Default::default(), 0).unwrap();
    move |seed, elos| Arena::of(with_seed(&tournament, seed), elos)
}

fn with_seed(tournament: &NewTournament, seed: u64) -> NewTournament {
    let mut copy = tournament.clone();
    copy.rules.seed = seed;
    copy
}

fn ladders() -> impl Fn(u64, &[f64]) -> Arena {
    let ladder = Arena::ladder("connect4", &[]).tournament;
    move |seed, elos| Arena::ladder_of(with_seed(&ladder, seed), elos)
}

/// For each bot, its rating's error and whether its interval holds the truth.
fn misses(arena: &Arena) -> Vec<(f64, bool)> {
    let rows = arena
        .competition
        .report(&arena.context())
        .standings
        .into_iter()
        .map(|row| {
            let truth = arena.bots[row.bot[1..].parse::<usize>().unwrap()].elo;
            (
                row.elo.unwrap() - truth,
                (row.elo_low.unwrap()..=row.elo_high.unwrap()).contains(&truth),
            )
        });
    rows.collect()
}

fn root_mean_square(errors: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = errors.len() as f64;
    (errors.map(|error| error * error).sum::<f64>() / count).sqrt()
}

pub fn error(arena: &Arena) -> f64 {
    root_mean_square(misses(arena).into_iter().map(|(error, _)| error))
}

fn coverage(what: &str, covered: impl Iterator<Item = bool>) -> f64 {
    let covered: Vec<_> = covered.collect();
    let percent = 100.0 * covered.iter().filter(|&&covered| covered).count() as f64 / covered.len() as f64;
    println!("{what}: {percent:.1}% of {} intervals", covered.len());
    percent
}

fn assert_coverage(what: &str, covered: impl Iterator<Item = bool>) {
    let percent = coverage(what, covered);
    assert!((92.0..=98.0).contains(&percent), "{what}: {percent}%");
}

#[test]
fn pool_intervals_cover_the_truth() {
    for (bots, pairs, runs) in [(2, 50, 600), (8, 10, 150), (32, 5, 30)] {
        let tournament = tournaments(bots, json!({"pairs": pairs}));
        let covered = seeds(runs, 10 * runs).flat_map(|seed| {
            let mut arena = tournament(seed, &true_ratings(seed, bots, 200.0));
            arena.seat_advantage = 60.0;
            arena.play_until(usize::MAX);
            misses(&arena).into_iter().map(|(_, covered)| covered)
        });
        assert_coverage(&format!("round robin of {bots} bots at {pairs} pairs"), covered);
    }
}

#[test]
fn a_duel_covers_the_truth_when_openings_tie_a_pairs_games_together() {
    let tournament = tournaments(2, json!({"pairs": 100}));
    let covered = seeds(600, 6000).map(|seed| {
        let mut arena = tournament(seed, &[0.0; 2]);
        arena.seat_advantage = 60.0;
        arena.opening_bias = 600.0;
        let record = arena.finish().head_to_head.remove(0);
        (record.elo_low.unwrap()..=record.elo_high.unwrap()).contains(&0.0)
    });
    assert_coverage("duel of 100 pairs on lopsided openings", covered);
}

#[test]
fn a_ladder_matches_round_robin_in_six_tenths_of_the_games_with_honest_intervals() {
    const GAMES: usize = 3968;
    let round_robin = tournaments(32, json!({"pairs": 4}));
    let ladder = ladders();
    let mut planned = Vec::new();
    let mut chosen = Vec::new();
    for seed in seeds(12, 1000) {
        let elos = true_ratings(seed, 32, 400.0);
        let mut arena = round_robin(seed, &elos);
        assert_eq!(arena.finish().games_played, GAMES as u64);
        planned.extend(misses(&arena));
        let mut arena = ladder(seed, &elos);
        arena.play_until(GAMES * 6 / 10);
        chosen.extend(misses(&arena));
    }
    let [planned_error, chosen_error] =
        [&planned, &chosen].map(|misses| root_mean_square(misses.iter().map(|(error, _)| *error)));
    println!("RMSE: round robin {planned_error:.1}; ladder {chosen_error:.1} in 60% of its games");
    // The quick sample's ratio is only good to about a tenth. Pairing that ignored ratings would give 1.3.
    assert!(chosen_error / planned_error <= if FULL_SAMPLE { 1.0 } else { 1.12 });
    assert_coverage("ladder of 32 bots", chosen.into_iter().map(|(_, covered)| covered));
}

#[test]
fn a_sequential_test_errs_about_as_often_as_it_says() {
    let tournament = tournaments(2, json!({"opening_plies": 8, "sprt": {"elo0": 0, "elo1": 50}}));
    for (gap, wrong) in [(0.0, Verdict::H1), (50.0, Verdict::H0)] {
        let tests: Vec<_> = seeds(400, 4000)
            .map(|seed| tournament(seed, &[gap, 0.0]).finish().sprt.unwrap())
            .collect();
        let percent =
            100.0 * tests.iter().filter(|test| test.verdict == Some(wrong)).count() as f64 / tests.len() as f64;
        let pairs = tests.iter().map(|test| test.pairs).sum::<u64>() / tests.len() as u64;
        println!("test of [0, 50] at a true gap of {gap}: {percent:.1}% wrong, {pairs} pairs on average");
        assert!((2.0..=8.0).contains(&percent), "{percent}% wrong at a gap of {gap}");
    }
}

#[test]
fn small_pools_cover_the_truth_without_draws() {
    for bots in [2, 3, 4] {
        for pairs in [5, 10, 20] {
            let tournament = tournaments(bots, json!({"pairs": pairs}));
            let covered = seeds(300, 10_000).flat_map(|seed| {
                let mut arena = tournament(seed, &vec![0.0; bots]);
                arena.draw_rate = 0.0;
                arena.play_until(usize::MAX);
                misses(&arena).into_iter().map(|(_, covered)| covered)
            });
            let percent = coverage(&format!("{bots} equal bots at {pairs} pairs"), covered);
            assert!(
                percent >= if FULL_SAMPLE { 94.0 } else { 92.0 },
                "{bots} bots at {pairs} pairs: {percent}%"
            );
        }
    }
}

/// The exact chance that `pairs` pairs between equal bots, in a game without draws, show one to be the stronger.
fn false_verdicts(pairs: u64) -> f64 {
    let factorial = |number: u64| (1..=number).map(|factor| factor as f64).product::<f64>();
    let mut chance = 0.0;
    for won in 0..=pairs {
        for lost in 0..=pairs - won {
            let split = pairs - won - lost;
            let result = Pentanomial([lost, 0, split, 0, won]).compare().unwrap();
            if result.score_low > 0.5 || result.score_high < 0.5 {
                let orders = factorial(pairs) / (factorial(won) * factorial(lost) * factorial(split));
                chance += orders * 0.25f64.powi((won + lost) as i32) * 0.5f64.powi(split as i32);
            }
        }
    }
    chance
}

#[test]
fn equal_bots_are_called_different_about_one_time_in_twenty_at_any_length() {
    assert_eq!(false_verdicts(1), 0.0);
    assert!((false_verdicts(10) - 0.053).abs() < 0.0005, "{}", false_verdicts(10));
    for pairs in 2..=60 {
        let percent = 100.0 * false_verdicts(pairs);
        println!("equal bots are called different after {pairs} pairs: {percent:.1}%");
        assert!(percent < 6.5, "{percent}% at {pairs} pairs");
    }
}
