//! The checks that a request passes before its handler.

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderValue, StatusCode, header, request::Parts},
    middleware::Next,
    response::Response,
};
use fairply_store::Viewer;

use super::{error::ApiError, state::AppState};

pub(super) async fn check(State(app): State<AppState>, request: Request, next: Next) -> Result<Response, ApiError> {
    app.hosts.check(
        request.headers(),
        !request.method().is_safe() || matches!(request.uri().path(), "/ws" | "/worker"),
    )?;
    let mut response = next.run(request).await;
    response
        .headers_mut()
        .insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    Ok(response)
}

/// Proof that the request holds the admin token.
#[derive(Debug)]
pub(super) struct AdminOnly;

impl FromRequestParts<AppState> for AdminOnly {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &AppState) -> Result<Self, ApiError> {
        if app.read_only {
            return Err(ApiError::forbidden(
                "this arbiter is read-only; restart it without --read-only",
            ));
        }
        AdminReads::from_request_parts(parts, app).await.map(|AdminReads| Self)
    }
}

/// The same proof, for a request that changes nothing and so suits a read-only arbiter too.
#[derive(Debug)]
pub(super) struct AdminReads;

impl FromRequestParts<AppState> for AdminReads {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &AppState) -> Result<Self, ApiError> {
        let Ok(viewer) = Viewer::from_request_parts(parts, app).await;
        let remedy = "this needs the admin token as `Authorization: Bearer`; \
                      it is the arbiter's FAIRPLY_ADMIN_TOKEN, or else in the file <db>.token beside its database";
        viewer
            .is_admin()
            .then_some(Self)
            .ok_or_else(|| ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", remedy))
    }
}
