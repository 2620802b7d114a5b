//! What every page has in common: its headers, and how it fails.

use askama::Template;
use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use fairply_store::{Error, Result};

use crate::http::error::ApiError;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
                      connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

pub(super) type Page = Result<Response, ErrorPage>;

pub(super) fn render(template: &impl Template) -> Page {
    Ok(Html(markup(template)?).into_response())
}

pub(super) fn markup(template: &impl Template) -> Result<String> {
    template
        .render()
        .map_err(|error| Error::Unavailable(format!("the page could not be written: {error}")))
}

pub(super) async fn protect(mut response: Response) -> Response {
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    headers.insert(header::REFERRER_POLICY, HeaderValue::from_static("same-origin"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("private, no-cache"));
    response
}

/// The page for a request that failed.
#[derive(Debug, Template)]
#[template(path = "problem.html")]
pub(super) struct ErrorPage {
    status: StatusCode,
    message: String,
    /// The address and the words of the most likely way on.
    way_on: Option<(&'static str, &'static str)>,
}

impl ErrorPage {
    const SECTION: &str = "";

    /// What a form of `/me` answers to someone who is not signed in, or no longer.
    pub fn signed_out() -> Self {
        let why = "you are signed out, as the arbiter was restarted or the token was revoked, so nothing was done";
        Self::from(ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", why)).leading_to("/me", "Sign in")
    }

    pub fn leading_to(self, address: &'static str, words: &'static str) -> Self {
        Self {
            way_on: Some((address, words)),
            ..self
        }
    }

    fn heading(&self) -> &'static str {
        match self.status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::UNAUTHORIZED => "Sign in first",
            status if status.is_client_error() => "That cannot be done",
            _ => "Something went wrong",
        }
    }
}

impl From<ApiError> for ErrorPage {
    fn from(error: ApiError) -> Self {
        let (status, message) = error.into_parts();
        Self {
            status,
            message,
            way_on: None,
        }
    }
}

impl From<Error> for ErrorPage {
    fn from(error: Error) -> Self {
        ApiError::from(error).into()
    }
}

impl IntoResponse for ErrorPage {
    fn into_response(self) -> Response {
        (self.status, Html(self.to_string())).into_response()
    }
}

pub(super) async fn not_found() -> ErrorPage {
    Error::NotFound("there is no page at this address".into()).into()
}
