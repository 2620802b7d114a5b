//! A move counts if it can be read at all. One that cannot is named in the forfeit, and no reader is given bad JSON.

use serde_json::{Value, json};

use crate::arbiter::cast::*;

/// The text of a move that takes the whole heap, with `info` as it is written here.
fn winning_move(turn: &Value, info: &str) -> String {
    format!(
        r#"{{"type":"move","game_id":{},"ply":0,"move":"0:6","info":{info}}}"#,
        turn["game_id"]
    )
}

#[test]
fn an_info_that_strict_readers_refuse_costs_no_move_and_is_stored_as_valid_json() {
    let deep = format!(r#"{{"tree":{}{}}}"#, "[".repeat(200), "]".repeat(200));
    for (info, pointer, stored) in [
        (r#"{"score":Infinity}"#, "/score".to_owned(), "Infinity"),
        (r#"{"scores":[NaN]}"#, "/scores/0".to_owned(), "NaN"),
        (r#"{"score":-1e999}"#, "/score".to_owned(), "-1e999"),
        (r#"{"note":"a\ud83d"}"#, "/note".to_owned(), "a\u{fffd}"),
        (&deep, format!("/tree{}", "/0".repeat(30)), "(nested too deeply)"),
    ] {
        let (scratch, served) = arbiter(&[]);
        let Duel {
            mut ada, turn, bo: _bo, ..
        } = duel(&served, json!({}));
        ada.send(&winning_move(&turn, info));
        assert_has(&ada.expect("game_over"), json!({"result": "1-0", "reason": "normal"}));
        assert_eq!(
            scratch.json(&["history"])[0]["info"][0].pointer(&pointer),
            Some(&json!(stored)),
            "{info}"
        );
    }
}

#[test]
fn a_refused_message_is_named_in_the_timeout_that_follows() {
    for (garble, why) in [
        ((|text| text.replace('"', "'")) as fn(String) -> String, "JSON"),
        (|text| text.replace(r#""ply":0,"#, ""), "`ply`"),
        (|text| text.replace(r#""ply":0"#, r#""ply":7"#), "ply 7"),
        (|text| text.replace(r#""type":"move""#, r#""type":"Move""#), "`Move`"),
    ] {
        let (_scratch, served) = arbiter(&[]);
        let Duel {
            mut ada, mut bo, turn, ..
        } = duel(&served, json!({"clock": "1s"}));
        ada.send(&garble(winning_move(&turn, "{}")));
        let over = bo.expect("game_over");
        assert_eq!(over["reason"], "timeout");
        assert_says(text(&over["detail"]), &["could not be taken as its move", why]);
    }
}
