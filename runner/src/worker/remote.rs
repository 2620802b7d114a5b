//! A worker on another machine than its arbiter, or in another process.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow, bail};
use fairply_arbiter::{relay, worker_socket_config};
use fairply_match::Catalogue;
use fairply_protocol::Address;
use fairply_sdk::link::{Dialer, tls_config, tls_remedy};
use tokio::{
    net::TcpStream,
    sync::mpsc,
    time::{sleep, timeout},
};
use tokio_tungstenite::{
    Connector, MaybeTlsStream, WebSocketStream, connect_async_tls_with_config,
    tungstenite::{self, client::IntoClientRequest, http::Response},
};

use super::{
    builder::Builder,
    jobs::Worker,
    session::{MAX_REPORTS, SessionEnd, take_orders},
};
use crate::{bridge::Endpoint, observer::Observer};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// An archive comes in one message, in hexadecimal.
const MAX_MESSAGE_SIZE: usize = 1 << 30;

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

/// The settings of one `fairply worker`.
#[derive(Debug)]
pub struct RemoteWorker {
    /// The arbiter.
    pub server: Address,
    /// A worker's token.
    pub token: String,
    /// More authorities to trust.
    pub ca_cert: Option<PathBuf>,
    /// How many programs it runs at once.
    pub cores: usize,
    /// How long the arbiter may be out of reach.
    pub max_wait: Option<Duration>,
    /// How long it may have no job.
    pub max_idle: Option<Duration>,
}

impl RemoteWorker {
    /// Works until it has been idle for too long, or the arbiter refuses it or stays out of reach. It tries submissions
    /// in `games`. Dropping this makes its games void.
    pub async fn run(self, builder: Builder, games: Catalogue, observer: Arc<dyn Observer>) -> Result<()> {
        let dialer = Dialer::new(self.server.clone(), self.ca_cert.as_deref(), Some(CONNECT_TIMEOUT))?;
        let endpoint = Endpoint::Remote(dialer);
        let worker = Arc::new(Worker::new(builder, games, self.cores, Vec::new(), observer.clone()));
        loop {
            let socket = self.connect(&*observer).await?;
            observer.note(&format!(
                "working for {} on {} of this machine's cores",
                self.server, self.cores
            ));
            let (order, orders) = mpsc::channel(MAX_REPORTS);
            let (reports, unsent) = mpsc::channel(MAX_REPORTS);
            let end = tokio::select! {
                () = relay(socket, unsent, |message| drop(order.try_send(message))) => SessionEnd::Closed,
                end = take_orders(&worker, &endpoint, orders, reports, self.max_idle) => end,
            };
            if end == SessionEnd::Idle {
                return Ok(());
            }
            observer.note("the connection has ended, so its games are void; connecting again");
            sleep(RETRY_INTERVAL).await;
        }
    }

    async fn connect(&self, observer: &dyn Observer) -> Result<Socket> {
        let server = &self.server;
        let base = server.websocket();
        let release = env!("CARGO_PKG_VERSION");
        let url = format!(
            "{}/worker?release={release}&cores={}",
            base.trim_end_matches("/ws"),
            self.cores
        );
        let mut request = url.into_client_request()?;
        let bearer = format!("Bearer {}", self.token.trim()).parse();
        let bearer = bearer.map_err(|_| anyhow!("the token holds a character that no token has; copy it again"))?;
        request.headers_mut().insert("authorization", bearer);
        let tls = server
            .is_secure()
            .then(|| tls_config(self.ca_cert.as_deref()))
            .transpose()?;

        let began = Instant::now();
        let mut has_warned = false;
        loop {
            let config = Some(worker_socket_config(MAX_MESSAGE_SIZE));
            let disable_nagle = true;
            let opened = connect_async_tls_with_config(
                request.clone(),
                config,
                disable_nagle,
                tls.clone().map(Connector::Rustls),
            );
            let cause = match timeout(CONNECT_TIMEOUT, opened).await {
                Ok(Ok((socket, _))) => return Ok(socket),
                Ok(Err(tungstenite::Error::Http(answer))) if !answer.status().is_server_error() => {
                    bail!("{server} refused the worker: {}", refusal(&answer))
                }
                Ok(Err(tungstenite::Error::Io(error))) => match tls_remedy(&error) {
                    Some(remedy) => bail!("cannot connect to {server}: {error}; {remedy}"),
                    None => error.to_string(),
                },
                Ok(Err(error)) => error.to_string(),
                Err(_) => "it does not answer".to_owned(),
            };
            let message = format!(
                "cannot reach an arbiter at {server}: {cause}; start one with `fairply serve --submissions`, or check --server"
            );
            if self.max_wait.is_some_and(|max_wait| began.elapsed() >= max_wait) {
                bail!(message);
            }
            if !std::mem::replace(&mut has_warned, true) {
                observer.note(&format!("{message} (still trying)"));
            }
            sleep(RETRY_INTERVAL).await;
        }
    }
}

/// The arbiter's own words, or else what a proxy's answer suggests.
fn refusal(answer: &Response<Option<Vec<u8>>>) -> String {
    let body: serde_json::Value =
        serde_json::from_slice(answer.body().as_deref().unwrap_or_default()).unwrap_or_default();
    let of_a_proxy = || {
        format!(
            "{}; check --server and the token, and let a proxy pass WebSockets at /worker",
            answer.status()
        )
    };
    body["error"]["message"].as_str().map_or_else(of_a_proxy, str::to_owned)
}
