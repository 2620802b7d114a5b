//! `fairply new --referee`, and the starter bots in a referee's game.

use crate::{
    starters::{in_project, read, shell},
    support::Scratch,
};

#[test]
fn the_game_is_named_after_its_folder() {
    let scratch = Scratch::new();
    let written = scratch.json(&["new", "My Game (2)", "--referee"]).remove(0);
    assert_eq!(
        (&written["name"], &written["source"]),
        (&"my-game-2".into(), &"My Game (2)/referee.py".into())
    );
    assert!(read(scratch.dir().join("My Game (2)/referee.py")).contains(r#"name = "my-game-2""#));
    let stdout = scratch.ok(&["new", "js", "--referee", "--lang", "js", "--name", "Duel"]);
    assert!(
        stdout.contains("the referee of duel") && stdout.contains(r#"check --referee "node referee.mjs""#),
        "{stdout}"
    );
}

#[test]
fn a_name_or_a_language_that_cannot_work_is_refused() {
    let scratch = Scratch::new();
    for (args, remedy) in [
        (&["nim"][..], "--name my-nim"),
        (&["将棋"], "give a --name"),
        (&["x", "--name", "two words"], "give a --name"),
        (&["x", "--lang", "rust"], "--lang python"),
    ] {
        let stderr = scratch.fails(2, &[&["new", "--referee"], args].concat());
        assert!(stderr.contains(remedy), "{stderr}");
    }
    assert_eq!(std::fs::read_dir(scratch.dir()).unwrap().count(), 0);
}

#[test]
#[ignore = "needs python3 and Node.js"]
fn the_commands_of_each_starter_referee_work() {
    let scratch = Scratch::new();
    for lang in ["python", "javascript"] {
        scratch.ok(&["new", lang, "--referee", "--lang", lang]);
        let dir = scratch.dir().join(lang);
        let readme = read(dir.join("README.md"));
        let lines = shell::blocks(&readme).flat_map(|block| block.1.lines());
        let output: String = lines.map(|line| shell::run(&dir, line)).collect();
        for part in ["steps passed", "your move", "finished, 20 games"] {
            assert!(output.contains(part), "{output}");
        }
    }
}

#[test]
#[ignore = "needs python3, Node.js, a C++ compiler and the package registry"]
fn the_starter_bots_play_the_example_games() {
    let scratch = Scratch::new();
    for lang in ["python", "rust", "javascript", "cpp"] {
        scratch.ok(&["new", lang, "--lang", lang]);
    }
    shell::run(&scratch.dir().join("rust"), "cargo build --release");
    shell::run(&scratch.dir().join("cpp"), "c++ -std=c++17 -o bot bot.cpp");
    for bot in [
        "python3 python/bot.py",
        "rust/target/release/bot",
        "node javascript/bot.mjs",
        "cpp/bot",
    ] {
        for example in ["kuhn", "snakes", "yacht"] {
            let mut play = shell::command(
                scratch.dir(),
                r#"fairply play --referee "python3 -B '$GAME'" "$BOT" --clock 1m --json"#,
            );
            play.env("PYTHONPATH", in_project("bot-sdk/python/src"));
            play.env("GAME", in_project(&format!("examples/referees/{example}.py")));
            play.env("BOT", bot);
            let game = shell::ok(play);
            assert!(game.contains(r#""reason":"normal""#), "{bot} in {example}: {game}");
        }
    }
}
