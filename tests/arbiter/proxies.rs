//! The commands and a bot behind a reverse proxy that redirects, refuses, or has lost its arbiter.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    process::Stdio,
};

use crate::{
    arbiter::cast::*,
    support::{Process, Scratch, Served, eventually},
};

/// A server that gives every request this answer. Gives its address.
fn answering(status: &str, headers: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let answer = format!("HTTP/1.1 {status}\r\n{headers}connection: close\r\ncontent-length: 6\r\n\r\n<html>");
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut lines = BufReader::new(stream.try_clone().unwrap())
                .lines()
                .map_while(Result::ok);
            lines.find(String::is_empty);
            let _ = stream.write_all(answer.as_bytes());
            // Closing with a request's body unread would reset the connection.
            lines.for_each(drop);
        }
    });
    address
}

#[test]
fn no_redirect_is_followed_and_its_target_is_named() {
    let (scratch, served) = arbiter(&[]);
    let id = served.create(rules(serde_json::json!({})));
    let proxy = answering("301 Moved Permanently", &format!("location: {}/moved\r\n", served.url));
    for command in [&["tournament", "cancel", &id][..], &["standings"], &["bot", "random"]] {
        let output = scratch.output(&[command, &["--server", &proxy]].concat());
        assert!(!output.status.success());
        assert_says(&String::from_utf8_lossy(&output.stderr), &["redirect", &served.url]);
    }
}

#[test]
fn a_proxys_own_refusal_is_reported_as_that() {
    let (scratch, _served) = arbiter(&[]);
    for (status, exit, remedy) in [
        ("413 Too Large", 2, "client_max_body_size"),
        ("502 Bad Gateway", 1, "is running"),
    ] {
        let proxy = answering(status, "");
        let new = [
            "tournament",
            "new",
            "--game",
            "nim",
            "--bot",
            "ada",
            "--bot",
            "bo",
            "--server",
            &proxy,
        ];
        assert_says(&scratch.fails(exit, &new), &["a proxy", &status[..3], remedy]);
    }
}

#[test]
fn waiting_for_a_tournament_outlasts_a_restart() {
    let (scratch, served) = arbiter(&[]);
    let authority = served.authority().to_owned();
    let new = "tournament new --game nim --bot ada --bot bo --pairs 1 --clock 5m --wait --server";
    let mut command = scratch.command(&Vec::from_iter(new.split(' ').chain([authority.as_str()])));
    let log = scratch.write("wait.log", "");
    command
        .stdout(Stdio::null())
        .stderr(std::fs::File::create(&log).unwrap());
    let mut waiting = Process(command.spawn().unwrap());
    let says = |words: &str| {
        eventually(words, || {
            std::fs::read_to_string(&log).unwrap().contains(words).then_some(())
        })
    };
    says("waiting for ada, bo");
    drop(served);
    says("still trying");

    let served = Served::start(&scratch, scratch.command(&["serve", "--listen", &authority]));
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    assert!(waiting.wait().success());
}

#[test]
fn commands_and_bots_alike_pass_over_a_proxy_in_the_environment() {
    let (scratch, served) = arbiter(&[]);
    served.create(rules(serde_json::json!({})));
    let proxy = answering("502 Bad Gateway", "");
    let through_proxy = |scratch: &Scratch, args: &[&str], server: &str| {
        let mut command = scratch.command(&[args, &["--server", server]].concat());
        command.env_clear().env("HTTP_PROXY", &proxy).output().unwrap()
    };
    for command in [
        &["standings"][..],
        &["bot", "random", "--exit-when-idle", "0", "--wait", "1s"],
    ] {
        assert!(through_proxy(&scratch, command, &served.url).status.success());
    }
}
