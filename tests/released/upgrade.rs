//! The step from schema 1 to the latest schema.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    time::Duration,
};

use serde_json::{Value, json};
use sqlx::{Connection, SqliteConnection};

use crate::{
    released::database::{FULL, scratch_with_copy},
    support::{Process, Scratch},
};

const VIEWS: [&str; 6] = ["games", "results", "moves", "tournaments", "attempts", "rating_history"];

fn schema(scratch: &Scratch) -> Value {
    scratch.sql("SELECT user_version FROM pragma_user_version")[0]["user_version"].clone()
}

fn rows_of_every_view(scratch: &Scratch) -> Vec<String> {
    let rows = |view| scratch.ok(&["sql", &format!("SELECT * FROM {view} ORDER BY 1, 2, 3, 4, 5"), "--csv"]);
    VIEWS.map(rows).into()
}

/// Stores each game fifty times more, so that the upgrade takes long enough to be interrupted.
async fn multiply_games(scratch: &Scratch) {
    let url = format!("sqlite:{}", scratch.dir().join("fairply.db").display());
    let mut db = SqliteConnection::connect(&url).await.unwrap();
    let copy = "
        WITH RECURSIVE copy (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copy WHERE n < 50)
        INSERT INTO game
        SELECT NULL, n || id, tournament, encounter, pair + 1000 * n, leg, n || pair_id, player0, player1, result, reason,
               truncated, opening_plies, opening_key, repeat, plies, clock, started_at, finished_at, detail, moves,
               times_us, credits_us, infos, log
        FROM game, copy WHERE tournament IN (SELECT seq FROM tournament WHERE status = 'finished')";
    sqlx::raw_sql(copy).execute(&mut db).await.unwrap();
    db.close().await.unwrap();
}

/// Starts an arbiter, and kills it `delay` after it has said that it is upgrading.
fn kill_during_upgrade(scratch: &Scratch, delay: Duration) {
    let mut serve = scratch.command(&["serve", "--listen", "127.0.0.1:0"]);
    let mut arbiter = Process(serve.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(arbiter.0.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().contains("upgrading fairply.db")));
    std::thread::sleep(delay);
}

#[tokio::test]
async fn a_kill_at_any_point_leaves_one_schema_or_the_other_whole() {
    let scratch = scratch_with_copy();
    multiply_games(&scratch).await;
    let released_rows = rows_of_every_view(&scratch);

    let mut kills = 0;
    let mut delay = Duration::ZERO;
    while schema(&scratch) == 1 {
        kill_during_upgrade(&scratch, delay);
        assert_eq!(
            scratch.sql("PRAGMA integrity_check"),
            [json!({"integrity_check": "ok"})]
        );
        assert!(rows_of_every_view(&scratch) == released_rows, "killed after {delay:?}");
        kills += 1;
        delay = delay * 2 + Duration::from_millis(10);
    }
    assert!(kills > 1, "no kill came before the end of the upgrade");
    assert_eq!(schema(&scratch), 2);
    assert_eq!(scratch.serve(&[]).get("/tournaments/swiss")["status"], "finished");
}

#[test]
fn an_upgrade_is_reported_once() {
    let scratch = scratch_with_copy();
    let log = scratch.serve(&[]).log_with("upgraded fairply.db in ");
    assert!(log.contains("to schema 2, which earlier releases cannot open"), "{log}");
    assert!(!scratch.serve(&[]).log().contains("upgrad"));
}

#[test]
fn reading_schema_1_gives_what_the_upgraded_file_gives_and_changes_nothing() {
    let old = scratch_with_copy();
    let upgraded = scratch_with_copy();
    drop(upgraded.serve(&[]));
    assert_eq!(schema(&upgraded), 2);

    let attempt = &old.sql("SELECT id FROM attempts WHERE solved")[0]["id"];
    let commands: [&[&str]; 8] = [
        &["history", "--seats", "any", "--json"],
        &["history", "--limit", "1000"],
        &["history", "--bot", "ada", "--result", "loss", "--seats", "any", "--csv"],
        &["record", "astar"],
        &["show", attempt.as_str().unwrap()],
        &["standings", "swiss"],
        &["standings", "contest"],
        &["ladder", "nim:heaps=3-4", "--all-versions"],
    ];
    for command in commands {
        assert_eq!(old.ok(command), upgraded.ok(command), "{command:?}");
    }
    for player in old.sql("SELECT DISTINCT bot FROM results") {
        let record = ["record", player["bot"].as_str().unwrap(), "--seats", "any", "--csv"];
        assert_eq!(old.ok(&record), upgraded.ok(&record), "{player}");
    }

    old.ok(&["backup", "copy.db"]);
    assert_eq!(
        old.serve(&["--read-only"]).get("/tournaments/swiss")["status"],
        "finished"
    );
    assert!(std::fs::read(old.dir().join("fairply.db")).unwrap() == FULL);
}

#[test]
fn adding_a_token_does_not_upgrade() {
    let scratch = scratch_with_copy();
    scratch.ok(&["token", "add", "ivy"]);
    assert_eq!(schema(&scratch), 1);

    drop(scratch.serve(&[]));
    assert!(scratch.ok(&["token", "list"]).contains("ivy"));
}

#[test]
fn a_read_only_arbiter_follows_an_upgrade() {
    let scratch = scratch_with_copy();
    let reader = scratch.serve(&["--read-only"]);
    let before = reader.get("/games?seats=any&limit=1000");
    drop(scratch.serve(&[]));
    assert_eq!(reader.get("/games?seats=any&limit=1000"), before);
}

#[test]
fn every_column_of_the_views_has_a_declared_type() {
    let scratch = scratch_with_copy();
    drop(scratch.serve(&[]));
    for view in VIEWS {
        for column in scratch.sql(&format!("SELECT name, type FROM pragma_table_info('{view}')")) {
            let declared = column["type"].as_str().unwrap();
            assert!(
                ["INT", "INTEGER", "REAL", "TEXT"].contains(&declared),
                "{view}: {column}"
            );
        }
    }
}

/// Windows does not replace a file that is open.
#[cfg(unix)]
#[test]
fn a_read_only_arbiter_follows_a_restore_of_schema_1_and_its_upgrade() {
    let scratch = Scratch::new();
    drop(scratch.serve(&[]));
    let reader = scratch.serve(&["--read-only"]);
    scratch.write("released.db", FULL);
    scratch.ok(&["restore", "released.db", "--yes"]);
    let restored = reader.get("/games?seats=any&limit=1000");
    drop(scratch.serve(&[]));
    assert_eq!(reader.get("/games?seats=any&limit=1000"), restored);
}

#[tokio::test]
async fn a_game_that_the_release_adds_during_a_read_is_not_taken_for_an_attempt() {
    let scratch = scratch_with_copy();
    let url = format!("sqlite:{}", scratch.dir().join("fairply.db").display());
    let mut reader = SqliteConnection::connect(&url).await.unwrap();
    let views = include_str!("../../migrations/read_schema_1.sql");
    sqlx::raw_sql(views).execute(&mut reader).await.unwrap();
    multiply_games(&scratch).await;

    let shared_numbers = sqlx::query_scalar::<_, i64>("SELECT count(*) - count(DISTINCT seq) FROM game");
    assert_eq!(shared_numbers.fetch_one(&mut reader).await.unwrap(), 0);
}
