//! Reading what was played: filters, pages, views, and the commands on top of them.

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Client, Scratch, Served},
};

/// Two tournaments with every result, two reasons and two versions of ada. Gives the first one's id.
fn mixed_history() -> (Scratch, Served, String) {
    let (scratch, served) = arbiter(&[]);
    let _bots = (
        ["ada@1", "ada@2", "bo"].map(|name| regular(&served, name, 2)),
        alphabetical(&served, "cy", 2),
    );
    let first = served.create(json!({"game": "tictactoe", "bots": ["ada@1", "ada@2", "bo"], "clock": "5m", "seed": 1}));
    served.finished(&first);
    served.finished(&served.create(rules(json!({"bots": ["ada@2", "bo", "cy"], "pairs": 2}))));
    (scratch, served, first)
}

type Wanted<'a> = &'a dyn Fn(&Value) -> bool;

fn seat_of(game: &Value, name: &str) -> Option<usize> {
    list(&game["bots"]).iter().position(|bot| bot == name)
}

fn has(game: &Value, name: &str) -> bool {
    seat_of(game, name).is_some()
}

fn won(game: &Value, name: &str) -> bool {
    seat_of(game, name).is_some_and(|seat| game["result"] == ["1-0", "0-1"][seat])
}

#[test]
fn every_filter_selects_the_same_games_from_a_file_an_arbiter_and_page_by_page() {
    let (scratch, served, first) = mixed_history();
    let all = scratch.json(&["history"]);
    assert_eq!(all.len(), 72);
    assert!(all.is_sorted_by(|a, b| text(&a["finished_at"]) >= text(&b["finished_at"])));
    let middle = text(&all[30]["finished_at"]);
    let cases: [(String, Wanted); 15] = [
        (format!("tournament={first}"), &|game| game["tournament_id"] == first),
        ("bot=ADA".into(), &|game| has(game, "ada@1") || has(game, "ada@2")),
        ("bot=ada@2".into(), &|game| has(game, "ada@2")),
        ("opponent=cy".into(), &|game| has(game, "cy")),
        ("bot=ada&opponent=ada".into(), &|game| {
            has(game, "ada@1") && has(game, "ada@2")
        }),
        ("bot=bo&opponent=ada@1".into(), &|game| {
            has(game, "bo") && has(game, "ada@1")
        }),
        ("game=NIM:heaps=6".into(), &|game| game["game"] == "nim:heaps=6"),
        ("result=0-1".into(), &|game| game["result"] == "0-1"),
        ("result=1/2-1/2".into(), &|game| game["result"] == "1/2-1/2"),
        ("bot=bo&result=win".into(), &|game| won(game, "bo")),
        ("bot=cy&result=loss&opponent=bo".into(), &|game| {
            has(game, "cy") && won(game, "bo")
        }),
        ("reason=resign".into(), &|game| game["reason"] == "resign"),
        (format!("since={middle}"), &|game| text(&game["finished_at"]) >= middle),
        (format!("until={middle}"), &|game| text(&game["finished_at"]) <= middle),
        (format!("since=1h&bot=bo&tournament={first}"), &|game| {
            has(game, "bo") && game["game"] == "tictactoe"
        }),
    ];
    for (query, wanted) in cases {
        let expected = Vec::from_iter(all.iter().filter(|game| wanted(game)).cloned());
        assert!(!expected.is_empty() && expected.len() < all.len(), "{query}");
        let flags = Vec::from_iter(query.split('&').map(|filter| format!("--{filter}")));
        let command = Vec::from_iter(["history"].into_iter().chain(flags.iter().map(String::as_str)));
        assert_eq!(scratch.json(&command), expected, "{query}");
        assert_eq!(
            scratch.json(&[&command[..], &["--server", &served.url]].concat()),
            expected,
            "{query}"
        );

        let mut paged = Vec::new();
        let mut cursor = Some(String::new());
        while let Some(at) = cursor {
            let page = served.get(&format!("/games?{query}&limit=7&cursor={at}"));
            assert!((1..=7).contains(&list(&page["games"]).len()));
            paged.extend_from_slice(list(&page["games"]));
            cursor = page["next"].as_str().map(str::to_owned);
        }
        assert_eq!(paged, expected, "{query}");
    }
    assert!(scratch.json(&["history", "--bot", "nobody"]).is_empty());
    assert_eq!(scratch.json(&["history", "--limit", "3"]), all[..3]);
    assert_eq!(scratch.ok(&["history"]).lines().count(), 21);
}

