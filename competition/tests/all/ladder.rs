//! A ladder starves nobody, slows down when there is little to learn, and is the same after a restart.

use std::{collections::BTreeSet, time::Duration};

use fairply_competition::{Pool, Presence, ReportContext};

use crate::arena::{Arena, Bot, order, warns};

const MINUTE: Duration = Duration::from_secs(60);

fn opponents(arena: &Arena, bot: usize) -> usize {
    BTreeSet::from_iter(arena.games_of(bot).map(|game| &game.pair.sides)).len()
}

#[test]
fn neither_a_strong_a_slow_nor_an_absent_bot_holds_up_the_rest() {
    let mut arena = Arena::ladder("connect4", &[1500.0, 0.0, 0.0, 50.0, -50.0]);
    arena.bots[1].thinking *= 20;
    arena.bots[2].online = false;
    arena.play_for(5 * MINUTE);
    arena.join(Bot::rated(0.0));
    arena.play_for(Duration::from_secs(4));
    assert!(arena.games_of(5).count() > 0, "the newcomer waited");
    for _ in 0..4 {
        arena.games.clear();
        arena.play_for(5 * MINUTE);
        for bot in [0, 1, 3, 4, 5] {
            assert!(
                arena.games_of(bot).count() >= 10 && opponents(&arena, bot) >= 2,
                "b{bot} is starved"
            );
        }
        // Paced by the slow bot, whose games take 10 s, there would be 60 at most.
        assert!(arena.games.len() > 250, "{} games", arena.games.len());
    }
    assert_eq!(arena.games_of(2).count(), 0);
}

#[test]
fn everyone_in_a_large_ladder_gets_varied_games_and_a_sound_rating() {
    let elos: Vec<_> = (0..100).map(|bot| f64::from(bot * 37 % 100) * 12.0 - 594.0).collect();
    let mut arena = Arena::ladder("connect4", &elos);
    arena.play_until(4000);
    assert!((0..100).all(|bot| arena.games_of(bot).count() >= 20 && opponents(&arena, bot) >= 5));
    let error = crate::simulation::error(&arena);
    // Even against equals alone, 80 games measure a bot to 35 Elo. The ratings' own spread is 346.
    assert!(error < 70.0, "off by {error} Elo");
}

#[test]
fn a_large_ladder_lists_the_records_among_its_first_hundred() {
    let mut arena = Arena::ladder("connect4", &[0.0; 140]);
    arena.play_until(1200);
    let report = arena.report();
    let first: BTreeSet<usize> = order(&report)[..100]
        .iter()
        .map(|bot| bot[1..].parse().unwrap())
        .collect();
    let among_them = arena
        .games
        .iter()
        .filter(|game| game.pair.sides.iter().all(|bot| first.contains(bot)));
    let listed: u64 = report
        .head_to_head
        .iter()
        .map(|record| record.wins + record.draws + record.losses)
        .sum();
    assert_eq!((report.standings.len(), listed), (140, among_them.count() as u64));
    assert!(report.standings.iter().all(|row| row.elo.is_some()));
}

#[test]
fn instant_bots_slow_down_whatever_their_gaps_and_openings() {
    for (game, elos, most_games) in [
        ("connect4", &[0.0, 0.0][..], 2000),
        ("tictactoe", &[0.0, 100.0, 200.0], 3 * 2 * 72 + 30),
        ("isolation:width=15,height=15", &[0.0, 9000.0], 10_500),
        ("isolation:width=15,height=15", &[0.0, 50.0, 9000.0], 21_000),
    ] {
        let mut arena = Arena::ladder(game, elos);
        for bot in &mut arena.bots {
            bot.thinking = Duration::from_micros(200);
        }
        arena.play_for(3 * MINUTE);
        let early = arena.games.len();
        assert!(early <= most_games, "{game} {elos:?}: {early} games");
        arena.kill_and_restore();
        arena.play_for(5 * MINUTE);
        assert!(
            (6..=14).contains(&(arena.games.len() - early)),
            "{game} {elos:?}: {} more",
            arena.games.len() - early
        );
        assert_eq!(warns(&arena.report(), "only 72 distinct openings"), game == "tictactoe");

        arena.join(Bot {
            thinking: Duration::from_micros(200),
            ..Bot::rated(0.0)
        });
        arena.play_for(Duration::from_secs(1));
        assert!(
            arena.games_of(elos.len()).count() > 100,
            "{game} {elos:?}: the newcomer is held back"
        );
    }
}

#[test]
fn two_instant_bots_do_not_repeat_openings_while_they_wait_for_a_slow_one() {
    let mut arena = Arena::ladder("tictactoe", &[0.0; 3]);
    for bot in arena.bots[..2].iter_mut() {
        *bot = Bot {
            slots: 4,
            thinking: Duration::from_millis(1),
            ..*bot
        };
    }
    arena.bots[2].thinking = 10 * Duration::from_secs(1);
    arena.play_for(3 * MINUTE);
    assert_eq!(arena.meetings(|_| true)[&vec![0, 1]], 2 * 72);
}

