//! What a report says.

use std::time::Instant;

use fairply_competition::{AttemptScore, Presence, ReportContext, Tournament, Verdict};
use fairply_games::{Outcome, Seat};
use fairply_protocol::Reason;
use serde_json::json;

use crate::arena::{Arena, order, recorded, warns};

/// A duel in which the first bot takes these half-points in its pairs, over and over.
fn duel(half_points: &'static [u8], options: serde_json::Value) -> Arena {
    Arena::new(&[0.0; 2], options).judged(|[first, _], number| {
        match (half_points[number as usize % half_points.len()], first) {
            (4, 0) | (0, 1) => Outcome::Win(Seat::First),
            (4, _) | (0, _) => Outcome::Win(Seat::Second),
            _ => Outcome::Draw,
        }
    })
}

/// Reading a report back from JSON has shown already that it holds no NaN and no infinity.
fn assert_wide_intervals(report: &Tournament) {
    let standings = report.standings.iter().map(|row| (row.elo_low, row.elo_high));
    for (low, high) in standings.chain(
        report
            .head_to_head
            .iter()
            .map(|record| (record.elo_low, record.elo_high)),
    ) {
        assert!(high.unwrap() - low.unwrap() > 1.0, "{report:?}");
    }
}

#[test]
fn lopsided_scores_give_finite_figures_and_intervals_with_width() {
    for (half_points, pairs, verdict) in [
        (&[4], 100, Some(Verdict::H1)),
        (&[0], 100, Some(Verdict::H0)),
        (&[2], 100, Some(Verdict::H0)),
        (&[4], 1, None),
        (&[2], 1, None),
    ] {
        assert_wide_intervals(&duel(half_points, json!({"pairs": pairs})).finish());
        let mut arena = duel(half_points, json!({"pairs": pairs, "sprt": {"elo0": 0, "elo1": 20}}));
        let empty = arena.report();
        assert!(empty.standings.iter().all(|row| row.elo.is_none()) && empty.sprt.unwrap().llr == 0.0);
        let report = arena.finish();
        assert_wide_intervals(&report);
        assert_eq!(
            report.sprt.unwrap().verdict,
            verdict,
            "{half_points:?} in {pairs} pairs"
        );
    }
}

#[test]
fn the_widest_tests_reach_the_right_verdict_on_lopsided_scores() {
    for (model, limit) in [("logistic", 400), ("normalized", 100)] {
        for (elo0, elo1) in [(-limit, limit), (limit / 2, limit), (-limit, -limit / 2)] {
            let options = json!({"opening_plies": 8, "sprt": {"elo0": elo0, "elo1": elo1, "model": model}});
            for (half_points, verdict) in [(&[4], Verdict::H1), (&[0], Verdict::H0)] {
                assert_eq!(
                    duel(half_points, options.clone()).finish().sprt.unwrap().verdict,
                    Some(verdict),
                    "{options}"
                );
            }
        }
    }
}

#[test]
fn a_duel_ends_with_a_plain_sentence() {
    let summary = |half_points, pairs| duel(half_points, json!({"pairs": pairs})).finish().summary;
    assert_eq!(summary(&[4], 100), "b0 is stronger than b1: at least +738 Elo");
    assert_eq!(summary(&[4], 1), "too close to call: 1 pair cannot tell b0 from b1");
    assert_eq!(summary(&[4], 2), "too close to call: 2 pairs cannot tell b0 from b1");
    assert_eq!(
        summary(&[2], 100),
        "too close to call: b0 and b1 are level at 0 Elo (-10 to 10)"
    );
    // A share of 0.75 with a variance of 1/16, so 0.75 ± 1.984 × √(1/16/99).
    assert_eq!(summary(&[0, 2], 100), "b1 is stronger than b0: +191 Elo (147 to 241)");
    // A share of 0.6 with a variance of 0.24 takes 1.985² × 0.24 / 0.1² + 1 = 95.6 pairs.
    assert_eq!(
        summary(&[4, 0, 4, 0, 4], 20),
        "too close to call: b0 leads by +70 Elo (-96 to 282), and about 76 more pairs would settle a gap this size"
    );
}

#[test]
fn a_larger_field_ends_with_how_sure_its_winner_is() {
    let summary = |elos: &[f64], options| Arena::new(elos, options).finish().summary;
    let clear = summary(&[400.0, 0.0, 0.0], json!({"pairs": 30}));
    assert!(
        clear.starts_with("b0 wins, and is stronger than b")
            && clear.contains("% of the points in their games")
            && !clear.contains("Elo"),
        "{clear}"
    );
    let close = summary(&[0.0; 3], json!({"pairs": 31}));
    assert!(close.contains("wins, but it is too close to call against"), "{close}");
    // The challengers never meet, and a hopeless opponent makes each one's own interval far wider than their gap's.
    let apart = summary(
        &[200.0, 0.0, 100.0, -5000.0],
        json!({"format": "gauntlet", "challengers": 2, "pairs": 100}),
    );
    assert!(
        apart.starts_with("b0 did best of the challengers, and is rated clearly above b1: +"),
        "{apart}"
    );
    let drawn = Arena::new(&[0.0; 3], json!({})).judged(|_, _| Outcome::Draw).finish();
    assert_eq!(drawn.summary, "too close to call: b0, b1 and b2 are level at the top");
}