#[test]
fn a_history_longer_than_a_page_is_exported_whole() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 128));
    served.finished(&served.create(rules(json!({"game": "nim:heaps=1", "pairs": 510}))));
    assert_eq!(list(&served.get("/games?limit=5000")["games"]).len(), 1000);
    let csv = scratch.ok(&["history", "--csv"]);
    assert_eq!(std::collections::HashSet::<&str>::from_iter(csv.lines()).len(), 1021);
    assert_eq!(csv.lines().count(), 1021);
    assert_eq!(scratch.ok(&["history", "--csv", "--server", &served.url]), csv);
    assert_eq!(served.request("GET", "/api/v1/games.csv", &[], ""), (200, csv));
    assert_eq!(scratch.ok(&["history", "--limit", "0"]).lines().count(), 1021);
}

#[test]
fn records_and_ratings_agree_with_the_results_view() {
    let (scratch, served, first) = mixed_history();
    let records = scratch.json(&["record", "ada"]);
    let counted = scratch.sql(
        "SELECT bot, opponent, count(*) AS games, sum(score = 1) AS wins, sum(score = 0.5) AS draws, sum(score) AS points
         FROM results WHERE bot LIKE 'ada@%' GROUP BY 1, 2 ORDER BY games DESC, 1, 2",
    );
    assert_eq!(records.len(), counted.len());
    for (record, counted) in records.iter().zip(counted) {
        assert_has(record, counted);
    }
    assert_eq!(scratch.json(&["record", "ada", "--server", &served.url]), records);

    let ratings = ["ratings", "tictactoe", "--anchor", "bo=1000"];
    let rows = scratch.json(&ratings);
    let tournament = served.get(&format!("/tournaments/{first}?anchor=bo=1000"));
    assert_eq!(rows.len(), 3);
    for row in &rows {
        assert!((number(&row["elo"]) - number(&standing(&tournament, text(&row["bot"]))["elo"])).abs() < 0.01);
    }
    assert_eq!(scratch.json(&[&ratings[..], &["--server", &served.url]].concat()), rows);
}

#[test]
fn the_views_have_their_fixed_columns_and_read_as_the_api_does() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        id,
        mut ada,
        turn,
        bo: _bo,
    } = duel(
        &served,
        json!({"openings": ["0:1 0:2"], "opening_plies": null, "seed": 5, "name": "cup"}),
    );
    ada.send(&with(
        Client::reply(&turn, &json!("0:3")),
        json!({"info": {"depth": 2}}),
    ));
    let game = served.get(&format!("/games/{}", text(&ada.expect("game_over")["game_id"])));
    let expected = json!({
        "tournament_id": id, "game": "nim:heaps=6", "bots": ["ada", "bo"], "result": "1-0", "reason": "normal",
        "opening_plies": 2, "moves": ["0:1", "0:2", "0:3"],
    });
    assert_has(&game, expected);
    assert_eq!(list(&game["times_ms"])[..2], [Value::Null, Value::Null]);
    assert!(text(&game["finished_at"]).ends_with('Z'));

    let row = &scratch.sql("SELECT * FROM games")[0];
    assert_has(
        row,
        json!({"bot0": "ada", "bot1": "bo", "log": null, "plies": 3, "moves": "0:1 0:2 0:3"}),
    );
    for field in "id tournament_id pair_id game result reason detail opening_plies started_at finished_at".split(' ') {
        assert!(!row[field].is_null() && row[field] == game[field], "{field}");
    }
    let shared = json!({
        "game_id": game["id"], "tournament_id": id, "pair_id": game["pair_id"], "game": game["game"],
        "reason": "normal", "finished_at": game["finished_at"],
    });
    let sides = [
        json!({"bot": "ada", "opponent": "bo", "seat": 0, "score": 1.0}),
        json!({"bot": "bo", "opponent": "ada", "seat": 1, "score": 0.0}),
    ];
    assert_eq!(
        scratch.sql("SELECT * FROM results ORDER BY seat"),
        sides.map(|side| with(shared.clone(), side))
    );
    let moves = scratch.sql("SELECT * FROM moves ORDER BY ply");
    assert_has(
        &moves[1],
        json!({"game_id": game["id"], "ply": 1, "seat": 1, "move": "0:2", "time_ms": null, "info": null}),
    );
    assert_has(
        &moves[2],
        json!({"time_ms": game["times_ms"][2], "credit_ms": game["credits_ms"][2], "info": "{\"depth\":2}"}),
    );
    let tournament = json!({
        "id": id, "name": "cup", "game": "nim:heaps=6", "format": "round-robin", "clock": "5m", "seed": 5,
        "status": "running", "created_at": served.get(&format!("/tournaments/{id}"))["created_at"],
    });
    assert_eq!(scratch.sql("SELECT * FROM tournaments"), [tournament]);
}

