//! `/ws` and `/worker`: turning a request into the session of a bot or a worker.

use std::sync::Arc;

use axum::{
    Extension,
    extract::{Request, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use fairply_arbiter::{BotSocket, Stream, WorkerSession, relay, serve_bot, worker_socket_config};
use fairply_protocol::excerpt;
use fairply_store::Error;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{handshake::server::create_response_with_body, protocol::Role},
};

use super::{
    error::ApiError,
    params::Params,
    state::{AppState, VERSION, bearer_token},
};
use crate::peer::Peer;

const MAX_WORKER_CORES: usize = 4096;
const MAX_WORKER_MESSAGE: usize = 1 << 20;

/// The answer that completes the handshake. It is done by hand rather than by axum's extractor, which would run a bot's
/// session on this thread and hide its socket. `purpose` starts the refusal of any other request.
fn accept(request: &mut Request, purpose: &str) -> Result<(Response, OnUpgrade), ApiError> {
    let response = create_response_with_body(request, axum::body::Body::empty).map_err(|error| {
        let message = format!("{purpose}, which connect with a WebSocket client ({error})");
        ApiError::new(StatusCode::BAD_REQUEST, "invalid", message)
    })?;
    Ok((response.into_response(), hyper::upgrade::on(request)))
}

/// The connection after its handshake, and what has been read beyond that.
async fn upgraded(upgrade: OnUpgrade) -> Option<(Box<dyn Stream>, Vec<u8>)> {
    let parts = upgrade.await.ok()?.downcast::<TokioIo<Box<dyn Stream>>>();
    let parts = parts.expect("the listener gives hyper this type");
    Some((parts.io.into_inner(), parts.read_buf.to_vec()))
}

pub(super) async fn for_bot(
    State(app): State<AppState>,
    Extension(peer): Extension<Arc<Peer>>,
    mut request: Request,
) -> Result<Response, ApiError> {
    if app.read_only {
        return Err(ApiError::forbidden(
            "this arbiter is read-only, so no bot can play; restart it without --read-only",
        ));
    }
    let (response, upgrade) = accept(&mut request, "/ws is for bots")?;
    let arbiter = app.arbiter.clone();
    let is_local = peer.is_loopback && !app.is_proxied;
    let sessions = app.sessions.clone();
    let start_session = async move {
        if let Some((stream, unread)) = upgraded(upgrade).await {
            peer.become_bot();
            serve_bot(
                BotSocket {
                    stream,
                    unread,
                    is_local,
                },
                arbiter,
                &sessions,
            );
        }
    };
    app.sessions.spawn_on(start_session, &app.sockets);
    Ok(response)
}

pub(super) async fn for_worker(
    State(app): State<AppState>,
    mut params: Params,
    mut request: Request,
) -> Result<Response, ApiError> {
    let token = bearer_token(request.headers());
    let name = match &token {
        Some(token) => app.arbiter.worker_name(token, &app.history).await,
        None => None,
    };
    let Some(name) = name else {
        let message = "this needs a worker's token; the operator makes one with `fairply token add --worker NAME`";
        return Err(ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message));
    };
    if !app.arbiter.takes_submissions() {
        return Err(ApiError::forbidden(
            "this arbiter takes no submissions; restart it with --submissions",
        ));
    }
    let release: String = params.take("release")?.unwrap_or_default();
    if release != VERSION {
        let release = excerpt(&release);
        let why = format!("the arbiter is of release {VERSION}, and the worker of `{release}`; run the same on both");
        return Err(Error::Conflict(why).into());
    }
    let cores = params.take("cores")?.unwrap_or(1).min(MAX_WORKER_CORES);
    params.finish()?;

    let (response, upgrade) = accept(&mut request, "/worker is for workers")?;
    let arbiter = app.arbiter.clone();
    app.sessions.spawn(async move {
        let Some((stream, unread)) = upgraded(upgrade).await else {
            return;
        };
        let config = worker_socket_config(MAX_WORKER_MESSAGE);
        let socket = WebSocketStream::from_partially_read(stream, unread, Role::Server, Some(config)).await;
        let (session, orders) = WorkerSession::open(&arbiter, name, token, cores);
        relay(socket, orders, |message| session.send(message)).await;
    });
    Ok(response)
}
