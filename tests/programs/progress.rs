//! What `run` shows while it plays, and how runs on one database take turns.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
};

use serde_json::{Value, json};

use crate::{
    programs::{
        assert_has, run_args,
        script::{lines, with_bot},
    },
    support::{Process, Scratch, eventually},
};

/// Plays the first legal move, but after its sixth game only once there is a file `go`.
const HELD: &str = r#"games=0
    on_game_over() { games=$((games + 1)); }
    on_turn() { while [ $games -ge 12 ] && [ ! -e go ]; do sleep 0.02; done; answer; }
    hello; play"#;
const MATCH: &str = "--game connect4 --seed 1 --clock 1m --concurrency 1 --pairs 8";

/// A command in the background, whose stderr is read a line at a time.
struct Watched {
    process: Process,
    lines: Box<dyn Iterator<Item = String>>,
}

impl Watched {
    fn start(scratch: &Scratch, args: &[&str]) -> Self {
        let mut command = scratch.command(args);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        Self {
            process: Process(child),
            lines: Box::new(lines),
        }
    }

    #[track_caller]
    fn line_with(&mut self, part: &str) -> String {
        let line = self.lines.find(|line| line.contains(part));
        line.unwrap_or_else(|| panic!("no line has `{part}`"))
    }

    fn finish(mut self) {
        self.lines.by_ref().for_each(drop);
        assert!(self.process.wait().success());
    }
}

#[test]
fn a_redirected_test_prints_its_figures_and_serves_its_pages() {
    let scratch = with_bot(HELD);
    let flags = format!("{MATCH} --sprt 0,5 --progress-interval 0 --watch");
    let mut run = Watched::start(&scratch, &run_args(&flags, &["new=ab3", "old=./bot"]));
    let address = run.line_with("watch it at ").replace("watch it at ", "");
    let line = run.line_with("; 12 games in ");
    let parts = [
        "new against old; LLR ",
        "(-2.94, 2.94)",
        "normalized Elo (",
        "0 forfeits",
        "0 to 2 points: 0, 0, ",
    ];
    assert_has(&line, &parts);
    assert!(!line.contains('\u{1b}'));
    let page = || ureq::get(&address).call().unwrap().body_mut().read_to_string().unwrap();
    eventually("the page", || {
        page().contains("verdict yet after 6 pairs").then_some(())
    });
    scratch.write("go", "");
    assert_has(&run.line_with("to go on"), &["fairply run --resume ", " --pairs 16"]);
    run.finish();
}

#[test]
fn two_bots_that_play_alike_are_pointed_out_while_they_play_and_a_second_run_waits() {
    let scratch = with_bot(HELD);
    let flags = format!("{MATCH} --progress json --progress-interval 0");
    let mut first = Watched::start(&scratch, &run_args(&flags, &["a=./bot", "b=./bot"]));
    first.line_with("warning: a and b may be one build");
    let line: Value = serde_json::from_str(&first.line_with(r#""games_played":12"#)).unwrap();
    assert_eq!((&line["type"], &line["bots"]), (&json!("progress"), &json!(["a", "b"])));
    assert_eq!(line["pentanomial"], json!([0, 0, 6, 0, 0]));

    let mut second = Watched::start(&scratch, &run_args(MATCH, &["ab1", "random"]));
    second.line_with("waits its turn");
    assert_eq!(scratch.sql("SELECT id FROM tournaments").len(), 1);
    let mut third = Watched::start(&scratch, &["run", "--resume", "connect4 round-robin", "--yes"]);
    third.line_with("waits its turn");
    scratch.write("go", "");
    first.line_with(r#""status":"finished""#);
    first.finish();
    second.finish();
    third.line_with("is already finished");
    third.finish();
    let games = scratch.sql("SELECT games, status FROM tests");
    assert_eq!(games, vec![json!({"games": 16, "status": "finished"}); 2]);
    assert!(!scratch.ok(&["standings"]).contains("one build"));
}

#[test]
fn a_test_of_one_program_against_its_copy_is_pointed_out_at_once() {
    let scratch = with_bot("hello; play");
    std::fs::copy(scratch.dir().join("bot"), scratch.dir().join("copy")).unwrap();
    let flags = "--game nim --clock 1m --sprt 0,5 --pairs 1";
    let output = scratch.output(&run_args(flags, &["new=./bot", "old=./copy"]));
    assert_has(
        &String::from_utf8_lossy(&output.stderr),
        &["new and old may be one build"],
    );
}

#[test]
fn a_log_is_named_after_its_bot_and_marks_each_game_and_ply() {
    let scratch = with_bot(r#"echo loading >&2; on_turn() { echo thinking; answer; }; hello ada; play"#);
    let flags = "--game tictactoe --clock 1m --pairs 1 --seed 1 --bot-logs logs";
    scratch.fails(1, &run_args(flags, &["random", "sh -c 'echo broken >&2'"]));
    for _ in 0..2 {
        scratch.ok(&run_args(flags, &["random", "./bot"]));
    }
    assert_eq!(lines(&scratch, "logs/program-2.log"), ["broken"; 3]);
    assert_eq!(std::fs::read_dir(scratch.dir().join("logs")).unwrap().count(), 2);
    let log = std::fs::read_to_string(scratch.dir().join("logs/ada-2.log")).unwrap();
    assert_eq!(log.matches("loading\n").count(), 2);
    let own_moves = "SELECT game_id, m.ply FROM moves m JOIN results r USING (game_id, seat)
                     WHERE bot = 'ada' AND time_ms IS NOT NULL";
    let own_moves = scratch.sql(own_moves);
    assert_eq!(log.matches("thinking").count(), own_moves.len());
    for row in own_moves {
        let id = row["game_id"].as_str().unwrap();
        let marks = [
            format!("--- game {id} starts: tictactoe, seat "),
            format!("--- game {id}, ply {} ---\nthinking\n", row["ply"]),
            format!("--- game {id} is over: "),
        ];
        assert_has(&log, &marks.each_ref().map(String::as_str));
    }
}
