//! Programs that are slow, noisy, broken or dead.

use serde_json::{Value, json};

use crate::{
    programs::{
        assert_has, run, run_args,
        script::{lines, script, wait_until_gone, with_bot},
        standing,
    },
    support::Scratch,
};

const ONE_AT_A_TIME: &str = "--game connect4 --seed 1 --concurrency 1 --pairs 2";

fn forfeits(scratch: &Scratch) -> Vec<Value> {
    scratch.sql("SELECT reason, log FROM games WHERE reason != 'normal'")
}

#[test]
fn loading_is_off_the_clock_and_one_crash_loses_one_game() {
    let scratch = with_bot("sleep 1.5; echo $$ >>pids; on_turn() { once && exit 1; answer; }; hello; play");
    let tournament = run(&scratch, &format!("{ONE_AT_A_TIME} --clock 1s"), &["./bot", "random"]);
    assert_eq!(
        (&tournament["games_played"], &standing(&tournament, "sh")["forfeits"]),
        (&json!(4), &json!(1))
    );
    assert_eq!(forfeits(&scratch)[0]["reason"], "crash");
    assert_eq!(lines(&scratch, "pids").len(), 2, "a process is kept from game to game");
}

#[test]
fn a_program_that_never_says_hello_is_ended_with_its_name_and_stderr() {
    let scratch = with_bot("echo $$ >>pids; echo loading the book >&2; exec sleep 600");
    let stderr = scratch.fails(
        1,
        &run_args("--game nim --start-timeout 700ms", &["mute=./bot", "random"]),
    );
    assert_has(&stderr, &["mute", "did not say hello within 700ms", "loading the book"]);
    wait_until_gone(&lines(&scratch, "pids"));
}

#[test]
fn a_death_in_mid_turn_is_a_crash_at_once_with_status_and_stderr() {
    let scratch = with_bot("on_turn() { sleep 600 & echo 'KeyError: heaps' >&2; exit 7; }; hello; play");
    let stdout = scratch.ok(&run_args(&format!("{ONE_AT_A_TIME} --clock 5m"), &["./bot", "random"]));
    let forfeits = forfeits(&scratch);
    assert_eq!(forfeits.len(), 4);
    for game in forfeits {
        assert_eq!(game["reason"], "crash");
        assert_has(game["log"].as_str().unwrap(), &["status 7", "KeyError: heaps"]);
    }
    assert_has(
        stdout.lines().last().unwrap(),
        &["4 forfeits (crash): sh 4.", "fairply show "],
    );
}

#[test]
fn a_program_that_hangs_loses_that_game_on_time_and_is_started_afresh() {
    let scratch = with_bot("on_turn() { once && echo stuck >&2 && sleep 600; answer; }; hello; play");
    let output = scratch.output(&run_args(&format!("{ONE_AT_A_TIME} --clock 1s"), &["./bot", "random"]));
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &["sh: lost game", "by timeout", "stuck"],
    );
    assert_eq!(
        forfeits(&scratch),
        [json!({"reason": "timeout", "log": "stderr:\nstuck"})]
    );
    assert_eq!(scratch.sql("SELECT count(*) AS games FROM games")[0]["games"], 4);
}

