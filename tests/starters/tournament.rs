//! Every way of writing a bot, in one tournament, and the starter solver in a contest.

use std::{fs, path::Path};

use serde_json::json;

use crate::{
    starters::{in_project, read, shell},
    support::{Process, Scratch, eventually},
};

/// Each starter's language, and the BOT that it becomes.
const STARTERS: [(&str, &str); 5] = [
    ("python", "'python3 bot.py'"),
    ("rust", "target/release/bot"),
    ("javascript", "'node bot.mjs'"),
    ("cpp", "./bot"),
    ("java", "'java -cp classes Bot'"),
];

/// It has to survive as a literal in each language, and in every bot's reading of its opponent's name.
fn odd_name(lang: &str) -> String {
    format!("{lang} \"\\u0041\" {{é}} 将🙂\u{2028}${{x}}")
}

/// Runs the commands of the README in `dir`, and gives their output.
fn run_the_readme(dir: &Path) -> String {
    let readme = read(dir.join("README.md"));
    let lines = shell::blocks(&readme).flat_map(|block| block.1.lines());
    lines.map(|line| shell::run(dir, line)).collect()
}

/// Makes a starter, and runs the commands of its README.
fn follow_the_readme(scratch: &Scratch, lang: &str) {
    scratch.ok(&["new", lang, "--lang", lang, "--name", &odd_name(lang)]);
    let output = run_the_readme(&scratch.dir().join(lang));
    assert!(
        output.contains("steps passed") && output.contains("finished, 20 games"),
        "{output}"
    );
}

/// Builds the SDK's example as a crate of its own, which depends on the SDK in this checkout.
fn build_outside_crate(dir: &Path) {
    fs::create_dir_all(dir.join("src")).unwrap();
    let sdk = toml::Value::from(in_project("bot-sdk").to_str().unwrap());
    let manifest = format!("[package]\nname = 'outside'\nedition = '2024'\n[dependencies]\nfairply-sdk.path = {sdk}\n");
    fs::write(dir.join("Cargo.toml"), manifest + "[workspace]\n").unwrap();
    fs::copy(in_project("bot-sdk/examples/greedy.rs"), dir.join("src/main.rs")).unwrap();
    fs::copy(in_project("Cargo.lock"), dir.join("Cargo.lock")).unwrap();
    shell::run(dir, "cargo build --release");
}

/// Installs the Python SDK with pip, beside a bot that uses it.
fn install_python_bot(dir: &Path) {
    fs::create_dir(dir).unwrap();
    fs::write(
        dir.join("bot.py"),
        "import fairply\nfairply.run(lambda turn: turn.legal[0], 'socket', slots=2)",
    )
    .unwrap();
    let mut install = shell::command(dir, r#"python3 -m pip install --no-compile --target . "$SDK""#);
    install.env("SDK", in_project("bot-sdk/python"));
    shell::ok(install);
}

#[test]
#[ignore = "needs Python with pip, Node.js, a C++ compiler, a JDK and the package registries"]
fn the_starters_and_both_sdks_finish_a_tournament_without_a_forfeit() {
    let scratch = Scratch::new();
    std::thread::scope(|scope| {
        scope.spawn(|| install_python_bot(&scratch.dir().join("socket")));
        scope.spawn(|| build_outside_crate(&scratch.dir().join("outside")));
        for (lang, _) in STARTERS {
            scope.spawn(|| follow_the_readme(&scratch, lang));
        }
    });

    let arbiter = scratch.serve(&[]);
    let carried = STARTERS.map(|(lang, bot)| (lang, format!("fairply bot {bot}")));
    let direct = [
        ("socket", "python3 bot.py".to_owned()),
        ("outside", "target/release/outside".to_owned()),
    ];
    let connect = |(folder, line): (&str, String)| {
        let mut command = shell::command(&scratch.dir().join(folder), &format!("exec {line}"));
        Process(command.env("FAIRPLY_SERVER", &arbiter.url).spawn().unwrap())
    };
    let _bots: Vec<_> = carried.into_iter().chain(direct).map(connect).collect();
    eventually("seven bots", || {
        (arbiter.get("/bots")["bots"].as_array().unwrap().len() == 7).then_some(())
    });

    let names = STARTERS
        .map(|(lang, _)| odd_name(lang) + "@1")
        .into_iter()
        .chain(["socket".into(), "greedy".into()]);
    let id = arbiter.create(json!({"game": "connect4", "bots": names.collect::<Vec<_>>(), "pairs": 2, "clock": "30s"}));
    let tournament = arbiter.finished(&id);
    let standings = tournament["standings"].as_array().unwrap();
    assert_eq!(standings.len(), 7);
    assert!(
        standings.iter().all(|row| row["games"] == 24 && row["forfeits"] == 0),
        "{tournament}"
    );
    assert_eq!(
        scratch.sql("select distinct reason from games"),
        [json!({"reason": "normal"})]
    );
    // The moves of an opening have no time. Only the two bots that are not starters send no note.
    let without_info = scratch.sql(
        "select distinct bot from results join moves using (game_id, seat) \
         where time_ms is not null and info ->> 'note' is null order by bot",
    );
    assert_eq!(without_info, [json!({"bot": "greedy"}), json!({"bot": "socket"})]);
}

#[test]
#[ignore = "needs Python"]
fn the_starter_solver_solves_small_levels_and_gives_a_large_one_up_in_time() {
    let scratch = Scratch::new();
    scratch.ok(&["new", ".", "--sokoban", "--name", "ada"]);
    let output = run_the_readme(scratch.dir());
    assert!(
        output.contains("steps passed") && output.contains("finished, 12 attempts"),
        "{output}"
    );
    let solutions = scratch.sql(
        "select distinct info ->> 'nodes' > 0 as has_info from attempts join all_moves on game_id = id \
         where bot = 'ada@1' and solved",
    );
    assert_eq!(solutions, [json!({"has_info": 1})]);

    // With -S, Python sees no installed package.
    let mut contest = shell::command(
        scratch.dir(),
        r#"fairply run --game sokoban --bot "python3 -S bot.py" --levels "$LEVELS" --level 3 --clock 1s"#,
    );
    contest.env("LEVELS", in_project("levels/examples.xsb"));
    shell::ok(contest);
    assert_eq!(
        scratch.sql("select reason from attempts where title = 'Warehouse'"),
        [json!({"reason": "resign"})]
    );
}
