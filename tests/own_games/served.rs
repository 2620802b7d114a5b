//! Referees under `serve`.

use serde_json::{Value, json};

use super::{assert_has, run_args, with_referee, write_referee};
use crate::support::{Client, hello};

const REFEREE: [&str; 2] = ["--referee", "sh referee.sh"];

/// Three seats move at once, and the frame tries to run a script.
const THREE_SEATS: &str = r#"
    turn() { printf '{"seat":%s,"state":"for %s","legal":["high","low"]}' $1 $1; }
    frame='"frame":{"text":"<b>bold","svg":"<svg><script>alert(1)</script></svg>"}'
    ask() { say ask "\"turns\":[$(turn 0),$(turn 1),$(turn 2)],$frame"; }
    over() { say over '"scores":[3,-1.5,3],"detail":"<i>Done","frame":{"board":["a<",".."]}'; }
    hello ',"seats":[3,2],"options":{"size":1}'; serve"#;

fn request(bots: &[&str]) -> Value {
    json!({"game": "coin", "bots": bots, "pairs": 1, "clock": "1m"})
}

#[test]
fn one_connection_fills_several_seats_each_under_an_id_of_its_own() {
    let scratch = with_referee(THREE_SEATS);
    let served = scratch.serve(&REFEREE);
    let new = served.join("new", 1).play_aside(6);
    let old = served.join("old", 2).play_aside(12);
    served.finished(&served.create(request(&["new", "old"])));

    let told = old.join().unwrap();
    let starts = Vec::from_iter(told.iter().filter(|message| message["type"] == "game_start"));
    let id = starts[0]["game_id"].as_str().unwrap();
    assert_eq!(starts[1]["game_id"], format!("{id}.{}", starts[1]["seat"]));
    assert_eq!(served.get(&format!("/games/{id}.2"))["bots"], starts[0]["players"]);
    let over = new.join().unwrap().pop().unwrap();
    assert_eq!(
        [&over["result"], &over["places"], &over["scores"]],
        [&json!("ranked"), &json!([1, 3, 1]), &json!([3.0, -1.5, 3.0])]
    );
    assert_eq!(
        scratch.sql("SELECT seat, count(*) AS games FROM placings WHERE bot = 'new' GROUP BY seat"),
        [0, 1, 2].map(|seat| json!({"seat": seat, "games": 2}))
    );
}

#[test]
fn games_of_three_seats_are_kept_from_released_clients_and_are_read_without_the_referee() {
    let scratch = with_referee(THREE_SEATS);
    let served = scratch.serve(&REFEREE);
    for name in ["a", "b", "c"] {
        served.join(name, 1).play_aside(6);
    }
    served.finished(&served.create(request(&["a", "b", "c"])));
    drop(served);
    std::fs::remove_file(scratch.dir().join("referee.sh")).unwrap();

    let count = |view: &str| scratch.sql(&format!("SELECT * FROM {view}")).len();
    let views = ["games", "results", "moves", "all_games", "placings", "all_moves"];
    assert_eq!(views.map(count), [0, 0, 0, 6, 18, 18]);
    let listed = |flags: &[&str]| scratch.json(&[&["history"], flags].concat()).len();
    assert_eq!(
        [&[][..], &["--seats", "any"], &["--game", "Coin:size=1,seats=3"]].map(listed),
        [0, 6, 6]
    );
    assert_eq!(listed(&["--game", "coin:seats=2"]), 0);
    assert_has(&scratch.ok(&["history"]), &["places 1 3 1"]);
    let game = scratch.json(&["history", "--seats", "any"]).remove(0);
    let id = game["id"].as_str().unwrap();
    assert_eq!(game["movers"], json!([0, 1, 2]));
    assert_has(
        &scratch.ok(&["show", id]),
        &["<b>bold", "a<\n..", "A tie between", "score -1.5"],
    );
    assert_has(&scratch.fails(2, &["show", id, "--turn", "1"]), &["--referee"]);

    let reader = scratch.serve(&["--read-only"]);
    let page = |path: String| reader.request("GET", &path, &[], "").1;
    let pages = page(format!("/games/{id}?ply=0")) + &page(format!("/parts/frames/{id}")) + &page("/".into());
    assert_has(
        &pages,
        &[
            "<img src=\"data:image/svg+xml",
            "&#60;b&#62;bold",
            "&#60;i&#62;Done",
            "Plies 0 to 2",
        ],
    );
    assert!(
        !pages.contains("<script>alert") && !pages.contains("<b>bold"),
        "{pages}"
    );

    write_referee(&scratch, THREE_SEATS);
    let turn: Value =
        serde_json::from_str(&scratch.ok(&[&["show", id, "--turn", "1"][..], &REFEREE].concat())).unwrap();
    assert_eq!((&turn["state"], &turn["ply"]), (&json!("for 1"), &json!(1)));
}

