//! The arbiter as other threads see it.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Instant,
};

use fairply_competition::{Request, Status};
use fairply_protocol::Player;
use tokio::{runtime, sync::watch};
use tokio_util::sync::CancellationToken;

use super::{BotStatus, Core, Demand, Progress, Signals, moves::cut_log};
use crate::{Error, History, Limits, Result, access::random_bytes, store::Stored};

/// Who made a tournament, and so who resumes it.
#[derive(Debug, Clone)]
pub enum Origin {
    /// It was asked of a running arbiter, and `serve` resumes it.
    Served,
    /// `run` made it, and only `run --resume` takes it up again.
    Run {
        /// How to launch its bots. It is stored, and never served.
        launch: serde_json::Value,
    },
}

pub(super) struct Shared {
    core: Mutex<Core>,
    pub signals: Arc<Signals>,
    pub changes: watch::Sender<()>,
    limits: Limits,
    history: History,
    stopping: CancellationToken,
    /// Where slow work goes, away from the sockets' thread.
    pub background: runtime::Handle,
}

/// A handle on a running arbiter. A change made through it returns once it is durable.
#[derive(Clone)]
pub struct Arbiter {
    pub(super) shared: Arc<Shared>,
    seen: watch::Receiver<()>,
}

impl std::fmt::Debug for Arbiter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Arbiter").finish_non_exhaustive()
    }
}

/// A seed below 2^53, which every JSON reader holds exactly.
pub(crate) fn draw_seed() -> u64 {
    u64::from_le_bytes(random_bytes()) >> 11
}

impl Arbiter {
    pub(crate) fn new(core: Core, history: History, stopping: CancellationToken, background: runtime::Handle) -> Self {
        let (changes, seen) = watch::channel(());
        let (signals, limits) = (core.signals.clone(), core.limits.clone());
        let shared = Shared { core: Mutex::new(core), signals, changes, limits, history, stopping, background };
        Self { shared: Arc::new(shared), seen }
    }

    pub(crate) fn core(&self) -> MutexGuard<'_, Core> {
        self.shared.core.lock().expect("after a panic the arbiter stops rather than judge from a broken state")
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.shared.limits
    }

    /// Cancelled when the arbiter begins to stop, for whatever reason.
    pub fn stopping(&self) -> &CancellationToken {
        &self.shared.stopping
    }

    /// Waits until something has been stored that this handle has not waited for yet, such as a result or a `hello`.
    pub async fn changed(&mut self) {
        let _ = self.seen.changed().await;
    }

    /// Starts a tournament, and gives its id.
    pub async fn create(&self, request: Request, origin: Origin) -> Result<String> {
        let most = self.limits().entrants;
        if request.bots.len() > most {
            let count = request.bots.len();
            return Err(Error::Limit(format!("{count} bots are too many (limit `entrants`); enter {most} at most")));
        }
        let settled = self.shared.background.spawn_blocking(move || request.settle(draw_seed())).await;
        let (rules, entrants) = settled.map_err(gone)?.map_err(|error| Error::Invalid(error.to_string()))?;
        let launch = match origin {
            Origin::Served => None,
            Origin::Run { launch } => Some(launch),
        };
        self.change(|core| Ok(core.create(rules, entrants, launch))).await
    }

    /// Takes up the unfinished tournament that `id` names, and gives its whole id.
    pub async fn resume(&self, id: &str) -> Result<String> {
        let stored = self.load(id).await?;
        let id = stored.id.clone();
        if stored.status != Status::Running {
            let status = stored.status.as_str();
            return Err(Error::Conflict(format!("tournament {id} is {status}; see it with `fairply standings {id}`")));
        }
        self.core().resume(stored)?;
        Ok(id)
    }

    /// Cancels a tournament, keeping its finished games.
    pub async fn cancel(&self, id: &str) -> Result<()> {
        let stored = self.load(id).await?;
        self.change(|core| core.cancel(stored)).await
    }

    /// Ends a tournament that cannot go on. `cause` is public.
    pub async fn fail(&self, id: &str, cause: &str) -> Result<()> {
        let seq = self.find(id).await?;
        self.change(|core| core.end(seq, Status::Failed, Some(cause.to_owned()))).await
    }

    /// Withdraws an entrant. `cause` is public.
    pub async fn withdraw(&self, id: &str, name: &Player, cause: &str) -> Result<()> {
        let seq = self.find(id).await?;
        self.change(|core| core.withdraw(Instant::now(), seq, name, cause)).await
    }

    /// Takes a withdrawal back.
    pub async fn reinstate(&self, id: &str, name: &Player) -> Result<()> {
        let seq = self.find(id).await?;
        self.change(|core| core.reinstate(seq, name)).await
    }

    /// Adds the end of its loser's output to the stored game with the whole id `id`. It is written with the next batch.
    pub fn attach_log(&self, id: &str, log: &str) {
        if !log.is_empty() {
            self.core().note().batch.logs.insert(id.to_owned(), cut_log(log));
        }
    }

    /// Starts no more games. Those in play go on.
    pub fn wind_down(&self) {
        self.core().wind_down();
    }

    /// How far the tournament with the whole id `id` has come.
    pub async fn progress(&self, id: &str) -> Result<Progress> {
        if let Some(progress) = self.core().progress(id) {
            return Ok(progress);
        }
        let Stored { status, competition, .. } = self.load(id).await?;
        let (games_played, planned_games) = (competition.games_played(), competition.planned_games());
        Ok(Progress { status, games_played, planned_games, games_in_play: 0, store_fault: None })
    }

    /// The begun pairs of the tournament with the whole id `id`, and its next `pairs`. Empty once it has ended.
    pub fn demand(&self, id: &str, pairs: usize) -> Demand {
        self.core().demand(id, pairs).unwrap_or_default()
    }

    /// Every player that has ever connected, by name.
    pub fn bots(&self) -> Vec<BotStatus> {
        let mut bots = self.core().bots();
        bots.sort_by_cached_key(|bot| bot.name.to_ascii_lowercase());
        bots
    }

    /// Reads the tokens again if they have changed. If they cannot be read, the last known ones stay in force.
    pub(crate) async fn refresh_tokens(&self) {
        let known = self.core().gate.tokens.revision;
        match self.shared.history.tokens_after(known).await {
            Ok(Some(tokens)) => self.core().update_tokens(tokens),
            Ok(None) => {}
            Err(error) => tracing::debug!("cannot read the tokens: {error}"),
        }
    }

    async fn change<T>(&self, change: impl FnOnce(&mut Core) -> Result<T>) -> Result<T> {
        let (value, stored) = {
            let mut core = self.core();
            core.check_store()?;
            (change(&mut core)?, core.when_stored())
        };
        match self.stopping().run_until_cancelled(stored).await {
            Some(Ok(Ok(()))) => Ok(value),
            Some(Ok(Err(fault))) => Err(Error::Unavailable(format!("the change is made but not yet stored: {fault}"))),
            _ => Err(gone("it is stopping")),
        }
    }

    async fn find(&self, id: &str) -> Result<i64> {
        let (history, id) = (self.shared.history.clone(), id.to_owned());
        self.shared.background.spawn(async move { history.find(&id).await }).await.map_err(gone)?
    }

    async fn load(&self, id: &str) -> Result<Stored> {
        let (history, seq) = (self.shared.history.clone(), self.find(id).await?);
        self.shared.background.spawn(async move { history.stored(seq).await }).await.map_err(gone)?
    }
}

fn gone(why: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("the arbiter could not finish the request: {why}"))
}
