//! Handing in to an arbiter, and who may see what of it.

use std::fs;

use serde_json::json;
use sha2::{Digest, Sha256};

use super::class::*;
use crate::{
    arbiter::cast::*,
    support::{Client, eventually, hello},
};

/// An arbiter that stores uploads and runs none, so that it needs no sandbox.
const NO_WORKER: [&str; 3] = ["--submissions", "--cores", "0"];
const UPLOAD: &str = "/submissions?filename=bot.py";

#[test]
fn an_upload_is_kept_as_it_came_under_the_next_version_of_its_token() {
    let class = Class::start(&[&NO_WORKER]);
    for (version, source) in [(1, "first"), (2, "second")] {
        let (status, stored) = class.served.api("POST", UPLOAD, class.token("ada"), source);
        assert_eq!(status, 201, "{stored}");
        let sha256 = String::from_iter(Sha256::digest(source).iter().map(|byte| format!("{byte:02x}")));
        let bot = format!("ada@{version}");
        assert_has(&stored, json!({"bot": bot, "sha256": sha256, "status": "queued"}));
    }

    class.scratch.ok(&["backup", "backup.db"]);
    class
        .scratch
        .ok(&["submissions", "--db", "backup.db", "--export", "out"]);
    let exported = |name| fs::read_to_string(class.scratch.dir().join("out").join(name)).unwrap();
    assert_eq!([exported("ada@1.py"), exported("ada@2.py")], ["first", "second"]);
    let rows = class.scratch.sql("SELECT bot, size FROM submissions ORDER BY version");
    assert_eq!(column(&rows, "size"), json!([5, 6]));
}

#[test]
fn size_and_rate_have_limits() {
    let limits = ["--limit", "submission_size=1KiB", "--limit", "versions_per_day=2"];
    let class = Class::start(&[&NO_WORKER, &limits]);
    let upload = |name, size| class.served.api("POST", UPLOAD, class.token(name), &"#".repeat(size));
    let (status, refusal) = upload("ada", 1025);
    assert_eq!(status, 413);
    assert_says(&refusal.to_string(), &["submission_size"]);
    assert_eq!([1024, 1, 1].map(|size| upload("ada", size).0), [201, 201, 429]);
    assert_eq!(upload("bo", 1).0, 201);
}

#[test]
fn uploads_that_never_end_hold_up_only_their_own_name() {
    let class = Class::start(&[&NO_WORKER, &["--limit", "upload_timeout=10m"]]);
    let _stuck = Vec::from_iter((0..20).map(|_| class.begin_upload("ada", 100)));
    let upload = |name| class.served.api("POST", UPLOAD, class.token(name), "source").0;
    eventually("the refusal", || (upload("ada") == 429).then_some(()));
    assert_eq!(upload("bo"), 201);
}

#[test]
fn an_arbiter_without_the_flag_names_it() {
    let class = Class::start(&[]);
    let refusal = class.scratch.fails(1, &class.by("ada", &["submit", "good"]));
    assert_says(&refusal, &["--submissions"]);
}

