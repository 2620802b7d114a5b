//! `/ws`: turns a request into a bot's session.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use fairply_arbiter::{BotSocket, Stream, serve_bot};
use hyper_util::rt::TokioIo;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{error::ApiError, state::AppState};
use crate::peer::Peer;

/// Done by hand rather than by axum's extractor, which would run the session on this thread and hide its socket.
pub(super) async fn upgrade(
    State(app): State<AppState>,
    Extension(peer): Extension<Arc<Peer>>,
    mut request: Request,
) -> Result<Response, ApiError> {
    if app.read_only {
        return Err(ApiError::forbidden(
            "this arbiter is read-only, so no bot can play; restart it without --read-only",
        ));
    }
    let response = create_response_with_body(&request, axum::body::Body::empty).map_err(|error| {
        let message = format!("/ws is for bots, which connect with a WebSocket client ({error})");
        ApiError::new(StatusCode::BAD_REQUEST, "invalid", message)
    })?;
    let upgrade = hyper::upgrade::on(&mut request);
    let arbiter = app.arbiter.clone();
    let is_local = peer.is_loopback && !app.is_proxied;
    let sessions = app.sessions.clone();
    let start_session = async move {
        let Ok(upgraded) = upgrade.await else { return };
        let parts = upgraded
            .downcast::<TokioIo<Box<dyn Stream>>>()
            .expect("the listener gives hyper this type");
        peer.become_bot();
        let socket = BotSocket {
            stream: parts.io.into_inner(),
            unread: parts.read_buf.to_vec(),
            is_local,
        };
        serve_bot(socket, arbiter, &sessions);
    };
    app.sessions.spawn_on(start_session, &app.sockets);
    Ok(response.into_response())
}
