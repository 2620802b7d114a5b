//! A sequential test stops when it should, on the same pair however its games were run.

use fairply_competition::{Verdict, sprt_path};
use fairply_games::{Outcome, Rng, Seat};
use serde_json::{Value, json};

use crate::arena::{Arena, warns};

fn test(mut options: Value) -> Value {
    options["sprt"] = json!({"elo0": 0, "elo1": 50});
    options
}

#[test]
fn the_verdict_falls_on_the_same_pair_at_any_concurrency_and_through_kills() {
    for seed in 0..6 {
        let options = test(json!({"seed": seed, "opening_plies": 8}));
        let expected = Arena::new(&[25.0, 0.0], options.clone()).finish();
        assert_eq!(expected.games_played, 2 * expected.sprt.unwrap().pairs);
        let mut arena = Arena::new(&[25.0, 0.0], options).with_slots(16);
        let mut rng = Rng::new(seed);
        while arena.step() {
            if rng.below(40) == 0 {
                arena.kill_and_restore();
            }
        }
        let report = arena.finish();
        assert!(report.sprt.unwrap().verdict.is_some() && report.games_played.is_multiple_of(2));
        assert_eq!(report.sprt, expected.sprt, "seed {seed}");
    }
}

#[test]
fn a_test_is_inconclusive_at_its_cap_or_its_last_opening() {
    let seat_wins = |_, number| {
        if number % 4 == 0 {
            Outcome::Draw
        } else {
            Outcome::Win(Seat::First)
        }
    };
    let capped = Arena::new(&[0.0; 2], test(json!({"pairs": 3})))
        .with_slots(8)
        .judged(seat_wins)
        .finish();
    let mut arena = Arena::new(&[0.0; 2], test(json!({"opening_plies": 1})))
        .with_slots(16)
        .judged(seat_wins);
    arena.finish();
    arena.kill_and_restore();
    let run_out = arena.finish();
    for (report, games) in [(&capped, 6), (&run_out, 14)] {
        assert_eq!((report.games_played, report.sprt.unwrap().verdict), (games, None));
        assert!(report.summary.contains("inconclusive"), "{}", report.summary);
    }
    assert!(warns(&run_out, "only 7 distinct openings at 1 ply") && !warns(&capped, "distinct"));
}

#[test]
fn count_repeats_lets_a_test_go_past_its_last_opening() {
    let report = Arena::new(&[300.0, 0.0], test(json!({"opening_plies": 0, "count_repeats": true}))).finish();
    assert_eq!(report.sprt.unwrap().verdict, Some(Verdict::H1));
}

#[test]
fn the_plotted_path_ends_where_the_test_did() {
    let mut arena = Arena::new(&[25.0, 0.0], test(json!({})));
    let sprt = arena.finish().sprt.unwrap();
    let half_points = |game: &crate::arena::Game| {
        game.outcome
            .unwrap()
            .value_for(Seat::BOTH[usize::from(game.played.leg)])
            + 1
    };
    let pairs = arena
        .games
        .chunks(2)
        .map(|pair| f64::from(pair.iter().map(half_points).sum::<i32>() - 2) / 4.0);
    for at_most in [2, 10, 100_000] {
        let path = sprt_path(arena.competition.rules(), pairs.clone().chain([0.0; 3]), at_most);
        assert!(path.len() <= at_most);
        assert_eq!((path[0], path[path.len() - 1]), ((0, 0.0), (sprt.pairs, sprt.llr)));
    }
}
