//! Copying a database, and putting a copy back.

use std::fs;

use serde_json::json;

use crate::{arbiter::cast::*, support::Scratch};

const GAMES: &str = "SELECT count(*) FROM games";

#[test]
fn a_backup_made_during_play_is_whole_and_can_be_served() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        id,
        mut ada,
        turn,
        bo: _bo,
    } = duel(&served, json!({}));
    ada.send(&resign(&turn));
    ada.expect("game_over");
    assert_eq!(
        scratch.json(&["backup", "week 1.db"]),
        [json!({"file": "week 1.db", "games": 1})]
    );
    let before = std::fs::read(scratch.dir().join("week 1.db")).unwrap();
    assert_says(&scratch.fails(2, &["backup", "week 1.db"]), &["already exists"]);
    assert_says(
        &scratch.fails(1, &["backup", "nowhere/copy.db"]),
        &["nowhere", "folder"],
    );

    let elsewhere = Scratch::new();
    elsewhere.write("fairply.db", before);
    let restored = elsewhere.serve(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&restored, name, 1));
    assert_eq!(restored.finished(&id)["games_played"], 2);
}

/// A folder with `backup.db`, of 2 games, and a database of 42 whose arbiter was killed and so left its log behind.
fn killed_after_a_backup() -> Scratch {
    let (scratch, served) = arbiter(&[]);
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 4));
    served.finished(&served.create(rules(json!({}))));
    scratch.ok(&["backup", "backup.db"]);
    served.finished(&served.create(rules(json!({"pairs": 20}))));
    assert_says(
        &scratch.fails(1, &["restore", "backup.db", "--yes"]),
        &["another arbiter is using it"],
    );
    drop(served);
    assert!(scratch.dir().join("fairply.db-wal").metadata().unwrap().len() > 0);
    scratch
}

#[test]
fn restore_asks_first_and_keeps_the_old_database_whole() {
    let scratch = killed_after_a_backup();
    let backup = fs::read(scratch.dir().join("backup.db")).unwrap();
    assert_says(&scratch.fails(2, &["restore", "backup.db"]), &["--yes"]);
    let restored = scratch.json(&["restore", "backup.db", "--yes"]).remove(0);
    assert_eq!((&restored["games"], count(&scratch, GAMES)), (&json!(2), 2));
    assert_eq!(
        scratch.sql("PRAGMA integrity_check"),
        [json!({"integrity_check": "ok"})]
    );
    assert_eq!(
        scratch
            .json(&["history", "--limit", "0", "--db", text(&restored["kept_as"])])
            .len(),
        42
    );
    assert_eq!(fs::read(scratch.dir().join("backup.db")).unwrap(), backup);
    assert_eq!(list(&scratch.serve(&[]).get("/games")["games"]).len(), 2);
}

#[test]
fn a_backup_that_was_copied_over_the_database_is_refused_before_the_old_log_damages_it() {
    let scratch = killed_after_a_backup();
    let backup = fs::read(scratch.dir().join("backup.db")).unwrap();
    let db = scratch.write("fairply.db", &backup);
    for command in [
        &["standings"][..],
        &["serve", "--listen", "127.0.0.1:0"],
        &["token", "add", "ada"],
    ] {
        assert_says(&scratch.fails(2, command), &["fairply.db-wal", "fairply restore"]);
    }
    assert_eq!(fs::read(db).unwrap(), backup);
    scratch.ok(&["restore", "backup.db", "--yes"]);
    assert_eq!(count(&scratch, GAMES), 2);
}

#[test]
fn restore_changes_nothing_unless_it_is_given_a_sound_backup() {
    let scratch = killed_after_a_backup();
    let backup = fs::read(scratch.dir().join("backup.db")).unwrap();
    scratch.write(
        "notes.txt",
        "These are notes, and they are long enough to be taken for a header of a database.",
    );
    scratch.write("half.db", &backup[..backup.len() / 2]);
    for (file, why) in [
        ("missing.db", "no backup"),
        ("notes.txt", "not a database"),
        ("half.db", "damaged"),
        ("fairply.db", "itself"),
    ] {
        assert_says(&scratch.fails(2, &["restore", file, "--yes"]), &[file, why]);
    }
    assert_eq!(count(&scratch, GAMES), 42);
}

