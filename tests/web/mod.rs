//! The web view and its event feed, over HTTP. What needs a browser is in `browser-tests/`.

mod feed;
mod forms;
mod guests;
mod pages;
mod secrets;
mod sessions;
mod tournaments;
mod wording;

use crate::support::{Client, Served};
use serde_json::{Value, json};

/// A level that `R` solves.
const LEVEL: &str = "#####\n#@$.#\n#####\n";

/// The page that anyone gets at `path`.
#[track_caller]
fn page(served: &Served, path: &str) -> String {
    page_for(served, path, "")
}

#[track_caller]
fn page_for(served: &Served, path: &str, token: &str) -> String {
    let (status, page) = served.request("GET", path, &[("authorization", &format!("Bearer {token}"))], "");
    assert_eq!(status, 200, "{path}: {page}");
    page
}

/// The page at `path`, once it has `text`. Figures are shared between readers, so they can lag for a moment.
#[track_caller]
fn page_with(served: &Served, path: &str, text: &str) -> String {
    crate::support::eventually(&format!("`{text}` at {path}"), || {
        Some(page(served, path)).filter(|page| page.contains(text))
    })
}

/// Every piece of `page` that stands between `start` and `end`.
fn between<'a>(page: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    page.split(start)
        .skip(1)
        .map(|rest| rest.split_once(end).unwrap().0)
        .collect()
}

/// The addresses that `page` links to, without those within the page.
fn links(page: &str) -> Vec<String> {
    let links = between(page, " href=\"", "\"")
        .into_iter()
        .filter(|link| !link.starts_with('#'));
    links
        .map(|link| {
            link.replace("&#38;", "&")
                .replace("&amp;", "&")
                .split('#')
                .next()
                .unwrap()
                .to_owned()
        })
        .collect()
}

/// The ids of the games that a history page lists.
fn listed_games(page: &str) -> Vec<&str> {
    between(page, "class=\"result\" href=\"/games/", "\"")
}

fn ids(games: &Value) -> Vec<&str> {
    games["games"]
        .as_array()
        .unwrap()
        .iter()
        .map(|game| game["id"].as_str().unwrap())
        .collect()
}

/// Starts a tournament in which nobody can lose on time.
fn create(served: &Served, mut request: Value) -> String {
    request["clock"] = json!("600s");
    served.create(request)
}

/// Plays a whole tournament between bots that always make the first legal move, and gives its id.
fn play(served: &Served, request: Value) -> String {
    for name in request["bots"].as_array().unwrap() {
        served.join(name.as_str().unwrap(), 4).play_aside(usize::MAX);
    }
    let id = create(served, request);
    served.finished(&id);
    id
}

/// Answers `turn` with its first legal move, and `info`.
fn answer_with(client: &mut Client, turn: &Value, info: &Value) {
    let mut reply = Client::reply(turn, &turn["legal"][0]);
    reply["info"] = info.clone();
    client.send(&reply);
}

/// Plays one game with `info` on every move, and gives its id.
fn play_one(client: &mut Client, info: &Value) -> String {
    loop {
        let message = client.receive().unwrap();
        match message["type"].as_str().unwrap() {
            "turn" => answer_with(client, &message, info),
            "game_over" => return message["game_id"].as_str().unwrap().to_owned(),
            _ => {}
        }
    }
}
