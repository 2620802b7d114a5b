//! Sets of any number of seats: who sits where, which tables are dealt, and what survives a restart.

use std::collections::{BTreeMap, BTreeSet};

use fairply_competition::{AttemptScore, GameSet, Presence, ReportContext, Verdict};
use fairply_match::SeatId;
use serde_json::json;

use crate::{
    arena::{order, through_json, warns},
    table_arena::{TableArena, digits, seated, settle},
};

fn orders(set: &GameSet) -> BTreeSet<Vec<usize>> {
    (0..set.legs()).map(|leg| seated(set, leg)).collect()
}

fn range(counts: impl Iterator<Item = usize> + Clone) -> (usize, usize) {
    (counts.clone().min().unwrap(), counts.max().unwrap())
}

/// For every two of `bots`, the tables that they share. A bot shares all of its own with itself.
fn shared(bots: usize, tables: impl Iterator<Item = Vec<usize>>) -> Vec<Vec<usize>> {
    let mut shared = vec![vec![0; bots]; bots];
    for table in tables {
        for &a in &table {
            table.iter().for_each(|&b| shared[a][b] += 1);
        }
    }
    shared
}

#[test]
fn every_bot_has_every_seat_and_three_take_all_orders() {
    for seats in 2..=16 {
        let mut arena = TableArena::new(seats, "place", &vec![0.0; seats], json!({"pairs": 6}));
        arena.finish();
        assert_eq!(arena.games.len(), 6 * if seats == 3 { 6 } else { seats });
        for set in arena.sets() {
            assert_eq!(orders(set).len(), usize::from(set.legs()));
            for seat in 0..seats {
                assert_eq!(
                    BTreeSet::from_iter(orders(set).iter().map(|bots| bots[seat])).len(),
                    seats
                );
                let seat = SeatId(seat as u8);
                assert!((0..set.legs()).all(|leg| set.seat_of(leg, set.side_in(leg, seat)) == seat));
            }
        }
        assert_eq!(
            BTreeSet::from_iter(arena.sets().map(orders)).len() > 1,
            seats > 3,
            "{seats}"
        );
    }
}

#[test]
fn the_last_bot_fills_the_table_and_is_not_compared_with_itself() {
    let mut arena = TableArena::new(4, "score", &[0.0; 2], json!({"pairs": 3}));
    arena.judge = Some(Box::new(|bots, _| {
        let mut of_fillers = [0.0, 1.0, 5.0].into_iter();
        Vec::from_iter(
            bots.iter()
                .map(|&bot| if bot == 0 { 3.0 } else { of_fillers.next().unwrap() }),
        )
    }));
    assert_eq!([0, 1].map(|bot| arena.competition.seats_of(bot)), [1, 3]);
    assert_eq!(arena.competition.upcoming(1, &arena.presence())[0][..], [0, 1, 1, 1]);
    let report = arena.finish();
    let record = &report.head_to_head[0];
    assert_eq!((record.wins, record.draws, record.losses, record.pairs), (24, 0, 12, 3));
    assert!((record.rating.unwrap() - 1.0).abs() < 1e-9 && record.elo.is_none());
    let rows = Vec::from_iter(report.standings.iter().map(|row| (row.games, row.wins, row.mean_score)));
    assert_eq!(rows, [(12, 0, Some(3.0)), (12, 12, Some(2.0))]);
    assert_eq!(report.standings[0].mean_place, Some(2.0));
}

