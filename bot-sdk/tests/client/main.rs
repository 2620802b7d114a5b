//! The client against a scripted arbiter, over real sockets.

mod arbiter;
mod seats;

use std::{
    net::TcpListener,
    sync::{Arc, Barrier},
    time::Duration,
};

use arbiter::Arbiter;
use fairply_sdk::{
    Client, ErrorKind, Game, Turn, Untyped,
    games::{Nim, Take},
    sokoban::{Level, Metric},
};
use serde_json::json;

/// Plays the first legal move, and reports how often it has been asked in this game.
fn counting() -> impl FnMut(&Nim, &mut Turn) -> Take + Clone {
    let mut calls = 0;
    move |position, turn| {
        calls += 1;
        turn.info("calls", calls);
        position.legal_moves()[0]
    }
}

/// Like [`counting`], but in `nim:misere=true` it thinks until the test reaches the barrier too.
fn blocking_client(barrier: &Arc<Barrier>) -> Client {
    let barrier = barrier.clone();
    let mut counting = counting();
    Client::new("t").slots(2).bot(move |position: &Nim, turn: &mut Turn| {
        if turn.game() == "nim:misere=true" {
            barrier.wait();
        }
        counting(position, turn)
    })
}

#[test]
fn hello_names_the_games_that_have_a_bot() {
    let client = Client::new("ada")
        .version("2")
        .token(" secret\n")
        .slots(3)
        .bot(counting());
    let mut hello = Arbiter::with(client.solver(|_: &Level, _, _: &mut Turn| None))
        .accept()
        .hello;
    assert!(hello.as_object_mut().unwrap().remove("instance").is_some());
    let expected = json!({"type": "hello", "protocol": 1, "name": "ada", "version": "2", "token": "secret",
        "games": ["nim", "sokoban"], "slots": 3, "ready": true});
    assert_eq!(hello, expected);
}

#[test]
fn the_position_follows_the_moves_and_each_game_has_its_own_bot() {
    let mut connection = Arbiter::with(Client::new("t").bot(counting())).welcome(&[]);
    let game = "nim:heaps=1-1-1-1";
    connection.start("a", game, &["0:1"]);
    connection.turn("a", game, 1, Some("0:1"));
    assert_eq!(
        connection.read(),
        json!({"type": "move", "game_id": "a", "ply": 1, "move": "1:1", "info": {"calls": 1}})
    );
    connection.send(json!({"type": "news_from_a_later_release"}));
    connection.turn("a", game, 3, Some("2:1"));
    assert_eq!(
        connection.read(),
        json!({"type": "move", "game_id": "a", "ply": 3, "move": "3:1", "info": {"calls": 2}})
    );
    connection.begin("b", game);
    assert_eq!(connection.read()["info"]["calls"], 1);
}

#[test]
fn slow_thinking_holds_up_neither_pings_nor_other_games() {
    let barrier = Arc::new(Barrier::new(2));
    let mut connection = Arbiter::with(blocking_client(&barrier)).welcome(&[]);
    connection.begin("slow", "nim:misere=true");
    connection.ping();
    connection.begin("quick", "nim");
    assert_eq!(connection.read()["game_id"], "quick");
    barrier.wait();
    assert_eq!(connection.read()["game_id"], "slow");
}

#[test]
fn a_panic_costs_only_its_game() {
    let bot = |position: &Nim, turn: &mut Turn| {
        assert_eq!(turn.game(), "nim", "a bug");
        position.legal_moves()[0]
    };
    let mut connection = Arbiter::with(Client::new("t").bot(bot)).welcome(&[]);
    connection.begin("a", "nim:misere=true");
    let resign = connection.read();
    assert_eq!((&resign["type"], &resign["crashed"]), (&json!("resign"), &json!(true)));
    assert!(resign["log"].as_str().unwrap().contains("a bug"));
    connection.begin("b", "nim");
    assert_eq!(connection.read()["move"], "0:1");
}

#[test]
fn after_a_reconnect_a_lost_move_is_sent_again_and_one_that_arrived_is_not() {
    let arbiter = Arbiter::with(Client::new("t").slots(2).bot(counting()));
    let mut connection = arbiter.welcome(&[]);
    connection.begin("arrived", "nim");
    connection.read();
    connection.begin("lost", "nim");
    let lost = connection.read();
    let instance = connection.hello["instance"].clone();
    drop(connection);

    let mut connection = arbiter.welcome(&["lost", "arrived"]);
    assert_eq!(connection.hello["instance"], instance);
    connection.start("arrived", "nim", &["0:1"]);
    connection.ping();
    connection.begin("lost", "nim");
    assert_eq!(connection.read(), lost);
    connection.turn("arrived", "nim", 2, Some("0:2"));
    assert_eq!(
        connection.read(),
        json!({"type": "move", "game_id": "arrived", "ply": 2, "move": "1:1", "info": {"calls": 2}})
    );
}

#[test]
fn thinking_goes_on_through_a_reconnect() {
    let barrier = Arc::new(Barrier::new(3));
    let arbiter = Arbiter::with(blocking_client(&barrier));
    let mut connection = arbiter.welcome(&[]);
    connection.begin("forgotten", "nim:misere=true");
    connection.begin("kept", "nim:misere=true");
    connection.ping();
    drop(connection);

    let mut connection = arbiter.welcome(&["kept"]);
    connection.begin("kept", "nim:misere=true");
    connection.ping();
    barrier.wait();
    assert_eq!(
        connection.read(),
        json!({"type": "move", "game_id": "kept", "ply": 0, "move": "0:1", "info": {"calls": 1}})
    );
    connection.ping();
}

