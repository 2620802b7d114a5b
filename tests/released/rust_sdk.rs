//! The program in `rust_bot/` plays against today's arbiter, with today's SDK and with the released one.

use std::{
    env::consts::EXE_SUFFIX,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use fairply_sdk::ErrorKind;

use crate::{
    released::{
        archive::{self, run_tool},
        rust_bot, sdk_games,
    },
    support::{Process, Scratch, eventually},
};

const MANIFEST: &str = r#"
[package]
name = "veteran"
edition = "2024"

[dependencies]
fairply-sdk.workspace = true
serde_json.workspace = true
"#;

const MAIN: &str = r#"
mod rust_bot;

fn main() -> Result<(), fairply_sdk::Error> {
    rust_bot::check_api();
    rust_bot::client().run()
}
"#;

#[test]
fn the_released_api_gives_the_same_values() {
    rust_bot::check_api();
}

#[test]
fn a_released_program_plays_with_todays_sdk() {
    let scratch = Scratch::new();
    let token = sdk_games::add_token(&scratch);
    let arbiter = scratch.serve(&[]);
    let refusal = rust_bot::client()
        .server(&arbiter.url)
        .token("wrong")
        .run()
        .unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::Refused);

    let client = rust_bot::client().server(&arbiter.url).token(token);
    let leave = client.leave_handle();
    let playing = std::thread::spawn(|| client.run());
    sdk_games::play_connected(&scratch, &arbiter);
    leave.leave();
    eventually("the client to leave", || playing.is_finished().then_some(()));
    playing.join().unwrap().unwrap();
}

#[test]
#[ignore = "needs tar, a second build and the package registry"]
fn the_released_sdk_plays_connected_and_launched() {
    let sources = Scratch::new();
    let program = build_with_released_sdk(&archive::unpack(&sources));

    let scratch = Scratch::new();
    let token = sdk_games::add_token(&scratch);
    let arbiter = scratch.serve(&[]);
    let mut bot = Command::new(&program);
    sdk_games::direct_to(&arbiter, &token, &mut bot);
    let _bot = Process(bot.spawn().unwrap());
    sdk_games::play_connected(&scratch, &arbiter);

    sdk_games::play_launched(&Scratch::new(), &shell_words::quote(program.to_str().unwrap()));
}

/// Adds the program to the unpacked workspace at `root`, in place of the crates that the archive leaves out.
fn build_with_released_sdk(root: &Path) -> PathBuf {
    let mut manifest: toml::Table = fs::read_to_string(root.join("Cargo.toml")).unwrap().parse().unwrap();
    manifest.retain(|name, _| name == "workspace");
    manifest["workspace"]["members"] = vec!["veteran"].into();
    fs::write(root.join("Cargo.toml"), manifest.to_string()).unwrap();

    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let module = root.join("veteran/src/rust_bot");
    fs::create_dir_all(&module).unwrap();
    fs::write(root.join("veteran/Cargo.toml"), MANIFEST).unwrap();
    fs::write(root.join("veteran/src/main.rs"), MAIN).unwrap();
    for file in fs::read_dir(project.join("tests/released/rust_bot"))
        .unwrap()
        .map(Result::unwrap)
    {
        fs::copy(file.path(), module.join(file.file_name())).unwrap();
    }

    // The versions, the profile and the folder are those of the starters' tests, so dependencies are built once.
    fs::copy(project.join("Cargo.lock"), root.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new("cargo");
    cargo
        .args(["build", "--release"])
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    cargo.env(
        "CARGO_BUILD_BUILD_DIR",
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("starters"),
    );
    cargo.env("CARGO_TARGET_DIR", root.join("target"));
    run_tool(&mut cargo, root);
    root.join(format!("target/release/veteran{EXE_SUFFIX}"))
}
