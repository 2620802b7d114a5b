//! A run of four seats that is killed again and again ends just as one that is left alone.

use std::os::unix::process::ExitStatusExt;

use nix::sys::signal::Signal;
use serde_json::Value;

use super::{assert_has, example, run_args, with_referee, write_referee};
use crate::support::Scratch;

/// It plays the first legal move. At the count in the file `fuse`, of its moves and its ends of games, it kills `run`.
const KILLER: &str = r#"fuse=$(cat fuse)
    burn() { fuse=$((fuse - 1)); [ $fuse != 0 ] || kill -s KILL $PPID; }
    on_turn() { answer; burn; }
    on_game_over() { burn; }
    hello killer; play"#;

fn add_killer(scratch: &Scratch) {
    scratch.write("bot.sh", format!("{}\n{KILLER}", include_str!("../programs/bot.sh")));
}

/// Plays with a kill at each of `fuses`, and then to the end. Gives the games and the standings.
fn play(bots: &[&str], fuses: &[usize]) -> (Vec<Value>, Value) {
    let scratch = Scratch::new();
    add_killer(&scratch);
    let referee = example("snakes");
    let start = run_args(&referee, "--game snakes:size=7 --sets 8 --seed 5 --concurrency 2", bots);
    let resume = [
        "run",
        "--resume",
        "snakes:size=7 round-robin",
        "--yes",
        "--concurrency",
        "2",
    ];
    let mut args = &start[..];
    for fuse in fuses {
        scratch.write("fuse", fuse.to_string());
        let output = scratch.output(args);
        assert_eq!(
            output.status.signal(),
            Some(Signal::SIGKILL as i32),
            "fuse {fuse}: {output:?}"
        );
        args = &resume;
    }
    scratch.write("fuse", "0");
    let mut tournament = scratch.json(args).remove(0);
    assert_eq!(tournament["status"], "finished");
    let games = scratch.sql(
        "SELECT bots, moves, reason, (SELECT group_concat(score ORDER BY seat) FROM placings WHERE game_id = id) AS scores
         FROM all_games ORDER BY 1, 2",
    );
    (games, tournament["standings"].take())
}

#[test]
#[ignore = "needs python3"]
fn a_run_of_four_seats_survives_kills_and_resumes_exactly() {
    let five = ["sh bot.sh", "a=random", "b=random", "c=random", "d=random"];
    for bots in [&five[..], &five[..2]] {
        let (games, standings) = play(bots, &[]);
        assert!(
            games.len() >= 32 && games.iter().all(|game| game["reason"] == "normal"),
            "{games:?}"
        );
        let (resumed_games, resumed_standings) = play(bots, &[1, 4, 3, 7, 2, 9]);
        assert_eq!(resumed_games, games);
        let figures = |standings: &Value| {
            let rounded =
                |row: &Value| ["elo", "elo_low", "mean_place"].map(|key| format!("{:.4?}", row[key].as_f64()));
            Vec::from_iter(
                standings
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|row| (row["bot"].clone(), rounded(row))),
            )
        };
        assert_eq!(figures(&resumed_standings), figures(&standings));
    }
}

#[test]
fn a_run_asks_before_it_starts_the_stored_referee_and_refuses_another_version() {
    let scratch = with_referee(r#"hello ',"version":"1"'; serve"#);
    add_killer(&scratch);
    scratch.write("fuse", "2");
    scratch.output(&run_args("sh referee.sh", "--name coins", &["sh bot.sh", "random"]));
    scratch.write("fuse", "0");
    assert_has(
        &scratch.fails(2, &["run", "--resume", "coins"]),
        &["the referee: `sh referee.sh`", "--yes"],
    );

    let resume = ["run", "--resume", "coins", "--yes"];
    write_referee(&scratch, r#"hello ',"version":"2"'; serve"#);
    assert_has(&scratch.fails(2, &resume), &["began under version `1`"]);
    write_referee(&scratch, r#"hello ',"version":"1"'; serve"#);
    assert_eq!(scratch.json(&resume)[0]["games_played"], 20);
}
