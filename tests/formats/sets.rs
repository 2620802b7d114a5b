//! Referees' games of one, three and four seats, from the schedule to what is printed.

use serde_json::{Value, json};

use crate::{
    formats::{assert_counts_match_games, assert_has_line},
    support::{Scratch, eventually},
};

/// All the seats name a digit at once, and score it. Seat 0 scores 2 more. Its argument is what it is ranked by.
const REFEREE: &str = r#"
printf '{"type":"hello","protocol":1,"role":"referee","name":"digits","chance":true,"seats":[4,3,1],'
printf '"rank_by":"%s","worst_score":0}\n' "$1"
while read -r line; do
    id=${line#*\"game_id\":\"} list=
    case $line in
    *'"type":"start"'*)
        seats=${line#*\"seats\":} seat=0
        while [ $seat -lt "${seats%%,*}" ]; do
            list="$list,{\"seat\":$seat,\"state\":0,\"legal\":[\"0\",\"1\",\"3\",\"4\",\"7\"]}" seat=$((seat + 1))
        done
        printf '{"type":"ask","game_id":"%s","turns":[%s]}\n' "${id%%\"*}" "${list#,}" ;;
    *'"type":"moves"'*)
        bonus=2
        while [ "$line" != "${line#*\"move\":\"}" ]; do
            line=${line#*\"move\":\"}
            list="$list,$((${line%%\"*} + bonus))" bonus=0
        done
        printf '{"type":"over","game_id":"%s","scores":[%s]}\n' "${id%%\"*}" "${list#,}" ;;
    esac
done"#;

/// `sh bot.sh 3` is called `b3`, and always names that digit.
const BOT: &str = r#"
printf '{"type":"hello","protocol":1,"name":"b%s"}\n' "$1"
while read -r line; do
    id=${line#*\"game_id\":\"} ply=${line#*\"ply\":}
    case $line in
    *'"type":"turn"'*) printf '{"type":"move","game_id":"%s","ply":%s,"move":"%s"}\n' "${id%%\"*}" "${ply%%,*}" "$1" ;;
    esac
done"#;

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("referee.sh", REFEREE);
    scratch.write("bot.sh", BOT);
    scratch
}

/// What `run` prints for the bots of these `digits`.
fn run(scratch: &Scratch, rank_by: &str, digits: &[u8], flags: &str) -> String {
    let referee = format!("sh referee.sh {rank_by}");
    let bots = Vec::from_iter(digits.iter().map(|digit| format!("sh bot.sh {digit}")));
    let mut args = vec!["run", "--referee", &referee, "--clock", "1m", "--seed", "1"];
    args.extend(bots.iter().flat_map(|bot| ["--bot", bot]));
    args.extend(flags.split_whitespace());
    scratch.ok(&args)
}

#[track_caller]
fn assert_column(rows: &Value, field: &str, expected: &[f64]) {
    let found = Vec::from_iter(rows.as_array().unwrap().iter().map(|row| row[field].as_f64().unwrap()));
    let is_near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-6);
    assert!(is_near, "{field}: {found:?}");
}

#[test]
fn ratings_and_records_from_running_counts_are_those_of_the_games() {
    for rank_by in ["place", "score"] {
        let scratch = scratch();
        // The second has the digit 2, which forfeits. The third repeats a table, and the last fills seats with one bot.
        for digits in [&[7, 1, 3, 4, 0][..], &[4, 2, 1, 0], &[0, 1, 3, 4], &[1, 7]] {
            run(&scratch, rank_by, digits, "--sets 2");
            assert_counts_match_games(&scratch, &["ratings", "digits"]);
            assert_counts_match_games(&scratch, &["record", "b1", "--csv", "--seats", "any"]);
        }
        assert_counts_match_games(&scratch, &["record", "b2"]);
    }
}

