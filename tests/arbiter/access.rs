//! Who may connect, read and change.

use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::{self, client::IntoClientRequest};

use crate::{
    arbiter::cast::*,
    support::{Client, Scratch, Served, hello},
};

fn token(scratch: &Scratch, name: &str) -> String {
    let printed = scratch.ok(&["token", "add", name]);
    assert_eq!(printed.lines().count(), 1);
    printed.trim().to_owned()
}

fn knock(served: &Served, name: &str, token: Option<&str>) -> Client {
    let mut client = Client::connect(served.authority());
    client.send(&with(hello(name, 1), json!({"token": token})));
    client
}

#[test]
fn a_token_guards_its_name_from_the_moment_it_is_added_until_it_is_revoked() {
    let (scratch, served) = arbiter(&[]);
    let mut squatter = served.join("ada", 1);
    let ada = token(&scratch, "Ada");
    let bo = token(&scratch, "bo");
    assert_refused(&mut squatter, "unauthorized", &["token"]);
    for wrong in [None, Some(bo.as_str()), Some(served.admin.as_str())] {
        assert_refused(&mut knock(&served, "ADA@2", wrong), "unauthorized", &["token"]);
    }
    let mut owner = knock(&served, "ada@2", Some(&ada));
    let mut other = knock(&served, "bo", Some(&bo));
    owner.expect("welcome");
    other.expect("welcome");
    served.join("guest", 1);
    assert_says(&scratch.fails(1, &["token", "add", "ada"]), &["already", "revoke"]);

    scratch.ok(&["token", "revoke", "ada"]);
    assert_refused(&mut owner, "unauthorized", &["revoked"]);
    assert_refused(&mut knock(&served, "ada", Some(&ada)), "unauthorized", &["revoked"]);
    assert_eq!(column(&scratch.json(&["token", "list"]), "name"), json!(["bo"]));
    assert_says(&scratch.fails(1, &["token", "revoke", "ada"]), &["no token"]);
    knock(&served, "ada", Some(&token(&scratch, "ada"))).expect("welcome");
    await_bot(&served, "bo", |bot| bot["online"] == true);
}

#[test]
fn requiring_tokens_or_a_proxy_shuts_out_guests_unless_open() {
    for (flags, answer) in [
        (&["--require-tokens"][..], "error"),
        (&["--allow-host", "club.example"], "error"),
        (&["--allow-host", "club.example", "--open"], "welcome"),
    ] {
        let scratch = Scratch::new();
        let ada = token(&scratch, "ada");
        let served = scratch.serve(flags);
        knock(&served, "guest", None).expect(answer);
        knock(&served, "ada", None).expect("error");
        knock(&served, "ada", Some(&ada)).expect("welcome");
    }
}

#[test]
fn no_token_reaches_the_log_or_the_database() {
    let (scratch, served) = arbiter(&["--log-level", "debug", "--log-format", "json"]);
    let ada = token(&scratch, "ada");
    knock(&served, "ada", Some(&ada)).expect("welcome");
    knock(&served, "ada", Some(&format!("{ada}x"))).expect("error");
    for garbled in [
        json!({"protocol": ada}),
        json!([ada]),
        json!({"type": ada}),
        json!({"token": ada, "slots": ada}),
    ] {
        let mut client = Client::connect(served.authority());
        client.send(&if garbled.is_object() {
            with(hello("ada", 1), garbled)
        } else {
            garbled
        });
        client.expect("error");
    }
    served.api("GET", "/games", &ada, "");
    served.create(rules(json!({})));
    let log = crate::support::eventually("the log", || {
        Some(served.log()).filter(|log| log.contains("tournament created"))
    });
    for line in log.split_inclusive('\n').filter(|line| line.ends_with('\n')) {
        let event: Value = serde_json::from_str(line).unwrap();
        assert!(event["timestamp"].is_string() && event["level"].is_string() && event["message"].is_string());
    }
    let files = ["fairply.db", "fairply.db-wal"].map(|file| std::fs::read(scratch.dir().join(file)).unwrap());
    for kept in [log, String::from_utf8_lossy(&files.concat()).into_owned()] {
        assert!(
            !kept.contains(&ada[..20]) && !kept.contains(&served.admin[..20]),
            "{}",
            &kept[..kept.len().min(4000)]
        );
    }
}

