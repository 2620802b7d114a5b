//! Books in and PGN out.

use std::{collections::BTreeSet, io::Write, os::unix::process::ExitStatusExt};

use serde_json::{Value, json};

use super::{duel, games, read, run, with_engines, words};
use crate::{programs::assert_has, support::Scratch};

const HOUSE: &str = "run --game chess --bot ab1 --bot random --clock 1m --max-moves 2 --concurrency 1";

/// Eight positions, each with a pawn on a file of its own, and Black to move in every second.
fn epd() -> String {
    let line = |file: usize| {
        let rank = format!("{file}P{}", 7 - file).replace('0', "");
        format!("r3k3/8/8/8/8/8/{rank}/4K3 {} q - \r\n", ["w", "b"][file % 2])
    };
    (0..8).map(line).collect()
}

fn starts(scratch: &Scratch) -> Vec<Value> {
    games(scratch)
        .into_iter()
        .step_by(2)
        .map(|game| game["start"].clone())
        .collect()
}

#[test]
fn a_book_reads_the_same_plain_zipped_gzipped_and_in_utf16() {
    let mut gzipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzipped.write_all(epd().as_bytes()).unwrap();
    let mut zipped = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in [
        ("README.txt", "hello"),
        ("__MACOSX/._book.epd", "\0"),
        ("books/book.epd", &epd()),
    ] {
        zipped
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zipped.write_all(text.as_bytes()).unwrap();
    }
    let utf16 = format!("\u{feff}{}", epd())
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for book in [
        epd().into_bytes(),
        gzipped.finish().unwrap(),
        zipped.finish().unwrap().into_inner(),
        utf16,
    ] {
        let scratch = Scratch::new();
        scratch.write("book", book);
        assert_eq!(
            run(&scratch, &format!("{HOUSE} --openings book --pairs 2"))["book_openings"],
            8
        );
        assert_eq!(
            starts(&scratch),
            ["r3k3/8/8/8/8/8/P7/4K3 w q - 0 1", "r3k3/8/8/8/8/8/1P6/4K3 b q - 0 1"]
        );
        assert_eq!(games(&scratch)[2]["movers"][0], 1);
    }
}

#[test]
fn a_random_order_follows_the_seed_and_starts_over_after_the_last_opening() {
    let order = |seed: u32| {
        let scratch = Scratch::new();
        scratch.write("book.epd", epd().repeat(2));
        let flags = format!("--openings book.epd --openings-order random --pairs 9 --seed {seed}");
        let warnings = run(&scratch, &format!("{HOUSE} {flags}"))["warnings"].to_string();
        assert_has(&warnings, &["left out 8 lines", "only 8 distinct openings"]);
        let in_view = scratch.sql("SELECT start FROM all_games WHERE repeat");
        assert_eq!(in_view[0]["start"], starts(&scratch)[8]);
        starts(&scratch)
    };
    let first = order(1);
    assert_eq!(BTreeSet::from_iter(first.iter().map(Value::to_string)).len(), 8);
    assert_eq!(first[8], first[0]);
    assert_eq!(order(1), first);
    assert_ne!(order(2), first);
}

#[test]
fn a_bad_line_stops_the_run_even_if_it_would_not_be_played() {
    let scratch = Scratch::new();
    for (book, fault) in [
        (
            epd().repeat(9000) + "r3k3/8/8 w - -",
            "line 72001 of the openings: `r3k3/8/8` is not a board",
        ),
        (
            "\n[Event \"Caf\u{e9}\"]\n\n1. e4 e5 *\n\n1. d4\nd4 *".into(),
            "line 7 of the openings: `d4` is illegal",
        ),
    ] {
        scratch.write("book", Vec::from_iter(book.chars().map(|latin1| latin1 as u8)));
        assert_has(
            &scratch.fails(2, &words(&format!("{HOUSE} --openings book --pairs 1"))),
            &[fault],
        );
    }
    assert!(!scratch.dir().join("fairply.db").exists());
}

