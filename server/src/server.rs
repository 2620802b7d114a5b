//! Starting and stopping an arbiter.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::mpsc,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use fairply_competition::{Rules, Status};
use fairply_protocol::{Address, Clock};
use tokio::{runtime, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    Arbiter, Config, Error, History, Ladder, Result, Resume,
    access::{Gate, admin_hash},
    api::Site,
    arbiter::{Core, draw_seed, keep_time, watch_tokens, write_journal},
    listener::{Listener, fit_open_files},
    store::Writer,
};

/// How long sockets get to take their last frames when the arbiter stops.
const FAREWELL: Duration = Duration::from_secs(1);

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
    house_door: Option<SocketAddr>,
}

impl Server {
    /// Takes the port and the database, resumes what `config` asks for, and returns once bots can connect.
    pub fn start(config: Config) -> Result<Self> {
        let (ready, started) = mpsc::channel();
        let thread = std::thread::Builder::new().name("arbiter".into()).spawn(move || {
            let workers =
                |name| runtime::Builder::new_multi_thread().worker_threads(2).thread_name(name).enable_all().build();
            let (connections, background) = (workers("connections")?, workers("background")?);
            let sockets = runtime::Builder::new_current_thread().enable_all().build()?;
            let outcome = sockets.block_on(run(config, connections.handle(), background.handle(), ready));
            connections.shutdown_background();
            background.shutdown_background();
            outcome
        })?;
        match started.recv() {
            Ok(started) => Ok(Self { started, thread: Some(thread) }),
            Err(_) => Err(join(thread).err().unwrap_or_else(|| Error::Unavailable("the arbiter did not start".into()))),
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
        self.started.house_door.map_or_else(|| self.address(), |door| Address::of_socket(door, false))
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
    thread.join().unwrap_or_else(|_| Err(crashed()))
}

fn crashed() -> Error {
    Error::Unavailable("the arbiter stopped on an internal error; every announced game is stored, so restart it".into())
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(format!("the system refused the arbiter a thread or a socket: {error}"))
    }
}

async fn run(
    mut config: Config,
    connections: &runtime::Handle,
    background: &runtime::Handle,
    ready: mpsc::Sender<Started>,
) -> Result<()> {
    let stopping = CancellationToken::new();
    let _stop_on_panic = stopping.clone().drop_guard();
    fit_open_files(&mut config.limits);
    // The port first, so that a refusal leaves no file behind.
    let listener = Listener::bind(config.listen, config.tls.as_ref())?;
    let needs_door = config.tls.is_some() && !config.house_tokens.is_empty();
    let house_door = needs_door.then(|| Listener::bind((Ipv4Addr::LOCALHOST, 0).into(), None)).transpose()?;
    let mut writer = if config.read_only { None } else { Some(Writer::open(&config.db).await?) };
    let history = History::open(&config.db).await?;
    let admin = admin_hash(&config)?;
    let core = restore(&config, &history).await?;
    let arbiter = Arbiter::new(core, config.ladders.clone(), history.clone(), stopping.clone(), background.clone());
    let site = Site::new(&config, arbiter.clone(), &history, admin, background.clone());
    let started = Started {
        arbiter: arbiter.clone(),
        history: history.apart(),
        bound: listener.bound(),
        secure: config.tls.is_some(),
        house_door: house_door.as_ref().map(Listener::bound),
    };

    let serving = async {
        if !config.read_only {
            durable(&arbiter).await?;
        }
        // Tasks of their own, so that they queue behind the sockets and are late exactly when those are.
        let heartbeat = tokio::spawn(keep_time(arbiter.clone()));
        let accepting = tokio::spawn(listener.serve(site.clone(), connections.clone()));
        if let Some(door) = house_door {
            tokio::spawn(door.serve(site.clone(), connections.clone()));
        }
        tokio::spawn(watch_tokens(arbiter.clone()));
        let _ = ready.send(started);
        tokio::select! {
            _ = heartbeat => return Err(crashed()),
            _ = accepting => {}
        }
        arbiter.core().stop();
        let stored = if config.read_only { Ok(()) } else { durable(&arbiter).await };
        arbiter.core().disconnect_all();
        site.sessions.close();
        let _ = timeout(FAREWELL, site.sessions.wait()).await;
        stored
    };
    let outcome = match &mut writer {
        Some(writer) => tokio::select! {
            outcome = serving => outcome,
            never = write_journal(&arbiter, writer) => match never {},
        },
        None => serving.await,
    };
    // The readers go first: only the last connection to close removes SQLite's side files.
    let _ = timeout(FAREWELL, futures::future::join(history.close(), site.history.close())).await;
    if let Some(writer) = writer {
        writer.close().await;
    }
    outcome
}

async fn durable(arbiter: &Arbiter) -> Result<()> {
    let stored = arbiter.core().when_stored();
    let unstored = |fault| Error::Unavailable(format!("{fault}; games that were not stored will be played again"));
    stored.await.map_err(|_| crashed())?.map_err(unstored)
}

/// The core as the database and `config` leave it.
async fn restore(config: &Config, history: &History) -> Result<Core> {
    let gate = Gate::new(config, history.tokens_after(0).await?.unwrap_or_default());
    let last_tournament = history.tournaments(None, 1).await?.tournaments.first().map_or(0, |latest| latest.seq);
    let mut core = Core::new(Instant::now(), config, gate, history.players().await?, last_tournament);
    if config.read_only {
        return Ok(core);
    }
    let mut unfinished = if config.resume == Resume::Served { history.unfinished().await? } else { Vec::new() };
    for (index, ladder) in config.ladders.iter().enumerate() {
        if config.ladders[..index].iter().any(|earlier| earlier.game == ladder.game) {
            continue;
        }
        match history.find_ladder(&ladder.game).await {
            Ok(seq) => {
                unfinished.retain(|&other| other != seq);
                let stored = history.stored_with(seq, |rules| ladder.apply(rules)).await?;
                if stored.status == Status::Finished {
                    let id = &stored.id;
                    tracing::info!("the {} ladder is closed; `fairply tournament reopen {id}` opens it", ladder.game);
                } else {
                    core.open_ladder(stored)?;
                }
            }
            Err(Error::NotFound(_)) => drop(core.create(new_ladder(ladder)?, Vec::new(), None)),
            Err(other) => return Err(other),
        }
    }
    for seq in unfinished {
        core.resume(history.stored(seq).await?)?;
    }
    Ok(core)
}

fn new_ladder(ladder: &Ladder) -> Result<Rules> {
    let rules = Rules::ladder(ladder.game.clone(), Clock::PerMove { move_ms: 150 }, draw_seed());
    let mut rules = rules.map_err(|error| Error::Invalid(error.to_string()))?;
    ladder.apply(&mut rules);
    Ok(rules)
}
