//! The protocol's own example, which must work unchanged in every release.

use serde_json::json;

use crate::{
    programs::{assert_has, run, standing},
    support::Scratch,
};

const LUCKY: &str = r#"import json, random, sys

print(json.dumps({"type": "hello", "protocol": 1, "name": "lucky"}), flush=True)
for line in sys.stdin:
    m = json.loads(line)
    if m["type"] == "turn":
        reply = {"type": "move", "game_id": m["game_id"], "ply": m["ply"], "move": random.choice(m["legal"])}
        print(json.dumps(reply), flush=True)
"#;

#[test]
#[ignore = "needs python3"]
fn the_ten_line_bot_passes_the_check_and_plays_a_run() {
    let scratch = Scratch::new();
    scratch.write("lucky.py", LUCKY);
    assert_has(
        &scratch.ok(&["check", "python3 lucky.py", "--clock", "1m"]),
        &["All 11 steps passed"],
    );
    let tournament = run(
        &scratch,
        "--game sith-vs-rebels --pairs 2 --clock 1m",
        &["python3 lucky.py", "random"],
    );
    let row = standing(&tournament, "lucky");
    assert_eq!((&row["games"], &row["forfeits"]), (&json!(4), &json!(0)));
}

#[test]
#[ignore = "needs python3"]
fn a_missing_flush_is_named_as_the_cause() {
    for (print, step) in [
        ("\"lucky\"})", "FAILED  says hello"),
        ("json.dumps(reply)", "FAILED  moves legally"),
    ] {
        let scratch = Scratch::new();
        scratch.write("lucky.py", LUCKY.replace(&format!("{print}, flush=True"), print));
        // -E, as PYTHONUNBUFFERED in the environment would hide the fault.
        let output = scratch.output(&["check", "python3 -E lucky.py"]);
        assert_has(&String::from_utf8_lossy(&output.stdout), &[step, "never flushed"]);
    }
}
