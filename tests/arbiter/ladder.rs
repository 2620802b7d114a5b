//! The ladder: joined by connecting, and right however its results arrive.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Client, Scratch, Served, eventually, hello},
};

const FLAGS: [&str; 4] = ["--ladder", "isolation", "--clock", "5m"];
const PATH: &str = "/ladders/isolation";

fn opponents(served: &Served, bot: &str) -> usize {
    list(&served.get(&format!("/records?bot={bot}"))["records"]).len()
}

/// Checks the ladder's running counts against a fresh fit from the stored games.
#[track_caller]
fn assert_fits_its_games(scratch: &Scratch) -> Value {
    let ladder = scratch.json(&["ladder", "isolation", "--all-versions"]).remove(0);
    let fresh = scratch.json(&["ratings", "isolation", "--tournament", text(&ladder["id"])]);
    assert_eq!(
        fresh.len(),
        list(&ladder["standings"])
            .iter()
            .filter(|row| row["elo"].is_number())
            .count()
    );
    for row in &fresh {
        for field in ["elo", "elo_low", "elo_high", "pairs"] {
            let gap = number(&standing(&ladder, text(&row["bot"]))[field]) - number(&row[field]);
            assert!(gap.abs() < 0.01, "{field} of {row} in {ladder}");
        }
    }
    ladder
}

#[test]
fn neither_a_strong_a_slow_nor_an_absent_bot_starves_the_rest_or_a_newcomer() {
    let (_scratch, served) = arbiter(&FLAGS);
    drop(served.join("offline", 1));
    await_bot(&served, "offline", |bot| bot["online"] == false);
    // The slow bot ties up one opponent, of which there is a second connection.
    let mut slow = served.join("slow", 1);
    let _bo = alphabetical(&served, "bo", 2);
    slow.expect("game_start");
    let _others = ["ada", "cy", "dee"].map(|name| alphabetical(&served, name, 1));
    eventually("varied opponents", || {
        ["ada", "bo", "cy", "dee"]
            .iter()
            .all(|bot| opponents(&served, bot) >= 2)
            .then_some(())
    });
    let _newcomer = alphabetical(&served, "eve", 1);
    eventually("the newcomer's games", || {
        (opponents(&served, "eve") >= 2).then_some(())
    });

    let before = served.get(PATH);
    let grew = |now: &Value, bot| number(&standing(now, bot)["games"]) > number(&standing(&before, bot)["games"]) + 2.0;
    let after = await_page(&served, PATH, |now| {
        ["ada", "bo", "cy", "dee", "eve"].iter().all(|bot| grew(now, bot))
    });
    assert_has(standing(&after, "offline"), json!({"games": 0, "elo": null}));
}