#[test]
fn show_with_start_gives_what_a_bot_that_reconnected_at_that_ply_was_sent() {
    let (scratch, served) = arbiter(&[]);
    let Duel { mut ada, bo, turn, .. } = duel(&served, json!({"game": "connect4", "opening_plies": 2}));
    drop(bo);
    ada.answer(&turn);
    await_bot(&served, "bo", |bot| bot["online"] == false);
    // Once this is refused, the move before it has been read.
    ada.answer(&turn);
    ada.expect("error");
    let mut bo = served.join("bo", 1);
    let start = bo.expect("game_start");
    bo.send(&resign(&start));
    bo.skip_to("game_over");

    let show = ["show", text(&turn["game_id"]), "--turn", "3", "--with-start"];
    let lines = scratch.json(&show);
    assert_eq!(
        (&lines[0], column(&lines, "type")),
        (&start, json!(["game_start", "turn"]))
    );
    assert_eq!(
        Scratch::new().json(&[&show[..], &["--server", &served.url]].concat())[0]["seed"],
        0
    );
}

#[test]
fn sql_changes_nothing_and_copies_nothing() {
    let scratch = Scratch::new();
    scratch.ok(&["token", "add", "ada"]);
    for query in [
        "DELETE FROM token",
        "SELECT 1; DROP VIEW games",
        "PRAGMA query_only = OFF; DELETE FROM token",
        "VACUUM INTO 'copy.db'",
        "SELECT * FROM nothing",
    ] {
        assert_says(&scratch.fails(2, &["sql", query]), &["read-only"]);
    }
    assert!(!scratch.dir().join("copy.db").exists());
    assert_eq!(
        (
            scratch.json(&["token", "list"]).len(),
            count(&scratch, "SELECT count(*) FROM games")
        ),
        (1, 0)
    );
    assert_eq!(
        scratch.ok(&["sql", "SELECT 1 AS a, 'x,y' AS a, NULL AS b", "--csv"]),
        "a,a,b\n1,\"x,y\",\n"
    );
}

#[test]
fn show_explains_a_forfeit_and_repeats_the_turn_that_was_sent() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        mut ada, mut bo, turn, ..
    } = duel(&served, json!({"game": "tictactoe", "clock": "300+1"}));
    ada.send(&Client::reply(&turn, &json!("b2")));
    let fatal = bo.expect("turn");
    bo.send(&Client::reply(&fatal, &json!("b2\u{1b}[2J")));
    let id = text(&turn["game_id"]);
    let second = bo.skip_to("turn");
    bo.send(&with(
        resign(&second),
        json!({"crashed": true, "log": "exit status 1\nKeyError: \u{1b}[31m'board'"}),
    ));
    bo.expect("game_over");

    let shown = scratch.ok(&["show", &id[28..]]);
    assert_says(
        &shown,
        &[
            "ada plays b2",
            "ada wins",
            "illegal_move",
            "bo made an illegal move at ply 1",
            r"b2\u{1b}[2J",
            "a1",
            "--turn 1",
        ],
    );
    let crash = scratch.ok(&["show", text(&second["game_id"])]);
    assert_says(&crash, &["crash", "exit status 1", "KeyError"]);
    assert!(!(shown + &crash).contains('\u{1b}'));
    for (ply, sent) in [("0", &turn), ("1", &fatal)] {
        assert_eq!(
            serde_json::from_str::<Value>(&scratch.ok(&["show", id, "--turn", ply])).unwrap(),
            *sent
        );
    }
    assert_says(&scratch.fails(2, &["show", id, "--turn", "2"]), &["0 to 1"]);
    assert_says(&scratch.fails(2, &["show", &id[..2]]), &["several"]);
    assert_says(&scratch.fails(1, &["show", "ffffffffff"]), &["fairply history"]);
}

