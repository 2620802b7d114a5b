//! What holds for every page, and the pages of games, bots and the history.

use std::collections::BTreeSet;

use serde_json::json;

use crate::{
    support::{Client, Scratch, Served},
    web::{LEVEL, between, create, ids, links, listed_games, page, page_with, play, play_one},
};

#[test]
fn an_empty_arbiter_shows_how_to_connect() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let front = page(&served, "/");
    assert!(
        front.contains(&format!("fairply bot ab3 --server {}\n", served.url)),
        "{front}"
    );
    assert!(page(&served, "/games").contains("No game has been played yet"));
    drop(served);
    assert!(page(&scratch.serve(&["--require-tokens"]), "/").contains("--token TOKEN"));
}

#[test]
fn pages_and_assets_come_under_a_strict_policy() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let agent: ureq::Agent = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .build()
        .into();
    let get = |path: &str, tag: &str| {
        agent
            .get(format!("{}{path}", served.url))
            .header("if-none-match", tag)
            .call()
    };
    for path in ["/", "/games", "/nowhere", "/assets/icon.svg"] {
        let response = get(path, "\"none\"").unwrap();
        let policy = response.headers()["content-security-policy"].to_str().unwrap();
        assert!(
            policy.starts_with("default-src 'none';") && !policy.contains("unsafe"),
            "{path}: {policy}"
        );
    }
    let script = get("/assets/live.js", "\"none\"").unwrap();
    assert_eq!(script.headers()["content-type"], "text/javascript; charset=utf-8");
    assert_eq!(
        get("/assets/live.js", script.headers()["etag"].to_str().unwrap())
            .unwrap()
            .status(),
        304
    );
}

#[test]
fn a_bad_address_gets_a_page_that_says_why() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    for (path, status, cause) in [
        ("/nowhere", 404, "no page at this address"),
        ("/assets/nothing.js", 404, "no page at this address"),
        ("/games/abc", 404, "no game has the id"),
        ("/games/abc?ply=-1", 400, "ply=-1: write a whole number"),
        ("/tournaments/%3Cb%3E", 404, "no tournament has the id or name"),
        ("/ladders/nim", 404, "no ladder for nim"),
        ("/ladders/shogi", 400, "shogi"),
        ("/players?name=nobody", 200, "No bot of this name"),
        ("/players?name=a@b@c", 400, "holds an @"),
        ("/games?since=yesterday", 400, "is not a time"),
        ("/games?result=win", 400, "not a result to filter by"),
        ("/games?bott=ada", 200, "there is no parameter <code>bott</code>"),
    ] {
        let (got, page) = served.request("GET", path, &[], "");
        assert!(
            got == status && page.contains(cause) && page.contains("<main"),
            "{path}: {got} {page}"
        );
    }
}

/// Follows every link from the front page, and gives each page with its address.
fn crawl(served: &Served) -> Vec<(String, String)> {
    let mut seen = BTreeSet::new();
    let mut queue = vec!["/".to_owned()];
    let mut pages = Vec::new();
    while let Some(address) = queue.pop() {
        if !seen.insert(address.clone()) {
            continue;
        }
        let page = page(served, &address);
        if page.starts_with("<!doctype html>") {
            let path = address.split('?').next().unwrap();
            let whole = |link: String| {
                if link.starts_with('?') {
                    format!("{path}{link}")
                } else {
                    link
                }
            };
            queue.extend(
                links(&page)
                    .into_iter()
                    .map(whole)
                    .inspect(|link| assert!(link.starts_with('/'), "{link}")),
            );
            pages.push((address, page));
        }
    }
    pages
}

#[test]
fn markup_in_names_details_and_info_is_text_on_every_page_and_every_link_leads_somewhere() {
    const MARKUP: &str = "<x-y a=\"b\" c='d'>&e=/?#";
    let scratch = Scratch::new();
    let served = scratch.serve(&["--ladder", "nim:heaps=2-2", "--clock", "600s"]);
    let name = format!("{MARKUP}@{MARKUP}");
    let info = json!({MARKUP: MARKUP, "score": 1});
    let mut odd = served.join(&name, 1);
    let mut dots = served.join("..", 1);
    let game = odd.skip_to("game_start")["game_id"].clone();
    odd.send(&json!({"type": "leave"}));
    dots.send(&json!({"type": "leave"}));
    odd.send(&json!({"type": "resign", "game_id": game}));
    dots.play_aside(usize::MAX);
    odd.play(usize::MAX);

    let join = |name: &str| {
        let mut hello = crate::support::hello(name, 1);
        hello["games"] = json!(["tictactoe", "sokoban"]);
        Client::join(served.authority(), &hello)
    };
    let mut odd = join(&name);
    join("..").play_aside(2);
    let request = json!({"game": "tictactoe", "format": "swiss", "bots": [name, ".."], "pairs": 1, "name": MARKUP});
    let swiss = create(&served, request);
    let with_info = play_one(&mut odd, &info);
    let turn = odd.skip_to("turn");
    odd.send(&Client::reply(&turn, &json!(MARKUP)));
    served.finished(&swiss);
    let levels = format!("{LEVEL}Title: {MARKUP}\n");
    let contest = create(
        &served,
        json!({"game": "sokoban", "bots": [name], "levels": levels, "name": MARKUP}),
    );
    let mut reply = Client::reply(&odd.skip_to("turn"), &json!("R"));
    reply["info"] = info;
    odd.send(&reply);
    served.finished(&contest);
    create(
        &served,
        json!({"game": "nim", "format": "knockout", "bots": [name, "<x-y>"], "name": MARKUP}),
    );

    page_with(&served, "/", "Latest games");
    let mut pages = crawl(&served);
    pages.push(("frames".into(), page(&served, &format!("/parts/frames/{with_info}"))));
    for (address, page) in &pages {
        for raw in ["<x-y", "a=\"b\"", "c='d'", " style=", "<style", "<script>"] {
            assert!(!page.contains(raw), "{address} has {raw}: {page}");
        }
    }
    for escaped in [
        "<dt>&#60;x-y",
        "<dd>&#60;x-y",
        "<h1><bdi>&#60;x-y",
        "<h1><bdi>..<",
        "`&#60;x-y",
        "id=\"bracket\"",
    ] {
        assert!(
            pages.iter().any(|(_, page)| page.contains(escaped)),
            "no page has {escaped}"
        );
    }
}