#[test]
fn a_class_list_gets_one_token_for_each_new_name_or_none_at_all() {
    let (scratch, served) = arbiter(&["--require-tokens"]);
    scratch.write("bad.csv", "name\nada\nbo@school.example\n");
    assert_says(
        &scratch.fails(2, &["token", "add", "--from", "bad.csv"]),
        &["line 3", "@"],
    );
    scratch.write("twice.csv", "name\nada\nADA\n");
    assert_says(
        &scratch.fails(2, &["token", "add", "--from", "twice.csv"]),
        &["line 3", "line 2"],
    );
    assert!(scratch.json(&["token", "list"]).is_empty());

    token(&scratch, "cy");
    scratch.write(
        "class.csv",
        "AI 101\r\n\r\nEmail;Name\r\na@x; Ada \r\nz@x;Zoë\r\n;;\r\nc@x;cy\r\n",
    );
    let printed = scratch.ok(&["token", "add", "--from", "class.csv"]);
    let rows: Vec<(String, String)> = csv::Reader::from_reader(printed.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect();
    assert_eq!(Vec::from_iter(rows.iter().map(|(name, _)| name)), ["Ada", "Zoë"]);
    for (name, token) in rows.iter() {
        drop(knock(&served, name, Some(token)).expect("welcome"));
    }
}

#[test]
fn only_the_admin_changes_anything() {
    let (scratch, served) = arbiter(&[]);
    let ada = token(&scratch, "ada");
    let id = served.create(rules(json!({})));
    let one = format!("/tournaments/{id}");
    let entrant = format!("/tournaments/{id}/bots/ada");
    for (method, path) in [
        ("POST", "/tournaments"),
        ("DELETE", &one),
        ("DELETE", &entrant),
        ("PUT", &entrant),
    ] {
        for token in ["", "wrong", &ada] {
            let body = if method == "POST" {
                rules(json!({})).to_string()
            } else {
                String::new()
            };
            let (status, answer) = served.api(method, path, token, &body);
            assert_eq!(
                (status, &answer["error"]["code"]),
                (401, &json!("unauthorized")),
                "{method} {path}"
            );
        }
    }
    assert_eq!(
        column(list(&served.get("/tournaments")["tournaments"]), "status"),
        json!(["running"])
    );
    assert_says(
        &Scratch::new().fails(1, &["tournament", "cancel", &id, "--server", &served.url]),
        &["FAIRPLY_ADMIN_TOKEN"],
    );
    #[cfg(unix)]
    {
        let permissions = scratch.dir().join("fairply.db.token").metadata().unwrap().permissions();
        assert_eq!(std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777, 0o600);
    }
}

#[test]
fn an_admin_token_from_the_environment_is_written_nowhere() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["serve", "--listen", "127.0.0.1:0"]);
    command.env("FAIRPLY_ADMIN_TOKEN", "chosen");
    let served = Served::start(&scratch, command);
    assert!(!scratch.dir().join("fairply.db.token").exists());
    let mut new = scratch.command(&["tournament", "new", "--game", "nim", "--bot", "a", "--bot", "b"]);
    assert!(
        new.env("FAIRPLY_ADMIN_TOKEN", "chosen")
            .env("FAIRPLY_SERVER", &served.url)
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_log_is_only_for_its_owner_and_the_admin() {
    let (scratch, served) = arbiter(&[]);
    let Duel {
        mut ada, turn, bo: _bo, ..
    } = duel(&served, json!({}));
    ada.send(&with(resign(&turn), json!({"crashed": true, "log": "my secret"})));
    let game = text(&ada.expect("game_over")["game_id"]).to_owned();
    let owner = token(&scratch, "ada");
    let opponent = token(&scratch, "bo");
    for (token, sees) in [
        ("", false),
        (opponent.as_str(), false),
        (&owner, true),
        (&served.admin, true),
    ] {
        for path in ["/games".to_owned(), format!("/games/{game}")] {
            assert_eq!(
                served.api("GET", &path, token, "").1.to_string().contains("my secret"),
                sees,
                "{path}"
            );
        }
        let shown = Scratch::new().ok(&["show", &game, "--server", &served.url, "--token", token]);
        assert_eq!(shown.contains("my secret"), sees);
    }
    assert!(
        !served
            .request("GET", "/api/v1/games.csv", &[], "")
            .1
            .contains("my secret")
    );
}

#[test]
fn a_drawn_seed_is_only_for_the_admin_until_the_end() {
    let (_scratch, served) = arbiter(&[]);
    let id = served.create(rules(json!({})));
    let path = format!("/tournaments/{id}");
    let seed = served.api("GET", &path, &served.admin, "").1["seed"].as_u64().unwrap();
    assert!(seed < 1 << 53);
    for path in [&path, "/tournaments"] {
        assert!(!served.get(path).to_string().contains(&seed.to_string()));
    }
    let _bots = ["ada", "bo"].map(|name| regular(&served, name, 1));
    assert_eq!(served.finished(&id)["seed"], seed);
}

#[test]
fn a_page_from_another_origin_can_neither_play_nor_change_anything() {
    let (_scratch, served) = arbiter(&[]);
    let bearer = format!("Bearer {}", served.admin);
    for (origin, allowed) in [("https://other.example", false), ("null", false), (&served.url, true)] {
        let mut request = format!("ws://{}/ws", served.authority()).into_client_request().unwrap();
        request.headers_mut().insert("origin", origin.parse().unwrap());
        let socket = tungstenite::client(request, std::net::TcpStream::connect(served.authority()).unwrap());
        assert_eq!(socket.is_ok(), allowed, "{origin}");
        let headers = [("origin", origin), ("authorization", &bearer)];
        let (status, _) = served.request("POST", "/api/v1/tournaments", &headers, &rules(json!({})).to_string());
        assert_eq!(status, if allowed { 201 } else { 403 }, "{origin}");
    }
}

#[test]
fn on_loopback_a_foreign_host_is_refused_unless_it_is_the_proxys() {
    let (_scratch, served) = arbiter(&["--allow-host", "club.example"]);
    for (host, status) in [
        ("other.example", 403),
        ("localhost.example:80", 403),
        ("Club.example", 200),
        ("localhost", 200),
    ] {
        for path in ["/api/v1/games", "/metrics"] {
            assert_eq!(
                served.request("GET", path, &[("host", host)], "").0,
                status,
                "{host}{path}"
            );
        }
    }
}

#[test]
fn a_valid_token_gives_its_name_to_a_bot_that_calls_itself_otherwise() {
    let (scratch, served) = arbiter(&["--require-tokens"]);
    let ada = token(&scratch, "Ada");
    token(&scratch, "bo");
    assert_eq!(
        knock(&served, "starter@3", Some(&ada)).expect("welcome")["name"],
        "Ada@3"
    );
    assert_refused(&mut knock(&served, "bo", Some(&ada)), "unauthorized", &["token"]);
    assert_refused(
        &mut knock(&served, "starter", Some("wrong")),
        "unauthorized",
        &["token"],
    );
}
