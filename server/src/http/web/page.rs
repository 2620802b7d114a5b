//! What every page has in common: its headers, and how it fails.

use askama::Template;
use axum::{
    http::{HeaderValue, StatusCode, header},
    response::{Html, IntoResponse, Response},
};

use fairply_store::{Error, Result};

use crate::http::error::status_of;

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
}

impl ErrorPage {
    const SECTION: &str = "";

    fn heading(&self) -> &'static str {
        match self.status {
            StatusCode::NOT_FOUND => "Not found",
            StatusCode::BAD_REQUEST => "That cannot be shown",
            _ => "Something went wrong",
        }
    }
}

impl From<Error> for ErrorPage {
    fn from(error: Error) -> Self {
        Self {
            status: status_of(&error).0,
            message: error.to_string(),
        }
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