#[test]
fn a_gap_that_no_game_measures_is_named() {
    for (weak, warning) in [
        (
            &[0][..],
            "b0 has taken no points from b1, b2 and b3 in the counted pairs",
        ),
        (&[3], "b3 has taken no points from b0, b1 and b2 in the counted pairs"),
        (&[1, 2], "b1 and b2 have taken no points from b3 in the counted pairs"),
    ] {
        let mut arena =
            Arena::new(&[0.0; 4], json!({})).judged(|seats, _| match seats.map(|bot| weak.contains(&bot)) {
                [true, false] => Outcome::Win(Seat::Second),
                [false, true] => Outcome::Win(Seat::First),
                _ => Outcome::Draw,
            });
        let report = arena.finish();
        assert!(report.separated && warns(&report, warning), "{:?}", report.warnings);
    }
}

#[test]
fn an_anchor_moves_the_scale_and_an_unknown_one_is_named() {
    let mut arena = Arena::new(&[100.0, 0.0, -100.0], json!({"pairs": 50}));
    let plain = arena.finish();
    let anchored = |anchor: &str| {
        arena.competition.report(&ReportContext {
            anchor: anchor.parse().ok(),
            ..arena.context()
        })
    };
    let moved = anchored("B2=1000");
    assert_eq!(
        (moved.standings[2].elo_low, moved.standings[2].elo_high),
        (Some(1000.0), Some(1000.0))
    );
    let spread = |report: &Tournament| report.standings[0].elo.unwrap() - report.standings[2].elo.unwrap();
    assert!((spread(&moved) - spread(&plain)).abs() < 1e-9);
    let unknown = anchored("b9=1000");
    assert!(unknown.standings == plain.standings && warns(&unknown, "anchor b9"));
}

#[test]
fn only_bots_that_met_are_said_to_have_taken_no_points() {
    // The challengers b0 and b1 never meet. b1 loses to both opponents, and b0 beats both.
    let strength = |bot: usize| [3, 0, 2, 1][bot];
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "gauntlet", "challengers": 2})).judged(move |seats, _| {
        Outcome::Win(if strength(seats[0]) > strength(seats[1]) {
            Seat::First
        } else {
            Seat::Second
        })
    });
    let report = arena.finish();
    assert!(
        warns(&report, "b2 and b3 have taken no points from b0 in"),
        "{:?}",
        report.warnings
    );
}

#[test]
fn a_challenger_is_untested_against_a_bot_that_it_never_met() {
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "gauntlet"})).by_rank();
    arena.withdraw(3);
    assert!(
        arena
            .finish()
            .summary
            .ends_with("it is stronger than 2 and untested against 1")
    );
}

#[test]
fn forfeits_and_truncated_searches_are_laid_to_the_right_bot() {
    let mut competition = Arena::new(&[0.0; 2], json!({})).competition;
    let now = Instant::now();
    let key = competition.next_set(now, &[Presence::Free; 2]).unwrap().key;
    let outcome = Some(Outcome::Win(Seat::Second));
    for (leg, reason, truncated_seat) in [(0, Reason::Resign, 1), (1, Reason::Timeout, 0)] {
        let mut game = recorded(key, leg, outcome, reason);
        game.seats[truncated_seat].truncated = true;
        competition.record(now, &game);
    }
    let report = competition.report(&ReportContext::default());
    assert_eq!(
        Vec::from_iter(report.standings.iter().map(|row| (row.wins, row.forfeits))),
        [(1, 0), (1, 1)]
    );
    assert!(warns(&report, "search of b1 in 2 games:"));
    assert_eq!(competition.take_warnings().len(), 1);
    assert!(competition.take_warnings().is_empty());
}

#[test]
fn a_contest_ranks_by_solved_then_score_then_time() {
    let attempts = [
        // The entrant, the level, its moves and pushes if it solved it, and its time.
        (0, 1, Some((10, 4)), 5.0),
        (0, 2, None, 1.0),
        (1, 1, Some((20, 2)), 9.0),
        (1, 2, Some((0, 0)), 9.0),
        (2, 1, Some((40, 1)), 1.0),
        (2, 2, Some((0, 0)), 1.0),
        (3, 1, Some((10, 4)), 1.0),
        (3, 2, None, 1.0),
    ];
    let attempts = attempts.map(|(entrant, level, solution, time_ms)| {
        let (moves, pushes) = solution.unwrap_or_default();
        AttemptScore {
            entrant,
            level,
            score: 0.0,
            failed: false,
            solved: solution.is_some(),
            moves,
            pushes,
            time_ms,
        }
    });
    for (game, ranking, scores) in [
        ("sokoban", ["b1", "b2", "b3", "b0"], [1.5, 1.25, 1.0, 1.0]),
        (
            "sokoban:metric=pushes",
            ["b2", "b1", "b3", "b0"],
            [2.0, 1.5, 0.25, 0.25],
        ),
    ] {
        let mut arena = Arena::new(&[0.0; 4], json!({"game": game, "count": 2}));
        arena.finish();
        let report = arena.competition.report(&ReportContext {
            attempts: attempts.to_vec(),
            ..arena.context()
        });
        assert_eq!(order(&report), ranking);
        assert_eq!(
            Vec::from_iter(report.standings.iter().map(|row| row.contest.unwrap().score)),
            scores
        );
        assert_eq!(json!(report)["standings"][3]["time_ms"], 6.0);
    }
}
