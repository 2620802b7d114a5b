//! `/api/v1/events`.

use std::{
    collections::HashSet,
    io::{BufRead, BufReader, Lines, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use crate::{
    support::{Scratch, Served, WAIT_TIMEOUT, eventually},
    web::{answer_with, create, page, page_with, play},
};

/// An open event stream. It asks in HTTP/1.0, so that the body does not come in chunks.
struct Spectator(Lines<BufReader<TcpStream>>);

impl Spectator {
    /// The stream, or else the whole refusal.
    fn open(served: &Served) -> Result<Self, String> {
        let mut socket = TcpStream::connect(served.authority()).unwrap();
        socket.set_read_timeout(Some(WAIT_TIMEOUT)).unwrap();
        socket.write_all(b"GET /api/v1/events HTTP/1.0\r\n\r\n").unwrap();
        let mut lines = BufReader::new(socket).lines();
        let head: String = lines
            .by_ref()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        match head.contains(" 200 ") && head.contains("text/event-stream") {
            true => Ok(Self(lines)),
            false => Err(lines.fold(head, |all, line| all + &line.unwrap())),
        }
    }

    fn next(&mut self) -> (String, Value) {
        let mut field = |name: &str| {
            eventually("an event", || {
                self.0.next().unwrap().unwrap().strip_prefix(name).map(str::to_owned)
            })
        };
        (field("event: "), serde_json::from_str(&field("data: ")).unwrap())
    }

    fn until(&mut self, name: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let (kind, data) = self.next();
            assert!(!data.to_string().contains("my plan"), "{data}");
            if kind == name && wanted(&data) {
                return data;
            }
        }
    }
}

#[test]
fn a_spectator_sees_a_game_move_and_end_but_never_its_info() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut spectator = Spectator::open(&served).unwrap();
    assert_eq!(
        spectator.next(),
        (
            "status".into(),
            json!({"bots_online": 0, "games_in_play": 0, "tournaments": []})
        )
    );
    assert_eq!(
        spectator.next(),
        ("live".into(), json!({"games": [], "games_left_out": 0}))
    );

    let mut ada = served.join("ada", 1);
    let mut bo = served.join("bo", 1);
    let id = create(
        &served,
        json!({"game": "tictactoe", "bots": ["ada", "bo"], "pairs": 1, "opening_plies": 0}),
    );
    let status = spectator.until("status", |status| status["games_in_play"] == 1);
    assert_eq!(
        status["tournaments"],
        json!([{"id": id, "games_played": 0, "games_in_play": 1}])
    );

    let turn = ada.skip_to("turn");
    answer_with(&mut ada, &turn, &json!({"note": "my plan"}));
    let live = spectator.until("live", |live| live["games"][0]["moves"] == json!([turn["legal"][0]]));
    assert_eq!(
        (&live["games"][0]["id"], &live["games"][0]["bots"]),
        (&turn["game_id"], &json!(["ada", "bo"]))
    );
    let address = format!("/games/{}", turn["game_id"].as_str().unwrap());
    assert!(page_with(&served, "/", "ply 1").contains(&address));
    assert!(page(&served, &address).contains("In play"));

    bo.send(&json!({"type": "resign", "game_id": turn["game_id"]}));
    let over = spectator.until("game_over", |_| true);
    let stored = served.get(&address);
    for (field, value) in over.as_object().unwrap() {
        assert_eq!(value, &stored[field], "{field}");
    }
    assert_eq!((&over["result"], &over["reason"]), (&json!("1-0"), &json!("resign")));
}

#[test]
fn a_flood_is_thinned_out_and_every_game_is_announced_or_counted() {
    const PAIRS: usize = 150;
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut spectator = Spectator::open(&served).unwrap();
    let _never_reads = Spectator::open(&served).unwrap();
    let _silent = (served.join("ada", PAIRS), served.join("bo", PAIRS));
    let id = create(
        &served,
        json!({"game": "connect4", "bots": ["ada", "bo"], "pairs": PAIRS}),
    );
    spectator.until("live", |live| {
        live["games"].as_array().unwrap().len() == 12 && live["games_left_out"] == PAIRS - 12
    });
    page_with(&served, "/", "12 of 150 games");

    // A withdrawal ends all its begun pairs in one commit, however slow the machine is.
    assert_eq!(
        served
            .api("DELETE", &format!("/tournaments/{id}/bots/bo"), &served.admin, "")
            .0,
        200
    );
    let mut announced = HashSet::new();
    let mut skipped = 0;
    while announced.len() + skipped < 2 * PAIRS {
        match spectator.next() {
            (name, game) if name == "game_over" => assert!(announced.insert(game["id"].to_string())),
            (name, notice) if name == "thinned" => skipped += notice["games_skipped"].as_u64().unwrap() as usize,
            _ => {}
        }
    }
    assert!(skipped > 0);
    assert_eq!(served.finished(&id)["games_played"], announced.len() + skipped);
}

#[test]
fn spectators_are_limited_and_a_place_is_freed_when_one_leaves() {
    let scratch = Scratch::new();
    let served = scratch.serve(&["--limit", "spectators=1"]);
    let first = Spectator::open(&served).unwrap();
    let refusal = Spectator::open(&served).err().unwrap();
    assert!(
        refusal.contains(" 503 ") && refusal.contains("limit `spectators`"),
        "{refusal}"
    );
    play(&served, json!({"game": "nim", "bots": ["ada", "bo"], "pairs": 1}));
    page_with(&served, "/", "Latest games");
    drop(first);
    eventually("a free place", || Spectator::open(&served).ok());
}
