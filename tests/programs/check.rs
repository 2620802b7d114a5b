//! `fairply check` passes a sound bot, and names what is wrong with each kind of unsound one.

use serde_json::Value;

use crate::{
    programs::{assert_has, script::with_bot},
    support::Scratch,
};

#[test]
fn a_sound_bot_passes_in_every_game_that_it_claims() {
    let stdout = with_bot("hello; play").ok(&["check", "./bot", "--clock", "1m"]);
    assert_has(
        &stdout,
        &[
            "1. ok",
            "says hello (as sh)",
            "moves legally in sith-vs-rebels",
            "All 11 steps passed",
        ],
    );
    let solver = with_bot(r#"on_turn() { answer dRR; }; hello sh ',"games":["sokoban"]'; play"#);
    assert_has(
        &solver.ok(&["check", "./bot", "--clock", "1m"]),
        &["moves legally in sokoban", "All 6 steps passed"],
    );
}

#[test]
fn the_rust_sdk_passes_on_stdio() {
    assert_has(
        &Scratch::new().ok(&["check", "random", "--clock", "1m"]),
        &["All 11 steps passed"],
    );
}

#[test]
fn the_rust_sdk_repeats_a_stored_move_from_the_lines_that_show_prints() {
    let scratch = Scratch::new();
    crate::programs::run(&scratch, "--game connect4 --pairs 1 --clock 1m", &["ab2", "ab3"]);
    let game = scratch.json(&["history"]).remove(0);
    let lines = scratch.ok(&["show", game["id"].as_str().unwrap(), "--turn", "4", "--with-start"]);
    let input = std::fs::File::open(scratch.write("lines", lines)).unwrap();
    let mut bot = scratch.command(&["bot", game["bots"][0].as_str().unwrap()]);
    let output = String::from_utf8(bot.env("FAIRPLY_STDIO", "1").stdin(input).output().unwrap().stdout).unwrap();
    let answer: Value = serde_json::from_str(output.lines().last().unwrap()).unwrap();
    assert_eq!(answer["move"], game["moves"][4]);
}

/// The step that fails, checked in Nim alone.
fn failing_step(body: &str, clock: &str) -> Value {
    let output = with_bot(body).output(&["check", "./bot", "--game", "nim", "--clock", clock, "--json"]);
    assert_eq!(output.status.code(), Some(1), "{body}");
    serde_json::from_str(String::from_utf8(output.stdout).unwrap().lines().last().unwrap()).unwrap()
}

#[test]
fn each_fault_fails_its_own_step_with_the_likely_cause() {
    let faults = [
        ("exit 9", "1m", "says hello", "status 9"),
        ("play; hello", "1m", "says hello", "never flushed"),
        ("sleep 2; play; hello", "1m", "says hello", "never flushed"),
        ("play", "1m", "says hello", "without saying hello"),
        ("end=; hello; play", "1m", "says hello", "newline"),
        (
            "echo \"{'type': 'hello'}\"; play",
            "1m",
            "says hello",
            "not one JSON object",
        ),
        (
            r#"hello sh ',"games":["connect4"]'; play"#,
            "1m",
            "says hello",
            "does not claim nim",
        ),
        (
            "on_turn() { held=$(answer); }; hello; play; echo \"$held\"",
            "10ms",
            "moves legally in nim",
            "never flushed",
        ),
        (
            "on_turn() { :; }; hello; play",
            "10ms",
            "moves legally in nim",
            "no answer",
        ),
        (
            "on_turn() { answer 0:99; }; hello; play",
            "1m",
            "moves legally in nim",
            "not a legal move",
        ),
        (
            "on_turn() { answer; answer; }; hello; play",
            "1m",
            "moves legally in nim",
            "Answer each `turn` once",
        ),
        (
            "on_turn() { sleep 0.2; answer; }; hello; play",
            "10ms",
            "keeps a short clock",
            "`time_ms` allowed 10ms",
        ),
        (
            "on_game_over() { exit; }; hello; play",
            "1m",
            "plays a second game",
            "stays alive from game to game",
        ),
        ("hello; play; sleep 600", "1m", "exits at end of input", "still running"),
    ];
    std::thread::scope(|scope| {
        for (body, clock, name, cause) in faults {
            scope.spawn(move || {
                let step = failing_step(body, clock);
                assert_eq!(step["name"], name, "{body}: {step}");
                assert_has(step["detail"].as_str().unwrap(), &[cause]);
            });
        }
    });
}

#[test]
fn a_failing_step_shows_the_lines_exchanged_and_stderr() {
    let output = with_bot("on_turn() { echo Traceback >&2; exit 1; }; hello; play").output(&["check", "./bot"]);
    let parts = [
        "3. FAILED",
        r#"from bot: {"type":"hello""#,
        r#"to bot:   {"type":"turn""#,
        "Traceback",
        "Likely cause",
    ];
    assert_has(&String::from_utf8_lossy(&output.stdout), &parts);
}

#[test]
fn a_bot_that_is_slow_to_load_is_waited_for() {
    with_bot("sleep 2; hello; play").ok(&["check", "./bot", "--game", "nim", "--clock", "1m"]);
}

#[test]
fn a_traceback_in_a_resignation_is_shown_by_its_last_line() {
    let resign = r#"id=${line#*\"game_id\":\"}
        printf '{"type":"resign","game_id":"%s","crashed":true,"log":"%s"}\n' "${id%%\"*}" 'Traceback\n  f()\nKeyError: 3\n'"#;
    let output = with_bot(&format!("on_turn() {{ {resign}; }}; hello; play")).output(&["check", "./bot"]);
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(
        stdout.contains("Likely cause: KeyError: 3") && !stdout.contains("Traceback"),
        "{stdout}"
    );
}

#[test]
fn a_promise_of_ready_that_is_not_kept_is_named() {
    let step = failing_step(r#"hello sh ',"ready":true'; play"#, "1m");
    assert_has(step["detail"].as_str().unwrap(), &["no `ready` came"]);
}
