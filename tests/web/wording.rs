//! That a page says what happened, and all of it.

use serde_json::json;

use super::{page, page_with};
use crate::{
    arbiter::cast::*,
    support::{Client, eventually, hello},
};

#[test]
fn a_replay_numbers_plies_as_its_detail_does_and_lists_the_move_that_failed() {
    let (_scratch, served) = arbiter(&[]);
    let mut duel = duel(&served, json!({}));
    duel.ada.answer(&duel.turn);
    let turn = duel.bo.expect("turn");
    duel.bo.send(&Client::reply(&turn, &json!("<oops>")));
    let id = duel.bo.expect("game_over")["game_id"].clone();
    let replay = page(&served, &format!("/games/{}", text(&id)));
    assert_says(&replay, &["illegal move at ply 1", "Ply 0: 0:1", "✗ &#60;oops&#62;"]);
    assert_says(&page(&served, "/games?bot=ada+"), &[text(&id)]);
}

#[test]
fn a_refused_solution_is_shown_and_stepped_and_counts_as_a_forfeit() {
    let (_scratch, served) = arbiter(&[]);
    let solver = Client::join(
        served.authority(),
        &with(hello("dee", 1), json!({"games": ["sokoban"]})),
    );
    let _solver = script(solver, |_, turn| Some(Client::reply(turn, &json!("rRuR"))));
    let levels = "#######\n#@ $ .#\n#######\n";
    let id = served.create(json!({"game": "sokoban", "bots": ["dee"], "levels": levels, "clock": "5m"}));
    served.finished(&id);
    let attempt = served.get("/games?game=sokoban&seats=any")["games"][0].clone();
    assert_eq!(attempt["refused_move"], "rRuR");
    let replay = page(&served, &format!("/games/{}?ply=9", text(&attempt["id"])));
    assert_says(&replay, &["<pre>rRuR</pre>", "2 moves, 1 push: 1 box to go"]);
    assert_says(&page(&served, "/games?game=sokoban"), &[text(&attempt["id"])]);
    assert_says(&page(&served, "/players?name=dee"), &["illegal move</th>", "1 game"]);
    assert_says(
        &page(&served, &format!("/tournaments/{id}")),
        &[r#"data-label="Forfeits">1<"#],
    );
}

#[test]
fn a_bots_page_rates_each_version_and_tells_of_a_withdrawal() {
    let (_scratch, served) = arbiter(&["--ladder", "connect4", "--clock", "5m"]);
    let _bo = regular(&served, "bo", 1);
    for (version, gives_up) in [("1", true), ("2", false)] {
        let client = Client::join(served.authority(), &with(hello("ada", 1), json!({"version": version})));
        script(client, move |_, turn| {
            Some(if gives_up { resign(turn) } else { habit("ada", turn) })
        });
        await_page(&served, "/ladders/connect4", |ladder| {
            let has_played =
                |row: &serde_json::Value| row["bot"] == format!("ada@{version}") && number(&row["games"]) >= 60.0;
            list(&ladder["standings"]).iter().any(has_played)
        });
    }
    page_with(&served, "/players?name=ada", "ada@2 is stronger than ada@1");
    page_with(&served, "/players?name=ada@7", "never been such a version");
    served.api("DELETE", "/tournaments/connect4%20ladder/bots/ada", &served.admin, "");
    page_with(&served, "/players?name=ada", "withdrawn: the admin withdrew it");
}

#[test]
fn a_tournaments_page_names_its_kind_its_challengers_and_all_who_are_awaited() {
    let (_scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo", "cy"].map(|name| regular(&served, name, 1));
    let gauntlet = served.create(rules(json!({"format": "gauntlet", "bots": ["ada", "bo", "cy"]})));
    served.finished(&gauntlet);
    assert_says(
        &page(&served, &format!("/tournaments/{gauntlet}")),
        &["<caption><bdi>ada</bdi>", "bot=ada&#38;opponent=cy"],
    );

    let test = served.create(json!({"game": "nim", "bots": ["eve", "fay"], "sprt": {"elo0": 0, "elo1": 20}}));
    let test = page(&served, &format!("/tournaments/{test}"));
    assert!(test.contains("nim sequential test") && !test.contains("round-robin"));

    let names = Vec::from_iter((0..30).map(|number| format!("absent-{number}")));
    let waiting = format!("/tournaments/{}", served.create(rules(json!({"bots": names}))));
    assert_says(&page(&served, &waiting), &["<bdi>absent-29</bdi>"]);
    assert_eq!(
        page(&served, &format!("{waiting}?find=ENT-17+"))
            .matches(r#"<td class="rank">"#)
            .count(),
        1
    );
}

#[test]
fn a_game_that_waits_for_the_disk_is_not_called_lost() {
    let (scratch, served) = arbiter(&[]);
    let mut duel = duel(&served, json!({}));
    let address = format!("/games/{}", text(&duel.turn["game_id"]));
    let lock = Outsider::run(&scratch, "fairply.db", "BEGIN IMMEDIATE");
    duel.ada.send(&resign(&duel.turn));
    eventually("the game to end", || {
        (metric(&served, "games_unstored") == 1.0).then_some(())
    });
    let (status, waiting) = served.request("GET", &address, &[], "");
    assert_eq!(status, 503);
    assert_says(&waiting, &["waits to be stored"]);
    drop(lock);
    duel.bo.expect("game_over");
    assert_says(&page(&served, &address), &["bo won"]);
}
