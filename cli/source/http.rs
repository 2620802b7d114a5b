//! One HTTP exchange with an arbiter. It connects as bots do: directly, with the same trust, and following no redirect.

use std::{io, sync::Arc, time::Duration};

use http_body_util::{BodyExt, Full, Limited};
use hyper::{Request, Response, body::Bytes, client::conn::http1, header::HOST};
use hyper_util::rt::TokioIo;
use rustls::{ClientConfig, pki_types::ServerName};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    time::timeout,
};
use tokio_rustls::TlsConnector;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_BODY_SIZE: usize = 1 << 30;

/// Why a request got no answer.
#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it sent no HTTP answer")]
    Protocol(#[from] hyper::Error),
    #[error("it took too long to answer")]
    Timeout(#[from] tokio::time::error::Elapsed),
}

/// Sends `request`, whose URI is absolute, over TLS if there are settings for it.
pub async fn exchange(
    mut request: Request<Full<Bytes>>,
    tls: Option<Arc<ClientConfig>>,
) -> Result<Response<Bytes>, HttpError> {
    let uri = request.uri().clone();
    let (authority, path) = uri.authority().zip(uri.path_and_query()).expect("the URI is absolute");
    request
        .headers_mut()
        .insert(HOST, authority.as_str().parse().map_err(io::Error::other)?);
    *request.uri_mut() = path.clone().into();
    let host = authority.host().trim_matches(['[', ']']);
    let port = authority.port_u16().unwrap_or(if tls.is_some() { 443 } else { 80 });
    let stream = timeout(CONNECT_TIMEOUT, TcpStream::connect((host, port))).await??;
    let answer = async {
        let Some(tls) = tls else {
            return send(stream, request).await;
        };
        let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
        send(TlsConnector::from(tls).connect(name, stream).await?, request).await
    };
    timeout(ANSWER_TIMEOUT, answer).await?
}

async fn send(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    request: Request<Full<Bytes>>,
) -> Result<Response<Bytes>, HttpError> {
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let (head, body) = sender.send_request(request).await?.into_parts();
    let body = Limited::new(body, MAX_BODY_SIZE)
        .collect()
        .await
        .map_err(io::Error::other)?;
    Ok(Response::from_parts(head, body.to_bytes()))
}
