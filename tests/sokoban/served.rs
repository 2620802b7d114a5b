//! Contests on `fairply serve`, with solvers driven by hand.

use serde_json::{Value, json};

use crate::{
    sokoban::{AMPLE, LEVELS, columns},
    support::{Client, Scratch, Served, hello},
};

fn solver(served: &Served, name: &str) -> Client {
    let mut hello = hello(name, 1);
    hello["games"] = json!(["sokoban"]);
    Client::join(served.authority(), &hello)
}

/// Starts a contest on the two levels of [`LEVELS`] that can be solved.
fn contest(served: &Served, game: &str, bots: &[&str], clock: &str) -> String {
    served.create(json!({"game": game, "bots": bots, "levels": LEVELS, "level": "1,4", "clock": clock}))
}

/// Answers the next turn with `solution`, and gives the `game_over`.
fn submit(client: &mut Client, solution: &str) -> Value {
    let turn = client.skip_to("turn");
    client.send(&Client::reply(&turn, &json!(solution)));
    client.expect("game_over")
}

fn standings(tournament: &Value, keys: &[&str]) -> Value {
    columns(tournament["standings"].as_array().unwrap(), keys)
}

#[test]
fn an_attempt_is_a_game_of_one_ply_on_a_level_in_plain_xsb() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut ann = solver(&served, "ann");
    let id = served
        .create(json!({"game": "sokoban", "bots": ["ann"], "levels": "wwwwwww\nwp.b.gw\nwwwwwww", "margin": "1m"}));
    let start = ann.expect("game_start");
    assert_eq!(
        columns([&start], &["seat", "opponent", "clock"]),
        json!([[0, null, {"move_ms": 10000}]])
    );
    let turn = ann.expect("turn");
    let state = json!({"level": ["#######", "#@ $ .#", "#######"], "title": "1"});
    assert_eq!(columns([&turn], &["ply", "legal", "state"]), json!([[0, null, state]]));
    ann.send(&Client::reply(&turn, &json!("3r")));
    assert_eq!(
        columns([&ann.expect("game_over")], &["result", "reason"]),
        json!([["solved", "normal"]])
    );
    assert_eq!(
        standings(&served.finished(&id), &["solved", "moves", "pushes"]),
        json!([[1, 3, 2]])
    );
    assert_eq!(scratch.sql("SELECT solution FROM attempts")[0]["solution"], "rRR");
    let show = ["show", turn["game_id"].as_str().unwrap(), "--turn", "0", "--with-start"];
    assert_eq!(scratch.json(&show), [start, turn]);
}

#[test]
fn a_wrong_solution_loses_only_its_level_and_is_told_why() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut ann = solver(&served, "ann");
    for (solution, reason, why) in [
        ("rR", "incomplete", "1 box is off goal"),
        ("", "incomplete", "1 box is off goal"),
        ("rRRR", "illegal_move", "move 4 is illegal"),
        ("solved!", "illegal_move", "character 1"),
        ("999999(999999(lr))", "illegal_move", "`solution_moves`"),
    ] {
        let id = contest(&served, "sokoban", &["ann"], AMPLE);
        let over = submit(&mut ann, solution);
        assert_eq!(
            columns([&over], &["result", "reason"]),
            json!([["unsolved", reason]]),
            "{solution}"
        );
        assert!(over["detail"].as_str().unwrap().contains(why), "{over}");
        assert_eq!(submit(&mut ann, "LulDD")["result"], "solved");
        assert_eq!(
            standings(&served.finished(&id), &["levels", "solved", "moves"]),
            json!([[2, 1, 5]])
        );
    }
}

#[test]
fn standings_rank_by_levels_solved_and_then_by_length_in_the_metric() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    // Bo makes the same pushes as cy, but walks further.
    let entries = [
        ("ann", ["rRR", ""]),
        ("bo", ["rRRlll", "udududududLulDD"]),
        ("cy", ["rRR", "LulDD"]),
    ];
    let mut clients: Vec<_> = entries.iter().map(|(name, _)| solver(&served, name)).collect();
    let mut table = |game| {
        let id = contest(&served, game, &["ann", "bo", "cy"], AMPLE);
        for (client, (_, solutions)) in clients.iter_mut().zip(entries) {
            for solution in solutions.iter() {
                drop(submit(client, solution));
            }
        }
        served.finished(&id)
    };
    assert_eq!(
        standings(&table("sokoban"), &["bot", "solved", "score"]),
        json!([["cy", 2, 2.0], ["bo", 2, 3.0 / 6.0 + 5.0 / 15.0], ["ann", 1, 1.0]])
    );
    let by_pushes = table("sokoban:metric=pushes");
    assert_eq!(standings(&by_pushes, &["score"]), json!([[2.0], [2.0], [1.0]]));
    let time = |rank: usize| by_pushes["standings"][rank]["time_ms"].as_f64().unwrap();
    assert!(time(0) <= time(1), "{by_pushes}");
}

