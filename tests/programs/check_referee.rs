//! `fairply check --referee` passes a sound referee, and fails each kind of unsound one at the right step.

use serde_json::Value;

use crate::{
    lab::referee::{REFEREE, python_referee, with_referee},
    programs::{assert_has, script::script},
    support::Scratch,
};

/// The referee with these `changes` must fail the step `name`, for a cause that holds `cause`. Gives that step.
#[track_caller]
fn fails_at(changes: &str, name: &str, cause: &str) -> Value {
    let output = with_referee(changes).output(&["check", "--referee", REFEREE, "--json"]);
    let stdout = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(1), "{changes}: {stdout}");
    let step: Value = serde_json::from_str(stdout.lines().last().unwrap()).unwrap();
    assert!(step["name"] == name && step["ok"] == false, "{changes}: {step}");
    assert_has(step["detail"].as_str().unwrap(), &[cause]);
    step
}

#[test]
fn a_sound_referee_passes_with_each_number_of_seats_or_the_game_given() {
    let scratch = with_referee(r#"HELLO=',"seats":[2,1,16]'"#);
    let stdout = scratch.ok(&["check", "--referee", REFEREE]);
    assert_has(
        &stdout,
        &[
            "plays race to",
            "plays race:seats=1 to",
            "plays race:seats=16 to",
            "All 12 steps passed",
        ],
    );
    let stdout = scratch.ok(&["check", "--referee", REFEREE, "--game", "race:max_plies=2"]);
    assert_has(
        &stdout,
        &[
            "50 reached the ply limit",
            "its end was not checked",
            "All 10 steps passed",
        ],
    );
    for (game, remedy) in [("race:seats=5", "seats=5"), ("nim", "this referee is for race")] {
        assert_has(
            &scratch.fails(2, &["check", "--referee", REFEREE, "--game", game]),
            &[remedy],
        );
    }
}

#[test]
fn a_free_text_game_passes_and_says_what_was_not_checked() {
    let stdout = with_referee("free_text").ok(&["check", "--referee", REFEREE]);
    assert_has(
        &stdout,
        &["no other move was checked", "ok      copes with a nonsense move"],
    );
}

#[test]
fn a_referee_that_cannot_start_or_has_a_bad_hello_fails_there() {
    let stderr = Scratch::new().fails(1, &["check", "--referee", "./missing"]);
    assert_has(&stderr, &["the referee failed step 1: starts"]);
    fails_at(r#"HELLO=',"seats":[17]'"#, "says hello", "`seats` must list");
    fails_at("exit 3", "says hello", "before its hello");
}

#[test]
fn a_bad_answer_fails_the_game_with_the_lines_and_the_log() {
    let plays = "plays race to the end";
    fails_at(
        r#"over() { say over '"scores":[1]'; }"#,
        plays,
        "`scores` has a length of 1",
    );
    fails_at("on_moves() { id=other; play; }", plays, "its `game_id` is of no game");
    let step = fails_at(
        "over() { echo 'index out of range' >&2; exit 1; }",
        plays,
        "before it answered",
    );
    assert_has(step["log"].as_str().unwrap(), &["index out of range"]);
    assert_has(&step["lines"].to_string(), &["to referee:", "from referee:"]);
}

#[test]
fn answers_that_change_are_found_with_their_cause() {
    let counts = "state() { state=$((calls += 1)); }";
    fails_at(counts, "gives the same answers again", "for `turns[0].state`");
    fails_at(
        "state() { state=$$; }",
        "gives the same answers in a second process",
        "process to process",
    );
    fails_at(r#"HELLO=',"slots":4'"#, "keeps several games apart", "`slots`");
    for field in ["seed", "secret"] {
        let changes = format!("on_start() {{ field {field}; pile=$((3 + value % 5)) seat=0; ask; }}");
        fails_at(
            &changes,
            "uses neither seed nor secret",
            &format!("Only `{field}` was changed"),
        );
    }
}

#[test]
fn a_score_below_the_worst_is_found() {
    let changes = r#"HELLO=',"rank_by":"score","worst_score":0.5'"#;
    fails_at(
        changes,
        "gives no score below worst_score",
        "a seat scored 0, but `worst_score` is 0.5",
    );
}

#[test]
fn a_referee_must_cope_with_faults() {
    for when in ["7", "[12]"] {
        let changes =
            format!(r#"HELLO=',"seats":[3]'; on_moves() {{ case $pile$line in {when}*fault*) exit 1;; esac; play; }}"#);
        fails_at(&changes, "goes on after a forfeit", "A seat had forfeited");
    }
    let changes = r#"free_text; refuse() { say error '"message":"ValueError"'; }"#;
    fails_at(changes, "copes with a nonsense move", "ValueError");
}

#[test]
fn a_referee_must_keep_the_rest_of_the_protocol() {
    fails_at(
        "on_stop() { over; }",
        "forgets a game that is stopped",
        "answer nothing",
    );
    let unknown = "ignores unknown types and fields";
    fails_at("on_other() { exit 1; }", unknown, "ignore those that are unknown");
    fails_at(
        "on_moves() { case $line in *later*) exit 1;; esac; play; }",
        unknown,
        "ignore those",
    );
    fails_at("serve; exec sleep 60", "exits at end of input", "still running");
}

#[test]
fn a_bot_is_checked_in_the_game_of_a_referee() {
    let scratch = with_referee(r#"HELLO=',"seats":[3]'"#);
    for bot in ["random", "mcts:playouts=5"] {
        let stdout = scratch.ok(&["check", bot, "--referee", REFEREE, "--clock", "1m"]);
        assert_has(&stdout, &["moves legally in race", "All 6 steps passed"]);
    }
    script(&scratch, "bot", "on_turn() { answer 3; }; hello; play");
    let stderr = scratch.fails(1, &["check", "./bot", "--referee", REFEREE, "--clock", "1m"]);
    assert_has(&stderr, &["the bot failed step 3: moves legally in race"]);
    assert_has(
        &scratch.fails(2, &["check", "random", "--game", "race"]),
        &["needs its --referee"],
    );
}

#[test]
#[ignore = "needs python3"]
fn the_example_referees_pass_and_so_does_random_in_their_games() {
    for example in ["kuhn", "snakes", "yacht"] {
        let referee = python_referee(&format!("examples/referees/{example}.py"));
        for bot in [&[][..], &["random", "--clock", "1m"]] {
            let stdout = Scratch::new().ok(&[&["check", "--referee", &referee], bot].concat());
            assert_has(&stdout, &["steps passed"]);
        }
    }
}