#[test]
fn a_round_robin_deals_tables_evenly() {
    for (bots, seats, pairs) in [
        (5, 4, 10),
        (8, 3, 10),
        (8, 4, 10),
        (13, 4, 1),
        (20, 8, 10),
        (40, 16, 20),
        (9, 4, 5000),
        (500, 4, 10),
    ] {
        let tournament = settle(&digits(seats, "place", true), bots, json!({"pairs": pairs})).unwrap();
        let games = tournament.estimate().games;
        let competition = tournament.start();
        assert_eq!(competition.planned_games(), games);
        let tables = competition.upcoming(usize::MAX, &vec![Presence::Free; bots]);
        let shared = &shared(bots, tables.iter().map(|sides| sides.to_vec()));
        let played = range((0..bots).map(|bot| shared[bot][bot]));
        let met = range((0..bots).flat_map(|a| (0..a).map(move |b| shared[a][b])));
        println!("{bots} bots, {seats} seats, {pairs} wanted: {met:?} shared, {played:?} played");
        assert_eq!(played.0, played.1);
        assert!(
            met.0 + 3 >= pairs && met.1 <= pairs + 3,
            "{bots} bots, {seats} seats: {met:?}"
        );
    }
}

#[test]
fn a_gauntlet_has_one_challenger_at_each_table() {
    for (bots, sets) in [(9, 9), (4, 9), (3, 9)] {
        let mut arena = TableArena::new(
            4,
            "place",
            &vec![0.0; bots],
            json!({"format": "gauntlet", "challengers": 2, "pairs": 9}),
        );
        arena.finish();
        assert_eq!(arena.tournament.estimate().games, Some(arena.games.len() as u64));
        assert!(
            arena
                .sets()
                .all(|set| set.sides.iter().filter(|&&bot| bot < 2).count() == 1)
        );
        let distinct = |set: &GameSet| Vec::from_iter(BTreeSet::from_iter(set.sides.iter().copied()));
        let shared = shared(bots, arena.sets().map(distinct));
        assert!(
            shared[..2].iter().all(|of| of[2..].iter().all(|&count| count == sets)),
            "{shared:?}"
        );
    }
}

#[test]
fn tables_get_their_own_seeds_and_openings_and_games_their_own_secrets() {
    for duplicate in [false, true] {
        let mut arena = TableArena::new(4, "score", &[0.0; 9], json!({"duplicate": duplicate}));
        arena.finish();
        let deals = || {
            arena
                .games
                .iter()
                .map(|(set, game)| set.deal(&arena.tournament.rules, game.leg))
        };
        let sets = arena.sets().count();
        assert_eq!(BTreeSet::from_iter(deals().map(|deal| deal.seed)).len(), sets);
        assert_eq!(
            BTreeSet::from_iter(deals().map(|deal| deal.secret)).len(),
            if duplicate { sets } else { 4 * sets }
        );
    }
    let mut arena = TableArena::of(settle(&digits(4, "place", false), 9, json!({})).unwrap(), &[0.0; 9]);
    let report = arena.finish();
    let openings = BTreeSet::from_iter(arena.sets().map(|set| set.opening.key));
    assert!(2 * openings.len() > arena.sets().count());
    assert_eq!((report.book_openings, report.opening_plies), (None, 2));
    assert!(report.head_to_head.iter().all(|record| record.repeats == 0));
}

#[test]
fn resuming_at_any_game_gives_the_same_games_and_standings() {
    for (seats, bots, rank_by) in [(2, 3, "score"), (3, 2, "place"), (3, 7, "score"), (4, 9, "place")] {
        let new = || {
            TableArena::new(
                seats,
                rank_by,
                &Vec::from_iter((0..bots).map(f64::from)),
                json!({"pairs": 3}),
            )
        };
        let games = |arena: &TableArena| {
            let games = arena.games.iter().map(|(set, game)| {
                let deal = set.deal(&arena.tournament.rules, game.leg);
                (deal.secret, (deal.seed, seated(set, game.leg), game.seats.clone()))
            });
            BTreeMap::from_iter(games)
        };
        let mut whole = new();
        let expected = whole.finish();
        assert_eq!(through_json(&expected), expected);
        let mut killed = new();
        while killed.step() {
            let before = killed.report().standings;
            killed.kill_and_restore();
            assert_eq!(killed.report().standings, before);
        }
        assert_eq!((killed.games.len(), games(&killed)), (whole.games.len(), games(&whole)));
        let report = killed.finish();
        assert_eq!(report.summary, expected.summary);
        let ratings = |rows: &[fairply_competition::Standing]| Vec::from_iter(rows.iter().map(|row| row.interval()));
        assert_eq!(ratings(&report.standings), ratings(&expected.standings));
    }
}

