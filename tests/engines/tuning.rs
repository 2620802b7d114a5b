//! `fairply tune`.

use std::os::unix::process::ExitStatusExt;

use super::{read, run, with_engines, words};
use crate::{
    programs::{assert_has, script::with_bot},
    support::Scratch,
};

/// The further it is from x = 70 and y = 20, the sooner it resigns. It kills `tune` in the game in the file `fuse`.
const PLANTED: &str = r#"hello; fuse=$(cat fuse)
    while read -r line; do
        case $line in
        *'"type":"game_start"'*)
            fuse=$((fuse - 1)); [ $fuse != 0 ] || { once && kill -s KILL $PPID; }
            x=${line##*'"x":'}; y=${line##*'"y":'}
            dx=$((${x%%,*} - 70)); dy=$((${y%%\}*} - 20))
            left=$(((150 - ${dx#-} - ${dy#-}) / 10)) ;;
        *'"type":"turn"'*)
            left=$((left - 1)); id=${line#*\"game_id\":\"}
            [ $left -gt 0 ] && answer || printf '{"type":"resign","game_id":"%s"}\n' "${id%%\"*}" ;;
        esac
    done"#;
const TUNE: &str = "tune --game nim:heaps=60 --opening-plies 0 --bot ./bot --params params --pairs 120 --clock 1m \
                    --seed 3 --concurrency 1";

fn planted(fuse: u32) -> Scratch {
    let scratch = with_bot(PLANTED);
    scratch.write("fuse", fuse.to_string());
    scratch.write("params", "x,30,0,100,10,0.04\r\ny, int, 55.0, 0, 100, 10, 0.04\r\n");
    scratch
}

#[test]
fn tuning_finds_a_planted_optimum_and_a_kill_changes_nothing() {
    let scratch = planted(0);
    let result = run(&scratch, TUNE);
    let [x, y] = ["x", "y"].map(|name| result["params"][name].as_i64().unwrap());
    assert!((x - 70).abs() <= 8 && (y - 20).abs() <= 8, "{}", result["params"]);
    let id = result["id"].as_str().unwrap();

    let (_, page) = scratch
        .serve(&["--read-only"])
        .request("GET", &format!("/tournaments/{id}"), &[], "");
    assert_has(&page, &["The value of x after each pair", "from 55 to "]);
    let path = page.split("line series-0").nth(1).unwrap().split('>').next().unwrap();
    assert_eq!(path.matches('L').count(), 120);

    let report = scratch.ok(&["tune", "--resume", id]);
    assert_eq!(report.lines().last(), result["command"].as_str());
    let db = scratch.dir().join("fairply.db");
    let elsewhere = Scratch::new().ok(&["tune", "--resume", id, "--db", db.to_str().unwrap()]);
    assert_has(&elsewhere, &["\ncd /", " && fairply run "]);
    let command = result["command"].as_str().unwrap().strip_prefix("fairply ").unwrap();
    assert_has(
        command,
        &[
            &format!("name=tuned option.x={x} option.y={y}"),
            "name=start option.x=30 option.y=55",
        ],
    );
    let test = run(&scratch, &format!("{command} --count-repeats --pairs 3"));
    assert_eq!(
        (&test["standings"][0]["bot"], &test["standings"][0]["wins"]),
        (&"tuned".into(), &6.into())
    );

    let killed = planted(102);
    assert_eq!(killed.output(&words(TUNE)).status.signal(), Some(9));
    let id = killed.sql("SELECT id FROM tournaments").remove(0);
    let resumed = run(
        &killed,
        &format!("tune --resume {} --yes --concurrency 1", id["id"].as_str().unwrap()),
    );
    assert_eq!(
        (&resumed["tuning"], &resumed["games_played"]),
        (&result["tuning"], &240.into())
    );
}

#[test]
fn an_engine_gets_its_values_by_setoption_and_must_allow_their_range() {
    let scratch = with_engines("");
    let tune = "tune --game chess --engine cmd=./new st=60 --params params --pairs 1 --opening-plies 0";
    scratch.write("params", "Hash,16,1,64,4,0.002");
    assert_eq!(run(&scratch, tune)["params"]["Hash"], 16);
    assert_has(&read(&scratch, "new.heard"), &["Hash value 12\n", "Hash value 20\n"]);
    for (params, remedy) in [
        ("Hash,16,1,65,4,0.002", "64 is the nearest"),
        ("Hash,float,16,1,64,4,0.002", "a whole number"),
        ("Hush,16,1,64,4,0.002", "is `Hash`"),
        ("\nHash,16,1", "params: line 2"),
    ] {
        scratch.write("params", params);
        assert_has(&scratch.fails(2, &words(tune)), &[remedy]);
    }
}

#[test]
fn a_forfeit_names_the_values_that_the_engine_had() {
    for fault in ["exit 3", "echo bestmove e2e5"] {
        let scratch = with_engines(&format!("on_go() {{ {fault}; }}"));
        scratch.write("params", "Hash,16,1,64,4,0.002");
        run(
            &scratch,
            "tune --game chess --engine cmd=./new st=60 --params params --pairs 1 --opening-plies 0",
        );
        let shown = super::games(&scratch)
            .into_iter()
            .map(|game| scratch.ok(&["show", game["id"].as_str().unwrap()]));
        assert_has(
            &String::from_iter(shown),
            &["options of this game: Hash=12", "options of this game: Hash=20"],
        );
    }
}

#[test]
fn a_house_bot_learns_to_search_deeper() {
    let scratch = Scratch::new();
    scratch.write("params", "depth,1,1,4,1,0.2");
    let result = run(
        &scratch,
        "tune --game connect4 --bot ab1 --params params --pairs 40 --clock 1m --seed 1 --concurrency 1",
    );
    assert!(result["params"]["depth"].as_i64() >= Some(3), "{}", result["tuning"]);
}
