//! Openings are the same for every pairing, and never repeat while unused ones remain.

use std::collections::{BTreeMap, BTreeSet};

use fairply_competition::Rules;
use fairply_competition::game_seed;
use fairply_games::Spec;
use fairply_match::SeatId;
use serde_json::{Value, json};

use crate::arena::{Arena, request, warns};

fn rules(options: Value) -> Rules {
    request(2, options).settle(&Default::default(), 0).unwrap().rules
}

/// The moves of each pair's opening, in the order of their numbers, between `two` bots.
fn sequence(arena: &Arena, two: [usize; 2]) -> Vec<String> {
    let games = arena.games.iter().filter(|game| game.pair.sides[..] == two);
    BTreeMap::from_iter(games.map(|game| (game.pair.key.number, game.pair.opening.moves.join(" "))))
        .into_values()
        .collect()
}

#[test]
fn a_seed_gives_the_same_openings_and_game_seeds_in_every_release() {
    let mut arena = Arena::new(&[0.0; 2], json!({"pairs": 3, "seed": 7}));
    arena.finish();
    assert_eq!(sequence(&arena, [0, 1]), ["6 4 6 1", "3 3 4 2", "3 7 7 1"]);
    // The first four bytes of: printf '7 3 1\nada@v2\nbob' | sha256sum
    let seats = ["Ada@V2", "bob"];
    assert_eq!(game_seed(7, &seats, 3, SeatId(1)), 0x8ad4_b4a0);
}

#[test]
fn every_pairing_meets_every_opening_before_any_repeats() {
    let options = json!({"game": "tictactoe", "format": "gauntlet", "pairs": 80, "opening_plies": 2});
    let mut arena = Arena::new(&[0.0; 3], options).with_slots(3);
    arena.play_until(131);
    arena.kill_and_restore();
    let report = arena.finish();
    let openings = sequence(&arena, [0, 1]);
    assert_eq!(openings, sequence(&arena, [0, 2]));
    assert_eq!(BTreeSet::from_iter(&openings[..72]).len(), 72);
    assert!(
        arena
            .games
            .iter()
            .all(|game| game.pair.repeat == (game.pair.key.number >= 72))
    );

    let record = &report.head_to_head[0];
    assert_eq!(
        (
            record.pentanomial.pairs(),
            record.repeats,
            record.wins + record.draws + record.losses
        ),
        (72, 8, 160)
    );
    let warning = "only 72 distinct openings at 2 plies: further pairs are not counted; use longer openings";
    assert!(warns(&report, warning));
    assert_eq!(arena.competition.take_warnings(), [warning]);
}

#[test]
fn openings_that_chance_misses_are_still_played() {
    // Connect Four has 16,422 positions after six plies, too many to be counted beforehand.
    for (plies, distinct) in [(4, 1120), (6, 16_422)] {
        let mut arena = Arena::new(&[0.0; 2], json!({"pairs": distinct + 1, "opening_plies": plies}));
        arena.play_until(2 * distinct - 1);
        arena.kill_and_restore();
        let report = arena.finish();
        assert_eq!(
            BTreeSet::from_iter(arena.games.iter().map(|game| game.pair.opening.key)).len(),
            distinct
        );
        assert_eq!(report.head_to_head[0].repeats, 1);
        assert!(warns(&report, &format!("only {distinct} distinct openings")));
    }
}

#[test]
fn using_every_opening_once_is_no_cause_for_a_warning() {
    let report = Arena::new(&[0.0; 2], json!({"game": "nim", "pairs": 56})).finish();
    assert!(report.opening_plies == 2 && !warns(&report, "distinct"));
}

#[test]
fn count_repeats_counts_every_pair_and_says_so() {
    let report = Arena::new(
        &[0.0; 2],
        json!({"pairs": 9, "opening_plies": 0, "count_repeats": true}),
    )
    .finish();
    assert_eq!(report.head_to_head[0].pentanomial.pairs(), 9);
    assert!(warns(&report, "count_repeats is on") && !warns(&report, "not counted"));
}

#[test]
fn the_default_length_grows_just_enough_for_the_pairs() {
    let test = json!({"elo0": 0, "elo1": 20});
    for (options, plies) in [
        (json!({"game": "tictactoe", "pairs": 72}), 2),
        (json!({"game": "tictactoe", "pairs": 73}), 3),
        (json!({"game": "tictactoe", "sprt": test}), 2),
        (json!({"pairs": 1121}), 5),
        (json!({"sprt": test}), 6),
        (json!({"sprt": test, "opening_plies": 1}), 1),
    ] {
        assert_eq!(rules(options.clone()).opening_plies, plies, "{options}");
    }
}

#[test]
fn openings_are_legal_and_leave_the_game_undecided_however_short_it_is() {
    for (game, asked, plies) in [
        ("tictactoe", 30, 8),
        ("nim:heaps=1", 2, 0),
        ("connect4:max_plies=3", 4, 2),
        ("isolation", 9, 9),
    ] {
        let mut arena = Arena::new(&[0.0; 2], json!({"game": game, "opening_plies": asked, "pairs": 30}));
        assert_eq!(warns(&arena.finish(), "sooner"), plies < asked, "{game}");
        for opening in arena.games.iter().map(|game| &game.pair.opening) {
            let mut position = game.parse::<Spec>().unwrap().start().unwrap();
            for text in opening.moves.iter() {
                position.try_play(text).unwrap();
            }
            assert_eq!(
                (position.ply(), position.is_over(), position.key()),
                (plies, false, opening.key),
                "{game}"
            );
        }
    }
}

#[test]
fn a_book_is_played_in_order_without_its_transpositions() {
    let book = ["\u{feff}# corners", "A1  b2 c3", "", "c3,b2,a1", "\"b1\";;  # an edge"];
    let mut arena = Arena::new(&[0.0; 2], json!({"game": "tictactoe", "openings": book, "pairs": 3}));
    let report = arena.finish();
    assert_eq!(sequence(&arena, [0, 1]), ["a1 b2 c3", "b1", "a1 b2 c3"]);
    assert!(warns(&report, "line 4") && warns(&report, "only 2 distinct openings in the book"));
}
