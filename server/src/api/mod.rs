//! HTTP: the API under `/api/v1`, the bots' door at `/ws`, and the checks that every request passes.

mod error;
mod events;
mod games;
mod guard;
mod metrics;
mod params;
mod readers;
mod sample;
mod site;
mod socket;
mod status;
mod tournaments;

use axum::{Json, Router, middleware, routing::get};
pub(crate) use params::Params;
pub(crate) use sample::Sample;
pub(crate) use site::Site;
use utoipa::{
    Modify, OpenApi,
    openapi::security::{HttpAuthScheme, HttpBuilder, SecurityScheme},
};
use utoipa_axum::{router::OpenApiRouter, routes};

#[derive(OpenApi)]
#[openapi(
    info(title = "fairply", description = "A match server for bot-vs-bot competition. Bots play at `/ws`."),
    modifiers(&BearerToken)
)]
struct Document;

struct BearerToken;

impl Modify for BearerToken {
    fn modify(&self, document: &mut utoipa::openapi::OpenApi) {
        let bearer = SecurityScheme::Http(HttpBuilder::new().scheme(HttpAuthScheme::Bearer).build());
        document.components.get_or_insert_default().add_security_scheme("admin", bearer);
    }
}

impl Site {
    /// Every route. The OpenAPI document is made from the same list, so the two cannot differ.
    pub fn router(&self) -> Router {
        let on_readers_threads = middleware::from_fn_with_state(self.clone(), readers::answer);
        let v1 = OpenApiRouter::new()
            .routes(routes!(status::bots))
            .routes(routes!(tournaments::list, tournaments::create))
            .routes(routes!(tournaments::show, tournaments::cancel))
            .routes(routes!(tournaments::withdraw, tournaments::reinstate))
            .routes(routes!(tournaments::close))
            .routes(routes!(tournaments::reopen))
            .routes(routes!(tournaments::attempts))
            .routes(routes!(tournaments::ladder))
            .routes(routes!(tournaments::rating_history))
            .routes(routes!(games::list))
            .routes(routes!(games::show))
            .routes(routes!(games::ratings))
            .routes(routes!(games::record))
            .layer(on_readers_threads.clone())
            .routes(routes!(status::health))
            .routes(routes!(games::export))
            .merge(events::routes());
        let (api, document) = OpenApiRouter::with_openapi(Document::openapi()).nest("/api/v1", v1).split_for_parts();
        api.route("/api/v1/openapi.json", get(Json(document)))
            .route("/api/{*unknown}", axum::routing::any(axum::http::StatusCode::NOT_FOUND))
            .route("/health", get(status::health))
            .route("/bots", get(status::bots).layer(on_readers_threads.clone()))
            .route("/metrics", get(metrics::scrape))
            .route("/ws", get(socket::upgrade))
            .layer(middleware::from_fn(error::as_json))
            .merge(crate::web::pages().layer(on_readers_threads))
            .merge(crate::web::assets())
            .layer(middleware::from_fn_with_state(self.clone(), guard::check))
            .with_state(self.clone())
    }
}
