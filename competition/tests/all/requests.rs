//! What a request settles into, and what is refused.

use std::time::Duration;

use fairply_competition::NewTournament;
use fairply_competition::{Format, Request, Rules};
use serde_json::json;

use crate::arena::request;

const LEVELS: &str = "; one\n#####\n#@$.#\n#####\n\n; two\n#####\n#@$ #\n#####\n\n; three\n######\n#@ $.#\n######\n";

#[test]
fn a_bare_request_gets_the_defaults_in_the_form_that_is_stored() {
    let bots = vec!["ada".to_owned(), "bob@2".to_owned()];
    let NewTournament { rules, entrants, .. } = Request {
        game: "nim".to_owned(),
        bots,
        ..Request::default()
    }
    .settle(&Default::default(), u64::MAX)
    .unwrap();
    let stored = json!({
        "name": "nim round-robin", "game": "nim", "format": "round-robin", "clock": {"move_ms": 150},
        "margin_ms": 25, "max_lag_ms": 100, "absence_ms": 60000, "seed": (1u64 << 53) - 1, "seed_drawn": true,
        "pairs": 10, "rounds": 1, "challengers": 0, "sprt": null, "opening_plies": 2, "book_size": 0, "seats": 2,
        "distinct_openings": null, "count_repeats": false, "warnings": [],
    });
    assert_eq!(serde_json::from_value::<Rules>(stored).unwrap(), rules);
    assert_eq!(
        json!(entrants),
        json!([{"player": "ada", "pinned": false}, {"player": "bob@2", "pinned": true}])
    );
}

#[test]
fn a_bad_request_is_refused_with_its_cause() {
    let test = json!({"elo0": 0, "elo1": 5});
    for (options, cause) in [
        (json!({"game": "shogi"}), "shogi"),
        (json!({"bots": ["ada"]}), "not 1"),
        (json!({"bots": ["ada", "ADA"]}), "`ADA` is entered twice"),
        (json!({"bots": ["ada", ""]}), "is empty"),
        (json!({"format": "league"}), "`league` is not a format"),
        (json!({"format": "ladder"}), "serve --ladder"),
        (json!({"format": "contest"}), "for sokoban"),
        (json!({"pairs": 0}), "`pairs` is 0"),
        (json!({"pairs": u64::MAX}), "out of range"),
        (json!({"seed": 1u64 << 53}), "`seed`"),
        (json!({"clock": "fast"}), "`fast` is not a clock"),
        (json!({"max_lag": "5"}), "max_lag: `5`"),
        (json!({"name": "a\nb"}), "on one line"),
        (json!({"rounds": 3}), "format swiss"),
        (json!({"format": "swiss", "rounds": 0}), "`rounds` is 0"),
        (json!({"format": "gauntlet", "challengers": 2}), "from 1 to 1"),
        (json!({"opening_plies": 100_000}), "`opening_plies`"),
        (json!({"openings": ["4", "", "4 9"]}), "line 3 of the openings: `9`"),
        (
            json!({"openings": ["1 2 1 2 1 2 1"]}),
            "line 1 of the openings ends the game",
        ),
        (json!({"openings": ["# none"]}), "no moves"),
        (json!({"sprt": test, "bots": ["a", "b", "c"]}), "3 were given"),
        (json!({"sprt": test, "format": "knockout"}), "`sprt` does not apply"),
        (json!({"sprt": {"elo0": 5, "elo1": 5}}), "elo0 below elo1"),
        (
            json!({"sprt": {"elo0": 0, "elo1": 101, "model": "normalized"}}),
            "from -100 to 100",
        ),
        (json!({"sprt": {"elo0": 0, "elo1": 5, "alpha": 0}}), "above 0"),
        (
            json!({"sprt": {"elo0": 0, "elo1": 5, "alpha": 0.5, "beta": 0.5}}),
            "less than 1",
        ),
        (json!({"count": 5}), "the game sokoban"),
        (json!({"game": "sokoban", "format": "swiss"}), "played alone"),
        (json!({"game": "sokoban", "pairs": 5}), "two-player"),
        (json!({"game": "sokoban", "count": 0}), "`count` is 0"),
        (json!({"game": "sokoban", "levels": "hello"}), "cannot read the levels"),
        (
            json!({"game": "sokoban", "levels": LEVELS, "count": 2}),
            "`count` is for generated",
        ),
        (
            json!({"game": "sokoban", "levels": LEVELS, "level": "2"}),
            "no level can be played",
        ),
        (json!({"game": "sokoban", "levels": LEVELS, "level": "9"}), "9"),
    ] {
        let error = request(2, options.clone())
            .settle(&Default::default(), 0)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{options}: {error}");
    }
    assert!(serde_json::from_value::<Request>(json!({"game": "nim", "bots": [], "pair": 1})).is_err());
}

#[test]
fn a_faulty_level_is_skipped_and_the_others_keep_their_numbers() {
    let NewTournament { rules, book, .. } = request(1, json!({"game": "sokoban", "levels": LEVELS}))
        .settle(&Default::default(), 0)
        .unwrap();
    assert_eq!(
        (rules.format, rules.clock.initial()),
        (Format::Contest, Duration::from_secs(10))
    );
    assert_eq!(
        Vec::from_iter(
            book.iter()
                .filter_map(|entry| entry.start.as_ref())
                .map(|level| (level.number, level.title.as_str()))
        ),
        [(1, "one"), (3, "three")]
    );
    assert!(
        rules.warnings.len() == 1 && rules.warnings[0].starts_with("skipped level 2"),
        "{:?}",
        rules.warnings
    );
}

#[test]
fn an_estimate_allows_for_every_ply_and_every_extra_pair() {
    let estimate = |bots, mut options: serde_json::Value| {
        options.as_object_mut().unwrap().extend(
            [("game", "tictactoe"), ("margin", "0"), ("max_lag", "0")]
                .map(|(key, value)| (key.to_owned(), json!(value))),
        );
        let estimate = request(bots, options)
            .settle(&Default::default(), 0)
            .unwrap()
            .estimate();
        (estimate.games, estimate.most_games, estimate.longest_s)
    };
    assert_eq!(
        estimate(3, json!({"clock": "1s"})),
        (Some(60), Some(60), Some(60.0 * 7.0))
    );
    assert_eq!(
        estimate(4, json!({"clock": "10s+1s", "format": "knockout"})),
        (Some(60), Some(120), Some(120.0 * 25.0))
    );
    let test = json!({"elo0": 0, "elo1": 5});
    assert_eq!(estimate(2, json!({"sprt": test})).0, Some(144));
    assert_eq!(
        estimate(2, json!({"sprt": test, "count_repeats": true})),
        (None, None, None)
    );
}

#[test]
fn the_default_lag_credit_is_a_fifth_of_a_move_and_nothing_for_a_local_bot() {
    for (options, remote_ms, local_ms) in [
        (json!({}), 30, 0),
        (json!({"clock": "5s"}), 100, 0),
        (json!({"clock": "1s+10ms"}), 7, 0),
        (json!({"max_lag": "100ms"}), 100, 100),
        (json!({"max_lag": "0"}), 0, 0),
    ] {
        let NewTournament { rules, .. } = request(2, options.clone()).settle(&Default::default(), 0).unwrap();
        let credits = [rules.lag_credit(false), rules.lag_credit(true)];
        assert_eq!(credits, [remote_ms, local_ms].map(Duration::from_millis), "{options}");
    }
}
