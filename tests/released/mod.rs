//! What was written against a release must keep working, and its databases must open whole. The golden files, databases
//! and archives here are never changed: a later release adds its own. See README.md.

mod answers;
mod archive;
mod database;
mod events;
mod flags;
mod masks;
mod pin;
mod python_sdk;
mod replay;
mod requests;
mod resume;
#[rustfmt::skip]
mod rust_bot;
mod rust_sdk;
mod schema_2;
mod sdk_games;
mod upgrade;
mod wire;

use crate::support::{Scratch, eventually};
use serde_json::json;

#[test]
fn a_database_of_schema_1_opens_whole_and_resumes() {
    let scratch = Scratch::new();
    scratch.write("fairply.db", include_bytes!("schema-1.sqlite"));
    let served = scratch.serve(&[]);

    for (name, status, games, leader) in [
        ("swiss", "finished", 4, "ab2"),
        ("knockout", "finished", 24, "nim-perfect"),
        ("sprt", "finished", 16, "nim-perfect"),
        ("contest", "finished", 1, "quick"),
        ("unfinished", "running", 4, "ab1"),
        ("nim:heaps=3-3 ladder", "running", 24, "ab1"),
    ] {
        let report = &scratch.json(&["standings", name])[0];
        let found = json!([report["status"], report["games_played"], report["standings"][0]["bot"]]);
        assert_eq!(found, json!([status, games, leader]), "{name}");
    }
    for (view, rows) in [
        ("games", 72),
        ("results", 144),
        ("moves", 428),
        ("attempts", 1),
        ("rating_history", 2),
    ] {
        assert_eq!(
            scratch.sql(&format!("SELECT count(*) AS n FROM {view}")),
            [json!({"n": rows})],
            "{view}"
        );
    }
    assert_eq!(scratch.json(&["token", "list"])[0]["name"], "ada");

    let _bots = ["ab1", "ab2", "ab3"].map(|bot| scratch.spawn(&["bot", bot, "--server", &served.url]));
    assert_eq!(served.finished("unfinished")["games_played"], 12);
    let ladder_games = || served.get("/ladders/nim:heaps=3-3")["games_played"].as_u64();
    eventually("the ladder to go on", || ladder_games().filter(|&games| games > 24));
}
