//! A released Python bot plays against today's arbiter, with the released SDK and with today's.

use std::{path::Path, process::Command};

use crate::{
    released::{
        archive::{self, run_tool},
        sdk_games,
    },
    support::{Process, Scratch},
};

/// Puts the bot in `scratch`, beside a copy of the package `fairply` from the project at `root`.
fn install_bot(scratch: &Scratch, root: &Path) {
    scratch.write("bot.py", include_str!("inputs/bot.py"));
    let copy = "import shutil, sys; shutil.copytree(sys.argv[1], 'fairply')";
    run_tool(
        Command::new("python3")
            .args(["-c", copy])
            .arg(root.join("bot-sdk/python/src/fairply")),
        scratch.dir(),
    );
}

#[test]
#[ignore = "needs tar, Python with pip, and the package registry"]
fn the_released_sdk_plays_over_a_websocket() {
    let scratch = Scratch::new();
    install_bot(&scratch, &archive::unpack(&scratch));
    let pip = [
        "-m",
        "pip",
        "install",
        "--no-compile",
        "--target",
        ".",
        "websockets>=15",
    ];
    run_tool(Command::new("python3").args(pip), scratch.dir());

    let token = sdk_games::add_token(&scratch);
    let arbiter = scratch.serve(&[]);
    let mut bot = Command::new("python3");
    bot.arg("bot.py").current_dir(scratch.dir());
    sdk_games::direct_to(&arbiter, &token, &mut bot);
    let _bot = Process(bot.spawn().unwrap());
    sdk_games::play_connected(&scratch, &arbiter);
}

#[test]
#[ignore = "needs tar and Python"]
fn the_released_sdk_plays_as_a_launched_program() {
    let scratch = Scratch::new();
    install_bot(&scratch, &archive::unpack(&scratch));
    sdk_games::play_launched(&scratch, "python3 bot.py");
}

#[test]
#[ignore = "needs Python"]
fn a_released_bot_plays_with_todays_sdk() {
    let scratch = Scratch::new();
    install_bot(&scratch, Path::new(env!("CARGO_MANIFEST_DIR")));
    sdk_games::play_launched(&scratch, "python3 bot.py");
}
