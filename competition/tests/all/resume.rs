//! Restoring at any moment finishes exactly the games that are still owed.

use std::{collections::BTreeSet, time::Instant};

use fairply_competition::{PairingCounts, Presence, RecordedGame};
use fairply_games::{Outcome, Rng};
use fairply_protocol::Reason;
use serde_json::{Value, json};

use crate::arena::{Arena, recorded};

const ELOS: [f64; 7] = [0.0, 100.0, -50.0, 30.0, 200.0, -100.0, 0.0];

fn formats() -> [(usize, Value); 6] {
    [
        (2, json!({"pairs": 50})),
        (4, json!({"pairs": 4})),
        (5, json!({"pairs": 4, "format": "gauntlet", "challengers": 2})),
        (5, json!({"pairs": 2, "format": "swiss", "rounds": 7})),
        (7, json!({"pairs": 2, "format": "knockout"})),
        (3, json!({"game": "sokoban", "count": 4})),
    ]
}

/// Every game, by round, entrants, pair, seating and opening. None may be there twice.
fn games(arena: &Arena) -> BTreeSet<String> {
    let games = arena.games.iter().map(|game| {
        let RecordedGame { key, leg, .. } = game.played;
        let outcome = game.outcome;
        format!(
            "{} {:?} {} {leg} {:?} {outcome:?}",
            game.round, game.pair.sides, key.number, game.pair.opening
        )
    });
    let games = BTreeSet::from_iter(games);
    assert_eq!(games.len(), arena.games.len());
    games
}

#[test]
fn kills_and_concurrency_change_neither_the_games_nor_the_report() {
    for (bots, options) in formats() {
        let mut calm = Arena::new(&ELOS[..bots], options);
        let rules = calm.competition.rules().clone();
        calm.concurrency = 1;
        let expected = calm.finish();
        for seed in 0..20 {
            let mut rng = Rng::new(seed);
            let mut arena = Arena::of(calm.tournament.clone(), &ELOS[..bots]).with_slots(1 + rng.below(8));
            arena.timing = Rng::new(seed);
            while arena.step() {
                if rng.below(1 + seed as usize % 5) == 0 {
                    let before = (arena.report().standings, arena.competition.planned_games());
                    arena.kill_and_restore();
                    assert_eq!((arena.report().standings, arena.competition.planned_games()), before);
                }
            }
            assert_eq!(arena.finish(), expected, "{}, seed {seed}", rules.format);
            assert_eq!(games(&arena), games(&calm), "{}, seed {seed}", rules.format);
        }
    }
}

#[test]
fn a_restore_amid_withdrawals_and_reinstatements_changes_nothing() {
    for (bots, options) in formats().into_iter().filter(|(_, options)| options["game"].is_null()) {
        for seed in 0..40 {
            let mut rng = Rng::new(seed);
            let mut arena = Arena::new(&ELOS[..bots], options.clone()).with_slots(1 + rng.below(3));
            let mut past_rounds = Vec::new();
            while arena.step() {
                let bot = rng.below(bots);
                match rng.below(12) {
                    0 => arena.withdraw(bot),
                    1..=4 => _ = arena.competition.reinstate(bot),
                    _ => continue,
                }
                let before = arena.report();
                assert_eq!(
                    before.rounds[..past_rounds.len()],
                    past_rounds,
                    "{options}, seed {seed}"
                );
                arena.kill_and_restore();
                assert_eq!(arena.report(), before, "{options}, seed {seed}");
                past_rounds = before
                    .rounds
                    .split_last()
                    .map(|(_, past)| past.to_vec())
                    .unwrap_or_default();
            }
            let report = arena.finish();
            assert!(
                report
                    .rounds
                    .iter()
                    .flat_map(|round| &round.matches)
                    .all(|game| game.decided_by.is_some())
            );
            assert_eq!(games(&arena).len() as u64, report.games_played);
        }
    }
}

#[test]
fn a_game_that_comes_twice_counts_once() {
    let mut competition = Arena::new(&[0.0; 2], json!({"pairs": 1})).competition;
    let now = Instant::now();
    let key = competition.next_set(now, &[Presence::Free; 2]).unwrap().key;
    let draw = |leg| recorded(key, leg, Some(Outcome::Draw), Reason::Normal);
    for leg in [0, 0, 2] {
        competition.record(now, &draw(leg));
    }
    assert_eq!((competition.games_played(), competition.begun_sets().len()), (1, 1));
    for leg in [1, 1] {
        competition.record(now, &draw(leg));
    }
    assert!(competition.is_finished() && competition.games_played() == 2);
}

#[test]
fn progress_keeps_its_stored_form() {
    let stored = r#"{"s":3,"p":4,"t":[[0,0,0],[0,1,0],[0,0,2]],"g":[0,2,5],"f":[0,1],"c":[1,0],"r":1,"d":2,"q":{"pairs":[0,0,1,0,2],"verdict":"H1"}}"#;
    let counts: PairingCounts = serde_json::from_str(stored).unwrap();
    assert_eq!((counts.settled, counts.played_to, counts.games()), (3, 4, 7));
    assert_eq!(serde_json::to_string(&counts).unwrap(), stored);
}
