//! Ratings across tournaments, anchors, and a ladder's table.

use crate::{
    formats::{SMALL_NIM, assert_counts_match_games, assert_has_line, run},
    support::{Scratch, eventually},
};

#[test]
fn ratings_link_tournaments_and_count_a_rerun_once() {
    let scratch = Scratch::new();
    let ratings = || scratch.ok(&["ratings", "connect4", "--anchor", "ab1=1000"]);
    scratch.ok(&run("connect4", &["ab1", "ab2"], &["--pairs", "3"]));
    scratch.ok(&run("connect4", &["ab3", "ab4"], &["--pairs", "3"]));
    assert_has_line(&ratings(), "warning: the bots fall into 2 groups");

    scratch.ok(&run("connect4", &["ab2", "ab3"], &["--pairs", "3"]));
    let linked = ratings();
    let rows = scratch.json(&["ratings", "connect4", "--anchor", "ab1=1000"]);
    assert!(!linked.contains("group"), "{linked}");
    assert_has_line(&linked, "9 pairs counted.");
    assert_has_line(&linked, "Elo is measured from ab1");
    let anchor = rows.iter().find(|row| row["bot"] == "ab1").unwrap();
    assert_eq!([&anchor["elo_low"], &anchor["elo_high"]], [1000.0; 2]);

    scratch.ok(&run("connect4", &["ab2", "ab1"], &["--pairs", "3"]));
    assert_has_line(&ratings(), "warning: 3 pairs not counted");
    assert_eq!(scratch.json(&["ratings", "connect4", "--anchor", "ab1=1000"]), rows);
}

#[test]
fn ratings_and_records_from_running_counts_are_those_of_the_games() {
    let scratch = Scratch::new();
    let tournaments: [(&[&str], &[&str]); 5] = [
        (&["ab1", "ab2", "ab3"], &["--pairs", "10"]),
        (&["ab2", "ab1"], &["--pairs", "3", "--count-repeats"]),
        (&["ab3", "ab4", "ab2"], &["--pairs", "10", "--count-repeats"]),
        (&["ab4", "ab3"], &["--pairs", "4", "--name", "late"]),
        (&["ab1", "ab4", "ab5", "ab6"], &["--format", "swiss", "--pairs", "2"]),
    ];
    for (bots, rules) in tournaments {
        scratch.ok(&run(SMALL_NIM, bots, rules));
        assert_counts_match_games(&scratch, &["ratings", SMALL_NIM]);
        assert_counts_match_games(&scratch, &["record", "ab2", "--csv"]);
    }
    assert_counts_match_games(&scratch, &["ratings", SMALL_NIM, "--exclude-tournament", "late"]);
    assert_counts_match_games(
        &scratch,
        &["record", "ab3", "--opponent", "ab4", "--tournament", "late"],
    );
}

#[test]
fn a_ladder_rates_whoever_connects_as_a_fresh_fit_of_its_games_does() {
    let scratch = Scratch::new();
    let served = scratch.serve(&["--ladder", SMALL_NIM, "--clock", "60s"]);
    assert_has_line(&scratch.ok(&["ladder", SMALL_NIM]), "no games have been played yet");
    let bots = ["random", "nim-perfect", "ab1"].map(|bot| scratch.spawn(&["bot", bot, "--server", &served.url]));
    eventually("every pairing to have had all 8 openings", || {
        let rows = served.get(&format!("/ladders/{SMALL_NIM}"))["standings"]
            .as_array()
            .unwrap()
            .clone();
        (rows.len() == 3 && rows.iter().all(|row| row["pairs"] == 16)).then_some(())
    });
    drop((served, bots));

    let text = scratch.ok(&["ladder", SMALL_NIM]);
    assert_has_line(&text, "# share against");
    assert_has_line(&text, "warning: only 8 distinct openings");
    let ladder = scratch.json(&["ladder", SMALL_NIM]).remove(0);
    let fresh = scratch.json(&["ratings", SMALL_NIM]);
    assert_eq!(fresh.len(), 3);
    for (row, expected) in ladder["standings"].as_array().unwrap().iter().zip(&fresh) {
        assert!(
            ["bot", "elo", "elo_low", "pairs"]
                .iter()
                .all(|key| row[key] == expected[key]),
            "{row} {expected}"
        );
    }
}

#[test]
fn groups_that_never_met_have_a_table_each() {
    let scratch = Scratch::new();
    scratch.ok(&run("connect4", &["random", "ab1", "ab2"], &["--pairs", "2"]));
    scratch.ok(&run("connect4", &["ab3", "ab4"], &["--pairs", "2"]));
    let text = scratch.ok(&["ratings", "connect4"]);
    assert_has_line(&text, "Group 1, of 3 bots:");
    assert_has_line(&text, "Group 2, of 2 bots:");
    assert_has_line(&text, "2 pairs cannot tell");
    let ranks = Vec::from_iter(
        scratch
            .json(&["ratings", "connect4"])
            .iter()
            .map(|row| row["rank"].as_u64().unwrap()),
    );
    assert_eq!(ranks, [1, 2, 3, 1, 2]);
}

#[test]
fn a_match_has_one_figure_for_its_gap_and_none_without_evidence() {
    let figures = |pairs| {
        let text = Scratch::new().ok(&run("connect4", &["ab4", "random"], &["--pairs", pairs]));
        Vec::from_iter(text.lines().filter(|line| line.contains("Elo")).map(str::to_owned))
    };
    assert_eq!(figures("2"), [] as [&str; 0]);
    let many = figures("20");
    assert!(
        many.len() == 1 && many[0].starts_with("ab4 is stronger than random: "),
        "{many:?}"
    );
}