#[cfg(unix)]
#[test]
fn a_copy_is_no_more_open_than_the_database() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = killed_after_a_backup();
    let mode = |name: &str| scratch.dir().join(name).metadata().unwrap().permissions().mode() & 0o777;
    fs::set_permissions(scratch.dir().join("fairply.db"), fs::Permissions::from_mode(0o600)).unwrap();
    scratch.ok(&["backup", "private.db"]);
    scratch.ok(&["restore", "backup.db", "--yes"]);
    assert_eq!([mode("private.db"), mode("fairply.db")], [0o600; 2]);

    let mut masked = std::process::Command::new("sh");
    masked.args([
        "-c",
        r#"umask 077 && "$0" backup masked.db --db backup.db"#,
        env!("CARGO_BIN_EXE_fairply"),
    ]);
    assert!(masked.current_dir(scratch.dir()).output().unwrap().status.success());
    assert_eq!(mode("masked.db"), 0o600);
}

#[cfg(unix)]
#[test]
fn a_database_is_never_a_folder_or_a_pipe() {
    let scratch = killed_after_a_backup();
    fs::create_dir(scratch.dir().join("folder")).unwrap();
    nix::unistd::mkfifo(&scratch.dir().join("pipe"), nix::sys::stat::Mode::S_IRWXU).unwrap();
    for db in ["folder", "pipe"] {
        for command in [
            &["restore", "backup.db", "--yes"][..],
            &["token", "add", "ada"],
            &["history"],
        ] {
            assert_says(
                &scratch.fails(2, &[command, &["--db", db]].concat()),
                &[db, "not a database"],
            );
        }
    }
}

#[cfg(unix)]
#[test]
fn a_read_only_arbiter_follows_a_restore() {
    let scratch = killed_after_a_backup();
    let reader = scratch.serve(&["--read-only"]);
    let games = || list(&reader.get("/games?limit=100")["games"]).len();
    assert_eq!([(); 8].map(|()| games()), [42; 8]);
    scratch.ok(&["restore", "backup.db", "--yes"]);
    assert_eq!([(); 8].map(|()| games()), [2; 8]);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs unshare, from util-linux, to make a small disk"]
fn a_database_on_a_full_disk_can_be_copied_to_another() {
    let scratch = killed_after_a_backup();
    let steps = r#"mkdir small && mount -t tmpfs -o size=2m none small &&
        "$0" run --game nim --bot random --bot ab1 --pairs 2 --clock 1m --db small/full.db >&2 &&
        ! cat /dev/zero >small/filler && "$0" backup rescued.db --db small/full.db"#;
    let mut command = std::process::Command::new("unshare");
    command.args([
        "--map-root-user",
        "--mount",
        "sh",
        "-c",
        steps,
        env!("CARGO_BIN_EXE_fairply"),
    ]);
    let output = command.current_dir(scratch.dir()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!(scratch.json(&["history", "--db", "rescued.db"]).len(), 4);
}

#[test]
fn sql_runs_one_statement_and_writes_no_file() {
    let scratch = killed_after_a_backup();
    let escape = "COMMIT; PRAGMA query_only=OFF; VACUUM INTO 'copy.db'";
    assert_says(&scratch.fails(2, &["sql", escape]), &["one read-only statement"]);
    for statement in ["VACUUM INTO 'copy.db'", "ATTACH 'copy.db' AS copy", "DELETE FROM game"] {
        assert!(!scratch.output(&["sql", statement]).status.success(), "{statement}");
    }
    assert!(!scratch.dir().join("copy.db").exists());
    assert_eq!(count(&scratch, "SELECT count(*) FROM games; -- all of them"), 42);
}
