//! Debian's engines, with public books and outside checkers.

use std::process::Command;

use serde_json::json;

use super::{run, words};
use crate::{programs::assert_has, support::Scratch};

/// The first four also play Chess960.
const ENGINES: [&str; 6] = [
    "cmd=/usr/games/stockfish",
    "cmd=/usr/games/fairy-stockfish",
    "cmd=/usr/games/ethereal-chess",
    "cmd=/usr/games/glaurung option.Threads=1",
    "cmd=/usr/games/toga2",
    "cmd=/usr/games/gnuchess args=--uci",
];

/// Both checkers must replay all `games` of `games.pgn`, and python-chess must agree on how each ended.
fn check_pgn(scratch: &Scratch, games: usize) {
    let output = |program, args: &[&str]| {
        Command::new(program)
            .args(args)
            .current_dir(scratch.dir())
            .output()
            .unwrap()
    };
    let replayed = output("python3", &["-c", include_str!("replay_pgn.py"), "games.pgn"]);
    let errors = String::from_utf8_lossy(&replayed.stderr);
    assert_eq!(
        String::from_utf8_lossy(&replayed.stdout).trim(),
        games.to_string(),
        "{errors}"
    );
    let extracted = output("/usr/games/pgn-extract", &["--quiet", "games.pgn"]);
    assert_eq!(String::from_utf8_lossy(&extracted.stderr), "");
    assert_eq!(
        String::from_utf8_lossy(&extracted.stdout).matches("[Event ").count(),
        games
    );
}

#[test]
#[ignore = "needs Debian's engines, pgn-extract, python-chess and FAIRPLY_CORPUS"]
fn the_engines_play_from_every_book_without_a_forfeit_and_the_checkers_agree() {
    let scratch = Scratch::new();
    let mut games = 0;
    for (game, engines, book) in [
        ("chess", 6, "hybrid_book_beta.epd.zip"),
        ("chess", 6, "2moves_v2.pgn.zip"),
        ("chess", 6, "4mvs_+90_+99.epd.zip"),
        ("chess:variant=960", 4, "FRC_openings.epd.zip"),
    ] {
        let line = format!(
            "run --game {game} --engine {} --each depth=2 --pairs 1 --openings-order random --seed 1 --pgn games.pgn",
            ENGINES[..engines].join(" --engine ")
        );
        let Some(book) = crate::support::corpus::public_file(&format!("chess/{book}")) else {
            continue;
        };
        let book = book.to_str().unwrap();
        let tournament = scratch
            .json(&[&words(&line)[..], &["--openings", book]].concat())
            .remove(0);
        assert_eq!(tournament["games_played"], engines * (engines - 1), "{book}");
        games += engines * (engines - 1);
    }
    if games == 0 {
        return;
    }
    assert_eq!(
        scratch.sql("SELECT DISTINCT reason FROM games"),
        [json!({"reason": "normal"})]
    );
    check_pgn(&scratch, games);
}

#[test]
#[ignore = "needs pgn-extract and python-chess"]
fn the_checkers_agree_on_random_games_which_reach_the_rarer_endings() {
    let scratch = Scratch::new();
    for game in ["chess", "chess:variant=960"] {
        run(
            &scratch,
            &format!("run --game {game} --bot random --bot b=random --pairs 20 --seed 2 --clock 1m --pgn games.pgn"),
        );
    }
    assert!(scratch.sql("SELECT DISTINCT detail FROM games").len() >= 5);
    check_pgn(&scratch, 80);
}

#[test]
#[ignore = "needs Stockfish"]
fn check_takes_stockfish_through_its_steps() {
    let steps = Scratch::new().ok(&words(&format!("check --engine {} nodes=2000 --clock 1s", ENGINES[0])));
    assert_has(
        &steps,
        &[
            "(as Stockfish",
            "keeps to its limit on nodes",
            "exits on quit",
            "All 7 steps passed.",
        ],
    );
}
