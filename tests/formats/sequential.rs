//! A test of one bot against another, as a CI job would run it.

use crate::{
    formats::{SMALL_NIM, assert_has_line, lines, run},
    support::Scratch,
};

#[test]
fn the_verdict_is_the_last_line_and_sets_the_exit_status() {
    let scratch = Scratch::new();
    let test = |bots: [&'static str; 2]| run("nim", &bots, &["--sprt", "0,50", "--expect", "H1"]);
    let better = lines(&scratch.ok(&test(["new=nim-perfect", "old=random"])))
        .pop()
        .unwrap();
    assert!(
        better.starts_with("H1 accepted after") && better.contains("new is stronger than old: +"),
        "{better}"
    );
    assert!(
        scratch
            .fails(3, &test(["new=random", "old=nim-perfect"]))
            .contains("H0")
    );
    assert!(
        lines(&scratch.ok(&["standings"]))
            .last()
            .unwrap()
            .contains("new is not 50 Elo stronger than old")
    );
}

#[test]
fn a_test_that_uses_up_its_openings_is_inconclusive_and_fails_an_expectation() {
    let scratch = Scratch::new();
    scratch.fails(
        3,
        &run(
            SMALL_NIM,
            &["new=nim-perfect", "old=nim-perfect"],
            &["--sprt", "0,1", "--expect", "H0"],
        ),
    );
    let text = scratch.ok(&["standings"]);
    assert_has_line(
        &text,
        "Pairs in which new took 0, ½, 1, 1½ and 2 points: 0, 0, 8, 0, 0.",
    );
    assert_has_line(&text, "warning: only 8 distinct openings at 2 plies");
    assert_has_line(&text, "the test is inconclusive after 8 pairs");
}
