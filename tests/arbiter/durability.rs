//! Nothing that was announced is lost, and nothing that cannot be stored is announced.

use serde_json::json;

use crate::{
    arbiter::cast::*,
    support::{Scratch, Served, eventually},
};

#[test]
fn a_kill_just_after_game_over_keeps_that_game_and_voids_the_earlier_one() {
    let (scratch, served) = arbiter(&[]);
    let mut ada = served.join("ada", 2);
    let _bo = regular(&served, "bo", 2);
    let id = served.create(rules(json!({"game": "connect4", "opening_plies": 4, "pairs": 2})));
    let earlier = ada.expect("game_start");
    let _ = ada.expect("turn");
    let later = ada.skip_to("turn");
    ada.send(&resign(&later));
    let over = ada.expect("game_over");
    drop(served);
    assert_eq!(
        scratch.sql("SELECT id, result FROM games"),
        [json!({"id": over["game_id"], "result": "0-1"})]
    );

    let served = scratch.serve(&[]);
    let mut ada = served.join("ada", 2);
    let _bo = regular(&served, "bo", 2);
    assert_eq!(ada.welcome["resumed"], json!([]));
    let messages = ada.play(3);
    let again = messages
        .iter()
        .find(|start| start["moves"] == earlier["moves"])
        .unwrap();
    assert_has(again, json!({"seat": earlier["seat"], "seed": earlier["seed"]}));
    assert_ne!(again["game_id"], earlier["game_id"]);
    assert_eq!(served.finished(&id)["games_played"], 4);
    assert_eq!(count(&scratch, "SELECT count(DISTINCT pair_id) FROM games"), 2);
}

/// Ends a game while the store fails, and checks that all waits until the guard that `fail` gives is passed to `mend`.
fn outlasts_a_failing_store<T>(cause: &str, fail: impl FnOnce(&Scratch, &Served) -> T, mend: impl FnOnce(T, &Served)) {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        id,
        mut ada,
        mut bo,
        turn,
    } = duel(&served, json!({}));
    let guard = fail(&scratch, &served);
    ada.send(&resign(&turn));
    let health = eventually("/health to fail", || {
        Some(served.api("GET", "/health", "", "")).filter(|(code, _)| *code == 503)
    });
    assert_eq!(health.1["status"], "degraded");
    assert_says(text(&health.1["error"]["message"]), &[cause]);
    assert_eq!(bo.poll(A_WHILE), None);
    assert_eq!(metric(&served, "store_failing"), 1.0);
    assert_eq!(served.get("/games")["games"], json!([]));
    assert_eq!(
        served
            .api("POST", "/tournaments", &served.admin, &rules(json!({})).to_string())
            .0,
        503
    );
    eventually("the operator to be told", || {
        served.log().contains("cannot be stored").then_some(())
    });

    mend(guard, &served);
    assert_eq!(bo.expect("game_over")["reason"], "resign");
    let _bots = (ada.play_aside(2), bo.play_aside(1));
    assert_eq!(served.finished(&id)["games_played"], 2);
    assert_eq!(served.get("/health")["status"], "ok");
    assert_eq!(count(&scratch, "SELECT count(*) FROM games"), 2);
    assert_eq!(
        scratch.sql("PRAGMA integrity_check"),
        [json!({"integrity_check": "ok"})]
    );
}

#[test]
fn a_locked_file_holds_results_back_until_it_is_free() {
    outlasts_a_failing_store(
        "locked",
        |scratch, _| Outsider::run(scratch, "fairply.db", "BEGIN IMMEDIATE"),
        |lock, _| drop(lock),
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs prlimit, from util-linux"]
fn a_full_disk_holds_results_back_until_there_is_room() {
    let limit = |served: &Served, size: &str| {
        let flags = [format!("--pid={}", served.process.0.id()), format!("--fsize={size}:")];
        assert!(
            std::process::Command::new("prlimit")
                .args(flags)
                .status()
                .unwrap()
                .success()
        );
    };
    // The log still fits, and the database does not.
    outlasts_a_failing_store(
        "disk",
        |_, served| limit(served, "8192"),
        |(), served| limit(served, "unlimited"),
    );
}

#[test]
fn a_row_that_the_database_refuses_is_not_dropped_in_silence() {
    outlasts_a_failing_store(
        "UNIQUE",
        |scratch, _| {
            let clash = "CREATE TABLE clash (one UNIQUE); INSERT INTO clash VALUES (1);
                CREATE TRIGGER clash AFTER INSERT ON game BEGIN INSERT INTO clash VALUES (1); END";
            drop(Outsider::run(scratch, "fairply.db", clash));
            scratch.dir().join("fairply.db")
        },
        |db, _| {
            drop(Outsider::run(
                &Scratch::new(),
                db.to_str().unwrap(),
                "DROP TRIGGER clash",
            ))
        },
    );
}