#[test]
fn a_hundred_results_at_once_and_a_racing_cancel_leave_each_game_one_fate() {
    let (scratch, served) = arbiter(&FLAGS);
    let mut hub = served.join("hub", 120);
    let _cy = alphabetical(&served, "cy", 20);
    let mut starts = Vec::new();
    let mut endings = Vec::new();
    // Now and then an opponent wins with its first move, so this counts the games still open.
    let mut hold = |games: usize| {
        while starts.len() < endings.len() + games {
            let message = hub.receive().unwrap();
            match text(&message["type"]) {
                "game_start" => starts.push(message),
                "game_over" => endings.push(message),
                _ => {}
            }
        }
    };
    hold(20);
    let _ada = alphabetical(&served, "ada", 80);
    hold(100);
    let id = served.create(rules(json!({"bots": ["hub", "dee"], "pairs": 20})));
    let _dee = script(
        Client::join(served.authority(), &with(hello("dee", 20), json!({"games": ["nim"]}))),
        |_, _| None,
    );
    hold(120);

    std::thread::scope(|scope| {
        scope.spawn(|| {
            assert_eq!(
                served.api("DELETE", &format!("/tournaments/{id}"), &served.admin, "").0,
                200
            )
        });
        for start in starts.iter() {
            hub.send(&resign(start));
        }
    });
    let is_over = |start: &Value, endings: &[Value]| endings.iter().any(|over| over["game_id"] == start["game_id"]);
    while endings.len() < 400 || !starts.iter().all(|start| is_over(start, &endings)) {
        let message = hub.receive().unwrap();
        match text(&message["type"]) {
            "turn" => hub.send(&habit("hub", &message)),
            "game_over" => endings.push(message),
            _ => {}
        }
    }
    drop(served);
    let games = scratch.json(&["history"]);
    let stored: HashSet<_> = games.iter().map(|game| text(&game["id"])).collect();
    let told: HashSet<_> = endings.iter().map(|over| text(&over["game_id"])).collect();
    assert_eq!(told.len(), endings.len());
    assert!(
        endings
            .iter()
            .all(|over| stored.contains(text(&over["game_id"])) == (over["reason"] != "void"))
    );
    let cancelled = games.iter().filter(|game| game["tournament_id"] == id).count();
    assert_has(
        &scratch.json(&["standings", &id])[0],
        json!({"status": "cancelled", "games_played": cancelled}),
    );
    assert_eq!(assert_fits_its_games(&scratch)["games_played"], games.len() - cancelled);
}

#[test]
fn only_the_latest_version_plays_on_and_is_shown() {
    let (scratch, served) = arbiter(&FLAGS);
    let mut old = served.join("ada@1", 1);
    let _bo = regular(&served, "bo", 1);
    old.expect("game_start");
    let mut new = served.join("ada@2", 1);
    old.play(2);
    new.play(20);
    assert_eq!(old.poll(A_WHILE), None);
    let names = |flags: &[&str]| {
        let ladder = scratch
            .json(&[&["ladder", "Isolation", "--server", &served.url], flags].concat())
            .remove(0);
        HashSet::<String>::from_iter(
            list(&ladder["standings"])
                .iter()
                .map(|row| text(&row["bot"]).to_owned()),
        )
    };
    assert_eq!(names(&[]), ["ada@2", "bo"].map(String::from).into());
    assert_eq!(
        names(&["--all-versions"]),
        ["ada@1", "ada@2", "bo"].map(String::from).into()
    );
    assert_eq!(
        standing(&served.get(&format!("{PATH}?anchor=bo=1500")), "bo")["elo"],
        1500.0
    );
    let plot = await_page(&served, &format!("{PATH}/history?bot=ada@2"), |page| {
        !list(&page["points"]).is_empty()
    });
    assert!(
        list(&plot["points"])
            .iter()
            .all(|point| point["bot"] == "ada@2" && point["elo"].is_number())
    );
    assert_fits_its_games(&scratch);
}

#[test]
fn withdrawing_takes_a_bot_out_of_the_ratings_whatever_version_it_tries() {
    let (scratch, served) = arbiter(&FLAGS);
    let mut cheat = served.join("ada@1", 1);
    let _bo = regular(&served, "bo", 1);
    cheat.play(4);
    let id = text(&served.get(PATH)["id"]).to_owned();
    let steer = |action: &str| {
        scratch
            .json(&["tournament", action, &id, "ada", "--server", &served.url])
            .remove(0)
    };
    assert_eq!(standing(&steer("withdraw"), "bo")["elo"], Value::Null);
    let mut again = served.join("ada@2", 1);
    assert_eq!(again.poll(A_WHILE), None);
    assert_fits_its_games(&scratch);
    assert!(standing(&steer("reinstate"), "bo")["elo"].is_number());
    again.expect("game_start");
}

#[test]
fn a_bot_that_owes_a_tournament_game_starts_no_ladder_pair() {
    let (_scratch, served) = arbiter(&FLAGS);
    served.create(rules(json!({"pairs": 3})));
    let mut ada = served.join("ada", 1);
    let _bo = regular(&served, "bo", 1);
    let messages = ada.play(7);
    let games = column(
        messages.iter().filter(|message| message["type"] == "game_start"),
        "game",
    );
    assert_eq!(games, json!([["nim:heaps=6"; 6].as_slice(), &["isolation"]].concat()));
}