#[test]
fn a_tournament_resumes_only_under_the_version_that_it_began_with() {
    let versioned = |version| format!(r#"hello ',"version":"{version}"'; serve"#);
    let scratch = with_referee(&versioned(1));
    let id = scratch.serve(&REFEREE).create(request(&["a", "b"]));

    assert_has(&scratch.serve(&[]).log_with("cannot go on"), &["--referee"]);
    write_referee(&scratch, &versioned(2));
    assert_has(
        &scratch.serve(&REFEREE).log_with("began under version `1`"),
        &["now `2`"],
    );

    write_referee(&scratch, &versioned(1));
    scratch.write("club.toml", "referee = ['sh referee.sh']");
    let served = scratch.serve(&["--config", "club.toml"]);
    for name in ["a", "b"] {
        served.join(name, 1).play_aside(2);
    }
    assert_eq!(served.finished(&id)["games_played"], 2);
}

#[test]
fn neither_a_bot_nor_the_api_can_install_a_referee() {
    let scratch = with_referee("hello; serve");
    let served = scratch.serve(&[]);
    let mut claim = hello("coin", 1);
    claim["role"] = json!("referee");
    let _bot = Client::join(served.authority(), &claim);
    let mut body = request(&["a", "b"]);
    for named in ["there is no game `coin`", "unknown field `referee`"] {
        let (status, refusal) = served.api("POST", "/tournaments", &served.admin, &body.to_string());
        assert_eq!(status, 400);
        assert_has(&refusal.to_string(), &[named]);
        body["referee"] = json!("sh referee.sh");
    }
}

#[test]
fn only_a_bot_that_names_a_game_of_free_text_plays_it() {
    let scratch =
        with_referee(r#"ask() { say ask '"turns":[{"seat":0,"state":1}]'; }; hello ',"lists_moves":false'; serve"#);
    let served = scratch.serve(&REFEREE);
    let _unaware = served.join("a", 1);
    let id = served.create(request(&["a", "b"]));
    assert_eq!(
        served.get(&format!("/tournaments/{id}"))["playing_other_games"],
        json!(["a"])
    );

    let [mut a, _b] = ["a", "b"].map(|name| {
        let mut hello = hello(name, 1);
        hello["games"] = json!(["coin"]);
        Client::join(served.authority(), &hello)
    });
    let turn = a.skip_to("turn");
    a.send(&Client::reply(&turn, &json!("Say \"it\" loudly")));
    let over = a.expect("game_over");
    assert_eq!(
        (&turn["legal"], &over["last_move"]),
        (&Value::Null, &json!("Say \"it\" loudly"))
    );
    assert_eq!(
        scratch.sql("SELECT move FROM all_moves"),
        [json!({"move": "Say \"it\" loudly"})]
    );
}

#[test]
fn a_test_of_one_seat_comes_to_a_verdict_and_its_page_has_the_path() {
    let scratch = with_referee(
        r#"over() { case $line in *'"high"'*) say over '"scores":[1]' ;; *) say over '"scores":[0]' ;; esac; }
        hello ',"seats":[1]'; serve"#,
    );
    scratch.write(
        "high.sh",
        r#"echo '{"type":"hello","protocol":1,"name":"high"}'
        while read -r line; do
            id=${line#*\"game_id\":\"}
            case $line in *'"type":"turn"'*) echo "{\"type\":\"move\",\"game_id\":\"${id%%\"*}\",\"ply\":0,\"move\":\"high\"}" ;; esac
        done"#,
    );
    let args = run_args("sh referee.sh", "--sprt 0,100 --seed 1", &["sh high.sh", "random"]);
    let tournament = scratch.json(&args).remove(0);
    assert_eq!(tournament["sprt"]["verdict"], "H1");
    assert_has(&tournament["summary"].to_string(), &["high", "stronger"]);
    let path = format!("/tournaments/{}", tournament["id"].as_str().unwrap());
    let (status, page) = scratch.serve(&["--read-only"]).request("GET", &path, &[], "");
    assert_eq!(status, 200);
    assert_has(&page, &[r#"<path class="line"#]);
}
