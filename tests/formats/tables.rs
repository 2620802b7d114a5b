//! What each format prints. Perfect Tic-Tac-Toe players draw from the empty board, so many results are known.

use crate::{
    formats::{SMALL_NIM, assert_has_line, lines, run},
    support::Scratch,
};

const PERFECT: [&str; 5] = ["a=ab9", "b=ab9", "c=ab9", "d=ab9", "e=ab9"];
const NO_OPENINGS: [&str; 5] = ["--pairs", "1", "--opening-plies", "0", "--format"];

fn drawn(scratch: &Scratch, bots: usize, format: &str) -> String {
    scratch.ok(&run(
        "tictactoe",
        &PERFECT[..bots],
        &[&NO_OPENINGS[..], &[format]].concat(),
    ))
}

#[test]
fn a_round_robin_has_a_crosstable_and_reads_the_same_afterwards() {
    let scratch = Scratch::new();
    let text = scratch.ok(&run(
        "nim",
        &["a=random", "best=nim-perfect", "b=random"],
        &["--pairs", "6"],
    ));
    assert!(
        lines(&text)
            .last()
            .unwrap()
            .starts_with("best wins, and is stronger than"),
        "{text}"
    );
    assert_eq!(scratch.ok(&["standings"]), text);

    let bots = scratch.sql("select bot from results group by bot order by sum(score) desc, bot");
    let bots: Vec<_> = bots.iter().map(|row| row["bot"].as_str().unwrap()).collect();
    assert_has_line(&text, &format!("# share against {}", bots.join(" ")));
    let shares = bots[1..].iter().map(|other| {
        let query = format!("select avg(score) as share from results where bot = 'best' and opponent = '{other}'");
        format!("{:.0}%", 100.0 * scratch.sql(&query)[0]["share"].as_f64().unwrap())
    });
    assert_has_line(&text, &format!("1 best - {}", Vec::from_iter(shares).join(" ")));
}

#[test]
fn a_gauntlet_shows_the_challenger_against_each_opponent() {
    let text = drawn(&Scratch::new(), 3, "gauntlet");
    for line in [
        "a against won drawn lost",
        "b 0 2 0 0.0% 50.0%",
        "c 0 2 0 0.0% 50.0%",
        "overall 0 4 0",
    ] {
        assert_has_line(&text, line);
    }
    assert!(
        text.ends_with("a took 50.0% of the points: of 2 opponents, it is too close to call against 2\n"),
        "{text}"
    );
}

#[test]
fn a_swiss_lists_its_rounds_and_byes() {
    let text = drawn(&Scratch::new(), 5, "swiss");
    for line in [
        "tictactoe swiss: finished, 12 games",
        "1 a 1.0 - 1.0 b",
        "e bye",
        "2 a 1.0 - 1.0 e",
        "d bye",
    ] {
        assert_has_line(&text, line);
    }
}

#[test]
fn a_level_knockout_says_that_starting_rank_decided_it() {
    let text = drawn(&Scratch::new(), 3, "knockout");
    for line in [
        "1 b 11.0 - 11.0 c won by starting rank",
        "a bye",
        "2 a 11.0 - 11.0 b won by starting rank",
    ] {
        assert_has_line(&text, line);
    }
    assert_has_line(
        &text,
        "warning: in round 2, a and b were still level after 10 extra pairs",
    );
    assert!(
        lines(&text)
            .iter()
            .any(|line| line.starts_with("1 a ") && line.ends_with(" champion")),
        "{text}"
    );
}

#[test]
fn a_large_field_gets_the_details_of_its_leaders_only() {
    let scratch = Scratch::new();
    // Names this long leave room for 9 columns, and 9 rounds of 10 bots are 45 matches.
    let bots: Vec<_> = (0..10).map(|bot| format!("{}{bot}=random", "b".repeat(59))).collect();
    let bots: Vec<_> = bots.iter().map(String::as_str).collect();
    for (rules, caption) in [
        (&["--pairs", "1"][..], "The first 9 of 10 bots:"),
        (
            &["--pairs", "1", "--format", "swiss", "--rounds", "9"],
            "The matches of the first ",
        ),
    ] {
        let text = scratch.ok(&run(SMALL_NIM, &bots, rules));
        assert_has_line(&text, caption);
        assert_has_line(&text, "10 bbb");
    }
}