#[test]
fn chess960_without_a_book_goes_through_its_starts() {
    let scratch = Scratch::new();
    run(
        &scratch,
        &format!("{} --pairs 5", HOUSE.replace("chess", "chess:variant=960")),
    );
    assert_eq!(
        BTreeSet::from_iter(starts(&scratch).iter().map(Value::to_string)).len(),
        5
    );
    assert_eq!(
        scratch
            .ok(&["history", "--pgn"])
            .matches("[Variant \"Chess960\"]")
            .count(),
        10
    );
}

#[test]
fn the_file_the_history_and_the_api_give_the_same_pgn() {
    let scratch = with_engines("score=31");
    scratch.write("book.pgn", "1. Nf3 Nf6 2. e4 *");
    let line = duel(
        "name=Ann\"s",
        "--clock 60+0.1 --pairs 1 --openings book.pgn --pgn games.pgn --name Final",
    );
    run(&scratch, &line.replace("plies 0", "plies 2"));
    scratch.ok(&words("run --game nim --bot random --bot ab1 --pairs 1"));
    let file = read(&scratch, "games.pgn");
    assert_has(
        &file,
        &[
            "[Event \"Final\"]\n[Site \"?\"]\n[Date \"20",
            "[Round \"1\"]\n[White \"Ann\\\"s\"]\n[Black \"old\"]\n[Result \"1/2-1/2\"]\n[TimeControl \"60+0.1\"]\n[Termination \"normal\"]",
            "[PlyCount \"8\"]",
            "\n\n1. Nf3 {book} Nf6 {book} 2. Ng1 {+0.31/12 ",
            "s} 1/2-1/2\n\n[Event",
        ],
    );
    let newest_first = Vec::from_iter(file.split("[Event").skip(1).map(|game| format!("[Event{game}")));
    let newest_first = newest_first.into_iter().rev().collect::<String>();
    assert_eq!(scratch.ok(&["history", "--pgn"]), newest_first);
    let served = scratch.serve(&["--read-only"]);
    assert_eq!(served.request("GET", "/api/v1/games.pgn", &[], ""), (200, newest_first));
}

#[test]
fn after_a_kill_and_a_resume_the_file_holds_exactly_the_stored_games_and_the_book_is_not_needed() {
    let scratch = with_engines("n=0; on_go() { n=$((n + 1)); [ $n = 11 ] && once && kill -s KILL $PPID; answer; }");
    scratch.write("book.pgn", "1. Nf3 *\n1. Nf3 Nf6 *\n1. Nf3 Nf6 2. Ng1 *");
    let earlier = "[Event \"Someone else's\"]\n\n1. e4 *";
    scratch.write("games.pgn", earlier);
    let line = duel("", "--clock 1m --pairs 3 --openings book.pgn --pgn games.pgn").replace("--opening-plies 0", "");
    assert_eq!(scratch.output(&words(&line)).status.signal(), Some(9));
    std::fs::remove_file(scratch.dir().join("book.pgn")).unwrap();
    let stored = scratch.ok(&["history", "--pgn"]);
    assert!(!stored.is_empty());
    scratch.write("games.pgn", format!("{earlier}\n\n{}", &stored[..stored.len() - 20]));

    let id = scratch.sql("SELECT id FROM tournaments").remove(0);
    run(
        &scratch,
        &format!("run --resume {} --yes --concurrency 1", id["id"].as_str().unwrap()),
    );
    let file = read(&scratch, "games.pgn");
    let ids = file
        .lines()
        .filter_map(|line| line.strip_prefix("[GameId \"")?.strip_suffix("\"]"));
    let games = games(&scratch);
    assert_eq!(
        Vec::from_iter(games.iter().map(|game| game["id"].as_str().unwrap())),
        Vec::from_iter(ids)
    );
    assert_eq!(file.len(), earlier.len() + 2 + scratch.ok(&["history", "--pgn"]).len());
    assert!(file.starts_with(earlier));
    assert_eq!(
        json!(Vec::from_iter(games.iter().map(|game| &game["opening_plies"]))),
        json!([1, 1, 2, 2, 3, 3])
    );
}
