//! Bots written as shell scripts, and the traces that they leave.

use std::{fs, os::unix::fs::PermissionsExt};

use nix::{sys::signal::kill, unistd::Pid};

use crate::support::{Process, Scratch, eventually};

/// Writes an executable bot from the parts in `bot.sh` and `body`.
pub fn script(scratch: &Scratch, path: &str, body: &str) {
    fs::create_dir_all(scratch.dir().join(path).parent().unwrap()).unwrap();
    let path = scratch.write(path, format!("#!/bin/sh\n{}\n{body}\n", include_str!("bot.sh")));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// A scratch folder that holds the one program `./bot`.
pub fn with_bot(body: &str) -> Scratch {
    let scratch = Scratch::new();
    script(&scratch, "bot", body);
    scratch
}

/// The lines of a file that scripts append to.
pub fn lines(scratch: &Scratch, name: &str) -> Vec<String> {
    fs::read_to_string(scratch.dir().join(name))
        .unwrap_or_default()
        .lines()
        .map(str::to_owned)
        .collect()
}

pub fn wait_for_lines(scratch: &Scratch, name: &str, count: usize) {
    eventually(name, || (lines(scratch, name).len() >= count).then_some(()));
}

/// The ids of the children of `parent`, where the system lists them.
pub fn children(parent: &Process) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{}/task", parent.0.id()))
        .into_iter()
        .flatten()
        .flatten();
    let lists = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
    lists
        .collect::<Vec<_>>()
        .join(" ")
        .split_whitespace()
        .map(str::to_owned)
        .collect()
}

/// Waits until none of `pids` runs. One that nobody has reaped yet is gone all the same.
pub fn wait_until_gone(pids: &[String]) {
    assert!(!pids.is_empty());
    for pid in pids {
        let zombie = || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "));
        let gone = || kill(Pid::from_raw(pid.parse().unwrap()), None).is_err() || zombie();
        eventually(&format!("process {pid} to end"), || gone().then_some(()));
    }
}
