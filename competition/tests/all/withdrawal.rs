//! What a withdrawal does in each format.

use fairply_competition::{Decision, EntrantStatus, ReinstateError};
use fairply_games::Rng;
use fairply_protocol::Player;
use serde_json::json;

use crate::{
    arena::{Arena, order},
    formats::rounds,
};

#[test]
fn a_withdrawn_bot_forfeits_its_begun_pair_keeps_its_games_and_ranks_last() {
    let mut arena = Arena::new(&[0.0; 3], json!({"pairs": 5})).by_rank();
    arena.play_until(3);
    arena.withdraw(0);
    let report = arena.finish();
    assert_eq!(order(&report), ["b1", "b2", "b0"]);
    let last = &report.standings[2];
    assert_eq!(
        (last.status, last.cause.as_deref()),
        (EntrantStatus::Withdrawn, Some("it is broken"))
    );
    assert_eq!((last.games, last.wins, last.forfeits), (4, 3, 1));
    assert!(matches!(
        arena.competition.reinstate(0),
        Err(ReinstateError::Finished(_))
    ));
    assert!(matches!(
        arena.competition.reinstate(1),
        Err(ReinstateError::NotWithdrawn(_))
    ));
}

#[test]
fn a_reinstated_bot_plays_the_rest_of_its_round_robin() {
    let mut arena = Arena::new(&[0.0; 3], json!({"pairs": 5}));
    arena.withdraw(1);
    arena.play_until(4);
    arena.competition.reinstate(1).unwrap();
    assert_eq!(arena.finish().games_played, 30);
}

#[test]
fn in_a_swiss_the_opponent_gets_a_bye_and_past_rounds_stay() {
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "swiss", "rounds": 3, "pairs": 3})).by_rank();
    arena.play_until(13);
    arena.withdraw(0);
    arena.kill_and_restore();
    let report = arena.finish();
    assert_eq!(rounds(&report), ["b0-b1 b2-b3", "b0-b2 b1-b3", "b1-b2 b3"]);
    assert_eq!(report.rounds[1].matches[0].decided_by, Some(Decision::Withdrawal));
    // Level on points, b2 has its own 12 for the bye in its Buchholz, where b1 has the 7 of b0.
    assert_eq!(order(&report), ["b2", "b1", "b3", "b0"]);
    assert_eq!(
        Vec::from_iter(report.standings[..3].iter().map(|row| row.points)),
        [12.0, 12.0, 6.0]
    );
}

#[test]
fn a_bot_reinstated_in_a_swiss_is_paired_from_the_next_round() {
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "swiss", "rounds": 3, "pairs": 1})).by_rank();
    arena.withdraw(3);
    arena.play_until(3);
    arena.competition.reinstate(3).unwrap();
    arena.kill_and_restore();
    assert_eq!(rounds(&arena.finish()), ["b0-b1 b2", "b0-b2 b1", "b0-b3 b1-b2"]);
}

#[test]
fn in_a_knockout_the_opponent_advances_even_from_behind() {
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "knockout", "pairs": 5})).by_rank();
    arena.play_until(12);
    arena.withdraw(0);
    let report = arena.finish();
    assert_eq!(rounds(&report), ["b0-b3 b1-b2", "b1-b3"]);
    assert_eq!(order(&report), ["b1", "b3", "b2", "b0"]);
}

#[test]
fn a_match_that_both_left_goes_to_the_one_that_comes_back() {
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "knockout", "pairs": 1})).by_rank();
    arena.withdraw(3);
    arena.withdraw(0);
    arena.competition.reinstate(3).unwrap();
    assert_eq!(rounds(&arena.finish()), ["b0-b3 b1-b2", "b1-b3"]);
}

#[test]
fn a_tournament_that_everyone_leaves_is_over() {
    for format in ["round-robin", "gauntlet", "swiss", "knockout"] {
        let mut arena = Arena::new(&[0.0; 5], json!({"format": format}));
        arena.play_until(3);
        for bot in 0..5 {
            arena.withdraw(bot);
        }
        assert_eq!(arena.finish().summary, "every bot has been withdrawn", "{format}");
    }
}

