//! `/ws`: turns a request into a bot's session.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use hyper_util::rt::TokioIo;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{Site, error::Failure};
use crate::{peer::Peer, session};

/// Done by hand rather than by axum's extractor, which would run the session on this thread and hide its socket.
pub(super) async fn upgrade(
    State(site): State<Site>,
    Extension(peer): Extension<Arc<Peer>>,
    mut request: Request,
) -> Result<Response, Failure> {
    if site.read_only {
        return Err(Failure::forbidden(
            "this arbiter is read-only, so no bot can play; restart it without --read-only",
        ));
    }
    let response = create_response_with_body(&request, axum::body::Body::empty).map_err(|error| {
        let message = format!("/ws is for bots, which connect with a WebSocket client ({error})");
        Failure::new(StatusCode::BAD_REQUEST, "invalid", message)
    })?;
    let (upgrade, arbiter) = (hyper::upgrade::on(&mut request), site.arbiter.clone());
    let is_local = peer.is_loopback && !site.is_proxied;
    let session = async move {
        if let Ok(stream) = upgrade.await {
            peer.become_bot();
            session::serve(TokioIo::new(stream), arbiter, is_local).await;
        }
    };
    site.sessions.spawn_on(session, &site.sockets);
    Ok(response.into_response())
}
