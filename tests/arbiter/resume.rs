//! An arbiter that is killed again and again plays exactly the games that an undisturbed one does.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::{AtomicIsize, Ordering},
        mpsc,
    },
    time::Duration,
};

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Scratch, Served, WAIT_TIMEOUT, eventually},
};

const BOTS: [&str; 5] = ["ada", "bo", "cy", "dee", "eve"];
const KILLS: usize = 10;

/// Lets `bots` make `moves` moves between them, kills the arbiter a moment later, and gives what it had announced.
fn play_and_kill(served: Served, bots: &[&'static str], moves: usize) -> Vec<Value> {
    let left = Arc::new(AtomicIsize::new(moves as isize));
    let (spent, all_spent) = mpsc::channel();
    let players = Vec::from_iter(bots.iter().map(|&name| {
        let left = left.clone();
        let spent = spent.clone();
        script(served.join(name, 2), move |_, turn| {
            let left = left.fetch_sub(1, Ordering::SeqCst);
            if left == 1 {
                spent.send(()).unwrap();
            }
            (left > 0).then(|| habit(name, turn))
        })
    }));
    all_spent
        .recv_timeout(WAIT_TIMEOUT)
        .expect("play stopped with games still owed");
    std::thread::sleep(Duration::from_micros(hash(moves) as u64 % 3000));
    drop(served);
    players.into_iter().flat_map(|player| player.join().unwrap()).collect()
}

fn assert_consistent(scratch: &Scratch, tournament: &Value, announced: &[Value]) {
    let games = scratch.json(&["history"]);
    let stored: HashSet<_> = games
        .iter()
        .map(|game| (text(&game["id"]), text(&game["result"])))
        .collect();
    assert!(
        announced
            .iter()
            .all(|over| stored.contains(&(text(&over["game_id"]), text(&over["result"]))))
    );
    assert_eq!(tournament["games_played"], games.len());
    assert!(games.iter().all(|game| game["reason"] == "normal"));
    for row in scratch.sql(
        "SELECT bot, count(*) AS games, sum(score = 1) AS wins, sum(score = 0) AS losses FROM results GROUP BY bot",
    ) {
        assert_has(standing(tournament, text(&row["bot"])), row.clone());
    }
    let broken = "SELECT count(*) FROM (SELECT 1 FROM games GROUP BY pair_id HAVING count(*) != count(DISTINCT bot0))";
    assert_eq!(count(scratch, broken), 0);
}

fn resumes_exactly(bots: &[&'static str], changes: Value) -> (Scratch, Value) {
    let rules = with(
        json!({"game": "tictactoe", "bots": bots, "clock": "5m", "seed": 7}),
        changes,
    );
    let finish = |served: &Served, id: &str| {
        let _bots = Vec::from_iter(bots.iter().map(|name| regular(served, name, 2)));
        served.finished(id)
    };
    let (calm, served) = arbiter(&[]);
    let expected = finish(&served, &served.create(rules.clone()));
    let moves = count(&calm, "SELECT sum(plies - opening_plies) FROM games");

    let scratch = Scratch::new();
    let id = scratch.serve(&[]).create(rules);
    let mut announced = Vec::new();
    for life in 0..KILLS {
        let share = moves / (KILLS + 1);
        announced.extend(play_and_kill(
            scratch.serve(&[]),
            bots,
            share - hash(life) % (share / 2),
        ));
    }
    let tournament = finish(&scratch.serve(&[]), &id);
    assert!(!announced.is_empty());
    assert_consistent(&scratch, &tournament, &announced);
    let games = "SELECT bot0, bot1, moves, result FROM games ORDER BY 1, 2, 3";
    assert_eq!(scratch.sql(games), calm.sql(games));
    for part in ["standings", "head_to_head", "rounds", "warnings"] {
        assert_eq!(tournament[part], expected[part], "{part}");
    }
    (scratch, tournament)
}

#[test]
fn a_round_robin_of_50_pairs_counts_exactly_100_games() {
    let (scratch, tournament) = resumes_exactly(&BOTS[..2], json!({"pairs": 50}));
    assert_eq!(tournament["games_played"], 100);
    assert_eq!(
        count(
            &scratch,
            "SELECT count(DISTINCT bot0 || substr(moves, 1, 5)) FROM games"
        ),
        100
    );
}

#[test]
fn a_gauntlet_gives_every_pairing_the_same_unrepeated_openings() {
    let (scratch, _) = resumes_exactly(&BOTS[..4], json!({"format": "gauntlet", "pairs": 8}));
    let uses = scratch.sql(
        "SELECT count(*) AS games, count(DISTINCT bot0 || bot1) AS seatings FROM games GROUP BY substr(moves, 1, 5)",
    );
    assert_eq!(uses, vec![json!({"games": 6, "seatings": 6}); 8]);
}

#[test]
fn a_swiss_keeps_its_pairings_and_byes() {
    resumes_exactly(&BOTS, json!({"format": "swiss", "rounds": 4, "pairs": 3}));
}

#[test]
fn a_knockout_keeps_its_bracket() {
    resumes_exactly(&BOTS, json!({"format": "knockout", "pairs": 5}));
}

#[test]
fn a_ladder_repeats_no_opening_and_forgets_no_pair() {
    let scratch = Scratch::new();
    drop(scratch.serve(&["--ladder", "connect4", "--clock", "5m"]));
    let lives = (0..KILLS).flat_map(|life| play_and_kill(scratch.serve(&[]), &BOTS[..3], 100 + hash(life) % 100));
    let announced = Vec::from_iter(lives);
    assert!(announced.len() > KILLS);
    assert_consistent(&scratch, &scratch.json(&["ladder", "connect4"])[0], &announced);
    let repeats = "SELECT count(*) - count(DISTINCT bot0 || bot1 || substr(moves, 1, 2 * opening_plies)) FROM games";
    assert_eq!(count(&scratch, repeats), 0);

    let owed = scratch.sql("SELECT pair_id FROM games GROUP BY 1 HAVING count(*) = 1");
    let served = scratch.serve(&[]);
    let _bots = Vec::from_iter(BOTS[..3].iter().map(|name| regular(&served, name, 2)));
    eventually("every begun pair to be completed", || {
        let complete = scratch.sql("SELECT pair_id FROM games GROUP BY 1 HAVING count(*) = 2");
        owed.iter().all(|pair| complete.contains(pair)).then_some(())
    });
}

#[test]
fn serve_leaves_an_interrupted_run_alone_but_can_cancel_it() {
    let scratch = Scratch::new();
    let run = scratch.spawn(&[
        "run",
        "--game",
        "connect4",
        "--bot",
        "ada=random",
        "--bot",
        "bo=random",
        "--pairs",
        "100000",
    ]);
    eventually("a game", || {
        (!scratch.output(&["history", "--limit", "1"]).stdout.is_empty()).then_some(())
    });
    drop(run);
    let served = scratch.serve(&[]);
    let mut ada = served.join("ada", 1);
    let _bo = served.join("bo", 1);
    assert_eq!(ada.poll(A_WHILE), None);
    let cancelled = scratch.json(&["tournament", "cancel", "connect4 round-robin", "--server", &served.url]);
    assert_eq!(cancelled[0]["status"], "cancelled");
}
