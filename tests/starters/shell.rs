//! Commands as a user types them, with the `fairply` under test first in `PATH`.

use std::{
    env,
    path::Path,
    process::{Command, Stdio},
};

pub fn command(dir: &Path, line: &str) -> Command {
    let ours = Path::new(env!("CARGO_BIN_EXE_fairply")).parent().unwrap().to_owned();
    let path = env::join_paths(
        [ours]
            .into_iter()
            .chain(env::split_paths(&env::var_os("PATH").unwrap())),
    )
    .unwrap();
    let mut command = Command::new("sh");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("FAIRPLY_")) {
        command.env_remove(name);
    }
    command
        .args(["-c", line])
        .current_dir(dir)
        .stdin(Stdio::null())
        .env("PATH", path);
    // Rust bots share their built dependencies, from run to run too, and are not optimised.
    command.env(
        "CARGO_BUILD_BUILD_DIR",
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("starters"),
    );
    command
        .env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0")
        .env_remove("CARGO_TARGET_DIR");
    command
}

/// The stdout of a command that must succeed.
#[track_caller]
pub fn ok(mut command: Command) -> String {
    let output = command.output().unwrap();
    let stdout = String::from_utf8(output.stdout).unwrap();
    let line = command.get_args().last().unwrap().display();
    assert!(
        output.status.success(),
        "{line}: {}\n{stdout}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    stdout
}

#[track_caller]
pub fn run(dir: &Path, line: &str) -> String {
    ok(command(dir, line))
}

/// The fenced blocks of a Markdown page, each with its language.
pub fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap())
}
