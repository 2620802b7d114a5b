//! The keys of an engine, adjudication and pinning.

use serde_json::json;

use super::{duel, games, read, run, with_engines, words};
use crate::programs::{assert_has, script::with_bot};

#[test]
fn each_side_has_its_own_clock_and_its_own_keys_beat_those_of_each() {
    let scratch = with_engines("");
    let line = duel(
        "tc=2/1:40 option.hash=8",
        "--each tc=50+0.5 option.Hash=2 --pairs 1 --pgn games.pgn",
    );
    assert_has(
        &scratch.ok(&words(&line)),
        &["clock 2/100s+0ms for new, 50s+500ms for old"],
    );
    let heard = read(&scratch, "new.heard");
    assert!(
        heard.starts_with(
            "uci\nsetoption name Hash value 8\nisready\nucinewgame\nisready\nposition startpos\n\
             go wtime 100000 btime 50000 winc 0 binc 500 movestogo 2\nposition startpos moves g1f3 g8f6\n"
        ) && heard.ends_with("quit\n"),
        "{heard}"
    );
    let searches: Vec<_> = heard
        .lines()
        .filter(|line| line.starts_with("go "))
        .map(words)
        .collect();
    assert_eq!(
        Vec::from_iter(searches[..4].iter().map(|go| go[10])),
        ["2", "1", "2", "1"]
    );
    assert!(searches[2][2].parse::<u32>().unwrap() > 100_000);
    assert_eq!(heard.matches("isready").count(), 3);
    assert_has(&read(&scratch, "old.heard"), &["Hash value 2\n"]);

    let games = games(&scratch);
    assert_eq!(games[1]["clocks"], json!(["50s+500ms", "2/100s+0ms"]));
    assert_eq!(
        games[0]["info"][0],
        json!({"depth": 12, "score": 0, "nodes": 5, "pv": "g1f3"})
    );
    assert_has(
        &read(&scratch, "games.pgn"),
        &["[WhiteTimeControl \"2/100\"]\n[BlackTimeControl \"50+0.5\"]"],
    );
    assert_has(
        &scratch.ok(&["show", games[1]["id"].as_str().unwrap()]),
        &["clock 50s+500ms for old, 2/"],
    );
}

#[test]
fn a_depth_alone_means_a_minute_a_move() {
    let scratch = with_engines("");
    assert_eq!(run(&scratch, &duel("", "--each depth=3 --pairs 1"))["clock"], "1m");
    assert_has(&read(&scratch, "new.heard"), &["\ngo depth 3\n"]);
}

#[test]
fn a_wrong_key_stops_the_run_before_any_game() {
    let scratch = with_engines("");
    for (keys, remedy) in [
        (
            "option.Hsah=1",
            "new cannot play: it has no option `Hsah`; the nearest of its 1 is `Hash`",
        ),
        ("option.Hash=65", "64 is the nearest"),
        ("tc=fast", "such as 10+0.1"),
        ("tc=1 st=1", "one clock"),
        ("tc=inf", "depth= or nodes="),
        ("depth=0", "from 1 up"),
        ("ponder=on", "has no key `ponder`"),
        ("Hash", "not KEY=VALUE"),
        ("name=a name=b", "twice"),
        ("dir=nowhere", "was not found"),
        ("proto=fairply nodes=5", "option.depth"),
        ("--engine cmd=./missing", "`./missing` was not found"),
        ("--resign movecount=3", "needs a score"),
        ("--draw score=-1", "without a sign"),
        ("--bot ./old", "it is a UCI engine"),
        ("--pgn nowhere/games.pgn", "another --pgn"),
    ] {
        assert_has(&scratch.fails(2, &words(&duel(keys, "--bot random"))), &[remedy]);
    }
    let in_960 = duel("", "").replace("chess", "chess:variant=960");
    assert_has(&scratch.fails(2, &words(&in_960)), &["cannot play Chess960"]);
    assert!(!scratch.dir().join("fairply.db").exists());
}

#[test]
fn scores_adjudicate_a_game() {
    for (hooks, flags, result, plies) in [
        ("score=-400", "--resign movecount=2 score=400", "0-1", 3),
        ("score=10", "--draw movenumber=3 movecount=2 score=10", "1/2-1/2", 6),
        (
            "score=-400",
            "--resign movecount=2 score=400 twosided=true --max-moves 3",
            "1/2-1/2",
            6,
        ),
    ] {
        let scratch = with_engines(hooks);
        run(&scratch, &duel("", &format!("{flags} --clock 1m --pairs 1")));
        assert_eq!(
            scratch.sql("SELECT result, reason, plies FROM games WHERE bot0 = 'new'"),
            [json!({"result": result, "reason": "adjudication", "plies": plies})],
            "{flags}"
        );
    }
}

#[test]
fn any_game_has_time_odds_options_and_adjudication() {
    let scratch = with_bot("hello; tee heard | play");
    let line = "run --game connect4 --bot random --engine cmd=./bot tc=90+1 option.c=1.5 option.style=wild \
                --engine cmd=ab1 option.depth=2 --clock 1m --pairs 1 --max-moves 1 --concurrency 1 --format gauntlet \
                --challengers 2 --opening-plies 2";
    let tournament = run(&scratch, line);
    assert_eq!(tournament["challengers"], json!(["random", "bot"]));
    assert_eq!(
        tournament["clocks"],
        json!({"alphabeta:depth=2": "1m", "bot": "90s+1s", "random": "1m"})
    );
    assert_has(
        &read(&scratch, "heard"),
        &[
            r#""options":{"c":1.5,"style":"wild"}"#,
            r#""clocks":[{"initial_ms":90000"#,
        ],
    );
    assert_eq!(
        scratch.sql("SELECT DISTINCT reason, plies FROM games"),
        [json!({"reason": "adjudication", "plies": 4})]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_pinned_game_has_one_core_for_both_its_engines() {
    let scratch =
        with_engines("on_go() { echo \"$played $(grep Cpus_allowed_list /proc/$$/status)\" >>cores; answer; }");
    std::fs::copy(scratch.dir().join("new"), scratch.dir().join("old")).unwrap();
    run(&scratch, &duel("", "--clock 1m --pairs 1 --pin"));
    let cores = read(&scratch, "cores");
    let mut cores: Vec<_> = cores.lines().map(|line| line.rsplit('\t').next().unwrap()).collect();
    assert_eq!(cores.len(), 16);
    cores.dedup();
    assert!(matches!(cores[..], [only] if only.parse::<u32>().is_ok()), "{cores:?}");
    let too_many = words("run --game nim --bot random --bot ab1 --pin --concurrency 4096");
    assert_has(
        &crate::support::Scratch::new().fails(2, &too_many),
        &["--pin needs a core for each"],
    );
}
