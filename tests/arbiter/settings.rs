//! The config file of `serve`.

use serde_json::json;

use crate::{
    arbiter::cast::*,
    support::{Client, Scratch, hello},
};

const FILE: &str = r#"
db = "class.db"
clock = "2s"

[[ladder]]
game = "nim"

[[ladder]]
game = "isolation"
clock = "10+0.1"

[limits]
slots = 2
"#;

#[test]
fn a_file_as_notepad_saves_it_sets_up_the_arbiter_beside_itself() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.dir().join("term")).unwrap();
    scratch.write("term/class.toml", format!("\u{feff}{}", FILE.replace('\n', "\r\n")));
    let served = scratch.serve(&["--config", "term/class.toml"]);
    assert_eq!(served.get("/ladders/nim")["clock"], "2s");
    assert_eq!(
        scratch.json(&["ladder", "isolation", "--db", "term/class.db"])[0]["clock"],
        "10s+100ms"
    );
    let mut greedy = Client::connect(served.authority());
    greedy.send(&hello("ada", 3));
    assert_refused(&mut greedy, "limit", &["`slots`"]);
}

#[test]
fn flags_override_the_file_and_a_ladder_keeps_what_it_was_last_given() {
    let scratch = Scratch::new();
    scratch.write("class.toml", FILE);
    let served = scratch.serve(&[
        "--config",
        "class.toml",
        "--clock",
        "3s",
        "--limit",
        "slots=3",
        "--db",
        "fairply.db",
    ]);
    served.join("ada", 3);
    let id = served.get("/ladders/isolation")["id"].clone();
    drop(served);
    assert!(!scratch.dir().join("class.db").exists());
    assert_has(
        &scratch.serve(&["--ladder", "isolation"]).get("/ladders/isolation"),
        json!({"id": id, "clock": "3s"}),
    );
}

#[test]
fn an_error_names_the_key_and_the_line_and_starts_nothing() {
    let scratch = Scratch::new();
    let serve = ["serve", "--listen", "127.0.0.1:0", "--config", "class.toml"];
    assert_says(&scratch.fails(2, &serve), &["class.toml"]);
    for (right, wrong, parts) in [
        ("clock = \"2s\"", "clok = \"2s\"", ["line 3", "`clok`"]),
        ("\"10+0.1\"", "\"soon\"", ["line 10", "`ladder[1].clock`"]),
        ("\"nim\"", "“nim”", ["line 6", "straight quotes"]),
        ("slots = 2", "slots = 0", ["line 13", "`limits.slots`"]),
    ] {
        scratch.write("class.toml", FILE.replace(right, wrong));
        assert_says(&scratch.fails(2, &serve), &parts);
    }
    assert!(!scratch.dir().join("class.db").exists());
}
