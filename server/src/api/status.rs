//! `/health` and `/bots`.

use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;

use super::Site;
use crate::{BotStatus, VERSION};

#[derive(Debug, Serialize, ToSchema)]
pub(super) struct Health {
    /// `ok`, or `degraded` while results cannot be stored.
    status: &'static str,
    /// The release of fairply.
    version: &'static str,
    /// Why the status is not `ok`.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Trouble>,
}

#[derive(Debug, Serialize, ToSchema)]
struct Trouble {
    code: &'static str,
    message: String,
}

/// Whether the arbiter can store results.
#[utoipa::path(get, path = "/health", responses(
    (status = 200, body = Health, description = "It can"),
    (status = 503, body = Health, description = "It cannot, and new games wait"),
))]
pub(super) async fn health(State(site): State<Site>) -> (StatusCode, Json<Health>) {
    let error = site.arbiter.core().check_store().err();
    let (code, status) =
        if error.is_none() { (StatusCode::OK, "ok") } else { (StatusCode::SERVICE_UNAVAILABLE, "degraded") };
    let error = error.map(|error| Trouble { code: "store", message: error.to_string() });
    (code, Json(Health { status, version: VERSION, error }))
}

#[derive(Debug, Serialize, ToSchema)]
pub(super) struct Bots {
    bots: Vec<BotStatus>,
}

/// Every player that has ever connected, and whether it is online.
#[utoipa::path(get, path = "/bots", responses((status = 200, body = Bots, description = "By name")))]
pub(super) async fn bots(State(site): State<Site>) -> Json<Bots> {
    Json(Bots { bots: site.arbiter.bots() })
}
