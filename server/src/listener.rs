//! The port: accepting connections, TLS, and HTTP up to the router.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::{Extension, Router};
use fairply_protocol::format_duration;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpSocket, TcpStream},
    runtime,
    sync::Semaphore,
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

use fairply_arbiter::{Limits, Stream};
use fairply_store::{Error, Result};
use tokio_util::sync::CancellationToken;

use crate::{
    config::Tls,
    peer::{Peer, PeerStream},
    tls::acceptor,
};

/// Sockets allowed beyond bots and spectators: for pages, the API, and telling a bot that there is no room.
const SPARE_SOCKETS: usize = 256;
/// The most bytes of a request's line and headers.
const HEAD_SIZE: usize = 32 << 10;

/// Raises the open-file limit as far as it is needed and allowed, and lowers `connections` to what then fits.
pub(crate) fn fit_open_files(limits: &mut Limits) {
    // The database, the runtimes and the standard streams need some too.
    let others = limits.spectators.saturating_add(SPARE_SOCKETS + 64);
    let Ok(files) = rlimit::increase_nofile_limit(limits.connections.saturating_add(others) as u64) else {
        return;
    };
    let files = usize::try_from(files).unwrap_or(usize::MAX);
    let fitting = files.saturating_sub(others).max(files / 2);
    if fitting < limits.connections {
        tracing::info!("the open-file limit of {files} allows {fitting} connections; raise it with `ulimit -n`");
        limits.connections = fitting;
    }
}

/// How long a client that has had its last answer may go on sending.
const LINGER: Duration = Duration::from_secs(1);

/// Whether a server has the local clients that one at `address` would get. macOS and Windows let one listen on loopback
/// and another on all addresses, at the same port, and the first then takes the second's clients.
pub fn is_served_on_loopback(address: SocketAddr) -> bool {
    let loopback = match address.ip() {
        ip if ip.is_unspecified() => (Ipv4Addr::LOCALHOST, address.port()).into(),
        _ => address,
    };
    !cfg!(target_os = "linux")
        && loopback.ip().is_loopback()
        && loopback.port() != 0
        && std::net::TcpStream::connect_timeout(&loopback, Duration::from_millis(100)).is_ok()
}

pub(crate) struct Listener {
    socket: TcpListener,
    bound: SocketAddr,
    tls: Option<TlsAcceptor>,
}

impl Listener {
    pub fn bind(address: SocketAddr, tls: Option<&Tls>) -> Result<Self> {
        let tls = tls.map(acceptor).transpose()?;
        let bind = || {
            if is_served_on_loopback(address) {
                return Err(io::ErrorKind::AddrInUse.into());
            }
            let socket = if address.is_ipv4() {
                TcpSocket::new_v4()?
            } else {
                let socket = TcpSocket::new_v6()?;
                // On Windows, `[::]` would take no IPv4 clients.
                if cfg!(windows) {
                    socket2::SockRef::from(&socket).set_only_v6(false)?;
                }
                socket
            };
            // For a quick restart. On Windows the same option would let two servers share the port.
            socket.set_reuseaddr(cfg!(unix))?;
            socket.bind(address)?;
            socket.listen(4096)
        };
        let socket = bind().map_err(|error| {
            Error::Unavailable(match error.kind() {
                io::ErrorKind::AddrInUse => {
                    format!(
                        "{address} is already in use; stop the program that has it, or choose another with --listen"
                    )
                }
                _ => format!("cannot listen on {address}: {error}; choose another address with --listen"),
            })
        })?;
        Ok(Self {
            bound: socket.local_addr()?,
            socket,
            tls,
        })
    }

    pub fn bound(&self) -> SocketAddr {
        self.bound
    }

    /// Accepts until the arbiter stops. A socket stays with this runtime's reactor, ready to become a bot's,
    /// while its TLS handshake and its HTTP run on `connections`.
    pub async fn serve(
        self,
        router: Router,
        limits: Limits,
        stopping: CancellationToken,
        connections: runtime::Handle,
    ) {
        let max = limits
            .connections
            .saturating_add(limits.spectators)
            .saturating_add(SPARE_SOCKETS);
        let sockets = Arc::new(Semaphore::new(max.min(Semaphore::MAX_PERMITS)));

        let mut is_full = false;
        while let Some(accepted) = stopping.run_until_cancelled(self.socket.accept()).await {
            let (stream, address) = match accepted {
                Ok(accepted) => accepted,
                Err(error) => {
                    // Most likely the process is out of files, which only waiting can mend.
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                    continue;
                }
            };
            let Ok(permit) = sockets.clone().try_acquire_owned() else {
                if !std::mem::replace(&mut is_full, true) {
                    tracing::warn!("turning new sockets away, as {max} are open (limit `connections`)");
                }
                turn_away(stream);
                continue;
            };
            is_full = false;
            let router = router.clone();
            let tls = self.tls.clone();
            let max_wait = limits.request_timeout;
            let peer = Arc::new(Peer::new(address.ip().to_canonical().is_loopback(), permit));
            let stream = PeerStream::new(stream, peer.clone(), limits.send_timeout);
            connections.spawn(stopping.clone().run_until_cancelled_owned(async move {
                match tls {
                    None => serve_http(Box::new(stream), router, peer, max_wait).await,
                    Some(tls) => {
                        if let Ok(Ok(stream)) = timeout(max_wait, tls.accept(stream)).await {
                            serve_http(Box::new(stream), router, peer, max_wait).await;
                        }
                    }
                }
            }));
        }
    }
}

async fn serve_http(stream: Box<dyn Stream>, router: Router, peer: Arc<Peer>, max_wait: Duration) {
    let service = TowerToHyperService::new(tower_layer::Layer::layer(&Extension(peer), router));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(max_wait)
        .max_buf_size(HEAD_SIZE);
    let mut connection = http.serve_connection(TokioIo::new(stream), service).with_upgrades();
    let ended = (&mut connection).await;
    // There are none once it has become a WebSocket.
    let Some(parts) = connection.into_parts() else { return };
    let mut stream = parts.io.into_inner();
    if let Err(error) = ended {
        tracing::debug!("an HTTP connection ended: {error}");
        // One that has sent nothing was only being kept alive, and is closed without a word.
        if !error.is_timeout() || parts.read_buf.is_empty() {
            return;
        }
        let message = format!(
            "no whole request within {} (limit `request_timeout`)",
            format_duration(max_wait)
        );
        let response = limit_response("408 Request Timeout", &message);
        let _ = timeout(max_wait, async {
            stream.write_all(response.as_bytes()).await.and(stream.shutdown().await)
        })
        .await;
    }
    // Closing a socket with unread input resets it, and a client on Windows then loses the answer.
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

/// A refusal for a client whose request never reached the router.
fn limit_response(status: &str, message: &str) -> String {
    let body = serde_json::json!({"error": {"code": "limit", "message": message}}).to_string();
    let headers = format!(
        "connection: close\r\ncontent-type: application/json\r\ncontent-length: {}",
        body.len()
    );
    format!("HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}")
}

fn turn_away(stream: TcpStream) {
    let message = "too many sockets are open (limit `connections`); try again later";
    if let Ok(mut stream) = stream.into_std() {
        let _ = io::Write::write(
            &mut stream,
            limit_response("503 Service Unavailable", message).as_bytes(),
        );
    }
}
