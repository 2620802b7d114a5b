//! Games of one's own: real referee programs under `run` and `serve`.

mod examples;
mod faults;
mod forfeits;
mod hidden;
mod resume;
mod served;

use std::process::Command;

use crate::support::Scratch;

/// A referee of one move, in which seat 0 wins with `high`. A test's script follows, and may redefine the hooks.
const SH_REFEREE: &str = include_str!("referee.sh");

/// A folder with `referee.sh`, which ends in `script`.
fn with_referee(script: &str) -> Scratch {
    let scratch = Scratch::new();
    write_referee(&scratch, script);
    scratch
}

fn write_referee(scratch: &Scratch, script: &str) {
    scratch.write("referee.sh", format!("{SH_REFEREE}\n{script}\n"));
}

/// The command line that runs a Python file of the project with the project's SDK.
fn python(path: &str) -> String {
    let root = env!("CARGO_MANIFEST_DIR");
    let sdk = format!("PYTHONPATH={root}/bot-sdk/python/src");
    shell_words::join([
        "env",
        &sdk,
        "PYTHONDONTWRITEBYTECODE=1",
        "python3",
        &format!("{root}/{path}"),
    ])
}

fn example(name: &str) -> String {
    python(&format!("examples/referees/{name}.py"))
}

/// `fairply run` with the words of `flags`, on a clock that nobody can lose on.
fn run_args<'a>(referee: &'a str, flags: &'a str, bots: &[&'a str]) -> Vec<&'a str> {
    let start = ["run", "--referee", referee, "--clock", "1m"].into_iter();
    let bots = bots.iter().flat_map(|bot| ["--bot", bot]);
    start.chain(flags.split_whitespace()).chain(bots).collect()
}

fn stderr_of(mut command: Command) -> String {
    String::from_utf8(command.output().unwrap().stderr).unwrap()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from:\n{text}");
    }
}
