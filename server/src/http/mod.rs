//! HTTP: the API under `/api/v1`, the pages, the bots' socket at `/ws`, and the checks that every request passes.

mod api;
mod body;
mod cache;
mod error;
mod feed;
mod guard;
mod hosts;
mod metrics;
mod params;
mod readers;
mod socket;
pub(crate) mod state;
mod upload;
mod web;

use axum::{Router, middleware, routing::get};
use state::AppState;

use crate::config::Config;

/// Every route.
pub(crate) fn router(app: &AppState, config: &Config) -> Router {
    let on_readers_threads = middleware::from_fn_with_state(app.readers.clone(), readers::answer);
    api::routes(app)
        .route("/metrics", get(metrics::scrape))
        .route("/ws", get(socket::for_bot))
        .route("/worker", get(socket::for_worker))
        .layer(middleware::from_fn(error::as_json))
        .with_state(app.clone())
        .merge(web::pages(app, config).layer(on_readers_threads))
        .merge(web::assets())
        .layer(middleware::from_fn_with_state(app.clone(), guard::check))
}
