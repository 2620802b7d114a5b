//! What a guest's game may and may not do to the arbiter's other work.

use serde_json::json;

use super::{forms::post, page_with};
use crate::{
    arbiter::cast::*,
    support::{Served, eventually},
};

const AGAINST_ADA: &str = "game=nim:heaps=6&bot=ada";

/// Starts a game, and gives the address of its page.
#[track_caller]
fn start(served: &Served, form: &str) -> String {
    let answer = post(served, "/play", &[], form);
    assert_eq!(answer.status, 303, "{}", answer.body);
    answer.location
}

#[test]
fn a_guests_game_has_a_replay_and_is_in_no_rating_ladder_or_list() {
    let (scratch, served) = arbiter(&["--ladder", "nim:heaps=6", "--clock", "5m"]);
    let _ada = regular(&served, "ada", 1);
    let page = start(&served, AGAINST_ADA);
    page_with(&served, &page, "Your move");
    assert_says(
        &post(&served, &page, &[], "ply=0&move=0:7").body,
        &["not among your moves"],
    );
    assert_says(&post(&served, &page, &[], "ply=2&move=0:6").body, &["earlier position"]);
    post(&served, &page, &[], "ply=0&move=0:6");
    page_with(&served, &page, "You won!");

    let games = served.get("/games")["games"].clone();
    assert_eq!(column(list(&games), "bots"), json!([["(guest)", "ada"]]));
    page_with(
        &served,
        &format!("/games/{}", text(&games[0]["id"])),
        "counts in no rating",
    );
    for path in ["/ladders/nim:heaps=6", "/tournaments", "/bots"] {
        assert!(!served.get(path).to_string().contains("guest"), "{path}");
    }
    assert!(!served.get("/ratings?game=nim:heaps=6").to_string().contains("ada"));
    assert_eq!(scratch.json(&["standings"])[0]["format"], "ladder");
}

#[test]
fn guests_are_limited_and_are_off_where_bots_need_tokens() {
    for (flags, places) in [
        (&["--require-tokens"][..], 0),
        (&["--guests", "0"], 0),
        (&["--require-tokens", "--guests", "2"], 2),
    ] {
        let (_scratch, served) = arbiter(flags);
        for _ in 0..places {
            start(&served, "game=sokoban&level=1");
        }
        let refusal = post(&served, "/play", &[], "game=sokoban&level=1");
        assert_eq!(refusal.status, 409);
        assert_says(
            &refusal.body,
            &[if places == 0 {
                "--guests"
            } else {
                "places for guests are taken"
            }],
        );
    }
}

#[test]
fn an_abandoned_game_ends_and_frees_its_place() {
    let (_scratch, served) = arbiter(&["--guests", "1", "--limit", "guest_timeout=1s"]);
    let _ada = regular(&served, "ada", 1);
    start(&served, AGAINST_ADA);
    let games = await_page(&served, "/games", |page| !list(&page["games"]).is_empty());
    assert_has(&games["games"][0], json!({"reason": "resign", "result": "0-1"}));
    start(&served, AGAINST_ADA);
}

#[test]
fn a_tournament_takes_the_slot_that_a_guest_holds() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    let page = start(&served, AGAINST_ADA);
    page_with(&served, &page, "Your move");
    served.finished(&served.create(rules(json!({}))));
    page_with(&served, &page, "A tournament needs the bot");
    assert_eq!(count(&scratch, "SELECT count(*) FROM games"), 2);
}

#[test]
fn a_restart_ends_a_guests_game_and_its_page_says_so() {
    let (scratch, served) = arbiter(&[]);
    let _ada = regular(&served, "ada", 1);
    let page = start(&served, AGAINST_ADA);
    let statuses = || column(&scratch.sql("SELECT status FROM tournaments"), "status");
    eventually("the game", || (statuses() == json!(["running"])).then_some(()));
    drop(served);
    let served = scratch.serve(&[]);
    assert_says(&served.request("GET", &page, &[], "").1, &["the arbiter was restarted"]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    served.finished(&served.create(rules(json!({}))));
    assert_eq!(statuses(), json!(["cancelled", "finished"]));
}

#[test]
fn a_guest_does_not_count_towards_the_most_games_in_play() {
    let (_scratch, served) = arbiter(&["--max-games", "1"]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    let page = start(&served, "game=sokoban&level=1");
    page_with(&served, &page, "Your move");
    served.finished(&served.create(rules(json!({}))));
    page_with(&served, &page, "Your move");
}

#[test]
fn a_browser_is_led_back_to_its_game_and_resigns_it_by_starting_another() {
    let (_scratch, served) = arbiter(&["--guests", "1"]);
    let _ada = regular(&served, "ada", 1);
    let first = post(&served, "/play", &[], AGAINST_ADA);
    page_with(&served, &first.location, "Your move");
    let cookie = [("cookie", first.cookie.split(';').next().unwrap())];
    assert_says(&served.request("GET", "/play", &cookie, "").1, &[&first.location]);
    page_with(
        &served,
        &post(&served, "/play", &cookie, AGAINST_ADA).location,
        "Your move",
    );
    page_with(&served, &first.location, "You resigned.");
}