#[test]
fn a_withdrawn_bots_tables_wait_for_it() {
    let mut arena = TableArena::new(4, "place", &[0.0; 6], json!({}));
    let planned = arena.competition.planned_games();
    arena.competition.withdraw(&[5], "it is broken", None);
    arena.play_until(8);
    assert!(arena.sets().all(|set| !set.sides.contains(&5)));
    assert_eq!(order(&arena.report())[5], "b5");
    arena.competition.reinstate(5).unwrap();
    assert_eq!(Some(arena.finish().games_played), planned);
}

#[test]
fn a_ladder_waits_for_a_full_table_and_then_mixes_its_bots() {
    for rank_by in ["place", "score"] {
        let mut arena = TableArena::ladder(4, rank_by, &Vec::from_iter((0..8).map(|bot| f64::from(bot) * 0.6)));
        arena.online[3..].fill(false);
        assert!(!arena.step() && warns(&arena.report(), "a table needs 4 bots"));
        arena.online.fill(true);
        for _ in 0..1200 {
            arena.step();
        }
        let report = arena.report();
        assert!(
            report.connected && report.games_played > 1000,
            "{}",
            report.games_played
        );
        assert_eq!(
            order(&report),
            ["b7", "b6", "b5", "b4", "b3", "b2", "b1", "b0"],
            "{rank_by}"
        );
        assert!(report.standings.iter().all(|row| row.pairs > 60));
    }
}

#[test]
fn two_versions_of_a_name_never_share_a_table() {
    let mut arena = TableArena::ladder(3, "place", &[0.0; 3]);
    arena.competition.join("b0@2".parse().unwrap());
    arena.strengths.push(0.0);
    arena.online.push(true);
    for _ in 0..300 {
        arena.step();
    }
    assert!(arena.sets().count() >= 10);
    assert!(
        arena
            .sets()
            .all(|set| !(set.sides.contains(&0) && set.sides.contains(&3)))
    );
}

#[test]
fn a_dropped_set_is_no_evidence() {
    let mut arena = TableArena::ladder(4, "score", &[0.0; 4]);
    arena.play_until(7);
    let (set, _) = arena.running.pop().unwrap();
    arena.competition.drop_set(arena.now, set.key);
    arena.play_until(11);
    assert!(
        arena
            .report()
            .standings
            .iter()
            .all(|row| (row.games, row.pairs) == (11, 2))
    );
    assert_eq!(Vec::from_iter(arena.sets().map(|set| set.key.number)), [0, 1, 2]);
}

#[test]
fn the_sum_of_the_scores_decides_a_match() {
    for format in ["knockout", "swiss"] {
        let mut arena = TableArena::new(2, "score", &[0.0; 2], json!({"format": format, "pairs": 3}));
        // b0 wins two pairs of three by a little, and loses the last by more.
        arena.judge = Some(Box::new(|bots, number| {
            let of_first = if number < 2 { 1.0 } else { -5.0 };
            Vec::from_iter(bots.iter().map(|&bot| if bot == 0 { of_first } else { -of_first }))
        }));
        let report = arena.finish();
        let played = &report.rounds[0].matches[0];
        assert_eq!((played.points_a, played.points_b), (-6.0, 6.0));
        assert_eq!((played.winner.as_deref(), order(&report)[0]), (Some("b1"), "b1"));
    }
}

