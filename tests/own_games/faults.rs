//! A referee that fails is nobody's loss.

use serde_json::json;

use super::{assert_has, run_args, stderr_of, with_referee};
use crate::support::{Scratch, eventually};

const REFEREE: &str = "sh referee.sh";
const BOTS: [&str; 2] = ["a=random", "b=random"];
const FLAGS: &str = "--pairs 2 --limit referee_timeout=2s";

/// Each way to go wrong, with what the operator must be told.
const FAULTS: [(&str, &[&str]); 8] = [
    (
        "echo my last words >&2; exit 3",
        &["crashed", "status 3", "my last words"],
    ),
    (
        r#"say error '"message":"KeyError: 7"'"#,
        &["reports an error: KeyError: 7"],
    ),
    (
        "echo thinking",
        &["did not answer within 2s", "referee_timeout", "thinking"],
    ),
    (
        "id=other; over",
        &["did not answer", r#"another game: {"type":"over","game_id":"other""#],
    ),
    (
        r#"say over '"scores":[1]'"#,
        &["`scores` has a length of 1, not 2", r#""scores":[1]}"#],
    ),
    (r#"say over '"scores":[NaN,1]'"#, &["scores[0]", "NaN"]),
    (
        r#"say ask '"turns":[{"seat":2,"state":0,"legal":["a"]}]'"#,
        &["`turns[0].seat` is 2"],
    ),
    (r#"echo '{"type":"over","scores":[1,0]}'"#, &["missing field `game_id`"]),
];

#[test]
fn after_one_fault_the_game_is_played_again_by_a_fresh_process() {
    for (fault, told) in FAULTS {
        let hook = format!("on_moves() {{ echo $$ >>judges; if once; then {fault}; else over; fi; }}");
        let scratch = with_referee(&format!("{hook}; hello; serve"));
        let flags = format!("{FLAGS} --concurrency 1");
        let stderr = stderr_of(scratch.command(&run_args(REFEREE, &flags, &BOTS)));
        assert_has(&stderr, &["warning: a game is void, and is played again"]);
        assert_has(&stderr, told);
        let games = scratch.sql("SELECT reason, count(*) AS games FROM games GROUP BY reason");
        assert_eq!(games, [json!({"reason": "normal", "games": 4})], "{fault}");
        let judges = std::fs::read_to_string(scratch.dir().join("judges")).unwrap();
        let (first, later) = judges.split_once('\n').unwrap();
        assert!(later.lines().all(|process| process != first), "{fault}: {judges}");
    }
}

#[test]
fn the_third_void_of_one_game_fails_the_tournament_with_the_output_and_the_moves() {
    let scratch = with_referee("on_moves() { echo $id >>tries; echo I give up >&2; exit 1; }; hello; serve");
    let flags = format!("{FLAGS} --concurrency 1");
    let stderr = scratch.fails(1, &run_args(REFEREE, &flags, &BOTS));
    let error = stderr.split_once("error: ").unwrap().1;
    assert_has(
        error,
        &[
            "failed 3 times in one game",
            "I give up",
            r#""secret":"#,
            "as seat:move, were: 0:",
        ],
    );
    assert_eq!(
        std::fs::read_to_string(scratch.dir().join("tries"))
            .unwrap()
            .lines()
            .count(),
        3
    );
    assert_eq!(
        scratch.sql("SELECT status FROM tournaments"),
        [json!({"status": "failed"})]
    );
    assert_eq!(scratch.sql("SELECT id FROM all_games"), [json!(null); 0]);
}

#[test]
fn a_referee_that_cannot_be_used_is_refused_before_a_database_is_made() {
    for (script, game, told) in [
        ("echo oops >&2; exit 1", "coin", &["before its hello", "oops"][..]),
        (r#"hello ',"seats":[0]'; serve"#, "coin", &["`seats`", r#""seats":[0]"#]),
        (
            r#"echo '{"type":"hello","protocol":1,"name":"bot"}'; serve"#,
            "bot",
            &["`role`"],
        ),
        ("hello; serve", "coin:size=3", &["coin has no option `size`"]),
        ("hello; serve", "coins", &["there is no game `coins`", "coin;"]),
        (
            r#"on_start() { say error '"message":"too big"'; }; hello; serve"#,
            "coin",
            &["too big"],
        ),
    ] {
        let scratch = with_referee(script);
        assert_has(
            &scratch.fails(2, &run_args(REFEREE, &format!("--game {game}"), &BOTS)),
            told,
        );
        assert!(!scratch.dir().join("fairply.db").exists());
    }
    let stderr = Scratch::new().fails(2, &["run", "--game", "coin", "--bot", "random"]);
    assert_has(&stderr, &["needs its --referee"]);
}

#[test]
fn a_ladder_drops_the_set_of_a_game_that_keeps_failing_and_goes_on() {
    // The first deal that it is given always fails.
    let scratch = with_referee(
        r#"on_start() {
            secret=${line#*\"secret\":}
            case $id in explore*) ;; *) if once; then echo "$secret" >bad; fi ;; esac
            if [ "$secret" = "$(cat bad 2>/dev/null)" ]; then say error '"message":"a bad deal"'; else ask; fi
        }
        hello; serve"#,
    );
    let flags = ["--referee", REFEREE, "--ladder", "coin", "--clock", "1m"];
    let served = scratch.serve(&flags);
    let bots = ["ada", "bo"].map(|name| served.join(name, 1).play_aside(6));
    for bot in bots {
        let told = bot.join().unwrap();
        let mut endings = told.iter().filter(|message| message["type"] == "game_over");
        assert!(endings.all(|over| over["reason"] == "normal"), "{told:?}");
    }
    eventually("the log", || served.log().contains("a set is dropped").then_some(()));
    assert_eq!(served.log().matches("a bad deal").count(), 3, "{}", served.log());
    assert_eq!(served.get("/ladders/coin")["status"], "running");
}

#[test]
fn only_the_admin_is_shown_the_output_of_a_referee_that_failed() {
    let scratch = with_referee(r#"on_moves() { say error '"message":"the ace is up"'; }; hello; serve"#);
    let served = scratch.serve(&["--referee", REFEREE]);
    let bots = ["ada", "bo"].map(|name| served.join(name, 1).play_aside(3));
    let id = served.create(json!({"game": "coin", "bots": ["ada", "bo"], "clock": "1m"}));
    for told in bots.map(|bot| bot.join().unwrap()) {
        assert_eq!(told.last().unwrap()["reason"], "void");
        assert!(!json!(told).to_string().contains("ace is up"));
    }
    let path = format!("/tournaments/{id}");
    assert_eq!(served.get(&path)["failure"], "its referee failed 3 times in one game");
    assert!(!served.request("GET", &path, &[], "").1.contains("ace is up"));
    assert_has(
        &served.api("GET", &path, &served.admin, "").1["failure"].to_string(),
        &["the ace is up"],
    );
}
