//! The arbiter as other threads see it.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use fairply_competition::{Request, Rules, Status};
use fairply_protocol::Player;
use tokio::{runtime, sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;

use super::{BotStatus, Core, Demand, Progress, Signals, moves::cut_log};
use crate::{Error, History, Ladder, Limits, Result, access::random_bytes, store::Stored};

/// Who made a tournament, and so who resumes it.
#[derive(Debug, Clone)]
pub enum Origin {
    /// It was asked of a running arbiter, and `serve` resumes it.
    Served,
    /// `run` made it, and only `run --resume` takes it up again.
    Run(Launch),
}

/// The programs that `run` launches for a tournament. It is stored, and never served.
#[derive(Debug, Clone)]
pub struct Launch {
    /// How to launch them again.
    pub commands: serde_json::Value,
    /// A hash of each player's program.
    pub builds: Vec<(Player, String)>,
}

/// How long a reinstatement waits for the forfeits of the withdrawal that it takes back.
const FORFEITS_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Shared {
    core: Mutex<Core>,
    pub signals: Arc<Signals>,
    pub changes: watch::Sender<()>,
    limits: Limits,
    /// The operator's settings, for a ladder that is reopened.
    ladders: Vec<Ladder>,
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
    pub(crate) fn new(
        core: Core,
        ladders: Vec<Ladder>,
        history: History,
        stopping: CancellationToken,
        background: runtime::Handle,
    ) -> Self {
        let (changes, seen) = watch::channel(());
        let (signals, limits) = (core.signals.clone(), core.limits.clone());
        let shared =
            Shared { core: Mutex::new(core), signals, changes, limits, ladders, history, stopping, background };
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
            Origin::Run(launch) => Some(launch),
        };
        self.change(|core| Ok(core.create(rules, entrants, launch))).await
    }

    /// Takes up the unfinished tournament that `id` names, whose bots are now those of `launch`. Gives its whole id.
    pub async fn resume(&self, id: &str, launch: Launch) -> Result<String> {
        let stored = self.load(id).await?;
        let id = stored.id.clone();
        if stored.status != Status::Running {
            let status = stored.status.as_str();
            return Err(Error::Conflict(format!("tournament {id} is {status}; see it with `fairply standings {id}`")));
        }
        let seq = stored.seq;
        self.change(|core| core.resume(stored).map(|()| core.note_launch(seq, launch))).await?;
        Ok(id)
    }

    /// Shuts a ladder until it is reopened, whatever the arbiter is started with.
    pub async fn close(&self, id: &str) -> Result<()> {
        let stored = self.load(id).await?;
        self.change(|core| core.close(&stored)).await
    }

    /// Opens a ladder that was closed or cancelled, under the settings that the arbiter was started with.
    pub async fn reopen(&self, id: &str) -> Result<()> {
        let stored = self.load_with(id, self.shared.ladders.clone()).await?;
        self.change(|core| core.reopen(stored)).await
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

    /// Takes a withdrawal back, once the pairs that it forfeited are stored.
    pub async fn reinstate(&self, id: &str, name: &Player) -> Result<()> {
        let seq = self.find(id).await?;
        let mut changes = self.shared.changes.subscribe();
        let forfeits = async { while self.core().is_forfeiting(seq, name) && changes.changed().await.is_ok() {} };
        // If they do not come, the change below says so.
        let _ = timeout(FORFEITS_TIMEOUT, forfeits).await;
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
        self.refresh_tokens_from(&self.shared.history).await;
    }

    /// The same, through connections that no bot's `hello` waits for.
    pub(crate) async fn refresh_tokens_from(&self, history: &History) {
        let known = self.core().gate.tokens.revision;
        match history.tokens_after(known).await {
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
        self.load_with(id, Vec::new()).await
    }

    /// The stored tournament, under the settings of `ladders` for its game if there are any.
    async fn load_with(&self, id: &str, ladders: Vec<Ladder>) -> Result<Stored> {
        let (history, seq) = (self.shared.history.clone(), self.find(id).await?);
        let amend = move |rules: &mut Rules| {
            if let Some(ladder) = ladders.iter().find(|ladder| ladder.game == rules.game) {
                ladder.apply(rules);
            }
        };
        self.shared.background.spawn(async move { history.stored_with(seq, amend).await }).await.map_err(gone)?
    }
}

fn gone(why: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("the arbiter could not finish the request: {why}"))
}
