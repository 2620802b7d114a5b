//! Generating `openapi.json`. The file is checked in, so that a release build needs no generator.

use utoipa::{
    Modify, OpenApi,
    openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
};

use super::{events, games, status, submissions, tournaments};

#[derive(OpenApi)]
#[openapi(
    info(title = "fairply", description = "A match server for bot-vs-bot competition. Bots play at `/ws`."),
    modifiers(&BearerToken)
)]
struct Document;

#[derive(OpenApi)]
#[openapi(paths(
    status::bots,
    status::health,
    events::events,
    tournaments::list,
    tournaments::create,
    tournaments::show,
    tournaments::cancel,
    tournaments::withdraw,
    tournaments::withdraw_many,
    tournaments::reinstate,
    tournaments::close,
    tournaments::reopen,
    tournaments::attempts,
    tournaments::ladder,
    tournaments::rating_history,
    tournaments::grades,
    submissions::create,
    submissions::list,
    submissions::show,
    submissions::archive,
    games::list,
    games::export,
    games::export_pgn,
    games::show,
    games::ratings,
    games::record,
))]
struct Version1;

struct BearerToken;

impl Modify for BearerToken {
    fn modify(&self, document: &mut utoipa::openapi::OpenApi) {
        let bearer = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
        let components = document.components.get_or_insert_default();
        components.add_security_scheme("admin", bearer.clone());
        components.add_security_scheme("bot", bearer);
    }
}

#[test]
fn the_checked_in_document_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi.json");
    let generated = Document::openapi()
        .nest("/api/v1", Version1::openapi())
        .to_pretty_json()
        .unwrap()
        + "\n";
    if std::env::var_os("FAIRPLY_REGENERATE").is_some() {
        std::fs::write(path, &generated).unwrap();
    }
    let stored = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        stored == generated,
        "openapi.json is stale; run this test with FAIRPLY_REGENERATE=1"
    );
}
