//! `fairply play --referee`.

use serde_json::json;

use crate::{
    lab::referee::{REFEREE, with_referee},
    support::Scratch,
};

/// What `play` prints when `keys` are typed.
fn typing(scratch: &Scratch, args: &[&str], keys: &str) -> String {
    let mut command = scratch.command(&[&["play", "--referee", REFEREE, "--clock", "1m"], args].concat());
    let keys = std::fs::File::open(scratch.write("keys", keys)).unwrap();
    let output = command.stdin(keys).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_last_player_fills_the_seats_and_json_has_places_and_scores() {
    let scratch = with_referee(r#"HELLO=',"seats":[4,2]'; PILE=4"#);
    let game: serde_json::Value = typing(&scratch, &["a=random", "me", "--moves", "1", "--json"], "1\n2\n")
        .parse()
        .unwrap();
    assert_eq!(game["bots"], json!(["a", "me", "me #3", "me #4"]));
    assert_eq!(
        (&game["result"], &game["movers"]),
        (&json!("ranked"), &json!([0, 1, 2]))
    );
    assert_eq!(
        (&game["places"], &game["scores"]),
        (&json!([2, 2, 1, 2]), &json!([0.0, 0.0, 1.0, 0.0]))
    );
    for (args, remedy) in [
        (&["race:seats=2", "me", "me", "me"][..], "has 2 seats"),
        (&["race"], "name a player"),
        (&["rase", "me"], "The referee's game is race"),
        (&["me", "--moves", "3"], "the legal moves there are 1 2"),
        (&["me", "--moves", "2 2"], "the game is over"),
    ] {
        let stderr = scratch.fails(2, &[&["play", "--referee", REFEREE], args].concat());
        assert!(stderr.contains(remedy), "{stderr}");
    }
}

#[test]
fn a_mistyped_or_refused_move_is_asked_again() {
    for (changes, refusal) in [
        ("PILE=2", "is not a legal move"),
        ("PILE=2; free_text", "take 1 or 2. Try again."),
    ] {
        let text = typing(&with_referee(changes), &["me"], "Three\n2\n");
        assert!(
            text.contains(refusal) && text.contains("`Three`") && text.contains("1-0: me wins."),
            "{text}"
        );
    }
}

#[test]
fn a_game_goes_on_without_a_person_who_resigns() {
    let text = typing(&with_referee(r#"HELLO=',"seats":[3]'"#), &["me", "random"], "resign\n");
    assert!(
        text.contains("0. me plays 1 (the default, as it has forfeited: resign)"),
        "{text}"
    );
    assert!(
        text.contains("1. random plays") && text.contains("me resigned."),
        "{text}"
    );
}

#[test]
fn a_simultaneous_move_is_shown_once_its_step_is_over_and_frames_stay_text() {
    let text = typing(&with_referee("bids"), &["random", "me"], "3\n3\n");
    let at = |part| {
        text.find(part)
            .unwrap_or_else(|| panic!("`{part}` is missing from {text}"))
    };
    assert!(at("your move") < at("0. random plays") && at("0. random plays") < text.rfind("your move").unwrap());
    assert!(text.rfind("your move").unwrap() < at("2. random plays"), "{text}");
    assert!(text.contains(r"\u{1b}[2Jtotals") && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn in_a_hidden_game_a_person_sees_only_their_state_until_the_end() {
    let scratch = with_referee(r#"bids; HELLO=',"hidden":true,"chance":true'"#);
    let text = typing(&scratch, &["random", "me", "--seed", "8675309"], "3\n3\n");
    let (during, after) = text.rsplit_once("your move").unwrap();
    assert!(during.contains(r#"seat 1 sees: {"round":1}"#), "{text}");
    assert!(
        ["totals", "plays", "8675309"]
            .iter()
            .all(|secret| !during.contains(secret)),
        "{text}"
    );
    assert!(
        ["0. random plays", "the end", "8675309"]
            .iter()
            .all(|part| after.contains(part)),
        "{text}"
    );
}

#[test]
fn the_seed_repeats_the_deal() {
    let scratch = with_referee(r#"bids; HELLO=',"chance":true'"#);
    let detail = |seed| {
        scratch
            .json(&["play", "--referee", REFEREE, "random", "--seed", seed])
            .remove(0)["detail"]
            .take()
    };
    assert_eq!(detail("1"), detail("1"));
    assert_ne!(detail("1"), detail("2"));
}

#[test]
fn a_referee_that_fails_ends_the_game_with_its_log() {
    let scratch = with_referee("over() { echo 'no scores yet' >&2; exit 1; }");
    let stderr = scratch.fails(1, &["play", "--referee", REFEREE, "random"]);
    assert!(
        stderr.contains("the referee crashed") && stderr.contains("no scores yet"),
        "{stderr}"
    );
}
