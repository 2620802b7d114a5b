//! The OpenAPI document is whole, and real replies are valid by it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::{
    arbiter::cast::*,
    support::{Client, hello},
};

fn references<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    found.extend(value["$ref"].as_str());
    let children = value.as_object().into_iter().flat_map(|fields| fields.values());
    for child in children.chain(value.as_array().into_iter().flatten()) {
        references(child, found);
    }
}

#[test]
fn the_openapi_document_is_whole_and_describes_what_is_served() {
    let (_scratch, served) = arbiter(&[]);
    let document = served.get("/openapi.json");
    assert_eq!(document["info"]["version"], env!("CARGO_PKG_VERSION"));
    let mut found = Vec::new();
    references(&document, &mut found);
    assert!(
        !found.is_empty() && found.iter().all(|name| document.pointer(&name[1..]).is_some()),
        "{found:?}"
    );

    let manual = include_str!("../../docs/reference/api.md");
    let mut operations = Vec::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let route = path.strip_prefix("/api/v1").unwrap();
        for (method, operation) in methods.as_object().unwrap() {
            assert_says(manual, &[&format!("`{} {route}`", method.to_uppercase())]);
            let is_private = method != "get" || route.starts_with("/submissions") || route.ends_with("/grades");
            assert_eq!(operation["security"].is_array(), is_private, "{method} {path}");
            assert!(!operations.contains(&&operation["operationId"]));
            operations.push(&operation["operationId"]);
        }
    }
    assert!(operations.len() >= 15);
}

/// Checks `reply` against what `document` promises for `method` on `route` with this status.
#[track_caller]
fn assert_valid(document: &Value, (method, route): (&str, &str), status: u16, reply: &Value) {
    let status = if status >= 400 {
        "4XX".to_owned()
    } else {
        status.to_string()
    };
    let response = &document["paths"][format!("/api/v1{route}")][method.to_lowercase()]["responses"][&status];
    let mut schema = response["content"]["application/json"]["schema"].clone();
    assert!(schema.is_object(), "{method} {route} has no schema for {status}");
    schema["components"] = document["components"].clone();
    let mut compiler = boon::Compiler::new();
    let mut schemas = boon::Schemas::new();
    compiler.add_resource("urn:reply", schema).unwrap();
    let compiled = compiler.compile("urn:reply", &mut schemas).unwrap();
    if let Err(error) = schemas.validate(reply, compiled) {
        panic!("{method} {route}: {error:#}\n{reply}");
    }
}

#[test]
fn a_real_reply_of_every_route_is_valid() {
    let (scratch, served) = arbiter(&[
        "--ladder",
        "nim:heaps=2-3",
        "--clock",
        "5m",
        "--submissions",
        "--cores",
        "0",
    ]);
    let student = scratch.ok(&["token", "add", "gil"]);
    let document = served.get("/openapi.json");
    let _bots = ["ada", "bo", "cy"].map(|name| regular(&served, name, 2));
    let solver = Client::join(
        served.authority(),
        &with(hello("dee", 1), json!({"games": ["sokoban"]})),
    );
    let _solver = script(solver, |_, turn| Some(Client::reply(turn, &json!("R"))));
    let levels = "#####\n#@$.#\n#####\n\n######\n#@$ .#\n######\n";
    let contest = json!({"game": "sokoban", "bots": ["dee"], "levels": levels, "clock": "5m"});
    let of_three = |format| rules(json!({"format": format, "bots": ["ada", "bo", "cy"]}));
    let test =
        json!({"game": "nim", "bots": ["ada", "bo"], "sprt": {"elo0": 0, "elo1": 200}, "pairs": 2, "clock": "5m"});
    let finished = [
        contest,
        test,
        rules(json!({})),
        of_three("swiss"),
        of_three("knockout"),
        of_three("gauntlet"),
    ];
    let finished = finished.map(|body| text(&served.finished(&served.create(body))["id"]).to_owned());
    let ladder = "/ladders/nim:heaps=2-3";
    await_page(&served, &format!("{ladder}/history?bot=ada"), |page| {
        !list(&page["points"]).is_empty()
    });
    let first_id = |path: &str, field: &str| text(&served.get(path)[field][0]["id"]).to_owned();
    let attempts = format!("/tournaments/{}/attempts", finished[0]);
    let waiting = format!(
        "/tournaments/{}",
        served.create(rules(json!({"bots": ["ada", "eve", "fay"]})))
    );
    let ladder_by_id = format!("/tournaments/{}", text(&served.get(ladder)["id"]));

    let mut requests = Vec::from_iter(finished.map(|id| ("GET", "/tournaments/{id}", format!("/tournaments/{id}"))));
    requests.extend(["/health", "/bots", "/tournaments", "/games"].map(|route| ("GET", route, route.to_owned())));
    requests.extend([
        ("GET", "/games/{id}", format!("/games/{}", first_id("/games", "games"))),
        ("GET", "/games/{id}", "/games/0000000000".to_owned()),
        ("GET", "/tournaments/{id}/attempts", attempts),
        ("GET", "/ladders/{game}", ladder.to_owned()),
        ("GET", "/ladders/{game}/history", format!("{ladder}/history?bot=ada")),
        ("GET", "/ratings", "/ratings?game=nim:heaps=6".to_owned()),
        ("GET", "/records", "/records?bot=ada".to_owned()),
        ("POST", "/tournaments", "/tournaments".to_owned()),
        ("DELETE", "/tournaments/{id}/bots/{name}", format!("{waiting}/bots/eve")),
        ("PUT", "/tournaments/{id}/bots/{name}", format!("{waiting}/bots/eve")),
        ("POST", "/tournaments/{id}/withdraw", format!("{waiting}/withdraw")),
        ("DELETE", "/tournaments/{id}", waiting),
        ("POST", "/submissions", "/submissions?filename=bot.py".to_owned()),
        ("GET", "/submissions", "/submissions".to_owned()),
        ("GET", "/submissions/{id}", "/submissions/gil@1".to_owned()),
        ("GET", "/tournaments/{id}/grades", format!("{ladder_by_id}/grades")),
        ("POST", "/tournaments/{id}/close", format!("{ladder_by_id}/close")),
        ("POST", "/tournaments/{id}/reopen", format!("{ladder_by_id}/reopen")),
    ]);
    let mut answered = BTreeSet::new();
    for (method, route, path) in requests {
        let (token, body) = match (method, route) {
            ("POST", "/tournaments") => (served.admin.as_str(), rules(json!({})).to_string()),
            ("POST", "/tournaments/{id}/withdraw") => (served.admin.as_str(), json!({"bots": ["eve"]}).to_string()),
            ("POST", "/submissions") => (student.trim(), "print()".to_owned()),
            _ => (served.admin.as_str(), String::new()),
        };
        let (status, reply) = served.api(method, &path, token, &body);
        assert_valid(&document, (method, route), status, &reply);
        answered.extend((status < 400).then(|| format!("{} /api/v1{route}", method.to_lowercase())));
    }

    let mut described = BTreeSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap() {
            let is_json = |status| operation["responses"][status]["content"]["application/json"].is_object();
            described.extend((is_json("200") || is_json("201")).then(|| format!("{method} {path}")));
        }
    }
    assert_eq!(answered, described);
}