#[test]
fn a_contest_gives_all_the_same_deals_and_ranks_by_mean_score() {
    let mut arena = TableArena::new(1, "score", &[0.0, 0.25], json!({"count": 7}));
    assert_eq!(arena.tournament.estimate().games, Some(14));
    arena.finish();
    let deals = arena.sets().map(|set| set.deal(&arena.tournament.rules, 0));
    assert_eq!(BTreeSet::from_iter(deals.map(|deal| (deal.seed, deal.secret))).len(), 7);
    let attempts = arena.games.iter().map(|(set, game)| AttemptScore {
        entrant: set.sides[0],
        level: set.key.number as u32,
        score: game.seats[0].score,
        ..AttemptScore::default()
    });
    let report = arena.competition.report(&ReportContext {
        attempts: attempts.collect(),
        ..arena.context()
    });
    let [first, second] = [0, 1].map(|rank| &report.standings[rank]);
    assert!((first.mean_score.unwrap() - second.mean_score.unwrap() - 0.25).abs() < 1e-9);
    // Their own intervals overlap, but they are compared deal by deal.
    assert!(first.contest.is_none() && first.rating_low < second.rating);
    assert!(
        report.summary.starts_with("b1 wins with a mean score of"),
        "{}",
        report.summary
    );
    assert!(report.summary.contains("clearly above b0: +0.25"), "{}", report.summary);
}

#[test]
fn a_test_of_one_seat_compares_deal_by_deal_and_resumes_at_any_game() {
    for (lead, verdict) in [(1.0, Verdict::H1), (-1.0, Verdict::H0)] {
        let new = || {
            let mut arena = TableArena::new(1, "score", &[0.0; 2], json!({"sprt": {"elo0": 0, "elo1": 50}}));
            // The deals differ by far more than the bots do.
            arena.judge = Some(Box::new(move |bots, deal| {
                let own = if bots[0] == 0 {
                    lead + (deal % 5) as f64 - 2.0
                } else {
                    0.0
                };
                vec![(deal * 7919 % 1000) as f64 + own]
            }));
            arena
        };
        let expected = new().finish().sprt.unwrap();
        assert!(
            expected.verdict == Some(verdict) && expected.pairs < 100,
            "{expected:?}"
        );
        let mut killed = new();
        while killed.step() {
            killed.kill_and_restore();
        }
        assert_eq!(killed.finish().sprt.unwrap(), expected);
    }
}

#[test]
fn a_test_of_one_seat_does_not_run_far_ahead_of_an_absent_bot() {
    let mut arena = TableArena::new(1, "score", &[0.0; 2], json!({"sprt": {"elo0": 0, "elo1": 50}}));
    arena.online[1] = false;
    arena.play_until(1000);
    assert_eq!((arena.games.len(), arena.competition.is_finished()), (256, false));
    arena.online[1] = true;
    assert!(arena.finish().sprt.unwrap().verdict.is_some());
}

#[test]
fn an_option_that_does_not_fit_the_game_is_refused() {
    for (seats, chance, options, words) in [
        (
            4,
            true,
            json!({"format": "swiss"}),
            "is for two seats, and digits has 4; use round-robin",
        ),
        (3, true, json!({"format": "knockout"}), "is for two seats"),
        (2, false, json!({"duplicate": true}), "has no chance"),
        (1, true, json!({"duplicate": true}), "the same deals anyway"),
        (1, true, json!({"levels": "#"}), "referee sets each game up"),
        (1, true, json!({"pairs": 3}), "as `count`"),
        (4, true, json!({"count": 3}), "as `pairs`"),
        (2, true, json!({"count_repeats": true}), "every set new evidence"),
        (
            4,
            true,
            json!({"sprt": {"elo0": 0, "elo1": 5, "model": "logistic"}}),
            "normalized Elo",
        ),
    ] {
        let error = settle(&digits(seats, "place", chance), 2, options)
            .unwrap_err()
            .to_string();
        assert!(error.contains(words), "{error}");
    }
}
