//! What readers over HTTP may cost.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::json;

use crate::{
    arbiter::cast::*,
    support::{Client, Served, eventually},
};

/// Asks for `path`, and leaves the answer unread.
fn ask(served: &Served, path: &str) -> TcpStream {
    let mut stream = TcpStream::connect(served.authority()).unwrap();
    write!(stream, "GET /api/v1{path} HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
    stream
}

/// A bot that takes one object at a time, and sends as much `info` as is kept.
fn talkative(served: &Served, name: &str) -> impl Sized + use<> {
    script(served.join(name, 16), |_, turn| {
        Some(with(
            Client::reply(turn, &json!("0:1")),
            json!({"info": {"note": "x".repeat(1000)}}),
        ))
    })
}

#[test]
fn answers_that_wait_for_slow_readers_are_bounded_and_then_dropped() {
    let (_scratch, served) = arbiter(&["--limit", "unsent_responses=1MiB", "--limit", "send_timeout=3s"]);
    let _bots = ["ada", "bo"].map(|name| talkative(&served, name));
    served.finished(&served.create(rules(json!({"game": "nim:heaps=40", "pairs": 50}))));
    let status = |path| served.request("GET", path, &[], "").0;
    let mut slow = Vec::new();
    eventually("a large answer to be refused", || {
        slow.push(ask(&served, "/games?limit=100"));
        slow.last().unwrap().read_exact(&mut [0]).unwrap();
        (status("/api/v1/games?limit=99") == 503).then_some(())
    });
    assert_eq!(status("/api/v1/games?limit=1"), 200);
    served.join("cy", 1);

    eventually("the slow reader to be dropped", || {
        served.log().contains("`send_timeout`").then_some(())
    });
    eventually("large answers to be sent again", || {
        (status("/api/v1/games?limit=99") == 200).then_some(())
    });
}

#[test]
fn a_spectator_that_stops_reading_loses_its_place() {
    let (_scratch, served) = arbiter(&["--limit", "spectators=1", "--limit", "send_timeout=200ms"]);
    let head = |stream: &mut TcpStream| {
        let mut head = [0; 12];
        stream.read_exact(&mut head).unwrap();
        head
    };
    let mut stalled = ask(&served, "/events");
    assert_eq!(&head(&mut stalled), b"HTTP/1.1 200");
    assert_ne!(&head(&mut ask(&served, "/events")), b"HTTP/1.1 200");

    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 64));
    served.create(rules(
        json!({"game": "isolation", "pairs": 100_000, "opening_plies": 4}),
    ));
    eventually("the place to be free", || {
        (&head(&mut ask(&served, "/events")) == b"HTTP/1.1 200").then_some(())
    });
}

#[test]
fn many_readers_of_one_table_all_get_it_and_a_bot_still_gets_in() {
    let (_scratch, served) = arbiter(&["--limit", "fits=1"]);
    let names = Vec::from_iter((0..12).map(|number| format!("bot{number}")));
    let _bots = Vec::from_iter(names.iter().map(|name| regular(&served, name, 1)));
    let id = served.create(rules(json!({"format": "swiss", "bots": names, "rounds": 9})));
    let table = served.finished(&id)["standings"].clone();
    std::thread::scope(|scope| {
        for _ in 0..30 {
            scope.spawn(|| assert_eq!(served.get(&format!("/tournaments/{id}"))["standings"], table));
        }
        served.join("ada", 1);
    });
}
