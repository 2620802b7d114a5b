//! What goes wrong with the machine is held against no bot.

use std::process::{Command, Output};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};

use crate::{
    programs::{
        assert_has, run_args,
        script::{children, lines, wait_for_lines, with_bot},
    },
    support::Scratch,
};

#[test]
fn a_shutdown_that_signals_every_process_voids_the_games_in_play() {
    for (signal, bots_first) in [
        (Signal::SIGTERM, true),
        (Signal::SIGTERM, false),
        (Signal::SIGINT, true),
    ] {
        let scratch = with_bot("on_turn() { echo $$ >>thinking; while :; do sleep 0.02; done; }; hello; play");
        let mut run = scratch.spawn(&run_args(
            "--game connect4 --concurrency 2 --clock 5m",
            &["./bot", "random"],
        ));
        wait_for_lines(&scratch, "thinking", 2);
        let mut pids = [
            vec![run.0.id().to_string()],
            lines(&scratch, "thinking"),
            children(&run),
        ]
        .concat();
        if bots_first {
            pids.rotate_left(1);
        }
        for pid in pids {
            let _ = kill(Pid::from_raw(pid.parse().unwrap()), signal);
        }
        assert_eq!(run.wait().code(), Some(1));
        assert_eq!(scratch.sql("SELECT reason FROM games"), [] as [serde_json::Value; 0]);
        assert_eq!(scratch.json(&["standings"])[0]["status"], "running");
    }
}

#[test]
fn a_program_that_is_signalled_alone_has_crashed() {
    let scratch = with_bot("on_turn() { kill -s TERM $$; }; hello; play");
    crate::programs::run(&scratch, "--game connect4 --pairs 1 --clock 5m", &["./bot", "random"]);
    assert_eq!(scratch.sql("SELECT id FROM games WHERE reason = 'crash'").len(), 2);
    assert_has(
        &scratch.ok(&["ratings", "connect4"]),
        &["2 forfeits in 2 games (2 by sh)"],
    );
}

/// Plays 16 games at once under a limit on open files.
fn run_under(scratch: &Scratch, ulimit: &str) -> Output {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!(r#"ulimit {ulimit} && exec "$0" "$@""#),
        env!("CARGO_BIN_EXE_fairply"),
    ]);
    command.args(run_args(
        "--game connect4 --pairs 16 --concurrency 16 --clock 5m",
        &["a=./bot", "b=./bot"],
    ));
    command.current_dir(scratch.dir()).output().unwrap()
}

#[test]
fn a_low_limit_on_open_files_is_raised_or_else_named() {
    for (ulimit, is_named) in [("-Sn 128", false), ("-n 128", true)] {
        let scratch = with_bot("hello; play");
        let output = run_under(&scratch, ulimit);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !stderr.contains("still trying"), "{stderr}");
        assert_eq!(stderr.contains("ulimit -n"), is_named, "{stderr}");
        assert_eq!(scratch.sql("SELECT id FROM games WHERE reason = 'normal'").len(), 32);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_program_that_cannot_start_within_its_memory_gets_a_hint() {
    let scratch = with_bot("echo 'Could not reserve enough space for object heap'; exit 1");
    let refused = scratch.fails(1, &run_args("--game nim --memory 448M", &["./bot", "random"]));
    assert_has(&refused, &["448 MiB", "-Xmx150m"]);
}
