//! Chess and engines in `bot`, `check`, `play`, the lab and the web view.

use serde_json::json;

use super::{read, run, with_engines, words};
use crate::{programs::assert_has, support::Scratch};

const MATE_IN_ONE: &str = "r5k1/8/8/8/8/8/5PPP/6K1 b - - 0 30";

#[test]
fn an_engine_joins_an_arbiter_over_the_network() {
    let scratch = with_engines("");
    let served = scratch.serve(&[]);
    let _bots = ["cmd=./new option.Hash=3", "cmd=./old"]
        .map(|keys| scratch.spawn(&words(&format!("bot --engine {keys} --server {}", served.url))));
    let id = served.create(
        json!({"game": "chess", "bots": ["new", "old"], "pairs": 1, "opening_plies": 0,
        "clock": "1m", "bot_times": {"OLD": {"clock": "70+1"}}, "max_moves": 3}),
    );
    assert_eq!(served.finished(&id)["clocks"], json!({"new": "1m", "old": "70s+1s"}));
    assert_eq!(
        scratch.sql("SELECT DISTINCT reason FROM games"),
        [json!({"reason": "adjudication"})]
    );
    assert_has(&read(&scratch, "new.heard"), &["Hash value 3", "go movetime 60000"]);
    assert_has(
        &scratch.fails(2, &words("bot --engine cmd=./new tc=10")),
        &["the arbiter sets the time"],
    );
}

#[test]
fn check_shows_an_engines_dialogue_and_knows_one_that_is_given_as_a_bot() {
    let scratch = with_engines("on_go() { echo bestmove e2e5; }");
    let output = scratch.output(&words("check --engine cmd=./new"));
    assert_eq!(output.status.code(), Some(1));
    assert_has(
        &String::from_utf8_lossy(&output.stdout),
        &[
            "ok      answers uci and isready",
            "FAILED  moves legally in chess",
            "< bestmove e2e5",
            "cannot go there",
        ],
    );
    for (keys, remedy) in [("tc=inf", "give it a depth="), ("timemargin=5", "drop it")] {
        assert_has(
            &scratch.fails(2, &words(&format!("check --engine cmd=./new {keys}"))),
            &[remedy],
        );
    }
    let output = scratch.output(&words("check ./old"));
    assert_has(
        &String::from_utf8_lossy(&output.stdout),
        &["it is a UCI engine", "--engine cmd="],
    );
}

#[test]
fn habits_from_fastchess_are_told_what_to_type() {
    let scratch = with_engines("");
    let run = "run --game chess --pairs 1 --max-moves 1 --opening-plies 0 --engine cmd=./new --engine cmd=./old";
    for (more, status, remedy) in [
        ("-rounds 2", 2, "for -rounds write --pairs N"),
        ("--sprt elo0=0 elo1=5", 2, "--sprt 0,5 --sprt-model normalized"),
        ("--pgn file=games.pgn", 2, "without file="),
        ("--openings file=book.epd format=epd", 2, "format=epd"),
        ("--each Threads=1", 2, "--engine or --each has no key `Threads`"),
        ("--each tc=10s", 0, "tc=10s is the time for each move"),
        ("tc=10", 0, "gets the default --clock"),
    ] {
        let output = scratch.output(&words(&format!("{run} {more}")));
        assert_has(&String::from_utf8_lossy(&output.stderr), &[remedy]);
        assert_eq!(output.status.code(), Some(status), "{more}");
    }
    scratch.write("params", "Hash,16,1,64,0.002,4");
    let tune = "tune --game chess --engine cmd=./new st=60 --params params --pairs 1 --opening-plies 0";
    assert_has(
        &String::from_utf8_lossy(&scratch.output(&words(tune)).stderr),
        &["`Hash` is whole"],
    );
}

#[test]
fn play_seats_engines_in_the_order_in_which_they_are_typed() {
    let scratch = with_engines("");
    let game = run(
        &scratch,
        "play chess --engine cmd=./old st=50 --engine cmd=./new depth=2",
    );
    assert_eq!(
        json!([game["bots"], game["result"]]),
        json!([["old", "new"], "1/2-1/2"])
    );
    assert_has(&read(&scratch, "old.heard"), &["go movetime "]);
    assert_has(&read(&scratch, "new.heard"), &["go depth 2\n"]);
    assert_eq!(
        run(&scratch, "play chess ab1 --engine cmd=random name=last --clock 1m")["bots"],
        json!(["ab1", "last"])
    );
}

#[test]
fn play_and_the_lab_start_from_a_fen() {
    let scratch = Scratch::new();
    let from_fen = |line: &str| {
        scratch
            .json(&[&words(line)[..], &["--start", MATE_IN_ONE]].concat())
            .remove(0)
    };
    let game = from_fen("play chess random ab2 --clock 1m");
    assert_eq!(
        json!([game["start"], game["moves"], game["result"]]),
        json!([MATE_IN_ONE, ["a8a1"], "0-1"])
    );
    assert_eq!(from_fen("lab search chess --bot ab3")["move"], "a8a1");
    assert_eq!(from_fen("lab perft chess 1")["nodes"], 17);
    assert_has(
        &scratch.fails(2, &words("lab perft nim 1 --start 3")),
        &["no notation for positions"],
    );
}

#[test]
fn the_web_view_draws_the_pieces_of_the_position_that_a_game_began_from() {
    let scratch = Scratch::new();
    scratch.write("book.epd", MATE_IN_ONE);
    run(
        &scratch,
        "run --game chess --bot ab2 --bot ab3 --openings book.epd --pairs 1 --clock 1m",
    );
    let id = super::games(&scratch)[0]["id"].as_str().unwrap().to_owned();
    assert_has(
        &scratch.ok(&["show", &id, "--turn", "0", "--with-start"]),
        &[&format!(r#""start":"{MATE_IN_ONE}""#)],
    );
    let served = scratch.serve(&["--read-only"]);
    let (_, page) = served.request("GET", &format!("/games/{id}?ply=1"), &[], "");
    assert_has(&page, &[r##"<use href="#black-rook" x="5" y="75"/>"##, "Black mates."]);
    assert_eq!(page.matches(r##"<use href="#white-pawn""##).count(), 3);
}
