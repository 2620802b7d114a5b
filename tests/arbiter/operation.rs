//! Running an arbiter for real: stopping it, watching it, and TLS.

use serde_json::json;

use crate::{
    cast::*,
    support::{Client, Scratch, eventually, hello},
};

#[cfg(unix)]
#[test]
fn sigterm_and_ctrl_c_void_the_game_in_play_and_leave_one_whole_file() {
    use nix::sys::signal::Signal::{SIGINT, SIGTERM};

    for signal in [SIGTERM, SIGINT] {
        let (scratch, mut served) = arbiter(&[]);
        let Duel { id, mut ada, mut bo, turn } = duel(&served, json!({}));
        ada.send(&resign(&turn));
        bo.skip_to("turn");
        served.process.signal(signal);
        assert_has(&bo.expect("game_over"), json!({"result": null, "reason": "void"}));
        assert_eq!(bo.receive(), None);
        drop((ada, bo));
        assert!(served.process.wait().success(), "{}", served.log());

        let copy = Scratch::new();
        copy.write("fairply.db", std::fs::read(scratch.dir().join("fairply.db")).unwrap());
        assert_has(&copy.json(&["standings", &id])[0], json!({"status": "running", "games_played": 1}));
    }
}

#[test]
fn idle_bots_prompt_a_hint() {
    let (_scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    eventually("the hint", || served.log().contains(r#"--bot "ada" --bot "bo""#).then_some(()));
}

#[test]
fn metrics_count_what_was_played() {
    let (_scratch, served) = arbiter(&[]);
    let Duel { mut ada, mut bo, turn, .. } = duel(&served, json!({}));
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
    assert_eq!(served.api("DELETE", &format!("/tournaments/{id}"), &served.admin, "").0, 403);
    assert_eq!(served.request("GET", "/ws", &[], "").0, 403);
    assert_eq!(served.get(&format!("/tournaments/{id}"))["status"], "running");
}

#[test]
fn max_games_caps_the_games_in_play() {
    let (_scratch, served) = arbiter(&["--max-games", "2"]);
    let (_ada, mut bo) = (served.join("ada", 9), Client::join(served.authority(), &hello("bo", 9)));
    served.create(rules(json!({"pairs": 9})));
    (0..2).for_each(|_| drop(bo.expect("game_start")));
    assert_eq!(bo.poll(A_WHILE), None);
}

#[test]
#[ignore = "needs openssl, to make a certificate"]
fn over_tls_a_bot_plays_a_house_bot_and_the_commands_check_the_certificate() {
    let scratch = Scratch::new();
    for name in ["ours", "other"] {
        let request = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 -subj /CN={name} -out {name}.pem \
             -keyout {name}.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
        );
        let made = std::process::Command::new("openssl").args(request.split(' ')).current_dir(scratch.dir()).output();
        assert!(made.unwrap().status.success());
    }
    let mismatch = ["serve", "--listen", "127.0.0.1:0", "--tls-cert", "ours.pem", "--tls-key", "other.key"];
    assert_says(&scratch.fails(2, &mismatch), &["belong together"]);

    let served = scratch.serve(&["--tls-cert", "ours.pem", "--tls-key", "ours.key", "--house", "random"]);
    assert!(served.url.starts_with("https://"));
    let trusting = |authority: &str, args: &[&str]| {
        let mut command = scratch.command(args);
        command.args(["--server", &format!("wss://{}", served.authority())]).env("FAIRPLY_CA_CERT", authority);
        command
    };
    let _bot = crate::support::Process(
        trusting("ours.pem", &["bot", "ab1"]).stderr(std::process::Stdio::null()).spawn().unwrap(),
    );
    let new =
        ["tournament", "new", "--game", "nim", "--bot", "ab1", "--bot", "random", "--pairs", "1", "--clock", "5m"];
    assert!(trusting("ours.pem", &new).output().unwrap().status.success());
    eventually("both games", || {
        (count(&scratch, "SELECT count(*) FROM games WHERE reason = 'normal'") == 2).then_some(())
    });

    let refused = trusting("other.pem", &["standings"]).output().unwrap();
    assert_eq!(refused.status.code(), Some(1));
    assert_says(&String::from_utf8_lossy(&refused.stderr), &["certificate", "FAIRPLY_CA_CERT"]);
    assert_says(&scratch.fails(1, &["standings", "--server", served.authority()]), &["https://"]);
}
