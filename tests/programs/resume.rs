//! A run that is killed again and again ends just as one that is left alone.

use std::{collections::BTreeMap, os::unix::process::ExitStatusExt};

use fairply_sdk::Rng;
use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::{
    programs::{run, run_args, script::with_bot, standing},
    support::Scratch,
};

/// Counts its moves and its ends of games, and at the count in the file `fuse` kills the `run` that launched it.
/// That lands in mid-game, while a result is being stored and between the games of a pair, at any speed of machine.
const KILLER: &str = r#"fuse=$(cat fuse)
    burn() { fuse=$((fuse - 1)); [ $fuse != 0 ] || kill -s KILL $PPID; }
    on_turn() { answer; burn; }
    on_game_over() { burn; }
    hello killer ',"games":["connect4","sokoban"]'; play"#;

/// A tournament, and the folder of its database.
struct Played(Scratch, Value);

/// Plays with a kill at each of `fuses`, and then to the end. Also gives the games stored after each kill.
fn play(flags: &str, bots: &[&str], fuses: &[usize]) -> (Played, Vec<Vec<Value>>) {
    let scratch = with_bot(KILLER);
    let mut id = None::<String>;
    let mut stored = Vec::new();
    let flags = format!("{flags} --seed 5 --clock 1m");
    for fuse in fuses {
        scratch.write("fuse", fuse.to_string());
        let output = match &id {
            None => scratch.output(&run_args(&flags, bots)),
            Some(id) => scratch.output(&["run", "--resume", id, "--yes", "--concurrency", "2"]),
        };
        assert_eq!(
            output.status.signal(),
            Some(Signal::SIGKILL as i32),
            "{flags}, fuse {fuse}: {output:?}"
        );
        id.get_or_insert_with(|| {
            scratch.sql("SELECT id FROM tournaments")[0]["id"]
                .as_str()
                .unwrap()
                .to_owned()
        });
        stored.push(scratch.sql("SELECT id FROM games UNION SELECT id FROM attempts"));
    }
    scratch.write("fuse", "0");
    let tournament = match id {
        None => run(&scratch, &flags, bots),
        Some(id) => scratch.json(&["run", "--resume", &id, "--yes"]).remove(0),
    };
    assert_eq!(tournament["status"], "finished", "{flags}");
    (Played(scratch, tournament), stored)
}

impl Played {
    fn games(&self) -> Vec<Value> {
        self.0.sql(
            "SELECT bot0, bot1, moves, result, reason FROM games
             UNION ALL SELECT bot, level, solution, solved, reason FROM attempts ORDER BY 1, 2, 3",
        )
    }

    fn table(&self) -> Vec<[&Value; 4]> {
        let rows = self.1["standings"].as_array().unwrap();
        rows.iter()
            .map(|row| ["bot", "games", "points", "elo"].map(|field| &row[field]))
            .collect()
    }
}

#[test]
fn fifty_pairs_killed_twelve_times_count_each_seat_of_each_opening_once() {
    let flags = "--game connect4 --pairs 50 --concurrency 2";
    let bots = ["./bot", "random"];
    let mut rng = Rng::new(17);
    let fuses: Vec<_> = (0..12).map(|_| 1 + rng.below(20)).collect();
    let (killed, stored) = play(flags, &bots, &fuses);
    let (calm, _) = play(flags, &bots, &[]);
    assert_eq!((killed.games(), killed.table()), (calm.games(), calm.table()));

    let Played(scratch, tournament) = &killed;
    let history = scratch.json(&["history", "--limit", "0"]);
    assert_eq!((history.len(), &tournament["games_played"]), (100, &json!(100)));
    let mut seats = BTreeMap::<_, Vec<_>>::new();
    for game in &history {
        let opening = &game["moves"].as_array().unwrap()[..game["opening_plies"].as_u64().unwrap() as usize];
        seats
            .entry(json!(opening).to_string())
            .or_default()
            .push(game["bots"][0].as_str().unwrap());
    }
    assert_eq!(seats.len(), 50);
    assert!(
        seats.values().all(|first| first.len() == 2 && first[0] != first[1]),
        "{seats:?}"
    );
    let points = scratch
        .sql("SELECT sum(score) AS points FROM results WHERE bot = 'killer'")
        .remove(0);
    assert_eq!(
        points["points"].as_f64(),
        standing(tournament, "killer")["points"].as_f64()
    );
    assert!(
        stored
            .iter()
            .flatten()
            .all(|kept| history.iter().any(|game| game["id"] == kept["id"])),
        "a game was lost"
    );
    assert!(
        stored.iter().any(|games| games.len() % 2 == 1),
        "no kill fell within a pair"
    );
}

#[test]
fn every_format_resumes_to_the_same_games_and_table() {
    let five = ["a=./bot", "b=./bot", "c=./bot", "ab1", "random"];
    for (flags, bots, fuses) in [
        ("--game connect4 --pairs 1", &five[..], [7, 9, 6]),
        (
            "--game connect4 --pairs 2 --format gauntlet --challengers 2",
            &five,
            [9, 14, 7],
        ),
        (
            "--game connect4 --pairs 2 --format swiss --rounds 4",
            &five,
            [14, 14, 14],
        ),
        ("--game connect4 --pairs 3 --format knockout", &five[..4], [8, 9, 8]),
        ("--game sokoban --count 10", &["./bot", "quick"], [2, 3, 2]),
    ] {
        let (killed, _) = play(flags, bots, &fuses);
        let (calm, _) = play(flags, bots, &[]);
        assert_eq!(
            (killed.games(), killed.table()),
            (calm.games(), calm.table()),
            "{flags}"
        );
    }
}

#[test]
fn a_sequential_test_resumes_to_the_same_verdict() {
    let flags = "--game connect4 --sprt 0,50 --concurrency 2";
    let bots = ["ab2", "./bot"];
    let (Played(scratch, killed), _) = play(flags, &bots, &[7, 5, 8]);
    let (Played(_, calm), _) = play(flags, &bots, &[]);
    assert_eq!(killed["sprt"]["verdict"], "H1");
    assert_eq!(killed["sprt"], calm["sprt"]);
    scratch.fails(
        3,
        &["run", "--resume", killed["id"].as_str().unwrap(), "--expect", "H0"],
    );
}
