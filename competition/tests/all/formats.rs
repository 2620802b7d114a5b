//! Who meets whom, and who wins, in each format with an end.

use std::collections::BTreeSet;

use fairply_competition::{Decision, Presence, Sides, Tournament};
use fairply_games::{Outcome, Seat};
use serde_json::json;

use crate::arena::{Arena, order, warns};

/// Each round as text such as `b0-b3 b1-b2 b4`.
pub fn rounds(report: &Tournament) -> Vec<String> {
    let line = |game: &fairply_competition::RoundMatch| Vec::from_iter(game.a.iter().chain(&game.b).cloned()).join("-");
    report
        .rounds
        .iter()
        .map(|round| Vec::from_iter(round.matches.iter().map(line)).join(" "))
        .collect()
}

#[test]
fn every_format_plays_the_games_that_it_planned() {
    for (bots, options, games) in [
        (5, json!({"pairs": 3}), 60),
        (5, json!({"pairs": 3, "format": "gauntlet", "challengers": 2}), 36),
        (5, json!({"pairs": 3, "format": "swiss"}), 36),
        (5, json!({"pairs": 3, "format": "knockout"}), 24),
        (2, json!({"game": "sokoban", "count": 3}), 6),
    ] {
        let mut arena = Arena::new(&vec![0.0; bots], options.clone()).by_rank();
        assert_eq!(arena.tournament.estimate().games, Some(games), "{options}");
        while arena.step() {
            assert_eq!(arena.competition.planned_games(), Some(games), "{options}");
            assert_eq!(
                arena.competition.is_finished(),
                arena.games.len() as u64 == games,
                "{options}"
            );
        }
        assert_eq!(arena.finish().games_played, games, "{options}");
    }
}

#[test]
fn challengers_meet_only_the_others() {
    let mut arena = Arena::new(&[0.0; 4], json!({"format": "gauntlet", "challengers": 2, "pairs": 2}));
    assert_eq!(arena.finish().challengers, ["b0", "b1"]);
    assert_eq!(
        Vec::from_iter(arena.meetings(|_| true)),
        [[0, 2], [0, 3], [1, 2], [1, 3]].map(|two| (two.to_vec(), 4))
    );
}

#[test]
fn a_round_robin_spreads_its_progress_evenly() {
    let mut arena = Arena::new(&[0.0; 6], json!({"pairs": 20}));
    arena.concurrency = 1;
    arena.play_until(300);
    let meetings = arena.meetings(|_| true);
    assert!(
        meetings.len() == 15 && meetings.values().all(|games| (18..=22).contains(games)),
        "{meetings:?}"
    );
}

#[test]
fn a_tournament_goes_on_around_an_absent_bot_and_then_waits_for_it() {
    let mut arena = Arena::new(&[0.0; 3], json!({"pairs": 2}));
    arena.bots[1].online = false;
    assert!(arena.competition.owes_connected(0, &arena.presence()));
    arena.play_until(usize::MAX);
    assert_eq!(
        (arena.games.len(), arena.report().waiting_for),
        (4, vec!["b1".to_owned()])
    );
    assert!(!arena.competition.is_finished() && !arena.competition.owes_connected(0, &arena.presence()));
    arena.bots[1].online = true;
    assert_eq!(arena.finish().games_played, 12);
}

#[test]
fn upcoming_pairs_need_as_few_absent_bots_as_they_can() {
    let arena = Arena::new(&[0.0; 4], json!({"pairs": 2}));
    let presence = [Presence::Absent, Presence::Busy, Presence::Absent, Presence::Free];
    let expected = [[1, 3], [0, 1], [1, 2], [0, 3], [2, 3], [0, 2]].map(|two| [Sides::from(two), Sides::from(two)]);
    assert_eq!(arena.competition.upcoming(99, &presence), expected.as_flattened());
    assert_eq!(arena.competition.upcoming(3, &presence), expected.as_flattened()[..3]);
}

#[test]
fn swiss_backtracks_rather_than_repeat_a_match() {
    // After two rounds the scores are 2, 1, 1, 0, and the leader has met both bots in the middle.
    let report = Arena::new(&[0.0; 4], json!({"format": "swiss", "rounds": 3, "pairs": 1}))
        .by_rank()
        .finish();
    assert_eq!(rounds(&report), ["b0-b1 b2-b3", "b0-b2 b1-b3", "b0-b3 b1-b2"]);
}

