//! Workers and arbiters that die or stall, at each step from an upload to its games.

use std::{thread::sleep, time::Duration};

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use super::class::*;
use crate::{
    arbiter::cast::*,
    support::{Process, eventually},
};

const NO_WORKER: [&str; 3] = ["--submissions", "--cores", "0"];

/// Adds `slow`, whose build, trial and games each last long enough to be caught in the middle.
fn add_slow_bot(class: &Class) {
    let body = "on_turn() { sleep 0.1; answer; }; hello; play";
    hand_in(&class.scratch, "slow", body, "build = 'sleep 0.5'");
}

fn create(class: &Class, clock: &str) -> String {
    let changes = json!({"game": "nim:heaps=1-1-1-1", "pairs": 2, "clock": clock});
    class.served.create(rules(changes))
}

fn await_game_in_play(class: &Class) {
    eventually("a game", || {
        (metric(&class.served, "games_in_play") > 0.0).then_some(())
    });
}

#[track_caller]
fn assert_nobody_is_blamed(class: &Class, tournament: &str) {
    class.served.finished(tournament);
    let games = class.scratch.sql("SELECT reason FROM games");
    assert_eq!(column(&games, "reason"), Value::from(vec!["normal"; 4]));
    assert_eq!(column(&class.submissions(), "status"), json!(["ready", "ready"]));
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_worker_that_is_killed_or_told_to_stop_costs_nobody_anything() {
    let class = Class::start(&[&NO_WORKER]);
    add_slow_bot(&class);
    let mut submit = class.begin_to_submit("ada", "slow");
    let replace = |worker: &mut Process, signal| {
        worker.signal(signal);
        worker.wait();
        eventually("its loss", || (metric(&class.served, "workers") == 0.0).then_some(()));
        *worker = class.worker();
    };
    let mut worker = class.worker();
    // The first falls into the build, and the second into the trial.
    for wait in [0, 650] {
        eventually("a build", || {
            (class.submissions()[0]["status"] != "queued").then_some(())
        });
        sleep(Duration::from_millis(wait));
        replace(&mut worker, Signal::SIGKILL);
    }
    assert!(submit.wait().success());

    class.submit("bo", "slow");
    let tournament = create(&class, "1m");
    for signal in [Signal::SIGKILL, Signal::SIGTERM] {
        await_game_in_play(&class);
        replace(&mut worker, signal);
    }
    assert_nobody_is_blamed(&class, &tournament);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_worker_that_stalls_past_the_clock_loses_no_game_on_time() {
    let class = Class::start(&[&NO_WORKER]);
    add_slow_bot(&class);
    let worker = class.worker();
    class.submit("ada", "slow");
    class.submit("bo", "slow");
    let tournament = create(&class, "2s");
    await_game_in_play(&class);
    worker.signal(Signal::SIGSTOP);
    sleep(Duration::from_millis(2500));
    worker.signal(Signal::SIGCONT);
    assert_nobody_is_blamed(&class, &tournament);
}

fn an_arbiter_is_killed_at_each_step(mut class: Class) {
    add_slow_bot(&class);
    let mut submit = class.begin_to_submit("ada", "slow");
    class.restart();
    eventually("a build", || {
        (class.submissions()[0]["status"] != "queued").then_some(())
    });
    class.restart();
    assert!(submit.wait().success());
    class.restart();

    class.submit("bo", "slow");
    let tournament = create(&class, "1m");
    await_game_in_play(&class);
    class.restart();
    assert_nobody_is_blamed(&class, &tournament);
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_arbiter_that_is_killed_with_its_own_worker_loses_nothing() {
    an_arbiter_is_killed_at_each_step(Class::start(&[&["--submissions"]]));
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_arbiter_that_is_killed_beside_a_worker_loses_nothing() {
    let class = Class::start(&[&NO_WORKER]);
    let _worker = class.worker();
    an_arbiter_is_killed_at_each_step(class);
}

#[test]
#[ignore = "needs bubblewrap"]
fn an_upload_waits_for_a_worker() {
    let class = Class::start(&[&NO_WORKER]);
    let _submit = class.begin_to_submit("ada", "good");
    sleep(A_WHILE);
    class.await_status("ada@1", "queued");
    let mut worker = class
        .scratch
        .spawn(&class.by("node", &["worker", "--exit-when-idle", "1s"]));
    assert!(worker.wait().success());
    assert_eq!(class.submissions()[0]["status"], "ready");
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_submission_that_no_longer_builds_holds_up_nobody() {
    let class = Class::start(&[&NO_WORKER, &LADDER]);
    let course = super::users::User::Own.scratch();
    let library = course.write("library", "");
    let build = format!("build = 'test -e {}'", library.display());
    hand_in(&class.scratch, "needy", "hello; play", &build);
    let flags = ["worker", "--sandbox-read", library.to_str().unwrap()];
    let first_worker = class.scratch.spawn(&class.by("node", &flags));
    class.submit("ada", "needy");
    class.submit("bo", "good");
    class.await_games("bo@1", 2);
    drop(first_worker);

    let _worker_without_it = class.worker();
    class.submit("cy", "good");
    await_page(&class.served, LADDER_PATH, |ladder| {
        ladder["warnings"].to_string().contains("no worker can run ada@1")
    });
    await_page(&class.served, "/games?bot=cy&opponent=bo", |page| {
        !list(&page["games"]).is_empty()
    });
    assert_eq!(
        count(&class.scratch, "SELECT count(*) FROM games WHERE reason != 'normal'"),
        0
    );
}