#[test]
fn a_house_bot_gives_a_lone_bot_games_and_its_name_cannot_be_taken() {
    let (_scratch, served) = arbiter(&[&FLAGS[..], &["--house", "random"]].concat());
    let messages = served.join("ada", 1).play(2);
    assert_eq!(messages[0]["opponent"], "random");
    let mut impostor = Client::connect(served.authority());
    impostor.send(&hello("Random", 1));
    assert_refused(&mut impostor, "unauthorized", &["Random"]);
}

#[test]
fn withdrawing_a_name_bans_it_although_its_only_version_was_withdrawn_before() {
    let (scratch, served) = arbiter(&FLAGS);
    let _first = served.join("ada@1", 1);
    for name in ["ada@1", "ada"] {
        scratch.ok(&[
            "tournament",
            "withdraw",
            "isolation ladder",
            name,
            "--server",
            &served.url,
        ]);
    }
    drop(served);
    let served = scratch.serve(&FLAGS);
    let mut second = served.join("ada@2", 1);
    let _bo = regular(&served, "bo", 1);
    assert_eq!(second.poll(A_WHILE), None);
}

#[test]
fn a_closed_ladder_stays_shut_over_a_restart_until_it_is_reopened() {
    let (scratch, served) = arbiter(&FLAGS);
    let steer =
        |served: &Served, action| scratch.output(&["tournament", action, "isolation ladder", "--server", &served.url]);
    let mut ada = served.join("ada", 1);
    let _bo = regular(&served, "bo", 1);
    ada.play(3);
    assert_says(
        &String::from_utf8_lossy(&steer(&served, "cancel").stderr),
        &["fairply tournament close"],
    );
    assert!(steer(&served, "close").status.success());
    let table = served.get(PATH);
    drop(served);

    let served = scratch.serve(&FLAGS);
    let mut ada = served.join("ada", 1);
    let _cy = regular(&served, "cy", 1);
    assert_eq!(ada.poll(A_WHILE), None);
    assert_eq!(served.get(PATH), table);
    assert_says(&served.log_with("closed"), &["closed", "fairply tournament reopen"]);

    assert!(steer(&served, "reopen").status.success());
    assert_eq!(ada.expect("game_start")["game"], "isolation");
    // A random opening can let the opponent end a game before this bot is asked.
    ada.skip_to("turn");
    assert_says(&String::from_utf8_lossy(&steer(&served, "reopen").stderr), &["is open"]);
    assert!(steer(&served, "close").status.success());
    assert_eq!(ada.skip_to("game_over")["reason"], "void");
    assert_has(
        &served.get(PATH),
        json!({"id": table["id"], "status": "finished", "seed": null}),
    );
}

#[test]
fn only_a_ladder_can_be_closed() {
    let (scratch, served) = arbiter(&[]);
    let id = served.create(rules(json!({})));
    assert_says(
        &scratch.fails(1, &["tournament", "close", &id, "--server", &served.url]),
        &["tournament cancel"],
    );
}

#[test]
fn a_closed_ladder_keeps_showing_the_versions_that_it_ended_with() {
    let (scratch, served) = arbiter(&FLAGS);
    let steer = |action| scratch.ok(&["tournament", action, "isolation ladder", "--server", &served.url]);
    let shown = || column(list(&served.get(PATH)["standings"]), "bot");
    let _versions = ["ada@1", "ada@2"].map(|name| served.join(name, 1));
    steer("close");
    let _back = served.join("ada@1", 1);
    // Creating a tournament waits for the store, which then has the new connection too.
    served.create(rules(json!({})));
    assert_eq!(shown(), json!(["ada@2"]));
    steer("reopen");
    assert_eq!(shown(), json!(["ada@1"]));
}
