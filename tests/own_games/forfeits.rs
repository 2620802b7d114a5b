//! A bot that forfeits gains nothing by it, and holds nobody up.

use serde_json::{Value, json};

use super::{assert_has, run_args, with_referee};
use crate::support::{Client, Served, eventually, hello};

const REFEREE: [&str; 2] = ["--referee", "sh referee.sh"];

/// Two seats move at once in free text. A move with `bad` in it is refused.
const FREE_TEXT: &str = r#"
    ask() { say ask '"turns":[{"seat":0,"state":0},{"seat":1,"state":0}]'; }
    on_moves() {
        case $line in
        *'"seat":0,"move":"bad"'*) say illegal '"seat":0,"detail":"no"' ;;
        *'"seat":1,"move":"bad"'*) say illegal '"seat":1,"detail":"no"' ;;
        *) over ;;
        esac
    }
    hello ',"lists_moves":false'; serve"#;

/// The `game_over` of a game in which the bots `a` and `b` answer with `moves`.
fn end_after(served: &Served, moves: [&str; 2]) -> Value {
    let mut bots = ["a", "b"].map(|name| {
        let mut hello = hello(name, 1);
        hello["games"] = json!(["coin"]);
        Client::join(served.authority(), &hello)
    });
    served.create(json!({"game": "coin", "bots": ["a", "b"], "pairs": 1, "clock": "1m"}));
    for (bot, text) in bots.iter_mut().zip(moves) {
        let turn = bot.skip_to("turn");
        bot.send(&Client::reply(&turn, &json!(text)));
    }
    bots[0].skip_to("game_over")
}

#[test]
fn two_seats_whose_moves_are_refused_in_one_step_tie() {
    let over = end_after(&with_referee(FREE_TEXT).serve(&REFEREE), ["bad", "bad"]);
    assert_eq!(
        [&over["places"], &over["faults"]],
        [&json!([1, 1]), &json!(["illegal_move", "illegal_move"])]
    );
}

#[test]
fn a_move_too_long_for_a_referee_to_quote_is_the_bots_loss() {
    let scratch = with_referee(FREE_TEXT);
    let over = end_after(&scratch.serve(&REFEREE), [&"x".repeat(65_537), "fine"]);
    assert_eq!(over["places"], json!([2, 1]));
    assert_has(&over["detail"].to_string(), &["over 65536 bytes"]);
}

#[test]
fn alone_and_without_a_worst_score_a_forfeit_counts_as_the_lowest_score() {
    let scratch = with_referee(r#"over() { say over '"scores":[-5]'; }; hello ',"seats":[1]'; serve"#);
    let served = scratch.serve(&REFEREE);
    let _player = served.join("player", 1).play_aside(2);
    let mut quitter = served.join("quitter", 1);
    let id = served.create(json!({"game": "coin", "bots": ["player", "quitter"], "count": 2, "clock": "1m"}));
    for _ in 0..2 {
        let turn = quitter.skip_to("turn");
        quitter.send(&json!({"type": "resign", "game_id": turn["game_id"]}));
    }
    for row in served.finished(&id)["standings"].as_array().unwrap() {
        assert_eq!(row["mean_score"], -5.0, "{row}");
    }
}

#[test]
fn a_program_that_has_lost_on_time_is_ended_while_the_others_play_on() {
    // The game cannot end while the late program is there.
    let scratch = with_referee(
        r#"on_moves() {
            if [ -e late ]; then
                while kill -0 "$(cat late)" 2>/dev/null; do sleep 0.05; done
                rm -f late
            fi
            say over '"scores":[1,2,3]'
        }
        hello ',"seats":[3]'; serve"#,
    );
    scratch.write(
        "late.sh",
        r#"echo '{"type":"hello","protocol":1,"name":"late"}'
        while read -r line; do
            case $line in *'"type":"turn"'*) echo $$ >late; exec sleep 600 ;; esac
        done"#,
    );
    let bots = ["sh late.sh", "a=random", "b=random"];
    let mut args = run_args("sh referee.sh", "--sets 1 --concurrency 1", &bots);
    args[4] = "2s";
    scratch.ok(&args);
    let faults = scratch.sql("SELECT DISTINCT fault FROM placings WHERE bot = 'late' AND seat = 0");
    assert_eq!(faults, [json!({"fault": "timeout"})]);
}

#[test]
fn a_tournament_says_that_the_bot_which_fills_its_seats_lacks_slots() {
    let scratch = with_referee(r#"hello ',"seats":[4]'; serve"#);
    let served = scratch.serve(&REFEREE);
    let _bots = [served.join("new", 1), served.join("old", 2)];
    let id = served.create(json!({"game": "coin", "bots": ["new", "old"]}));
    eventually("the warning", || {
        let warnings = served.get(&format!("/tournaments/{id}"))["warnings"].to_string();
        warnings.contains("old fills 3 seats, but has 2 slots").then_some(())
    });
}