#[test]
fn the_history_lists_what_the_api_lists_and_its_csv_keeps_the_filters() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let id = play(
        &served,
        json!({"game": "nim", "bots": ["ada", "bo & co", "cy"], "pairs": 14, "seed": 1}),
    );
    let of_tournament = format!("tournament={id}&bot=ada&opponent=cy&since=1d&until=2999-01-01");
    for query in [
        "",
        "bot=bo%20%26%20co&result=win",
        "game=connect4",
        "reason=normal&result=0-1",
        &of_tournament,
    ] {
        let mut address = Some(format!("/games?{query}"));
        let mut listed = Vec::new();
        while let Some(page) = address.map(|address| page(&served, &address)) {
            listed.extend(listed_games(&page).into_iter().map(str::to_owned));
            address = links(&page).into_iter().find(|link| link.contains("cursor="));
        }
        assert_eq!(listed, ids(&served.get(&format!("/games?{query}"))), "{query}");
        let csv = links(&page(&served, &format!("/games?{query}")))
            .into_iter()
            .find(|link| link.contains(".csv"));
        assert_eq!(
            csv.map_or(0, |link| page(&served, &link).lines().count() - 1),
            listed.len(),
            "{query}"
        );
    }
}

#[test]
fn a_bots_page_agrees_with_its_record_and_counts_only_its_own_moves() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let request = json!({"game": "tictactoe", "bots": ["ada@1", "ada@2", "bo"], "pairs": 3, "opening_plies": 3});
    play(&served, request);
    let bot = page(&served, "/players?name=ada%401");
    for record in served.get("/records?bot=ada%401")["records"].as_array().unwrap() {
        let opponent = format!(">{}</a></th>", record["opponent"].as_str().unwrap());
        let row = between(between(&bot, "class=\"record\"", "</table>")[0], &opponent, "</tr>")[0];
        let results = |it: &serde_json::Value| format!("{} / {} / {}", it["wins"], it["draws"], it["losses"]);
        assert!(row.contains(&format!(">{}<", results(record))), "{row}");
        assert_eq!(
            between(row, "lost: ", "\""),
            [0, 1].map(|seat| results(&record["seats"][seat]))
        );
    }
    let moves = scratch.sql(
        "SELECT count(*) AS n FROM moves JOIN results USING (game_id, seat) WHERE bot = 'ada@1' AND time_ms IS NOT NULL",
    );
    assert!(bot.contains(&format!("Of {} moves", moves[0]["n"])), "{bot}");
    // Where its two versions met, the name has a result from each seat.
    assert!(page(&served, "/players?name=ADA").contains("All</th><td class=\"number\">24<"));

    let (mut cheat, _) = (
        served.join("cheat", 1),
        create(&served, json!({"game": "nim", "bots": ["cheat", "bo"]})),
    );
    let turn = cheat.skip_to("turn");
    cheat.send(&Client::reply(&turn, &json!("9:9")));
    let forfeits = page_with(&served, "/players?name=cheat", "illegal move</th>");
    let link = links(&forfeits)
        .into_iter()
        .find(|link| link.contains("reason=illegal_move"))
        .unwrap();
    assert_eq!(listed_games(&page(&served, &link)), [turn["game_id"].as_str().unwrap()]);
}

#[test]
fn a_long_game_comes_in_runs_of_frames_that_are_the_pages_own() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    play(
        &served,
        json!({"game": "nim:heaps=70", "bots": ["ada", "bo"], "pairs": 1, "opening_plies": 0}),
    );
    let games = served.get("/games");
    let [game, other] = ids(&games)[..] else {
        panic!("{games}")
    };
    let run = |from: u64| page(&served, &format!("/parts/frames/{game}?from={from}"));
    let plies = |run: &str| {
        between(run, "data-ply=\"", "\"")
            .into_iter()
            .map(|ply| ply.parse().unwrap())
            .collect::<Vec<u64>>()
    };
    assert_eq!(
        [0, 64, u64::MAX].map(|from| plies(&run(from))),
        [Vec::from_iter(0..64), Vec::from_iter(64..=70), vec![]]
    );
    let last = page(&served, &format!("/games/{game}?ply=999"));
    assert!(
        last.contains(&run(70)) && last.contains(&format!("/games/{other}")),
        "{last}"
    );
    assert!(page(&served, &format!("/games/{game}?ply=3")).contains("Heaps of 67"));
}

#[test]
fn a_read_only_arbiter_shows_a_finished_run() {
    let scratch = Scratch::new();
    let run = scratch.json(&[
        "run", "--game", "nim", "--bot", "ab1", "--bot", "random", "--pairs", "2", "--clock", "60s",
    ]);
    let served = scratch.serve(&["--read-only"]);
    let front = page(&served, "/");
    assert!(
        front.contains(run[0]["id"].as_str().unwrap()) && !front.contains("fairply bot"),
        "{front}"
    );
    assert_eq!(
        between(&front, "class=\"panel card\" href=\"/games/", "\""),
        ids(&served.get("/games"))
    );
    assert!(page(&served, "/players?name=ab1").contains("All</th><td class=\"number\">4<"));
}
