//! Entering a class into a tournament, and taking its absentees out.

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Scratch, Served},
};

/// Starts a tournament of Nim by the command line, and gives its id.
fn start(scratch: &Scratch, served: &Served, flags: &str) -> String {
    let args = format!(
        "tournament new --server {} --game nim --pairs 1 --clock 5m {flags}",
        served.url
    );
    text(&scratch.json(&Vec::from_iter(args.split(' ')))[0]["id"]).to_owned()
}

/// The names in the standings that have `status`, sorted.
fn names(tournament: &Value, status: &str) -> Vec<String> {
    let rows = list(&tournament["standings"])
        .iter()
        .filter(|row| row["status"] == status);
    let mut names = Vec::from_iter(rows.map(|row| text(&row["bot"]).to_owned()));
    names.sort();
    names
}

#[test]
fn ready_enters_whoever_can_play_now_and_a_roster_narrows_that() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo", "guest"].map(|name| regular(&served, name, 1));
    scratch.write("class.csv", "Number,Bot\n1,ada\n2,bo\n3,cy\n");
    for (flags, entered) in [
        ("--ready", &["ada", "bo", "guest"][..]),
        ("--ready --roster class.csv", &["ada", "bo"]),
    ] {
        let tournament = served.finished(&start(&scratch, &served, flags));
        assert_eq!(names(&tournament, "active"), entered, "{flags}");
    }
}

#[test]
fn many_are_withdrawn_in_one_step_or_none_is() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    scratch.write("class.csv", "Bot\nada\nbo\ncy\ndee\n");
    let id = start(&scratch, &served, "--roster class.csv");
    let withdraw = |last| ["tournament", "withdraw", "--server", &served.url, &id, "cy", last];

    assert_says(&scratch.fails(1, &withdraw("nobody")), &["nobody"]);
    assert!(names(&served.get(&format!("/tournaments/{id}")), "withdrawn").is_empty());
    scratch.ok(&withdraw("dee"));
    assert_eq!(names(&served.finished(&id), "withdrawn"), ["cy", "dee"]);
}

#[test]
fn absentees_are_dropped_before_they_stall_a_final_or_give_anyone_a_bye() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo", "cy", "dee"].map(|name| alphabetical(&served, name, 1));
    for format in ["round-robin", "swiss", "knockout"] {
        let flags = format!("--format {format} --drop-absent 200ms --bot ada gone bo cy away dee");
        let tournament = served.finished(&start(&scratch, &served, &flags));
        assert_eq!(names(&tournament, "withdrawn"), ["away", "gone"], "{format}");
        let games = |bot| number(&standing(&tournament, bot)["games"]);
        assert!(["ada", "bo", "cy", "dee"].iter().all(|bot| games(bot) >= 2.0));
        if format == "knockout" {
            assert_eq!([games("ada"), games("bo")], [4.0, 4.0]);
        }
        assert_eq!(tournament["standings"][0]["bot"], "ada");
    }
}

#[test]
fn a_ladder_is_shown_as_it_stood() {
    let (scratch, served) = arbiter(&["--ladder", "nim", "--clock", "5m"]);
    let _first = ["ada", "bo"].map(|name| regular(&served, name, 1));
    await_page(&served, "/ladders/nim", |ladder| number(&ladder["games_played"]) >= 4.0);
    let then = jiff::Timestamp::now().to_string();
    std::thread::sleep(std::time::Duration::from_millis(5));
    let _later = regular(&served, "cy", 1);
    await_page(&served, "/ladders/nim", |ladder| {
        let has_played = |row: &Value| row["bot"] == "cy" && number(&row["games"]) >= 2.0;
        list(&ladder["standings"]).iter().any(has_played)
    });

    let past = scratch.json(&["ladder", "nim", "--until", &then]).remove(0);
    assert_eq!(names(&past, "active"), ["ada", "bo"]);
    assert!(number(&past["games_played"]) >= 4.0);
    let asked = served.get(&format!("/ladders/nim?until={then}"));
    assert_has(
        &asked,
        json!({"games_played": past["games_played"], "standings": past["standings"]}),
    );
}
