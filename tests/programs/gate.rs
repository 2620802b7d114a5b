//! `--expect` passes only a verdict that played games have earned, and its exit status always gets out.

use std::process::Stdio;

use crate::{
    programs::{assert_has, run_args, script::with_bot},
    support::Scratch,
};

const TEST: &str = "--game connect4 --seed 1 --clock 1m --sprt 0,200 --expect H1";

#[test]
fn a_verdict_won_by_the_baselines_crashes_fails_the_gate() {
    let scratch = with_bot("on_turn() { exit 1; }; hello; play");
    let output = |flags: &str| scratch.output(&run_args(&format!("{TEST} {flags}"), &["new=random", "old=./bot"]));
    for (flags, status) in [
        ("", 3),
        ("--max-forfeits 3", 3),
        ("--max-forfeits 100%", 0),
        ("--max-forfeits 999", 0),
    ] {
        let output = output(flags);
        assert_eq!(output.status.code(), Some(status), "{flags}: {output:?}");
        assert_has(
            &String::from_utf8_lossy(&output.stdout),
            &["H1 accepted", "of the games were forfeited"],
        );
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).contains("--max-forfeits"),
            status == 3
        );
    }
    let tournament: serde_json::Value = serde_json::from_slice(&output("--json").stdout).unwrap();
    assert_has(&tournament["warnings"].to_string(), &["by old", "--max-forfeits"]);
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let scratch = Scratch::new();
    for (args, status) in [
        (run_args(TEST, &["new=random", "old=ab3"]), 3),
        (run_args(TEST, &["new=ab3", "old=random"]), 0),
        (vec!["history", "--limit", "0"], 0),
        (vec!["sql", "SELECT * FROM moves", "--json"], 0),
        (vec!["standings", "nothing-of-that-name"], 1),
        (vec!["token", "add", "ada"], 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(&args);
        command
            .stdout(Stdio::from(writer.try_clone().unwrap()))
            .stderr(Stdio::from(writer));
        assert_eq!(command.status().unwrap().code(), Some(status), "{args:?}");
    }
    assert_eq!(scratch.json(&["token", "list"]).len(), 0);
}

#[test]
fn a_test_on_a_running_arbiter_has_the_same_gate() {
    let scratch = Scratch::new();
    let served = scratch.serve(&["--house", "ab3", "--house", "random"]);
    let new = |flags: &'static str| {
        let start = [
            "tournament",
            "new",
            "--server",
            &served.url,
            "--game",
            "connect4",
            "--clock",
            "1m",
        ];
        Vec::from_iter(start.into_iter().chain(flags.split(' ')))
    };
    let passed = scratch.ok(&new(
        "--bot ab3 random --sprt 0,200 --openings balanced --wait --expect H1",
    ));
    assert_has(&passed, &["H1 accepted", "a book of"]);
    let failed = scratch.fails(3, &new("--bot random ab3 --sprt 0,200 --wait --expect H1"));
    assert_has(&failed, &["ended in H0"]);
    assert_has(
        &scratch.fails(2, &new("--bot ab3 random --wait --expect H1")),
        &["--sprt"],
    );
    assert_has(
        &scratch.fails(2, &new("--bot ab3 random --sprt 0,200 --expect H1")),
        &["--wait"],
    );
}
