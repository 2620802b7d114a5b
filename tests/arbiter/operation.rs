//! Running an arbiter for real: stopping it and watching it.

use serde_json::json;

#[cfg(unix)]
use crate::support::Scratch;
use crate::{
    arbiter::cast::*,
    support::{Client, eventually, hello},
};

#[cfg(unix)]
#[test]
fn a_signal_to_stop_voids_the_game_in_play_and_leaves_one_whole_file() {
    use nix::sys::signal::Signal::{SIGINT, SIGTERM};

    for signal in [SIGTERM, SIGINT] {
        let (scratch, mut served) = arbiter(&[]);
        let Duel {
            id,
            mut ada,
            mut bo,
            turn,
        } = duel(&served, json!({}));
        ada.send(&resign(&turn));
        bo.skip_to("turn");
        served.process.signal(signal);
        assert_has(&bo.expect("game_over"), json!({"result": null, "reason": "void"}));
        assert_eq!(bo.receive(), None);
        drop((ada, bo));
        assert!(served.process.wait().success(), "{}", served.log());

        let copy = Scratch::new();
        copy.write("fairply.db", std::fs::read(scratch.dir().join("fairply.db")).unwrap());
        assert_has(
            &copy.json(&["standings", &id])[0],
            json!({"status": "running", "games_played": 1}),
        );
    }
}

#[test]
fn idle_bots_prompt_a_hint() {
    let (_scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    eventually("the hint", || {
        served.log().contains(r#"--bot "ada" --bot "bo""#).then_some(())
    });
}

#[test]
fn metrics_count_what_was_played() {
    let (_scratch, served) = arbiter(&[]);
    let Duel {
        mut ada, mut bo, turn, ..
    } = duel(&served, json!({}));
    ada.answer(&turn);
    let next = bo.expect("turn");
    bo.send(&"?");
    bo.send(&resign(&next));
    bo.skip_to("turn");
    for (name, value) in [
        ("moves_total", 1.0),
        ("pairs_total", 1.0),
        ("games_total{reason=\"resign\"}", 1.0),
        ("games_total{reason=\"timeout\"}", 0.0),
        ("bot_errors_total", 1.0),
        ("connections", 2.0),
        ("games_in_play", 1.0),
    ] {
        assert_eq!(metric(&served, name), value, "{name}");
    }
}

#[test]
fn a_read_only_arbiter_admits_no_bot_and_no_change() {
    let (scratch, served) = arbiter(&[]);
    let id = served.create(rules(json!({})));
    drop(served);
    let served = scratch.serve(&["--read-only"]);
    assert_eq!(
        served.api("DELETE", &format!("/tournaments/{id}"), &served.admin, "").0,
        403
    );
    assert_eq!(served.request("GET", "/ws", &[], "").0, 403);
    assert_eq!(served.get(&format!("/tournaments/{id}"))["status"], "running");
}

#[test]
fn max_games_caps_the_games_in_play() {
    let (_scratch, served) = arbiter(&["--max-games", "2"]);
    let _ada = served.join("ada", 9);
    let mut bo = Client::join(served.authority(), &hello("bo", 9));
    served.create(rules(json!({"pairs": 9})));
    for _ in 0..2 {
        drop(bo.expect("game_start"));
    }
    assert_eq!(bo.poll(A_WHILE), None);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hangup_is_a_clean_stop_unless_it_is_ignored_as_under_nohup() {
    use nix::sys::signal::Signal::SIGHUP;

    let serve = |scratch: &Scratch, disposition: &str| {
        let mut command = std::process::Command::new("env");
        command.args([
            disposition,
            env!("CARGO_BIN_EXE_fairply"),
            "serve",
            "--listen",
            "127.0.0.1:0",
        ]);
        command.current_dir(scratch.dir());
        crate::support::Served::start(scratch, command)
    };
    let scratch = Scratch::new();
    let mut served = serve(&scratch, "--default-signal=HUP");
    let Duel { mut bo, ada, .. } = duel(&served, json!({}));
    served.process.signal(SIGHUP);
    assert_eq!(bo.expect("game_over")["reason"], "void");
    drop((ada, bo));
    assert!(served.process.wait().success());

    let scratch = Scratch::new();
    let served = serve(&scratch, "--ignore-signal=HUP");
    let Duel { mut bo, ada: _ada, .. } = duel(&served, json!({}));
    served.process.signal(SIGHUP);
    assert_eq!(bo.poll(A_WHILE), None);
    assert_eq!(served.get("/health")["status"], "ok");
}