#[test]
fn show_gives_the_offending_text_and_stderr_of_every_illegal_move_to_the_last() {
    let scratch = with_bot(r#"on_turn() { echo "trying 99" >&2; answer 99; }; hello sh "$1"; play"#);
    run(&scratch, &format!("{ONE_AT_A_TIME} --clock 1m"), &["./bot", "random"]);
    run(
        &scratch,
        "--game sokoban --count 1 --clock 1m",
        &[r#"./bot ',"games":["sokoban"]'"#],
    );
    let lost = scratch.sql("SELECT id FROM games UNION SELECT id FROM attempts");
    assert_eq!(lost.len(), 5);
    for game in lost {
        assert_has(
            &scratch.ok(&["show", game["id"].as_str().unwrap()]),
            &["illegal_move", "trying 99"],
        );
    }
}

#[test]
fn noise_on_both_pipes_changes_no_game() {
    let scratch = with_bot("hello; play");
    let noisy = r#"echo Welcome; hello
        on_turn() {
            once && dd if=/dev/zero bs=1000000 count=100 >&2
            echo '{"move":"0:1"}'; echo 'type: move'; printf '\377\n'; answer; echo done
        }
        play"#;
    script(&scratch, "noisy", noisy);
    let [quiet, noisy] = ["./bot", "./noisy"].map(|bot| {
        let id = run(&scratch, &format!("{ONE_AT_A_TIME} --clock 1m"), &[bot, "random"])["id"].clone();
        scratch.sql(
            &format!("SELECT moves, result, reason FROM games WHERE tournament_id = {id} ORDER BY id")
                .replace('"', "'"),
        )
    });
    assert_eq!(quiet.len(), 4);
    assert_eq!(quiet, noisy);
}

#[test]
fn programs_that_cannot_start_are_withdrawn_with_the_cause_but_not_the_command() {
    let scratch = with_bot("echo >>starts; echo secret-log >&2; exit 3");
    scratch.write("secret-plain", "text");
    script(
        &scratch,
        "secret-solver",
        r#"hello solver ',"games":["sokoban"]'; play"#,
    );
    let bots = [
        "random",
        "ab1",
        "missing=./secret-missing",
        "plain=./secret-plain",
        "quitter=./bot secret",
        "./secret-solver",
    ];
    let tournament = run(&scratch, "--game nim --pairs 1 --clock 1m", &bots);
    for (bot, cause) in [
        ("missing", "not found"),
        ("plain", "not executable"),
        ("quitter", "status 3"),
        ("solver", "does not play nim"),
    ] {
        let row = standing(&tournament, bot);
        assert_eq!((&row["status"], &row["games"]), (&json!("withdrawn"), &json!(0)));
        assert_has(row["cause"].as_str().unwrap(), &[cause]);
    }
    assert_eq!(
        (&tournament["status"], &tournament["games_played"]),
        (&json!("finished"), &json!(2))
    );
    assert!(!tournament.to_string().contains("secret"), "{tournament}");
    assert_eq!(lines(&scratch, "starts").len(), 3);
}

#[test]
fn a_run_of_two_fails_when_one_cannot_start() {
    let scratch = Scratch::new();
    let stderr = scratch.fails(1, &run_args("--game nim", &["random", "ghost=./missing --fast"]));
    assert_has(&stderr, &["ghost", "./missing --fast", "not found"]);
    assert_eq!(
        scratch.sql("SELECT status FROM tournaments"),
        [json!({"status": "failed"})]
    );
}

#[test]
fn a_program_that_breaks_for_good_loses_no_more_than_its_begun_pair() {
    let scratch = with_bot("[ -e once ] && exit 1; on_turn() { once; exit 1; }; hello; play");
    let tournament = run(
        &scratch,
        &format!("{ONE_AT_A_TIME} --clock 1m"),
        &["./bot", "random", "ab1"],
    );
    let row = standing(&tournament, "sh");
    assert_eq!(
        (&row["status"], &row["losses"], &row["games"]),
        (&json!("withdrawn"), &json!(2), &json!(2))
    );
    assert_eq!(tournament["games_played"], 6);
}

#[test]
fn a_program_that_allows_one_copy_plays_one_game_at_a_time() {
    let scratch = with_bot("once || exit 1; on_turn() { sleep 0.01; answer; }; hello; play");
    let tournament = run(
        &scratch,
        "--game nim --concurrency 2 --pairs 6 --clock 1m",
        &["./bot", "random"],
    );
    let row = standing(&tournament, "sh");
    assert_eq!(
        (&row["status"], &row["games"], &row["forfeits"]),
        (&json!("active"), &json!(12), &json!(0))
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_over_its_memory_dies_alone() {
    let scratch = with_bot("on_turn() { x=x; for _ in $(seq 27); do x=$x$x; done; answer; }; hello; play");
    let tournament = run(
        &scratch,
        "--game connect4 --pairs 1 --clock 1m --memory 16M",
        &["./bot", "random"],
    );
    assert_eq!(standing(&tournament, "sh")["forfeits"], 2);
    assert_eq!(forfeits(&scratch)[0]["reason"], "crash");
}

#[test]
fn each_program_has_a_log_file() {
    let scratch = with_bot("echo \"banner $1\"; echo \"warning $1\" >&2; hello; play");
    run(
        &scratch,
        "--game nim --pairs 1 --clock 1m --bot-logs logs/today",
        &["a=./bot 1", "b=./bot 2"],
    );
    for (file, number) in [("logs/today/a-1.log", 1), ("logs/today/b-2.log", 2)] {
        let kept = std::collections::BTreeSet::from_iter(
            lines(&scratch, file).into_iter().filter(|it| !it.starts_with("--- ")),
        );
        assert_eq!(kept, [format!("banner {number}"), format!("warning {number}")].into());
    }
}
