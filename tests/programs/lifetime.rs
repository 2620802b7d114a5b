//! How a run is interrupted and resumed, and that it leaves no process behind.

use std::{io::Write, process::Stdio};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    programs::{
        assert_has, run, run_args,
        script::{children, lines, script, wait_for_lines, wait_until_gone, with_bot},
    },
    support::{Process, Scratch},
};

/// A wrapper whose bot ignores signals and the end of its input, and has a child in a process group of its own.
fn stubborn() -> Scratch {
    let scratch = with_bot("echo $$ >>pids; ./inner; sleep 600");
    let own_group = if cfg!(target_os = "linux") { "timeout 600" } else { "" };
    let inner = format!(
        "trap '' HUP INT TERM; {own_group} sleep 600 & echo $! >>pids; echo $$ >>pids
        on_game_over() {{ echo >>games; }}; hello; play; sleep 600"
    );
    script(&scratch, "inner", &inner);
    scratch
}

#[test]
fn nothing_outlives_a_run_that_finishes() {
    let scratch = stubborn();
    run(&scratch, "--game nim --pairs 1 --clock 1m", &["./bot", "random"]);
    wait_until_gone(&lines(&scratch, "pids"));
}

#[test]
fn nothing_outlives_a_run_that_is_signalled() {
    let runs = [Signal::SIGINT, Signal::SIGTERM, Signal::SIGKILL].map(|signal| {
        let scratch = stubborn();
        let run = scratch.spawn(&run_args(
            "--game connect4 --pairs 1000 --clock 1m",
            &["./bot", "random"],
        ));
        wait_for_lines(&scratch, "games", 1);
        let launched = [lines(&scratch, "pids"), children(&run)].concat();
        run.signal(signal);
        (run, launched, scratch)
    });
    for (mut run, launched, _scratch) in runs {
        assert!(!run.wait().success());
        wait_until_gone(&launched);
    }
}

/// Starts a run of six games, and returns once `./bot` is held in its second game until the file `go` exists.
fn held_run() -> (Scratch, Process) {
    let scratch = with_bot(
        "on_game_over() { played=1; }
        on_turn() { while [ $played ] && [ ! -e go ]; do echo >>held; sleep 0.02; done; answer; }
        hello; play",
    );
    let mut command = scratch.command(&run_args(
        "--game connect4 --pairs 3 --concurrency 1 --clock 5m",
        &["./bot", "random"],
    ));
    let stderr = std::fs::File::create(scratch.dir().join("stderr")).unwrap();
    let run = Process(command.stdout(Stdio::null()).stderr(stderr).spawn().unwrap());
    wait_for_lines(&scratch, "held", 1);
    run.signal(Signal::SIGINT);
    wait_for_lines(&scratch, "stderr", 2);
    (scratch, run)
}

fn stored(scratch: &Scratch) -> (String, u64) {
    let row = &scratch.sql("SELECT id, (SELECT count(*) FROM games) AS games FROM tournaments")[0];
    (row["id"].as_str().unwrap().to_owned(), row["games"].as_u64().unwrap())
}

#[test]
fn the_first_interrupt_finishes_the_game_in_play_and_resuming_asks_first() {
    let (scratch, mut run) = held_run();
    scratch.write("go", "");
    assert_eq!(run.wait().code(), Some(1));
    let (id, games) = stored(&scratch);
    assert_eq!(games, 2);
    assert_has(
        &lines(&scratch, "stderr").join("\n"),
        &[&format!("fairply run --resume {id}")],
    );

    assert_has(&scratch.fails(2, &["run", "--resume", &id]), &["./bot", "--yes"]);
    assert_eq!(stored(&scratch).1, 2);

    let elsewhere = Scratch::new();
    let db = scratch.dir().join("fairply.db");
    let mut resume = elsewhere.command(&["run", "--resume", &id[id.len() - 8..], "--db", db.to_str().unwrap()]);
    let mut resume = Process(
        resume
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    resume.0.stdin.take().unwrap().write_all(b"y\n").unwrap();
    assert!(resume.wait().success());
    assert_eq!(
        scratch.sql("SELECT reason, count(*) AS n FROM games GROUP BY 1"),
        [json!({"reason": "normal", "n": 6})]
    );
}

#[test]
fn a_second_interrupt_voids_the_game_in_play_and_a_broken_program_does_not_spoil_the_resume() {
    let (scratch, mut run) = held_run();
    run.signal(Signal::SIGINT);
    assert_eq!(run.wait().code(), Some(1));
    let (id, games) = stored(&scratch);
    assert_eq!(games, 1);

    script(&scratch, "bot", "exit 1");
    let resume = ["run", "--resume", &id, "--yes", "--allow-changed"];
    assert_has(&scratch.fails(1, &resume), &["status 1", "--resume"]);
    script(&scratch, "bot", "hello; play");
    let tournament = &scratch.json(&resume)[0];
    assert_eq!(
        (&tournament["status"], &tournament["games_played"]),
        (&json!("finished"), &json!(6))
    );
    assert_eq!(
        scratch.sql("SELECT id FROM games WHERE reason != 'normal'"),
        [] as [serde_json::Value; 0]
    );
}