#[test]
fn a_late_solution_counts_for_nothing() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut ann = solver(&served, "ann");
    let id =
        served.create(json!({"game": "sokoban", "bots": ["ann"], "levels": LEVELS, "level": "1", "clock": "50ms"}));
    let turn = ann.skip_to("turn");
    assert_eq!(
        columns([&ann.expect("game_over")], &["result", "reason"]),
        json!([["unsolved", "timeout"]])
    );
    ann.send(&Client::reply(&turn, &json!("rRR")));
    assert_eq!(ann.expect("error")["code"], "stale");
    assert_eq!(
        standings(&served.finished(&id), &["solved", "score"]),
        json!([[0, 0.0]])
    );
    let attempt = &scratch.sql("SELECT solved, time_ms FROM attempts")[0];
    assert!(
        attempt["solved"] == 0 && attempt["time_ms"].as_f64() >= Some(50.0),
        "{attempt}"
    );
}

#[test]
fn a_bot_that_does_not_list_sokoban_is_waited_for() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let _player = served.join("ann", 1);
    let id = contest(&served, "sokoban", &["ann"], AMPLE);
    assert_eq!(served.get(&format!("/tournaments/{id}"))["waiting_for"], json!(["ann"]));
}

#[test]
fn a_killed_arbiter_keeps_its_attempts_and_sets_the_open_level_again() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut ann = solver(&served, "ann");
    let id = contest(&served, "sokoban", &["ann"], AMPLE);
    let stored = submit(&mut ann, "rRR");
    let open = ann.skip_to("turn");
    drop(served);

    let served = scratch.serve(&[]);
    let mut ann = solver(&served, "ann");
    let again = ann.skip_to("turn");
    assert_eq!(again["state"], open["state"]);
    assert_ne!(again["game_id"], open["game_id"]);
    ann.send(&Client::reply(&again, &json!("LulDD")));
    assert_eq!(standings(&served.finished(&id), &["levels", "solved"]), json!([[2, 2]]));
    let attempts = scratch.sql("SELECT id, level FROM attempts ORDER BY level");
    assert_eq!(
        columns(&attempts, &["id", "level"]),
        json!([[stored["game_id"], 1], [again["game_id"], 4]])
    );
}

#[test]
fn a_solver_that_reconnects_goes_on_with_its_level() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut hello = hello("ann", 1);
    hello["games"] = json!(["sokoban"]);
    hello["instance"] = json!("one process");
    let mut ann = Client::join(served.authority(), &hello);
    contest(&served, "sokoban", &["ann"], AMPLE);
    let turn = ann.skip_to("turn");
    drop(ann);
    let over = submit(&mut Client::join(served.authority(), &hello), "rRR");
    assert_eq!(
        columns([&over], &["game_id", "result"]),
        json!([[turn["game_id"], "solved"]])
    );
}

#[test]
fn only_the_admin_reads_the_levels_and_solutions_of_a_running_contest() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let rival = scratch.ok(&["token", "add", "bo"]).trim().to_owned();
    let mut ann = solver(&served, "ann");
    let id = contest(&served, "sokoban", &["ann", "bo"], AMPLE);
    let solved = submit(&mut ann, "rRRlrlr")["game_id"].as_str().unwrap().to_owned();
    let refused = submit(&mut ann, "LulDDD")["game_id"].as_str().unwrap().to_owned();

    let secrets = [
        "rRRlrlr",
        "LulDDD",
        "#@ $ .#",
        "# $@#",
        "Corridor",
        "Bend",
        "move 6 is illegal",
    ];
    let exposed = |token: &str| {
        let bearer = format!("Bearer {token}");
        let headers = if token.is_empty() {
            vec![]
        } else {
            vec![("authorization", bearer.as_str())]
        };
        let lists = [
            "/tournaments".to_owned(),
            "/games".to_owned(),
            format!("/tournaments/{id}/attempts"),
        ];
        let items = [
            format!("/tournaments/{id}"),
            format!("/games/{solved}"),
            format!("/games/{refused}"),
        ];
        let api = lists.iter().chain(&items).map(|path| format!("/api/v1{path}"));
        let read = |path: String| {
            let (status, body) = served.request("GET", &path, &headers, "");
            assert_eq!(status, 200, "{path}: {body}");
            body
        };
        let everything: String = api.map(read).collect();
        secrets
            .into_iter()
            .filter(|secret| everything.contains(secret))
            .collect::<Vec<_>>()
    };
    assert_eq!(exposed(""), [""; 0]);
    assert_eq!(exposed(&rival), [""; 0]);
    let all = exposed(&served.admin);
    assert!(
        ["rRRlrlr", "#@ $ .#", "# $@#", "Bend", "move 6 is illegal"]
            .iter()
            .all(|secret| all.contains(secret))
    );

    assert_eq!(
        served
            .api("DELETE", &format!("/tournaments/{id}/bots/bo"), &served.admin, "")
            .0,
        200
    );
    served.finished(&id);
    assert_eq!(exposed(""), all);
}

