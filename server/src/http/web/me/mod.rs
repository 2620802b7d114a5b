//! The page of whoever has signed in, and signing in and out.

pub(super) mod admin;
pub(super) mod student;

use askama::Template;
use axum::{
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Redirect},
};
use fairply_store::{TokenHash, Viewer};

use super::{
    cookie::SESSION,
    form::Form,
    page::{Page, render},
    state::WebState,
};
use crate::http::params::Params;

#[derive(Template)]
#[template(path = "me/sign_in.html")]
struct SignIn {
    is_refused: bool,
}

impl SignIn {
    const SECTION: &str = "me";
}

pub(super) async fn page(State(app): State<WebState>, viewer: Viewer, params: Params) -> Page {
    match viewer.own_name() {
        Some(name) => student::page(&app, name, &viewer, params).await,
        None if viewer.is_admin() => admin::page(&app).await,
        None => render(&SignIn { is_refused: false }),
    }
}

pub(super) async fn sign_in(State(app): State<WebState>, headers: HeaderMap, Form(mut form): Form) -> Page {
    let token = TokenHash::of(form.take::<String>("token")?.unwrap_or_default().trim());
    if matches!(app.viewer(Some(token)).await, Viewer::Public) {
        return Ok((StatusCode::UNAUTHORIZED, render(&SignIn { is_refused: true })?).into_response());
    }
    let cookie = SESSION.set(&headers, Some(&app.sessions.begin(token)), app.is_secure(&headers));
    Ok((cookie, Redirect::to("/me")).into_response())
}

pub(super) async fn sign_out(State(app): State<WebState>, headers: HeaderMap) -> impl IntoResponse {
    app.sessions.end(&headers);
    (
        SESSION.set(&headers, None, app.is_secure(&headers)),
        Redirect::to("/me"),
    )
}
