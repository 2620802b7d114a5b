//! Pages hide what the API hides.

use serde_json::json;

use crate::{
    support::{Client, Scratch, hello},
    web::{LEVEL, create, page, page_for, page_with, play_one},
};

#[test]
fn info_is_hidden_until_the_pair_is_over_and_a_log_is_for_the_admin() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut ada = served.join("ada", 1);
    served.join("bo", 1).play_aside(2);
    let id = create(&served, json!({"game": "connect4", "bots": ["ada", "bo"], "pairs": 1}));
    let first = play_one(&mut ada, &json!({"note": "my plan", "score": 3}));
    let addresses = [format!("/games/{first}?ply=5"), format!("/parts/frames/{first}")];
    for address in &addresses {
        let page = page(&served, address);
        assert!(!page.contains("my plan") && !page.contains("Reported score"), "{page}");
    }
    let address = format!("/tournaments/{id}");
    assert!(!page(&served, &address).contains("<li>seed "));
    assert!(page_for(&served, &address, &served.admin).contains("<li>seed "));
    assert!(!page(&served, &address).contains("<li>seed "));

    let second = ada.skip_to("turn")["game_id"].clone();
    ada.send(&json!({"type": "resign", "game_id": second, "crashed": true, "log": "my password"}));
    served.finished(&id);
    assert!(
        addresses
            .iter()
            .all(|address| page(&served, address).contains("my plan"))
    );
    assert!(page(&served, &addresses[0]).contains("Reported score"));
    let address = format!("/games/{}", second.as_str().unwrap());
    assert!(!page(&served, &address).contains("my password"));
    assert!(page_for(&served, &address, &served.admin).contains("my password"));
}

#[test]
fn levels_and_solutions_are_hidden_while_a_contest_runs() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let join = |name: &str| {
        let mut hello = hello(name, 1);
        hello["games"] = json!(["sokoban"]);
        Client::join(served.authority(), &hello)
    };
    let mut ada = join("ada");
    let mut bo = join("bo");
    let levels = format!("{LEVEL}Title: Corridor\n");
    let id = create(
        &served,
        json!({"game": "sokoban", "bots": ["ada", "bo"], "levels": levels}),
    );
    let turn = ada.skip_to("turn");
    ada.send(&Client::reply(&turn, &json!("Rlr")));
    let attempt = ada.skip_to("game_over")["game_id"].as_str().unwrap().to_owned();
    let grid = format!("/tournaments/{id}");
    page_with(&served, &grid, ">3 ★<");
    let secrets = [
        (grid.clone(), "Corridor"),
        (format!("/games/{attempt}"), "Corridor"),
        (format!("/games/{attempt}"), "Rlr"),
        (format!("/games/{attempt}"), "class=\"walls\""),
        (format!("/parts/frames/{attempt}"), "class=\"walls\""),
    ];
    for (address, secret) in &secrets {
        assert!(!page(&served, address).contains(secret), "{address} shows {secret}");
        assert!(
            page_for(&served, address, &served.admin).contains(secret),
            "{address} lacks {secret}"
        );
    }

    let turn = bo.skip_to("turn");
    bo.send(&Client::reply(&turn, &json!("R")));
    served.finished(&id);
    assert!(
        secrets
            .iter()
            .all(|(address, secret)| page(&served, address).contains(secret))
    );
    let grid = page(&served, &grid);
    assert!(grid.contains(">1 ★<") && grid.contains(">3</a>"), "{grid}");
}
