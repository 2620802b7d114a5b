//! An engine's fault loses that game alone.

use serde_json::json;

use super::{duel, games, run, with_engines};
use crate::programs::assert_has;

#[track_caller]
fn loses_one_game(fault: &str, reason: &str, log_parts: &[&str]) {
    let scratch = with_engines(&format!(
        "on_go() {{ if once; then echo info string oh no; {fault}; else answer; fi; }}"
    ));
    let clock = if reason == "timeout" { 2 } else { 60 };
    run(&scratch, &duel("", &format!("--each st={clock} --pairs 2")));
    let games = games(&scratch);
    let endings = Vec::from_iter(games.iter().map(|game| json!([game["result"], game["reason"]])));
    let draw = json!(["1/2-1/2", "normal"]);
    assert_eq!(endings, [json!(["0-1", reason]), draw.clone(), draw.clone(), draw]);
    let log = games[0]["log"].as_str().unwrap();
    assert_has(log, &["> position startpos\n> go movetime", "< info string oh no"]);
    assert_has(log, log_parts);
}

#[test]
fn an_engine_that_hangs_loses_on_time() {
    loses_one_game("sleep 600", "timeout", &[]);
}

#[test]
fn an_engine_that_answers_late_loses_on_time_and_its_answer_goes_nowhere() {
    loses_one_game("sleep 2.3; answer", "timeout", &[]);
}

#[test]
fn an_engine_that_crashes_loses() {
    loses_one_game(
        "echo assertion failed >&2; exit 3",
        "crash",
        &["status 3", "assertion failed"],
    );
}

#[test]
fn an_engine_that_plays_no_legal_move_loses() {
    for answer in ["bestmove e2e5", "bestmove (none)", "bestmove a1a1", "bestmove"] {
        loses_one_game(&format!("echo '{answer}'"), "illegal_move", &[&format!("< {answer}")]);
    }
}

#[test]
fn a_crash_on_quit_is_no_loss_and_restart_gives_each_game_a_new_process() {
    let scratch = with_engines("on_quit() { kill -s SEGV $$; }");
    let tournament = run(&scratch, &duel("restart=on", "--each st=60 --pairs 2"));
    assert_eq!(tournament["head_to_head"][0]["pentanomial"], json!([0, 0, 2, 0, 0]));
    let heard = super::read(&scratch, "new.heard");
    let processes = heard.split("uci\n").filter(|lines| lines.contains("ucinewgame"));
    assert_eq!(
        Vec::from_iter(processes.map(|lines| lines.matches("ucinewgame").count())),
        [1; 4]
    );
    assert_eq!(super::read(&scratch, "old.heard").matches("uci\n").count(), 1);
}
