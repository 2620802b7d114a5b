//! The files that `fairply new` writes.

use std::fs;

use crate::{
    starters::{in_project, read},
    support::Scratch,
};

#[test]
fn each_starter_has_its_name_and_a_readme_of_three_commands() {
    let scratch = Scratch::new();
    for (kind, flag) in [
        ("python", "--lang=python"),
        ("rust", "--lang=rust"),
        ("javascript", "--lang=javascript"),
        ("cpp", "--lang=cpp"),
        ("java", "--lang=java"),
        ("sokoban", "--sokoban"),
    ] {
        let written = scratch.json(&["new", &format!("bots/{kind}/my bot"), flag]).remove(0);
        let source = scratch.dir().join(written["source"].as_str().unwrap());
        assert_eq!(read(source).matches(r#""my bot""#).count(), 1, "{kind}");
        let commands: Vec<_> = written["commands"]
            .as_array()
            .unwrap()
            .iter()
            .map(|c| c.as_str().unwrap())
            .collect();
        assert_eq!(commands.len(), 3);
        let readme = read(scratch.dir().join("bots").join(kind).join("my bot/README.md"));
        assert!(
            readme.contains(&format!("```sh\n{}\n```", commands.join("\n"))),
            "{readme}"
        );
    }
}

#[test]
fn java_source_is_ascii_whatever_the_name() {
    let scratch = Scratch::new();
    scratch.ok(&["new", "java", "--lang", "java", "--name", "Zoé \"🙂\""]);
    let source = read(scratch.dir().join("java/Bot.java"));
    assert!(source.contains(r#""Zo\u00e9 \"\ud83d\ude42\"""#), "{source}");
    assert!(source.is_ascii() && read(scratch.dir().join("java/Json.java")).is_ascii());
}

#[test]
fn the_solver_is_only_in_python_and_is_no_referee() {
    let scratch = Scratch::new();
    for (flag, remedy) in [("--lang=java", "--lang python"), ("--referee", "--referee")] {
        let stderr = scratch.fails(2, &["new", "ada", "--sokoban", flag]);
        assert!(stderr.contains(remedy), "{stderr}");
    }
    assert_eq!(fs::read_dir(scratch.dir()).unwrap().count(), 0);
    let stdout = scratch.ok(&["new", "ada", "--sokoban", "--lang", "python"]);
    assert!(
        stdout.contains("the solver ada") && stdout.contains("fairply run --game sokoban"),
        "{stdout}"
    );
}

#[test]
fn the_copies_of_the_sdks_are_current_and_stand_alone() {
    let scratch = Scratch::new();
    scratch.ok(&["new", "py", "--lang", "py"]);
    scratch.ok(&["new", "rs", "--lang", "Rust"]);
    for (original, copy) in [
        ("bot-sdk/python/src/fairply", "py/fairply"),
        ("games/src", "rs/sdk/fairply-games/src"),
    ] {
        for file in fs::read_dir(in_project(original))
            .unwrap()
            .map(Result::unwrap)
            .filter(|f| f.path().is_file())
        {
            assert_eq!(read(scratch.dir().join(copy).join(file.file_name())), read(file.path()));
        }
    }
    let sdk = scratch.dir().join("rs/sdk/fairply-sdk");
    let manifest = read(sdk.join("Cargo.toml"));
    assert!(!manifest.contains("workspace"), "{manifest}");
    let games = &manifest.parse::<toml::Table>().unwrap()["dependencies"]["fairply-games"];
    assert!(sdk.join(games["path"].as_str().unwrap()).join("Cargo.toml").is_file());
}

#[test]
fn nothing_is_written_where_something_would_be_lost() {
    let scratch = Scratch::new();
    let readme = scratch.write("README.md", "mine");
    assert!(
        scratch
            .fails(2, &["new", ".", "--lang", "cpp"])
            .contains("README.md is there already")
    );
    assert!(
        scratch
            .fails(2, &["new", "README.md", "--lang", "cpp"])
            .contains("is a file")
    );
    assert!(
        scratch
            .fails(1, &["new", "README.md/bot", "--lang", "cpp"])
            .contains("cannot write")
    );
    assert_eq!(
        (read(&readme).as_str(), fs::read_dir(scratch.dir()).unwrap().count()),
        ("mine", 1)
    );

    fs::rename(readme, scratch.dir().join("notes.txt")).unwrap();
    let name = &scratch.json(&["new", ".", "--lang", "c++"])[0]["name"];
    assert_eq!(name.as_str(), scratch.dir().file_name().unwrap().to_str());
}

#[test]
fn an_unusable_name_or_language_is_refused_with_the_remedy() {
    let scratch = Scratch::new();
    assert!(scratch.fails(2, &["new", "ada@2", "--lang", "js"]).contains("--name"));
    assert!(
        scratch
            .fails(2, &["new", "ada", "--lang", "cobol"])
            .contains("python, rust, javascript, cpp, java")
    );
    assert_eq!(fs::read_dir(scratch.dir()).unwrap().count(), 0);
    scratch.ok(&["new", "ada@2", "--lang", "js", "--name", "ada"]);
}
