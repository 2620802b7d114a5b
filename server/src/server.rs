//! Starting and stopping an arbiter.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::mpsc,
    thread::JoinHandle,
    time::Duration,
};

use fairply_arbiter::{Arbiter, internal_error};
use fairply_protocol::Address;
use fairply_store::{Error, History, Result, Writer};
use tokio::{runtime, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    admin_token::admin_hash,
    config::Config,
    http::{self, state::AppState},
    listener::{Listener, fit_open_files},
};

/// How long sockets get to take their last frames when the arbiter stops.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);

/// A running arbiter. Dropping it stops it.
///
/// One thread reads and writes every bot's socket and judges every move, since crossing threads would cost more
/// than the work. Others accept connections, and yet others answer readers, so that no reader delays a bot that dials.
#[derive(Debug)]
pub struct Server {
    started: Started,
    thread: Option<JoinHandle<Result<()>>>,
}

#[derive(Debug)]
struct Started {
    arbiter: Arbiter,
    history: History,
    bound: SocketAddr,
    secure: bool,
    house_port: Option<SocketAddr>,
}

impl Server {
    /// Takes the port and the database, resumes what `config` asks for, and returns once bots can connect.
    pub fn start(config: Config) -> Result<Self> {
        let (ready, started) = mpsc::channel();
        let thread = std::thread::Builder::new().name("arbiter".into()).spawn(move || {
            let workers = |name| {
                runtime::Builder::new_multi_thread()
                    .worker_threads(2)
                    .thread_name(name)
                    .enable_all()
                    .build()
            };
            let connections = workers("connections")?;
            let background = workers("background")?;
            let sockets = runtime::Builder::new_current_thread().enable_all().build()?;
            let outcome = sockets.block_on(run(config, connections.handle(), background.handle(), ready));
            connections.shutdown_background();
            background.shutdown_background();
            outcome
        })?;
        match started.recv() {
            Ok(started) => Ok(Self {
                started,
                thread: Some(thread),
            }),
            Err(_) => Err(join(thread)
                .err()
                .unwrap_or_else(|| Error::Unavailable("the arbiter did not start".into()))),
        }
    }

    /// The socket that it listens on.
    pub fn bound(&self) -> SocketAddr {
        self.started.bound
    }

    /// Where a client on this machine finds it.
    pub fn address(&self) -> Address {
        let mut local = self.started.bound;
        match local {
            SocketAddr::V4(_) if local.ip().is_unspecified() => local.set_ip(Ipv4Addr::LOCALHOST.into()),
            SocketAddr::V6(_) if local.ip().is_unspecified() => local.set_ip(Ipv6Addr::LOCALHOST.into()),
            _ => {}
        }
        Address::of_socket(local, self.started.secure)
    }

    /// Where the bots with `house_tokens` connect. A certificate is not for a loopback address, so under TLS they
    /// get a plain loopback port of their own.
    pub fn house_address(&self) -> Address {
        self.started
            .house_port
            .map_or_else(|| self.address(), |port| Address::of_socket(port, false))
    }

    /// A handle for making and steering tournaments.
    pub fn arbiter(&self) -> Arbiter {
        self.started.arbiter.clone()
    }

    /// Its database, for reading. This outlives the server.
    pub fn history(&self) -> History {
        self.started.history.clone()
    }

    /// Voids the games in play, stores what is finished, closes every connection and lets go of the database.
    pub fn stop(mut self) -> Result<()> {
        self.stop_thread()
    }

    fn stop_thread(&mut self) -> Result<()> {
        self.started.arbiter.stopping().cancel();
        self.thread.take().map_or(Ok(()), join)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.stop_thread();
    }
}

fn join(thread: JoinHandle<Result<()>>) -> Result<()> {
    thread.join().unwrap_or_else(|_| Err(internal_error()))
}

async fn run(
    mut config: Config,
    connections: &runtime::Handle,
    background: &runtime::Handle,
    ready: mpsc::Sender<Started>,
) -> Result<()> {
    let stopping = CancellationToken::new();
    let _stop_on_panic = stopping.clone().drop_guard();
    fit_open_files(&mut config.arbiter.limits);
    // The port first, so that a refusal leaves no file behind.
    let listener = Listener::bind(config.listen, config.tls.as_ref())?;
    let mut house_listener = None;
    if config.tls.is_some() && !config.arbiter.house_tokens.is_empty() {
        house_listener = Some(Listener::bind((Ipv4Addr::LOCALHOST, 0).into(), None)?);
    }
    let mut writer = if config.read_only {
        None
    } else {
        Some(Writer::open(&config.db, config.on_upgrade).await?)
    };
    let history = History::open(&config.db).await?;
    let admin = admin_hash(&config)?;
    let arbiter = Arbiter::open(
        config.arbiter.clone(),
        history.clone(),
        stopping.clone(),
        background.clone(),
    )
    .await?;
    let app = AppState::new(&config, arbiter.clone(), &history, admin, background.clone());
    let started = Started {
        arbiter: arbiter.clone(),
        history: history.with_own_connections(),
        bound: listener.bound(),
        secure: config.tls.is_some(),
        house_port: house_listener.as_ref().map(Listener::bound),
    };

    let start_listening = || {
        let router = http::router(&app, &config);
        for listener in std::iter::once(listener).chain(house_listener) {
            let serving = listener.serve(
                router.clone(),
                config.arbiter.limits.clone(),
                stopping.clone(),
                connections.clone(),
            );
            let stop_on_panic = stopping.clone().drop_guard();
            tokio::spawn(async move {
                serving.await;
                drop(stop_on_panic);
            });
        }
        let _ = ready.send(started);
    };
    let outcome = arbiter.run(writer.as_mut(), Box::new(start_listening)).await;
    app.sessions.close();
    let _ = timeout(SHUTDOWN_GRACE, app.sessions.wait()).await;
    // The readers go first: only the last connection to close removes SQLite's side files.
    let _ = timeout(
        SHUTDOWN_GRACE,
        futures::future::join(history.close(), app.history.close()),
    )
    .await;
    if let Some(writer) = writer {
        writer.close().await;
    }
    outcome
}
