//! The web view.

use axum::Router;

use crate::api::Site;

/// The pages and their assets.
pub(crate) fn router() -> Router<Site> {
    Router::new()
}
