//! `fairply bot`, which carries a program or a house bot to an arbiter that it did not start.

use std::{
    io,
    net::{Shutdown, TcpListener, TcpStream},
    sync::mpsc,
    thread,
};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::{
    programs::{
        assert_has,
        script::{lines, wait_for_lines, wait_until_gone, with_bot},
        standing,
    },
    support::{Process, Scratch, Served, eventually},
};

/// Counts its starts, and waits in every turn until the file `go` exists.
const HELD: &str =
    "on_turn() { echo >>turns; until [ -e go ]; do sleep 0.02; done; answer; }; echo $$ >>pids; hello; play";

fn match_with_random(arbiter: &Served, bot: &str, pairs: u32) -> String {
    arbiter.create(json!({"game": "connect4", "bots": [bot, "random"], "pairs": pairs, "clock": "5m"}))
}

/// Starts a match, and sends SIGTERM to the worker of a [`HELD`] program while that thinks. Gives the match's id, the
/// opponent and the worker.
fn terminate_in_first_turn(scratch: &Scratch, arbiter: &Served, pairs: u32) -> (String, Process, Process) {
    let id = match_with_random(arbiter, "sh", pairs);
    let random = scratch.spawn(&["bot", "random", "--server", &arbiter.url]);
    let worker = scratch.spawn(&["bot", "./bot", "--server", &arbiter.url]);
    wait_for_lines(scratch, "turns", 1);
    worker.signal(Signal::SIGTERM);
    (id, random, worker)
}

#[test]
fn a_program_plays_under_the_given_name_with_a_process_for_each_slot() {
    let scratch = with_bot("echo $$ >>pids; echo \"token:$FAIRPLY_TOKEN\" >>seen; hello; play");
    let token = scratch.ok(&["token", "add", "ada"]);
    let arbiter = scratch.serve(&[]);
    let id = match_with_random(&arbiter, "ada", 4);
    let _random = scratch.spawn(&["bot", "random", "--server", &arbiter.url, "--slots", "2"]);
    let mut bot = scratch.command(&[
        "bot",
        "./bot",
        "--server",
        &arbiter.url,
        "--name",
        "ada",
        "--bot-version",
        "2",
    ]);
    let mut bot = crate::support::Process(bot.args(["--slots", "2"]).env("FAIRPLY_TOKEN", token).spawn().unwrap());
    let tournament = arbiter.finished(&id);
    assert_eq!(
        (
            &standing(&tournament, "ada@2")["games"],
            &standing(&tournament, "ada@2")["forfeits"]
        ),
        (&json!(8), &json!(0))
    );
    wait_for_lines(&scratch, "seen", 2);
    assert_eq!(lines(&scratch, "seen"), ["token:", "token:"]);
    bot.0.kill().unwrap();
    wait_until_gone(&lines(&scratch, "pids"));
}

#[test]
fn an_interrupted_bot_finishes_its_begun_pair_and_no_more() {
    let scratch = with_bot(HELD);
    let arbiter = scratch.serve(&[]);
    let (id, _random, mut bot) = terminate_in_first_turn(&scratch, &arbiter, 5);
    let tournament = || arbiter.get(&format!("/tournaments/{id}"));
    eventually("the bot to ask to leave", || {
        (tournament()["waiting_for"] == json!(["sh"])).then_some(())
    });
    scratch.write("go", "");
    assert!(bot.wait().success());
    assert_eq!(
        (
            &tournament()["games_played"],
            &standing(&tournament(), "sh")["forfeits"]
        ),
        (&json!(2), &json!(0))
    );
}

/// Forwards connections to `arbiter`, and hands over each one so that it can be cut.
fn relay(arbiter: &Served) -> (String, mpsc::Receiver<TcpStream>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let target = arbiter.authority().to_owned();
    let (sender, connections) = mpsc::channel();
    thread::spawn(move || {
        for near in listener.incoming().take(2).flatten() {
            let far = TcpStream::connect(&target).unwrap();
            for (from, to) in [(&near, &far), (&far, &near)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
            sender.send(near).unwrap();
        }
    });
    (address, connections)
}

#[test]
fn a_connection_that_drops_in_a_game_costs_neither_the_game_nor_the_process() {
    let scratch = with_bot(HELD);
    let arbiter = scratch.serve(&[]);
    let id = match_with_random(&arbiter, "sh", 1);
    let (address, connections) = relay(&arbiter);
    let _random = scratch.spawn(&["bot", "random", "--server", &arbiter.url]);
    let _bot = scratch.spawn(&["bot", "./bot", "--server", &address]);
    wait_for_lines(&scratch, "turns", 1);
    connections.recv().unwrap().shutdown(Shutdown::Both).unwrap();
    let _again = connections.recv().unwrap();
    scratch.write("go", "");
    assert_eq!(standing(&arbiter.finished(&id), "sh")["forfeits"], 0);
    assert_eq!(lines(&scratch, "pids").len(), 1);
}

#[test]
fn a_worker_plays_what_there_is_and_exits_when_idle() {
    let scratch = with_bot("hello; play");
    let arbiter = scratch.serve(&[]);
    let _random = scratch.spawn(&["bot", "random", "--server", &arbiter.url]);
    eventually("the opponent", || {
        (arbiter.get("/bots")["bots"][0]["online"] == true).then_some(())
    });
    for (bot, name) in [("./bot", "sh"), ("ab1", "ab1")] {
        let id = match_with_random(&arbiter, name, 2);
        scratch.ok(&["bot", bot, "--server", &arbiter.url, "--exit-when-idle", "1s"]);
        assert_eq!(arbiter.get(&format!("/tournaments/{id}"))["games_played"], 4);
    }
}

#[test]
fn a_refusal_or_a_broken_program_ends_the_command_with_the_cause() {
    let scratch = with_bot("hello; play");
    let arbiter = scratch.serve(&["--require-tokens"]);
    for (bot, status, cause) in [
        ("./bot", 1, "unauthorized"),
        ("random", 1, "unauthorized"),
        ("./missing", 1, "not found"),
        ("cd bots && ./bot", 1, "no shell"),
        ("~/bot", 1, "no shell"),
        ("rnadom", 2, "`random`"),
    ] {
        assert_has(
            &scratch.fails(status, &["bot", bot, "--server", &arbiter.url]),
            &[cause],
        );
    }
}

#[test]
fn an_absent_arbiter_is_reported_once_and_waited_for_as_long_as_asked() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || listener.incoming().for_each(drop));
    let stderr = Scratch::new().fails(1, &["bot", "random", "--server", &address, "--wait", "300ms"]);
    assert_has(
        stderr.lines().last().unwrap(),
        &["error: cannot reach", &address, "fairply serve"],
    );
    assert!(stderr.lines().count() <= 2, "{stderr}");
}

#[test]
fn the_game_of_a_worker_whose_machine_shuts_down_goes_to_another_worker() {
    let scratch = with_bot(HELD);
    let arbiter = scratch.serve(&[]);
    let (id, _random, mut first) = terminate_in_first_turn(&scratch, &arbiter, 1);
    let program = nix::unistd::Pid::from_raw(lines(&scratch, "pids")[0].parse().unwrap());
    nix::sys::signal::kill(program, Signal::SIGTERM).unwrap();
    first.wait();
    scratch.write("go", "");
    let _second = scratch.spawn(&["bot", "./bot", "--server", &arbiter.url]);
    assert_eq!(standing(&arbiter.finished(&id), "sh")["forfeits"], 0);
}
