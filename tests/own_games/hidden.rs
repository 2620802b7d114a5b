//! A hidden game, watched through every route and event by the owner of one of its bots.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    sync::{Arc, Mutex},
};

use serde_json::{Value, json};

use super::{assert_has, run_args, with_referee};
use crate::support::{Client, Served, eventually, hello};

/// Seat 0 moves and then seat 1. Whatever only some may know has `SECRET` in it, and each deal is written down.
const REFEREE: &str = r#"
    turn() {
        say ask "\"turns\":[{\"seat\":$1,\"state\":\"SECRET-card-$1\",\"legal\":[\"SECRET-move-$1\"]}],
            \"frame\":{\"text\":\"SECRET-text\",\"svg\":\"<svg>SECRET-svg</svg>\"}" | tr -d '\n'
        echo
    }
    on_start() { deal=${line#*\"secret\":}; echo "${deal%\}}" >>secrets; turn 0; }
    on_moves() {
        case $line in
        *'"seat":0'*) turn 1 ;;
        *) say over '"scores":[1,0],"frame":{"board":["SECRET"]},"states":["SECRET-card-0","SECRET-card-1"]' ;;
        esac
    }
    hello ',"hidden":true'; serve"#;

/// All that the feed has sent so far.
fn watch(served: &Served) -> Arc<Mutex<String>> {
    let mut socket = TcpStream::connect(served.authority()).unwrap();
    socket
        .write_all(b"GET /api/v1/events?seats=any HTTP/1.0\r\n\r\n")
        .unwrap();
    let events = Arc::new(Mutex::new(String::new()));
    let written = events.clone();
    std::thread::spawn(move || {
        for line in BufReader::new(socket).lines().map_while(Result::ok) {
            written.lock().unwrap().push_str(&line);
        }
    });
    events
}

/// The answer of every route of the API's own description, and of every page, to the holder of `token`.
fn read_everything(served: &Served, token: &str, tournament: &str, games: &[&str]) -> String {
    let description = served.get("/openapi.json");
    let routes = description["paths"].as_object().unwrap().iter();
    let routes = routes.filter(|(path, methods)| methods["get"].is_object() && *path != "/events");
    let pages = [
        "/",
        "/tournaments",
        "/tournaments/{id}",
        "/ladders/{game}",
        "/games",
        "/games/{id}",
        "/games/{id}?ply=1",
        "/players",
        "/players?name=ada",
        "/players?name=bo",
        "/parts/boards",
        "/parts/frames/{id}",
        "/metrics",
        "/api/v1/games?seats=any",
        "/api/v1/ratings?game=coin",
        "/api/v1/records?bot=bo",
    ];
    let paths = routes
        .map(|(path, _)| format!("/api/v1{path}"))
        .chain(pages.map(String::from));
    let mut read = String::new();
    for path in paths {
        for id in games.iter().chain([&tournament]) {
            let path = path.replace("{id}", id).replace("{game}", "coin");
            read += &served
                .request("GET", &path, &[("authorization", &format!("Bearer {token}"))], "")
                .1;
        }
    }
    read
}

fn move_with_info(bot: &mut Client, turn: &Value) {
    let mut reply = Client::reply(turn, &turn["legal"][0]);
    reply["info"] = json!({"note": "SECRET-info"});
    bot.send(&reply);
}

#[test]
fn nothing_secret_is_shown_until_the_set_is_over_and_the_secret_never() {
    let scratch = with_referee(REFEREE);
    let token = scratch.json(&["token", "add", "bo"])[0]["token"]
        .as_str()
        .unwrap()
        .to_owned();
    let served = scratch.serve(&["--referee", "sh referee.sh"]);
    let events = watch(&served);
    let mut ada = served.join("ada", 1);
    let mut bo_hello = hello("bo", 1);
    bo_hello["token"] = json!(token);
    let mut bo = Client::join(served.authority(), &bo_hello);
    let request = json!({"game": "coin", "bots": ["ada", "bo"], "pairs": 1, "clock": "10m", "seed": 424_242_424});
    let tournament = served.create(request);

    // The first game is played, and the second up to its last move.
    let turn = ada.skip_to("turn");
    move_with_info(&mut ada, &turn);
    let first_game = bo.play(1);
    let turn = bo.skip_to("turn");
    move_with_info(&mut bo, &turn);
    let last_turn = ada.skip_to("turn");
    let games = [&first_game[0], &last_turn].map(|message| message["game_id"].as_str().unwrap());
    eventually("both games in the feed", || {
        let events = events.lock().unwrap();
        (events.contains("event: game_over") && events.contains(games[1])).then_some(())
    });

    let told = json!(first_game).to_string();
    assert!(
        told.contains("SECRET-card-1") && !told.contains("card-0") && !told.contains("move-0"),
        "{told}"
    );
    let read = read_everything(&served, &token, &tournament, &games) + &events.lock().unwrap();
    assert_has(
        &read,
        &["Hidden until its set is over", "Hidden for now", "\"withheld\":true"],
    );
    assert_eq!(
        read.find("SECRET").map(|at| &read[at.saturating_sub(200)..at + 20]),
        None
    );
    let for_admin = served.api("GET", &format!("/games/{}", games[0]), &served.admin, "").1;
    assert_has(&for_admin.to_string(), &["SECRET-move-0", "SECRET-text"]);

    ada.answer(&last_turn);
    served.finished(&tournament);
    let read = read_everything(&served, &token, &tournament, &games) + &events.lock().unwrap() + &told;
    assert_has(&read, &["SECRET-move-0", "SECRET-text", "SECRET-svg", "SECRET-info"]);
    let secrets = std::fs::read_to_string(scratch.dir().join("secrets")).unwrap();
    // The first is that of the trial when the tournament was created.
    let secrets = Vec::from_iter(secrets.lines().skip(1));
    assert_eq!(for_admin["deal"]["secret"].to_string(), secrets[0]);
    assert_ne!(secrets[0], secrets[1]);
    for secret in secrets.into_iter().chain(["424242424"]) {
        assert!(!read.contains(secret), "{secret}");
    }
}

#[test]
fn the_games_of_a_set_do_not_share_their_opening() {
    let scratch = with_referee(
        r#"ask() { say ask "\"turns\":[{\"seat\":0,\"state\":0,\"legal\":[$(seq -f '"%g"' 1000 | paste -s -d , -)]}]"; }
        on_start() { plies=0; ask; }
        on_moves() { plies=$((plies + 1)); if [ $plies -lt 3 ]; then ask; else over; fi; }
        echo '{"type":"hello","protocol":1,"role":"referee","name":"bids","hidden":true}'; serve"#,
    );
    let bots = ["a=random", "b=random"];
    let tournament = scratch.json(&run_args("sh referee.sh", "--pairs 4 --seed 1", &bots));
    assert_eq!(tournament[0]["head_to_head"][0]["pairs"], 4);
    let first_moves = scratch.sql("SELECT DISTINCT move FROM all_moves WHERE ply = 0");
    assert_eq!(first_moves.len(), 8);
}
