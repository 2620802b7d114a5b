//! Server-sent events, for watching live.

use utoipa_axum::router::OpenApiRouter;

use super::Site;

pub(super) fn routes() -> OpenApiRouter<Site> {
    OpenApiRouter::new()
}