#[test]
fn through_restarts_no_opening_repeats_and_ratings_equal_a_fresh_fit() {
    let mut arena = Arena::ladder("connect4", &[0.0, 100.0, 200.0, -300.0]).with_slots(3);
    for stop in (50..1000).step_by(77) {
        arena.play_until(stop);
        let before = arena.report();
        arena.kill_and_restore();
        assert_eq!(arena.report(), before);
    }
    let mut pool = Pool::default();
    let entrants = arena.competition.entrants();
    for second in arena.games.iter().filter(|game| game.played.leg == 1) {
        let first = arena.games.iter().find(|game| game.pair == second.pair).unwrap();
        let [a, b] = [0, 1].map(|seat| &entrants[first.pair.sides[seat]].player);
        pool.add(
            a,
            b,
            first.outcome.unwrap(),
            second.outcome.unwrap(),
            first.pair.opening.key,
            false,
        );
    }
    let fresh = pool.report(None);
    let report = arena.report();
    assert_eq!(fresh.repeats, 0);
    let refitted = arena.competition.refit_due(arena.now).unwrap().run();
    for (row, expected) in report.standings.iter().zip(&fresh.ratings) {
        assert_eq!(
            (&row.bot, row.elo, row.elo_low),
            (&expected.bot, expected.elo, expected.elo_low)
        );
        assert!(
            refitted
                .ratings()
                .iter()
                .any(|it| (Some(it.elo), Some(it.low), it.pairs) == (expected.elo, expected.elo_low, row.pairs))
        );
    }
}

#[test]
fn refits_come_one_at_a_time_after_eight_pairs_and_keep_up_with_a_fresh_fit() {
    let mut arena = Arena::ladder("connect4", &[0.0, 100.0, 400.0]);
    arena.play_until(200);
    arena.join(Bot::rated(0.0));
    arena.now += MINUTE;
    let refit = arena.competition.refit_due(arena.now).unwrap();
    let fresh = arena.report();
    arena.play_until(216);
    assert!(arena.competition.refit_due(arena.now + MINUTE).is_none());
    let refitted = refit.run();
    for rating in refitted.ratings() {
        let row = fresh
            .standings
            .iter()
            .find(|row| row.bot == format!("b{}", rating.entrant))
            .unwrap();
        assert!((rating.low - row.elo_low.unwrap()).abs() < 1e-3, "{rating:?} {row:?}");
    }
    arena.competition.apply_refit(refitted);
    let next = arena.competition.refit_due(arena.now + MINUTE).unwrap();
    arena.competition.apply_refit(next.run());
    assert!(arena.competition.refit_due(arena.now + 2 * MINUTE).is_none());
}

#[test]
fn a_withdrawn_bot_leaves_the_ratings_until_it_is_reinstated() {
    let mut arena = Arena::ladder("connect4", &[0.0, 100.0, 400.0]);
    arena.play_until(200);
    let before = arena.report();
    arena.withdraw(2);
    let report = arena.report();
    assert_eq!((order(&report)[2], report.standings[2].elo), ("b2", None));
    assert_eq!(
        2 * report.standings[0].pairs as usize,
        arena.meetings(|_| true)[&vec![0, 1]]
    );
    assert_eq!(
        arena
            .competition
            .next_set(arena.now, &[Presence::Busy, Presence::Free, Presence::Free]),
        None
    );
    arena.competition.reinstate(2).unwrap();
    assert_eq!(arena.report().standings, before.standings);
}

#[test]
fn the_table_shows_the_version_that_connected_last() {
    let mut competition = Arena::ladder("nim", &[]).competition;
    for player in ["ada@1", "ADA@2", "bob", "ada@3"] {
        competition.join(player.parse().unwrap());
    }
    let context = ReportContext {
        last_connected: vec![5, 9, 1, 7],
        ..ReportContext::default()
    };
    assert_eq!(order(&competition.report(&context)), ["ADA@2", "bob"]);
    assert_eq!(
        competition
            .report(&ReportContext {
                all_versions: true,
                ..context
            })
            .standings
            .len(),
        4
    );
}

#[test]
fn a_ladder_plays_and_refits_on_after_a_refit_is_lost() {
    let mut arena = Arena::ladder("connect4", &[0.0, 100.0, 200.0]);
    arena.play_until(40);
    arena.kill_and_restore();
    drop(arena.competition.refit_due(arena.now).unwrap());
    arena.competition.refit_failed();
    arena.play_for(MINUTE);
    assert!(arena.games.len() > 60);

    arena.competition.join("newcomer".parse().unwrap());
    let refitted = arena.competition.refit_due(arena.now + MINUTE).unwrap().run();
    let fitted_pairs: u64 = refitted.ratings().iter().map(|rating| rating.pairs).sum();
    assert_eq!(
        fitted_pairs as usize,
        2 * arena.games.iter().filter(|game| game.played.leg == 1).count()
    );
}

#[test]
fn groups_that_never_met_are_listed_apart_and_nobody_leads() {
    let mut arena = Arena::ladder("connect4", &[400.0, -400.0, 50.0, 0.0, -50.0]);
    for online in [0..2, 2..5] {
        for (index, bot) in arena.bots.iter_mut().enumerate() {
            bot.online = online.contains(&index);
        }
        arena.play_for(MINUTE);
    }
    let report = arena.report();
    assert_eq!(order(&report)[3..], ["b0", "b1"]);
    assert_eq!(
        report.summary,
        "no bot leads: the bots fall into groups that have not met"
    );
}