#[test]
fn until_includes_the_second_that_a_table_shows() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    served.finished(&served.create(rules(json!({}))));
    let newest = scratch.json(&["history"]).remove(0);
    let second = text(&newest["finished_at"])[..19].replace('T', " ");
    assert_says(&scratch.ok(&["history"]), &[&second]);
    assert_eq!(scratch.json(&["history", "--until", &second]).len(), 2);
}

#[test]
fn a_formula_after_a_semicolon_stays_text_in_every_csv() {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["x;=1+1", "bo"].map(|name| regular(&served, name, 1));
    served.finished(&served.create(rules(json!({"bots": ["x;=1+1", "bo"]}))));
    let commands = [
        &["history"][..],
        &["standings"],
        &["ratings", "nim:heaps=6"],
        &["sql", "SELECT bot0 FROM games"],
    ];
    let printed = commands.map(|command| scratch.ok(&[command, &["--csv"]].concat()));
    for csv in printed
        .into_iter()
        .chain([served.request("GET", "/api/v1/games.csv", &[], "").1])
    {
        assert!(csv.contains("\"x;'=1+1\"") && !csv.contains(";="), "{csv}");
    }
}

#[test]
fn games_are_found_by_whichever_index_suits_a_larger_history() {
    let scratch = Scratch::new();
    let bots = ["--bot", "a=random", "--bot", "b=random"];
    scratch.ok(&[&["run", "--game", "nim", "--pairs", "520", "--clock", "60s"][..], &bots].concat());
    for game in scratch.sql("SELECT id FROM game WHERE seq IN (1, 511, 512, 1023, 1024, 1040)") {
        let id = game["id"].as_str().unwrap();
        assert_eq!(scratch.json(&["show", &id[26..]])[0]["id"], id);
    }
    // Here the filter on time passes far fewer games than that on the bot, so its index is the one that is read.
    let time = scratch.sql("SELECT finished_at FROM game WHERE seq = 30").remove(0);
    let until = [
        "--until",
        time["finished_at"].as_str().unwrap(),
        "--bot",
        "a",
        "--game",
        "nim",
    ];
    let early = scratch.sql(&format!(
        "SELECT id FROM game WHERE finished_at <= '{}' ORDER BY seq DESC",
        until[1]
    ));
    let listed = scratch.json(&[&["history", "--limit", "0"][..], &until].concat());
    assert!(
        listed
            .iter()
            .map(|game| &game["id"])
            .eq(early.iter().map(|game| &game["id"]))
    );
    let record = scratch.json(&["record", "a", until[0], until[1]]);
    assert_eq!(record[0]["games"], early.len());

    let shared = scratch.sql("SELECT substr(id, -2) AS end FROM game GROUP BY 1 ORDER BY count(*) DESC");
    let error = scratch.fails(2, &["show", shared[0]["end"].as_str().unwrap()]);
    assert!(error.contains("fits several games"), "{error}");
}

#[test]
fn the_moves_of_a_long_game_read_in_the_views_as_the_api_gives_them() {
    let scratch = Scratch::new();
    let game = format!("nim:heaps={}", ["2"; 256].join("-"));
    let book = scratch.write(
        "book.txt",
        Vec::from_iter((0..250).map(|heap| format!("{heap}:1"))).join(" "),
    );
    let bots = ["--bot", "ab1", "--bot", "random", "--pairs", "1", "--clock", "60s"];
    scratch.ok(&[
        &["run", "--game", &game, "--openings", book.to_str().unwrap()][..],
        &bots,
    ]
    .concat());
    let game = scratch.json(&["history", "--limit", "1"]).remove(0);
    let rows = scratch.sql(&format!(
        "SELECT * FROM moves WHERE game_id = '{}'",
        game["id"].as_str().unwrap()
    ));
    assert!(rows.len() > 500 && rows.len() == game["moves"].as_array().unwrap().len());
    assert!(rows.iter().any(|row| row["info"].is_string()));
    for (ply, row) in rows.iter().enumerate() {
        let info = row["info"].as_str().map_or(Value::Null, |info| info.parse().unwrap());
        assert_eq!([&row["ply"], &row["seat"]], [ply, ply % 2]);
        assert_eq!(
            [&row["move"], &row["time_ms"], &row["credit_ms"], &info],
            ["moves", "times_ms", "credits_ms", "info"].map(|field| &game[field][ply])
        );
    }
}