#[test]
fn the_seed_of_generated_levels_is_secret_until_the_end() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let id = served.create(json!({"game": "sokoban", "bots": ["ann"], "count": 2, "clock": AMPLE}));
    let path = format!("/tournaments/{id}");
    let seed = served.api("GET", &path, &served.admin, "").1["seed"].as_u64().unwrap();
    assert!(!format!("{}{}", served.get(&path), served.get("/tournaments")).contains(&seed.to_string()));
    let mut ann = solver(&served, "ann");
    for _ in 0..2 {
        let turn = ann.skip_to("turn");
        ann.send(&json!({"type": "resign", "game_id": turn["game_id"]}));
        assert_eq!(
            columns([&ann.expect("game_over")], &["result", "reason"]),
            json!([["unsolved", "resign"]])
        );
    }
    assert_eq!(served.finished(&id)["seed"], seed);
}

#[test]
fn a_request_with_unusable_levels_gets_a_400_that_names_the_cause() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let file = scratch.write("levels.xsb", LEVELS);
    for (mut body, cause) in [
        (json!({"levels": file}), "holds no level"),
        (json!({"levels": LEVELS, "level": "2"}), "level 2, line 7"),
        (json!({"levels": LEVELS, "count": 3}), "count"),
        (json!({"count": 0}), "count"),
    ] {
        body["game"] = json!("sokoban");
        body["bots"] = json!(["ann"]);
        let (status, answer) = served.api("POST", "/tournaments", &served.admin, &body.to_string());
        assert!(
            status == 400 && answer["error"]["message"].as_str().unwrap().contains(cause),
            "{body}: {answer}"
        );
    }
}

#[test]
fn a_running_contest_hides_its_seed_from_all_but_the_admin() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let request = json!({"game": "sokoban", "bots": ["ann"], "levels": LEVELS, "level": "1", "clock": AMPLE, "seed": 987_654_321});
    let id = served.create(request);
    for path in [
        format!("/api/v1/tournaments/{id}"),
        "/api/v1/tournaments".into(),
        format!("/tournaments/{id}"),
        "/".into(),
    ] {
        let (status, page) = served.request("GET", &path, &[], "");
        assert!(
            status == 200 && !page.replace(',', "").contains("987654321"),
            "{path}: {page}"
        );
    }
    assert_eq!(
        served.api("GET", &format!("/tournaments/{id}"), &served.admin, "").1["seed"],
        987_654_321
    );
    submit(&mut solver(&served, "ann"), "rRR");
    assert_eq!(served.finished(&id)["seed"], 987_654_321);
}

#[test]
fn a_solution_is_limited_by_its_moves_once_expanded() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut ann = solver(&served, "ann");
    contest(&served, "sokoban", &["ann"], AMPLE);
    let over = submit(&mut ann, "4999999(rl)rRR");
    assert!(
        over["detail"]
            .as_str()
            .unwrap()
            .contains("1,000,000 moves (limit `solution_moves`)"),
        "{over}"
    );
    assert_eq!(scratch.sql("SELECT solution FROM attempts")[0]["solution"], Value::Null);
}

#[test]
fn a_solver_that_says_truncated_earns_no_warning_about_depth() {
    let scratch = Scratch::new();
    let served = scratch.serve(&[]);
    let mut ann = solver(&served, "ann");
    let id = contest(&served, "sokoban", &["ann"], AMPLE);
    for solution in ["rRR", "LulDD"] {
        let mut reply = Client::reply(&ann.skip_to("turn"), &json!(solution));
        reply["info"] = json!({"truncated": true});
        ann.send(&reply);
    }
    assert_eq!(served.finished(&id)["warnings"], json!([]));
}
