//! A mistake gets one clear message with its remedy, and harms no file.

use std::{collections::BTreeMap, net::TcpListener};

use crate::{arbiter::cast::*, support::Scratch};

const SERVE: &[&str] = &["serve", "--listen", "127.0.0.1:0"];
const READERS: [&[&str]; 10] = [
    &["standings"],
    &["ladder", "nim"],
    &["ratings", "nim"],
    &["record", "ada"],
    &["history"],
    &["show", "abc"],
    &["sql", "SELECT 1"],
    &["backup", "copy.db"],
    &["token", "list"],
    &["token", "revoke", "ada"],
];
const WRITERS: [&[&str]; 2] = [SERVE, &["token", "add", "ada"]];

/// Every file in the folder but SQLite's own side files.
fn files(scratch: &Scratch) -> BTreeMap<String, Vec<u8>> {
    let entries = std::fs::read_dir(scratch.dir()).unwrap().map(Result::unwrap);
    let named = entries.map(|entry| {
        (
            entry.file_name().into_string().unwrap(),
            std::fs::read(entry.path()).unwrap(),
        )
    });
    named
        .filter(|(name, _)| !name.ends_with("-wal") && !name.ends_with("-shm"))
        .collect()
}

#[track_caller]
fn assert_harmless(scratch: &Scratch, status: i32, command: &[&str], parts: &[&str]) {
    let before = files(scratch);
    let said = scratch.fails(status, command);
    assert_says(&said, parts);
    assert_eq!(said.matches("error:").count(), 1, "{said}");
    assert!(files(scratch) == before, "{command:?} changed a file");
}

#[test]
fn a_missing_database_is_never_created_by_reading() {
    let scratch = Scratch::new();
    for command in READERS {
        assert_harmless(&scratch, 2, command, &["no database at fairply.db", "--db"]);
    }
    assert_harmless(&scratch, 2, &[SERVE, &["--read-only"]].concat(), &["no database"]);
    assert_harmless(&scratch, 2, &[SERVE, &["--db", "nowhere/x.db"]].concat(), &["folder"]);
}

#[test]
fn a_file_that_is_not_our_database_is_left_alone() {
    let scratch = Scratch::new();
    scratch.write(
        "notes.db",
        "These are my notes, and they are long enough to fill a header. ".repeat(9),
    );
    drop(Outsider::run(&scratch, "other.db", "CREATE TABLE recipes (name)"));
    scratch.ok(&["token", "add", "bo", "--db", "newer.db"]);
    drop(Outsider::run(&scratch, "newer.db", "PRAGMA user_version = 999"));
    for (file, parts) in [
        ("notes.db", ["not a database", "--db"]),
        ("other.db", ["another program's", "--db"]),
        ("newer.db", ["newer", "upgrade"]),
    ] {
        for command in [READERS[0], READERS[6], READERS[9]].into_iter().chain(WRITERS) {
            assert_harmless(
                &scratch,
                2,
                &[command, &["--db", file]].concat(),
                &[file, parts[0], parts[1]],
            );
        }
    }
}

#[test]
fn a_database_has_one_arbiter_at_a_time() {
    let (scratch, served) = arbiter(&[]);
    assert_says(&scratch.fails(1, SERVE), &["another arbiter", "--db"]);
    served.create(rules(serde_json::json!({})));
    assert_eq!(
        list(&scratch.serve(&["--read-only"]).get("/tournaments")["tournaments"]).len(),
        1
    );
}

#[test]
fn a_database_that_another_program_holds_is_reported() {
    let scratch = Scratch::new();
    scratch.ok(&["token", "add", "bo"]);
    let _lock = Outsider::run(
        &scratch,
        "fairply.db",
        "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE",
    );
    // Together, as each first waits some seconds for the lock.
    std::thread::scope(|scope| {
        for command in [READERS[0], WRITERS[0], WRITERS[1]] {
            scope.spawn(|| assert_says(&scratch.fails(1, command), &["fairply.db is locked", "close it"]));
        }
    });
}

#[test]
fn a_port_in_use_or_without_an_arbiter_is_named() {
    let scratch = Scratch::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    assert_harmless(
        &scratch,
        1,
        &["serve", "--listen", &address],
        &[&address, "in use", "--listen"],
    );
    // The port stays ours, so that no other program can be given it. Whatever connects is hung up on.
    std::thread::spawn(move || taken.incoming().for_each(drop));
    for command in [&["tournament", "list"][..], &["history"], &["ladder", "nim"]] {
        assert_harmless(
            &scratch,
            1,
            &[command, &["--server", &address]].concat(),
            &[&address, "fairply serve"],
        );
    }
}

#[test]
fn a_mistyped_game_option_bot_or_clock_is_named_with_what_is_allowed() {
    let scratch = Scratch::new();
    for (flags, parts) in [
        (["--ladder", "conect4"], ["conect4", "connect4"]),
        (["--ladder", "nim:heap=3"], ["heap", "misere"]),
        (["--closes-at", "2027-03-31"], ["2027-03-31", "time"]),
        (["--house", "alphabeta:dept=3"], ["dept", "depth"]),
        (["--house", "ramdom"], ["ramdom", "random"]),
        (["--clock", "150"], ["150", "150ms"]),
        (["--limit", "slot=1"], ["slot", "message_size"]),
        (["--tls-cert", "cert.pem"], ["--tls-cert", "--tls-key"]),
    ] {
        assert_harmless(&scratch, 2, &[SERVE, &flags].concat(), &parts);
    }
    let served = scratch.serve(&[]);
    let new = ["tournament", "new", "--server", &served.url, "--bot", "a", "--bot", "b"];
    assert_says(
        &scratch.fails(2, &[&new[..], &["--game", "conect4"]].concat()),
        &["conect4", "connect4"],
    );
    assert_says(
        &scratch.fails(2, &[&new[..], &["--game", "nim", "--clock", "fast"]].concat()),
        &["fast", "150ms"],
    );
    assert_says(
        &scratch.fails(2, &["history", "--reason", "late"]),
        &["late", "timeout"],
    );
    assert_says(&scratch.fails(1, &["ladder", "nim"]), &["serve --ladder nim"]);
}
