//! Every failure under the API has the same JSON shape.

use axum::{
    Json,
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use fairply_protocol::excerpt;
use serde::Serialize;

use fairply_store::Error;

/// A failed request.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
#[cfg_attr(test, schema(as = Failure))]
pub(crate) struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    #[cfg_attr(test, schema(inline))]
    error: ErrorBody,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(utoipa::ToSchema))]
struct ErrorBody {
    /// A word for programs, from an open set.
    code: &'static str,
    /// The cause and the remedy, for people.
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self {
            status,
            error: ErrorBody {
                code,
                message: message.into(),
            },
        }
    }

    pub fn into_parts(self) -> (StatusCode, String) {
        (self.status, self.error.message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, "forbidden", message)
    }
}

/// The HTTP status of `error`, and the `code` in the body.
pub(crate) fn status_of(error: &Error) -> (StatusCode, &'static str) {
    match error {
        Error::Invalid(_) => (StatusCode::BAD_REQUEST, "invalid"),
        Error::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
        Error::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
        Error::Limit(_) => (StatusCode::BAD_REQUEST, "limit"),
        Error::Unreadable(_) => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        Error::Unavailable(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    }
}

impl From<Error> for ApiError {
    fn from(error: Error) -> Self {
        let (status, code) = status_of(&error);
        Self::new(status, code, error.to_string())
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(&self)).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

/// Gives the refusals that the router makes by itself the same shape as ours.
pub(super) async fn as_json(request: Request, next: Next) -> Response {
    let method = request.method().clone();
    let uri = request.uri().clone();
    let response = next.run(request).await;
    let is_json = response
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind == "application/json");
    if is_json || !response.status().is_client_error() {
        return response;
    }
    let code = match response.status() {
        StatusCode::NOT_FOUND => "not_found",
        StatusCode::METHOD_NOT_ALLOWED => "method_not_allowed",
        _ => "invalid",
    };
    let message = format!(
        "cannot {method} {}; /api/v1/openapi.json lists the routes",
        excerpt(uri.path())
    );
    ApiError::new(response.status(), code, message).into_response()
}
