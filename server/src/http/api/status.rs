//! `/health` and `/bots`.

use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;

use fairply_arbiter::BotStatus;

use crate::http::state::{AppState, VERSION};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub(super) struct Health {
    /// `ok`, or `degraded` while results cannot be stored.
    status: &'static str,
    /// The release of fairply.
    version: &'static str,
    /// Why the status is not `ok`.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<HealthError>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
#[cfg_attr(test, schema(as = Trouble))]
struct HealthError {
    code: &'static str,
    message: String,
}

/// Whether the arbiter can store results.
#[cfg_attr(test, utoipa::path(get, path = "/health", responses(
    (status = 200, body = Health, description = "It can"),
    (status = 503, body = Health, description = "It cannot, and new games wait"),
)))]
pub(super) async fn health(State(app): State<AppState>) -> (StatusCode, Json<Health>) {
    let error = app.arbiter.check_store().err();
    let (code, status) = if error.is_none() {
        (StatusCode::OK, "ok")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "degraded")
    };
    let error = error.map(|error| HealthError {
        code: "store",
        message: error.to_string(),
    });
    (
        code,
        Json(Health {
            status,
            version: VERSION,
            error,
        }),
    )
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
pub(super) struct Bots {
    bots: Vec<BotStatus>,
}

/// Every player that has ever connected, and whether it is online.
#[cfg_attr(test, utoipa::path(get, path = "/bots", responses((status = 200, body = Bots, description = "By name"))))]
pub(super) async fn bots(State(app): State<AppState>) -> Json<Bots> {
    Json(Bots {
        bots: app.arbiter.bots(),
    })
}