#[test]
fn an_untyped_bot_plays_a_game_that_the_sdk_does_not_know() {
    let bot = |position: &Untyped, _: &mut Turn| format!("{}{}", position.legal[1], position.state["n"]);
    let mut connection = Arbiter::with(Client::new("t").games(["Chess"]).untyped_bot(bot)).welcome(&[]);
    assert_eq!(connection.hello["games"], json!(["chess"]));
    connection.turn("a", "chess:960", 4, None);
    assert_eq!(connection.read()["move"], "y4");
}

#[test]
fn a_solver_sees_level_and_metric_and_may_give_up() {
    let solver = |level: &Level, metric, _: &mut Turn| (metric == Metric::Pushes).then(|| level.title().to_owned());
    let mut connection = Arbiter::with(Client::new("t").solver(solver)).welcome(&[]);
    for (game, answer) in [
        (
            "sokoban:metric=pushes",
            json!({"type": "move", "game_id": "sokoban:metric=pushes", "ply": 0, "move": "R"}),
        ),
        ("sokoban", json!({"type": "resign", "game_id": "sokoban"})),
    ] {
        connection.send(
            json!({"type": "turn", "game_id": game, "game": game, "ply": 0, "seat": 0, "legal": null,
            "state": {"level": ["#####", "#@$.#", "#####"], "title": "R"}, "time_ms": 1000}),
        );
        assert_eq!(connection.read(), answer);
    }
}

#[test]
fn a_client_that_leaves_still_plays_its_begun_pairs() {
    let client = Client::new("t").bot(counting());
    let handle = client.leave_handle();
    let arbiter = Arbiter::with(client);
    let mut connection = arbiter.welcome(&[]);
    connection.ping();
    handle.leave();
    assert_eq!(connection.read(), json!({"type": "leave"}));
    connection.begin("owed", "nim");
    assert_eq!(connection.read()["type"], "move");
    connection.send(json!({"type": "game_over", "game_id": "owed", "result": "1-0", "reason": "normal", "detail": ""}));
    drop(connection);
    arbiter.client.join().unwrap().unwrap();
}

#[test]
fn an_idle_client_leaves() {
    let arbiter = Arbiter::with(
        Client::new("t")
            .bot(counting())
            .exit_when_idle(Duration::from_millis(20)),
    );
    assert_eq!(arbiter.welcome(&[]).read(), json!({"type": "leave"}));
    arbiter.client.join().unwrap().unwrap();
}

#[test]
fn a_refused_token_ends_the_client_before_or_after_the_welcome() {
    for welcomed in [false, true] {
        let arbiter = Arbiter::with(Client::new("t").bot(counting()));
        let mut connection = if welcomed {
            arbiter.welcome(&[])
        } else {
            arbiter.accept()
        };
        connection.send(json!({"type": "error", "code": "unauthorized", "message": "the token was revoked"}));
        let error = arbiter.client.join().unwrap().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Refused);
        assert!(error.to_string().contains("the token was revoked"), "{error}");
    }
}

#[test]
fn an_absent_arbiter_is_named_with_the_remedy() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let error = Client::new("t")
        .bot(counting())
        .server(&address)
        .give_up_after(Duration::ZERO)
        .run()
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unreachable);
    assert!(
        error.to_string().contains(&address) && error.to_string().contains("fairply serve"),
        "{error}"
    );
}

#[test]
fn unusable_settings_are_refused_before_connecting() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let client = |name| Client::new(name).server(&address).bot(counting());
    for (client, fault) in [
        (Client::new("t").server(&address), "plays no game"),
        (client("a@b"), "holds an @"),
        (client("t").slots(0), "at least 1"),
        (client("t").games(["connect4"]), "does not play `connect4`; use: nim"),
        (client("t").server("no address"), "not an arbiter's address"),
        (
            client("t").server(format!("wss://{address}")).ca_cert("Cargo.toml"),
            "holds no certificate",
        ),
    ] {
        let error = client.run().unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Settings);
        assert!(error.to_string().contains(fault), "{error}");
    }
}

#[test]
fn ready_is_sent_once_the_bot_of_the_last_game_has_stopped() {
    let barrier = Arc::new(Barrier::new(2));
    let arbiter = Arbiter::with(blocking_client(&barrier));
    let mut connection = arbiter.accept();
    connection.send(
        json!({"type": "welcome", "protocol": 1, "name": "t", "server": "test", "resumed": [], "features": ["ready"]}),
    );
    connection.start("a", "nim:misere=true", &[]);
    assert_eq!(connection.read(), json!({"type": "ready", "game_id": "a"}));
    connection.turn("a", "nim:misere=true", 0, None);
    connection.send(json!({"type": "game_over", "game_id": "a", "result": "0-1", "reason": "timeout", "detail": "", "last_move": null}));
    connection.start("b", "nim", &[]);
    connection.ping();
    barrier.wait();
    assert_eq!(connection.read(), json!({"type": "ready", "game_id": "b"}));
}