#[test]
fn a_bot_that_leaves_a_swiss_before_it_begins_gives_nobody_a_bye() {
    let mut arena = Arena::new(&[0.0; 6], json!({"format": "swiss", "rounds": 1, "pairs": 1}));
    for bot in [1, 2, 5] {
        arena.withdraw(bot);
    }
    arena.competition.reinstate(2).unwrap();
    arena.play_until(1);
    arena.kill_and_restore();
    arena.finish();
    assert_eq!(Vec::from_iter(arena.meetings(|_| true).into_keys()), [[0, 2], [3, 4]]);
}

#[test]
fn a_bot_is_not_reinstated_before_its_begun_pairs_are_forfeited() {
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "swiss", "rounds": 3, "pairs": 1}));
    arena.fill();
    arena.competition.withdraw(&[0], "a mistake", None);
    assert!(matches!(
        arena.competition.reinstate(0),
        Err(ReinstateError::StillForfeiting(_))
    ));
    arena.withdraw(0);
    assert_eq!(arena.competition.reinstate(0), Ok(()));
}

#[test]
fn no_withdrawal_or_reinstatement_changes_a_round_that_has_a_game() {
    for seed in 0..200 {
        let mut rng = Rng::new(seed);
        let format = if seed % 4 == 0 {
            json!({"format": "knockout"})
        } else {
            json!({"format": "swiss", "rounds": 6})
        };
        let mut options = json!({"pairs": 1, "seed": seed});
        options
            .as_object_mut()
            .unwrap()
            .extend(format.as_object().unwrap().clone());
        let mut arena = Arena::new(&[0.0; 7], options).with_slots(2);
        arena.bots[0].thinking *= 10;
        let mut played_rounds = Vec::new();
        while arena.step() {
            let bot = rng.below(3);
            match rng.below(8) {
                // Its forfeits may be recorded at once, or only when others have played on.
                0 => arena.withdraw(bot),
                1 => arena.competition.withdraw(&[bot], "a mistake", None),
                2 | 3 => {
                    let outcome = arena.competition.reinstate(bot);
                    if outcome == Err(ReinstateError::StillForfeiting(player(bot))) {
                        arena.withdraw(bot);
                    }
                }
                _ => {}
            }
            let paired = rounds(&arena.report());
            assert!(
                paired.starts_with(&played_rounds),
                "seed {seed}: {played_rounds:?} became {paired:?}"
            );
            let last_played = arena.games.iter().map(|game| game.round).max().unwrap_or(0);
            played_rounds = paired[..last_played as usize].to_vec();
        }
        // Play goes on from each round to the next, whereas a report goes through them all anew.
        let report = arena.report();
        for game in &arena.games {
            let names = [0, 1].map(|side| Some(player(game.pair.sides[side]).to_string()));
            let mut matches = report.rounds[game.round as usize - 1].matches.iter();
            assert!(
                matches.any(|it| names.contains(&it.a) && names.contains(&it.b)),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn bots_that_leave_a_round_robin_together_can_come_back_one_by_one() {
    let mut arena = Arena::new(&[0.0; 6], json!({"pairs": 2}));
    arena.competition.withdraw(&[1, 4, 5], "they are absent", None);
    assert_eq!(arena.competition.planned_games(), Some(3 * 4));
    assert_eq!(arena.competition.reinstate(4), Ok(()));
    assert_eq!(arena.competition.planned_games(), Some(6 * 4));
    assert_eq!(arena.finish().games_played, 6 * 4);
    assert_eq!([1, 4, 5].map(|bot| arena.games_of(bot).count()), [0, 12, 0]);
}

fn player(bot: usize) -> Player {
    format!("b{bot}").parse().unwrap()
}

#[test]
fn a_ban_reaches_every_later_version_until_the_name_is_reinstated() {
    let mut competition = Arena::ladder("connect4", &[]).competition;
    let first = competition.join("ada@1".parse().unwrap());
    competition.withdraw(&[first], "this version is broken", None);
    competition.ban(first);
    let second = competition.join("ADA@2".parse().unwrap());
    assert!(competition.entrants()[second].withdrawn.is_some());
    for version in [first, second] {
        competition.reinstate(version).unwrap();
    }
    let third = competition.join("ada@3".parse().unwrap());
    assert_eq!(competition.entrants()[third].withdrawn, None);
}
