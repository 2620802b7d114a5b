//! A launched program's move counts if it can be read, and is named in the forfeit if it cannot.

use crate::programs::{assert_has, run, script::with_bot};

#[test]
fn an_infinite_score_costs_no_move() {
    let scratch = with_bot(r#"on_turn() { answer | sed 's/}$/,"info":{"score":-Infinity}}/'; }; hello; play"#);
    run(&scratch, "--game connect4 --pairs 1 --clock 1m", &["./bot", "random"]);
    assert_eq!(scratch.sql("SELECT id FROM games WHERE reason = 'normal'").len(), 2);
    assert_has(
        &scratch.ok(&["check", "./bot", "--game", "nim", "--clock", "1m"]),
        &["steps passed"],
    );
}

#[test]
fn a_line_that_holds_a_move_is_named_with_why_it_is_no_message() {
    let faults = [
        ("answer | tr '\"' \"'\"", "double quotes"),
        ("printf 'depth 3'; answer", "other text comes before"),
        ("answer | tr ',' '\\n'", "on one line"),
        ("end=; answer", "newline"),
        ("echo 4", "not on its own"),
        ("answer >&2", "stderr"),
    ];
    std::thread::scope(|scope| {
        for (on_turn, why) in faults {
            scope.spawn(move || {
                let scratch = with_bot(&format!("on_turn() {{ {on_turn}; }}; hello; play"));
                run(
                    &scratch,
                    "--game connect4 --pairs 1 --opening-plies 0 --clock 2s",
                    &["./bot", "random"],
                );
                assert_has(
                    &scratch.sql("SELECT detail FROM games ORDER BY id")[0].to_string(),
                    &[why],
                );
            });
        }
    });
}

#[test]
fn check_fails_a_move_that_an_arbiter_would_find_too_large() {
    let padded = r#"on_turn() { answer | tr -d '}\n'; printf ',"info":{"tree":"%02000000d"}}\n' 0; }; hello; play"#;
    let output = with_bot(padded).output(&["check", "./bot", "--game", "nim", "--clock", "1m"]);
    assert_has(&String::from_utf8_lossy(&output.stdout), &["`message_size`"]);
}
