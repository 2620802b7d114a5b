//! A database in a folder that several users share.

use std::{
    fs::{self, Permissions},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    process::Command,
};

use serde_json::json;

use crate::{
    arbiter::cast::*,
    support::{Scratch, Served},
};

const OWNER: u32 = 64_001;
const READER: u32 = 64_002;
const RUN: [&str; 11] = [
    "run", "--game", "nim", "--bot", "random", "--bot", "ab1", "--pairs", "1", "--clock", "1m",
];

/// A folder in which anyone may write, with a copy of the binary that anyone may run, and a database of the owner's.
fn shared_folder() -> Scratch {
    let scratch = Scratch::new();
    fs::set_permissions(scratch.dir(), Permissions::from_mode(0o1777)).unwrap();
    // Another process copies it, since a file that this one has open for writing could not be run by its threads.
    assert!(
        Command::new("cp")
            .arg(env!("CARGO_BIN_EXE_fairply"))
            .arg(scratch.dir())
            .status()
            .unwrap()
            .success()
    );
    succeeds(&scratch, OWNER, &RUN);
    scratch
}

fn command(scratch: &Scratch, user: u32, args: &[&str]) -> Command {
    let mut command = Command::new(scratch.dir().join("fairply"));
    command
        .args(args)
        .current_dir(scratch.dir())
        .env_clear()
        .uid(user)
        .gid(user);
    command
}

#[track_caller]
fn succeeds(scratch: &Scratch, user: u32, args: &[&str]) {
    let output = command(scratch, user, args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
#[ignore = "needs root, to act as other users"]
fn as_root_a_reader_leaves_nothing_behind_that_locks_the_owner_out() {
    let scratch = shared_folder();
    succeeds(&scratch, READER, &["standings"]);
    let refused = command(&scratch, READER, &["token", "add", "ada"]).output().unwrap();
    assert_says(&String::from_utf8_lossy(&refused.stderr), &["as its owner"]);
    succeeds(&scratch, OWNER, &RUN);
    assert_eq!(count(&scratch, "SELECT count(*) FROM games"), 4);
}

#[test]
#[ignore = "needs root, to act as other users"]
fn as_root_a_side_file_that_another_program_left_behind_is_named() {
    let scratch = shared_folder();
    for name in ["fairply.db-wal", "fairply.db-shm"] {
        std::os::unix::fs::chown(scratch.write(name, ""), Some(READER), Some(READER)).unwrap();
    }
    let output = command(&scratch, OWNER, &RUN).output().unwrap();
    assert_says(
        &String::from_utf8_lossy(&output.stderr),
        &["fairply.db-wal", "another user"],
    );
}

#[test]
#[ignore = "needs root, to act as other users"]
fn as_root_a_read_only_arbiter_of_another_users_follows_a_writer_that_starts_later() {
    let scratch = shared_folder();
    let serve = ["serve", "--listen", "127.0.0.1:0"];
    let reader = Served::start(
        &scratch,
        command(&scratch, READER, &[&serve[..], &["--read-only"]].concat()),
    );
    let games = || list(&reader.get("/games")["games"]).len();
    assert_eq!(games(), 2);
    succeeds(&scratch, OWNER, &RUN);
    assert_eq!(games(), 4);

    let writer = Served::start(&scratch, command(&scratch, OWNER, &serve));
    let _bots = ["ada", "bo"].map(|name| regular(&writer, name, 1));
    writer.finished(&writer.create(rules(json!({}))));
    assert_eq!(games(), 6);
}

#[test]
#[ignore = "needs root, to act as other users"]
fn as_root_a_database_that_root_restores_stays_its_owners() {
    let scratch = shared_folder();
    scratch.ok(&["backup", "backup.db"]);
    fs::remove_file(scratch.dir().join("fairply.db.lock")).unwrap();
    scratch.ok(&["restore", "backup.db", "--yes"]);
    succeeds(&scratch, OWNER, &RUN);
}