#[test]
fn swiss_byes_go_to_the_lowest_and_count_in_points_and_buchholz() {
    let report = Arena::new(&[0.0; 3], json!({"format": "swiss", "pairs": 1}))
        .by_rank()
        .finish();
    assert_eq!(rounds(&report), ["b0-b1 b2", "b0-b2 b1"]);
    let rows: Vec<_> = report
        .standings
        .iter()
        .map(|row| (row.bot.as_str(), row.points, row.buchholz.unwrap()))
        .collect();
    assert_eq!(rows, [("b0", 4.0, 4.0), ("b1", 2.0, 6.0), ("b2", 2.0, 6.0)]);
    assert!(warns(&report, "b1 and b2 are level"));
}

/// Whether `bots` can be paired without any two that have `met`.
fn can_pair(bots: &[usize], met: &BTreeSet<Vec<usize>>) -> bool {
    let Some((&top, rest)) = bots.split_first() else {
        return true;
    };
    rest.iter().any(|&other| {
        !met.contains(&vec![top, other])
            && can_pair(&Vec::from_iter(rest.iter().copied().filter(|&bot| bot != other)), met)
    })
}

#[test]
fn swiss_has_no_needless_rematch_and_no_early_second_bye() {
    for seed in 0..80 {
        let bots = 2 + seed % 8;
        let mut arena = Arena::new(
            &vec![0.0; bots],
            json!({"format": "swiss", "rounds": bots + 2, "pairs": 1, "seed": seed}),
        );
        arena.finish();
        let mut met = BTreeSet::new();
        let mut byes = vec![0; bots];
        for round in 1..=bots as u32 + 2 {
            let meetings = arena.meetings(|played_in| played_in == round);
            let playing = Vec::from_iter(BTreeSet::from_iter(meetings.keys().flatten().copied()));
            assert!(
                meetings.len() == bots / 2 && playing.len() == bots / 2 * 2,
                "seed {seed}: {meetings:?}"
            );
            assert!(
                meetings.keys().all(|two| !met.contains(two)) || !can_pair(&playing, &met),
                "seed {seed}"
            );
            for bot in (0..bots).filter(|bot| !playing.contains(bot)) {
                byes[bot] += 1;
            }
            assert!(
                byes.iter().max().unwrap() - byes.iter().min().unwrap() <= 1,
                "seed {seed}: {byes:?}"
            );
            met.extend(meetings.into_keys());
        }
        let openings = arena.games.iter().map(|game| (&game.pair.sides, game.pair.opening.key));
        assert_eq!(
            BTreeSet::from_iter(openings).len() * 2,
            arena.games.len(),
            "seed {seed}: a rematch reused an opening"
        );
    }
}

#[test]
fn a_bracket_sets_best_against_worst_with_byes_for_the_best() {
    let report = Arena::new(&[0.0; 6], json!({"format": "knockout", "pairs": 1}))
        .by_rank()
        .finish();
    assert_eq!(rounds(&report), ["b0 b3-b4 b1 b2-b5", "b0-b3 b1-b2", "b0-b1"]);
    assert_eq!(
        Vec::from_iter(report.standings.iter().map(|row| row.round_reached.unwrap())),
        [4, 3, 2, 2, 1, 1]
    );
}

#[test]
fn a_level_knockout_match_plays_whole_pairs_until_one_decides_it() {
    let upset_in_fifth_pair = |[first, _]: [usize; 2], number| match (number, first) {
        (4, 0) => Outcome::Win(Seat::Second),
        _ => Outcome::Draw,
    };
    let report = Arena::new(&[0.0; 2], json!({"format": "knockout", "pairs": 2}))
        .with_slots(8)
        .judged(upset_in_fifth_pair)
        .finish();
    assert_eq!((report.games_played, order(&report)), (10, vec!["b1", "b0"]));
}

#[test]
fn after_ten_level_extra_pairs_the_better_starting_rank_advances() {
    let report = Arena::new(&[0.0; 2], json!({"format": "knockout", "pairs": 2}))
        .judged(|_, _| Outcome::Draw)
        .finish();
    assert_eq!((report.games_played, order(&report)), (24, vec!["b0", "b1"]));
    assert_eq!(report.rounds[0].matches[0].decided_by, Some(Decision::StartingRank));
    assert!(warns(&report, "starting rank"));
}
