//! The JSON API.

mod events;
mod games;
#[cfg(test)]
mod openapi;
mod status;
mod submissions;
mod tournaments;

use axum::{
    Json, Router,
    http::StatusCode,
    middleware,
    routing::{any, delete, get, post},
};

use super::{readers, state::AppState};

/// A route that is added here is also listed in `openapi.rs`, whose test writes `openapi.json`.
pub(super) fn routes(app: &AppState) -> Router<AppState> {
    let on_readers_threads = middleware::from_fn_with_state(app.readers.clone(), readers::answer);

    Router::new()
        .route("/bots", get(status::bots))
        .route("/api/v1/bots", get(status::bots))
        .route("/api/v1/tournaments", get(tournaments::list).post(tournaments::create))
        .route(
            "/api/v1/tournaments/{id}",
            get(tournaments::show).delete(tournaments::cancel),
        )
        .route(
            "/api/v1/tournaments/{id}/bots/{name}",
            delete(tournaments::withdraw).put(tournaments::reinstate),
        )
        .route("/api/v1/tournaments/{id}/withdraw", post(tournaments::withdraw_many))
        .route("/api/v1/tournaments/{id}/grades", get(tournaments::grades))
        .route("/api/v1/submissions", get(submissions::list).post(submissions::create))
        .route("/api/v1/submissions/{id}", get(submissions::show))
        .route("/api/v1/submissions/{id}/archive", get(submissions::archive))
        .route("/api/v1/tournaments/{id}/close", post(tournaments::close))
        .route("/api/v1/tournaments/{id}/reopen", post(tournaments::reopen))
        .route("/api/v1/tournaments/{id}/attempts", get(tournaments::attempts))
        .route("/api/v1/ladders/{game}", get(tournaments::ladder))
        .route("/api/v1/ladders/{game}/history", get(tournaments::rating_history))
        .route("/api/v1/games", get(games::list))
        .route("/api/v1/games/{id}", get(games::show))
        .route("/api/v1/ratings", get(games::ratings))
        .route("/api/v1/records", get(games::record))
        .layer(on_readers_threads)
        .route("/health", get(status::health))
        .route("/api/v1/health", get(status::health))
        .route("/api/v1/games.csv", get(games::export))
        .route("/api/v1/games.pgn", get(games::export_pgn))
        .route("/api/v1/events", get(events::events))
        .route("/api/v1/openapi.json", get(openapi_document))
        .route("/api/{*unknown}", any(StatusCode::NOT_FOUND))
}

async fn openapi_document() -> Json<serde_json::Value> {
    Json(serde_json::from_str(include_str!("../../../openapi.json")).expect("a test generated it"))
}