#[test]
fn a_hidden_game_without_chance_has_the_same_repeats_under_any_filter() {
    let scratch = scratch();
    let two_steps = include_str!("../own_games/referee.sh").replace(r#""chance":true"#, r#""hidden":true"#);
    let ask_again = r#"on_moves() { case $id in "$last") over ;; *) last=$id; ask ;; esac; }"#;
    scratch.write("referee.sh", format!("{two_steps}\n{ask_again}\nhello; serve"));
    let bots = ["--bot", "a=random", "--bot", "b=random", "--clock", "1m"];
    let rules = ["--referee", "sh referee.sh", "--pairs", "8", "--opening-plies", "1"];
    scratch.ok(&[&["run"][..], &bots, &rules].concat());
    assert_has_line(&scratch.ok(&["ratings", "coin"]), "warning: 6 pairs not counted");
    assert_counts_match_games(&scratch, &["ratings", "coin"]);
}

#[test]
fn a_round_robin_by_score_finds_what_each_bot_and_each_seat_adds() {
    let scratch = scratch();
    let text = run(&scratch, "score", &[0, 1, 3, 4, 7], "--sets 3");
    assert_has_line(&text, "digits round-robin: finished, 20 games");
    assert_has_line(&text, "# bot rating ± games won drawn lost mean place mean score");
    assert_has_line(&text, "The seats are worth, in score: seat 0 +1.5");

    let tournament = scratch.json(&["standings"]).remove(0);
    let ratings = [4.0, 1.0, 0.0, -2.0, -3.0];
    assert_column(&tournament["standings"], "rating", &ratings);
    assert_column(&tournament["standings"], "mean_score", &[7.5, 4.5, 3.5, 1.5, 0.5]);
    assert_column(&tournament["seat_advantages"], "advantage", &[1.5, -0.5, -0.5, -0.5]);
    assert!(tournament["standings"][0]["elo"].is_null());
    assert_column(&scratch.json(&["ratings", "digits"]).into(), "rating", &ratings);
    let anchored = scratch.json(&["ratings", "digits", "--anchor", "b0=0"]);
    assert_column(&anchored.into(), "rating", &[7.0, 4.0, 3.0, 1.0, 0.0]);
    let csv = scratch.ok(&["standings", "--csv"]);
    assert!(
        csv.contains(",cause,mean_score,mean_place,rating,rating_low,rating_high"),
        "{csv}"
    );

    // Of the 12 games that b3 and b4 share, b3 is ahead in the 3 in which it has seat 0.
    let record = scratch.json(&["record", "b3", "--game", "digits", "--opponent", "b4"]);
    assert_eq!(
        json!([record.len(), record[0]["wins"], record[0]["losses"]]),
        json!([1, 3, 9])
    );
}

#[test]
fn a_test_of_one_bot_against_two_of_another_ends_and_is_plotted() {
    let scratch = scratch();
    let text = run(&scratch, "place", &[4, 3], "--game digits:seats=3 --sprt 0,60");
    assert_has_line(&text, "SPRT of H0 = 0 against H1 = 60 normalized Elo");
    assert_has_line(&text, "H1 accepted after 30 sets, so b4 is stronger than b3");
    let id = scratch.json(&["standings"])[0]["id"].as_str().unwrap().to_owned();
    let (status, page) = scratch
        .serve(&[])
        .request("GET", &format!("/tournaments/{id}"), &[], "");
    assert!(
        status == 200 && page.contains("after 30 sets") && page.contains("Mean place"),
        "{page}"
    );
}

#[test]
fn a_contest_of_one_seat_has_scores_and_no_levels() {
    let scratch = scratch();
    let text = run(&scratch, "score", &[1, 7], "--game digits:seats=1 --count 12");
    assert_has_line(&text, "digits:seats=1 contest: finished, 24 games");
    assert_has_line(
        &text,
        "b7 wins with a mean score of 9, and is rated clearly above b1: +6.0",
    );
    let id = scratch.json(&["standings"])[0]["id"].as_str().unwrap().to_owned();
    let served = scratch.serve(&[]);
    for path in [format!("/tournaments/{id}"), "/players?name=b7".to_owned()] {
        let (status, page) = served.request("GET", &path, &[], "");
        assert!(
            status == 200 && page.contains("ean score") && !page.contains("Level"),
            "{page}"
        );
    }
}

#[test]
fn a_ladder_by_score_keeps_its_ratings_over_time() {
    let scratch = scratch();
    let served = scratch.serve(&[
        "--referee",
        "sh referee.sh score",
        "--ladder",
        "digits",
        "--clock",
        "1m",
    ]);
    let bots =
        [0, 1, 4, 7].map(|digit| scratch.spawn(&["bot", &format!("sh bot.sh {digit}"), "--server", &served.url]));
    let points = eventually("a stored rating", || {
        let points = served.get("/ladders/digits/history?bot=b7")["points"].clone();
        points.get(0).cloned()
    });
    drop(bots);
    assert!(
        points["elo"].is_null() && (points["rating"].as_f64().unwrap() - 4.0).abs() < 1e-6,
        "{points}"
    );
    let (status, page) = served.request("GET", "/ladders/digits", &[], "");
    assert!(status == 200 && page.contains("Ratings over time, as scores"), "{page}");
}