#[test]
fn a_workers_token_does_nothing_else() {
    let class = Class::start(&[&NO_WORKER, &["--require-tokens"]]);
    class.served.api("POST", UPLOAD, class.token("ada"), "source");
    let token = class.token("node");
    for (method, path, body) in [
        ("POST", UPLOAD, "source"),
        ("GET", "/submissions", ""),
        ("GET", "/submissions/ada@1/archive", ""),
        ("POST", "/tournaments", "{}"),
    ] {
        assert_eq!(class.served.api(method, path, token, body).0, 401, "{path}");
    }
    let mut client = Client::connect(class.served.authority());
    client.send(&with(hello("node", 1), json!({"token": token})));
    assert_refused(&mut client, "unauthorized", &[]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_students_token_starts_no_worker() {
    let class = Class::start(&[&NO_WORKER]);
    let refusal = class.scratch.fails(1, &class.by("ada", &["worker"]));
    assert_says(&refusal, &["--worker"]);
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_last_good_version_plays_on_until_another_is_ready() {
    let class = Class::start(&[&LADDER, &["--submissions", "--house", "random"]]);
    assert_has(&class.submit("ada", "good"), json!({"bot": "ada@1", "status": "ready"}));
    let build = "build = 'echo the compiler complains; false'";
    hand_in(&class.scratch, "unbuilt", "hello; play", build);
    let body = "on_turn() { echo the program complains >&2; exit 1; }; hello; play";
    hand_in(&class.scratch, "crashing", body, "");
    for (path, words) in [
        ("unbuilt", "the compiler complains"),
        ("crashing", "the program complains"),
    ] {
        let output = class.scratch.output(&class.by("ada", &["submit", path]));
        assert_eq!(output.status.code(), Some(1));
        assert_says(&String::from_utf8_lossy(&output.stdout), &[words]);
    }

    class.submit("bo", "good");
    await_page(&class.served, "/games?bot=bo@1", |page| {
        page.to_string().contains("ada@1")
    });
    assert_eq!(class.submit("ada", "good")["bot"], "ada@4");
    class.await_games("ada@4", 2);
    let failed = "SELECT count(*) FROM games WHERE bot0 IN ('ada@2', 'ada@3') OR reason != 'normal'";
    assert_eq!(count(&class.scratch, failed), 0);
}

#[test]
#[ignore = "needs bubblewrap"]
fn one_student_cannot_read_anothers_archive_or_log() {
    let class = Class::start(&[&LADDER, &["--submissions", "--house", "ab1"]]);
    let body = r#"on_turn() { answer; }; hello; while read -r line; do case $line in
        *'"opponent":"ab1"'*) echo PRIVATE crash >&2; exit 1 ;; *'"type":"turn"'*) answer ;; esac; done"#;
    hand_in(&class.scratch, "own", body, "build = 'echo PRIVATE build'");
    let id = class.submit("ada", "own")["id"].clone();
    // The opponent may win a game with its first move, before the crash is reported.
    let crashes = "/games?bot=ada@1&reason=crash";
    await_page(&class.served, crashes, |page| page["games"][0].is_object());
    let game = class.served.get(crashes)["games"][0]["id"].clone();
    let ladder = class.served.get(LADDER_PATH)["id"].clone();

    let read = |path: &str, token: &str| {
        let bearer = format!("Bearer {token}");
        let request = [("authorization", bearer.as_str())];
        class.served.request("GET", path, &request, "")
    };
    let private = [
        format!("/api/v1/submissions/{}", text(&id)),
        "/api/v1/submissions/ada@1".to_owned(),
        format!("/api/v1/games/{}", text(&game)),
    ];
    for path in &private {
        assert_says(&read(path, class.token("ada")).1, &["PRIVATE"]);
        assert_says(&read(path, &class.served.admin).1, &["PRIVATE"]);
    }
    let public = [
        "/api/v1/submissions".to_owned(),
        "/api/v1/bots".to_owned(),
        "/api/v1/games".to_owned(),
        format!("/api/v1{LADDER_PATH}"),
        format!("/games/{}", text(&game)),
    ];
    for path in private.iter().chain(&public) {
        for token in [class.token("bo"), "none"] {
            let (_, body) = read(path, token);
            assert!(!body.contains("PRIVATE") && !body.contains("sha256"), "{path}: {body}");
        }
    }

    let archive = format!("/api/v1/submissions/{}/archive", text(&id));
    assert_eq!([class.token("bo"), "none"].map(|it| read(&archive, it).0), [404, 401]);
    let grades = format!("/api/v1/tournaments/{}/grades", text(&ladder));
    let statuses = [class.token("ada"), &class.served.admin].map(|token| read(&grades, token).0);
    assert_eq!(statuses, [401, 200]);
}

#[test]
fn with_submissions_only_no_student_connects_a_bot() {
    let class = Class::start(&[&LADDER, &["--submissions-only", "--cores", "0", "--house", "random"]]);
    let mut client = Client::connect(class.served.authority());
    client.send(&with(hello("ada", 1), json!({"token": class.token("ada")})));
    assert_refused(&mut client, "unauthorized", &["fairply submit"]);
    await_bot(&class.served, "random", |bot| bot["online"] == true);
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_guest_neither_sets_the_trial_game_nor_keeps_the_only_core_from_a_build() {
    let class = Class::start(&[&LADDER, &["--submissions", "--cores", "1"]]);
    class.submit("ada", "good");
    class.served.request("POST", "/play", &[], "game=connect4&bot=ada@1");
    eventually("its game", || {
        (metric(&class.served, "games_in_play") == 1.0).then_some(())
    });
    let body = "on_turn() { case $line in *connect4*) exit ;; esac; answer; }; hello; play";
    hand_in(&class.scratch, "nim-only", body, "");
    class.served.request("POST", "/play", &[], "game=connect4&bot=ada@1");
    assert_eq!(class.submit("bo", "nim-only")["status"], "ready");
}
