//! `lab book`, and the books of `--openings balanced`.

use serde_json::json;

use crate::{
    lab::{refuses, words},
    support::Scratch,
};

fn openings(book: &str) -> Vec<&str> {
    book.lines().filter(|line| !line.starts_with('#')).collect()
}

#[test]
fn a_screened_book_repeats_by_its_seed_and_leaves_fewer_pairs_to_the_seat() {
    let scratch = Scratch::new();
    let screen = words("lab book sith-vs-rebels --count 60 --bot ab1 --bot ab2 --bot ab4");
    let book = scratch.ok(&screen);
    scratch.ok(&[&screen[..], &["--output", "book"]].concat());
    assert_eq!(std::fs::read_to_string(scratch.dir().join("book")).unwrap(), book);
    assert_eq!(openings(&book).len(), 60);
    let play = |flags: &str| {
        let line = format!("run --game sith-vs-rebels --bot ab5 --bot ab3 --pairs 20 --clock 1m --seed 1 {flags}");
        scratch.json(&words(&line)).remove(0)
    };
    let [random, screened, balanced] = ["--name random", "--openings book", "--openings balanced"].map(play);
    let decided = |report: &serde_json::Value| report["head_to_head"][0]["same_seat_pairs"].as_u64().unwrap();
    assert!(random["warnings"].to_string().contains("use --openings balanced"));
    let counts = [&random, &screened, &balanced].map(decided);
    assert!(counts[0] >= 19 && counts[1] <= 16 && counts[2] <= 12, "{counts:?}");
}

#[test]
fn the_books_that_come_with_fairply_are_legal_and_distinct_and_a_file_comes_before_them() {
    let scratch = Scratch::new();
    let play = |game: &str| {
        let line = format!("run --game {game} --bot random --bot ab1 --pairs 1 --clock 1m --openings balanced");
        scratch.json(&words(&line)).remove(0)
    };
    for game in ["connect4", "isolation", "sith-vs-rebels"] {
        let report = play(game);
        assert!(report["book_openings"].as_u64() >= Some(1000), "{report}");
        assert!(!report["warnings"].to_string().contains("left out"), "{report}");
    }
    assert!(play("nim")["book_openings"].as_u64() > Some(1));
    scratch.write("balanced", "4 4");
    assert_eq!(play("connect4")["book_openings"], json!(1));
}

#[cfg(unix)]
#[test]
fn a_referees_game_is_screened_with_any_seats_and_any_spelling_of_moves() {
    use crate::lab::referee::{REFEREE, with_referee};

    let commas = r#"HELLO=',"seats":[3]'; PILE=9
        ask() { say ask '"turns":[{"seat":'$seat',"state":0,"legal":["a,#1","b,#2"]}]'; }
        play() {
            case $line in *'"a,#1"'*) pile=$((pile - 1)) ;; *) pile=$((pile - 2)) ;; esac
            [ $pile -le 0 ] && { over; return; }
            seat=$(((seat + 1) % seats)); ask
        }"#;
    let scratch = with_referee(commas);
    let with = |line| [&words(line)[..], &["--referee", REFEREE]].concat();
    scratch.ok(&with("lab book --opening-plies 2 --bot random --output book"));
    let book = std::fs::read_to_string(scratch.dir().join("book")).unwrap();
    assert!(openings(&book).iter().all(|line| line.starts_with("[\"")), "{book}");
    scratch.ok(&with(
        "run --bot a=random --bot b=random --openings book --pairs 1 --clock 1m",
    ));
    let first: serde_json::Value = serde_json::from_str(openings(&book)[0]).unwrap();
    let played = scratch.sql("SELECT moves ->> 0 AS first, opening_plies FROM all_games");
    assert_eq!(
        played[0],
        json!({"first": first[0], "opening_plies": first.as_array().unwrap().len()})
    );

    let scratch = with_referee(r#"HELLO=',"chance":true'"#);
    assert!(scratch.fails(2, &with("lab book --bot random")).contains("--duplicate"));
}

#[test]
fn what_cannot_be_screened_is_refused() {
    refuses(&[
        (&words("lab book sokoban"), "played alone"),
        (&words("lab book nim --clock 1s"), "give a --bot"),
        (&words("lab book nim --output no/such/folder"), "--output"),
        (
            &words("run --game nim --bot ab1 --bot ab2 --openings balanced --opening-plies 2"),
            "lab book --opening-plies",
        ),
    ]);
}
