//! The arbiter as other threads see it.

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::{Duration, Instant},
};

use fairply_competition::{Competition, Extension, Format, NewTournament, Request, Status};
use fairply_match::{SeatId, match_id};
use fairply_protocol::Player;
use fairply_store::{
    Attendance, Error, History, Result, ResumedTournament, StoredTournament, TokenHash, TournamentSeq, random_bytes,
    rfc3339,
};
use jiff::Timestamp;
use tokio::{runtime, sync::watch, time::timeout};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use crate::{
    connection::PlayerIndex,
    core::Core,
    limits::Limits,
    live_match::shorten_log,
    running::{LaunchRecord, freeze_versions},
    settings::{Settings, SubmissionMode},
    snapshot::{LiveGame, Snapshot},
    status::{self, BotStatus, Counters, Demand, TournamentProgress},
};

/// How long a reinstatement waits for the forfeits of the withdrawal that it takes back.
const FORFEITS_TIMEOUT: Duration = Duration::from_secs(10);

/// How many players are described before the lock that moves need is let go.
const PLAYERS_UNDER_ONE_LOCK: usize = 256;

pub(crate) struct Shared {
    core: Mutex<Core>,
    /// A copy of the core's, which needs no lock.
    settings: Settings,
    /// Changes after each attempt to commit.
    pub commits: watch::Sender<()>,
    pub history: History,
    stopping: CancellationToken,
    /// Where slow work goes, away from the sockets' thread.
    pub background: runtime::Handle,
}

/// A handle on a running arbiter. A change made through it returns once it is durable.
#[derive(Clone)]
pub struct Arbiter {
    pub(crate) shared: Arc<Shared>,
    seen_commits: watch::Receiver<()>,
}

impl std::fmt::Debug for Arbiter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Arbiter").finish_non_exhaustive()
    }
}

/// A seed below 2^53, which every JSON reader holds exactly.
pub fn draw_seed() -> u64 {
    u64::from_le_bytes(random_bytes()) >> 11
}

impl Arbiter {
    pub(crate) fn new(core: Core, history: History, stopping: CancellationToken, background: runtime::Handle) -> Self {
        let (commits, seen_commits) = watch::channel(());
        let shared = Shared {
            settings: core.settings.clone(),
            core: Mutex::new(core),
            commits,
            history,
            stopping,
            background,
        };
        Self {
            shared: Arc::new(shared),
            seen_commits,
        }
    }

    pub(crate) fn core(&self) -> MutexGuard<'_, Core> {
        self.shared
            .core
            .lock()
            .expect("after a panic the arbiter stops rather than judge from a broken state")
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.shared.settings
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.shared.settings.limits
    }

    /// Cancelled when the arbiter begins to stop, for whatever reason.
    pub fn stopping(&self) -> &CancellationToken {
        &self.shared.stopping
    }

    /// Waits until something has been stored that this handle has not waited for yet, such as a result or a `hello`.
    pub async fn changed(&mut self) {
        let _ = self.seen_commits.changed().await;
    }

    /// Checks `request`, starts its tournament, and gives the id.
    pub async fn create(&self, request: Request) -> Result<String> {
        let max = self.limits().entrants;
        if request.bots.len() > max {
            let count = request.bots.len();
            return Err(Error::Limit(format!(
                "{count} bots are too many (limit `entrants`); enter {max} at most"
            )));
        }
        let games = self.shared.settings.games.clone();
        let settled = self
            .shared
            .background
            .spawn_blocking(move || request.settle(&games, draw_seed()))
            .await;
        let new = settled
            .map_err(interrupted)?
            .map_err(|error| Error::Invalid(error.to_string()))?;
        self.start(new, None).await
    }

    /// Starts a tournament, and gives its id. With a `launch`, it is `run` and not `serve` that resumes it.
    pub async fn start(&self, new: NewTournament, launch: Option<LaunchRecord>) -> Result<String> {
        let scheduled = self.shared.background.spawn_blocking(move || new.into()).await;
        let new = scheduled.map_err(interrupted)?;
        self.change(|core| Ok(core.tournaments.create(new, launch, &mut core.journal)))
            .await
    }

    /// Takes up the tournament that `id` names, whose bots are now those of `launch`. It must be unfinished, unless an
    /// `extension` makes it longer.
    pub async fn resume(&self, id: &str, launch: LaunchRecord, extension: Option<Extension>) -> Result<()> {
        let mut stored = self.load(id).await?;
        let mut new_book = None;
        let resumed = match (extension, stored.status) {
            (None, Status::Running) => self.prepare_to_play(stored).await?,
            (Some(Extension { rules, book }), Status::Running | Status::Finished) => {
                stored.saved.rules = rules;
                new_book = Some((stored.seq, book.clone()));
                stored.resume(book, &self.shared.settings.games).await?
            }
            (_, status) => {
                let id = stored.id;
                return Err(Error::Conflict(format!(
                    "tournament {id} is {status}; see it with `fairply standings {id}`"
                )));
            }
        };
        self.change(|core| {
            let running = core.tournaments.resume(resumed, &core.lobby, &mut core.journal)?;
            running.save_rules(Some(launch), &mut core.journal);
            running.set_status(Status::Running, None, &mut core.journal);
            core.journal.batch().books.extend(new_book);
            Ok(())
        })
        .await
    }

    /// Shuts a ladder as `finished` until it is reopened, whatever the arbiter is started with. Games in play are void.
    pub async fn close(&self, id: &str) -> Result<()> {
        let stored = self.load_ladder(id).await?;
        self.change(|core| {
            if core.tournaments.get(stored.seq).is_some_and(|ladder| ladder.is_on()) {
                return core.end_tournament(Instant::now(), stored.seq, Status::Finished, None);
            }
            if stored.status == Status::Running {
                freeze_versions(stored.seq, &stored.saved.entrants, &core.lobby, &mut core.journal);
            }
            core.journal
                .batch()
                .statuses
                .insert(stored.seq, (Status::Finished, None));
            Ok(())
        })
        .await
    }

    /// Opens a ladder that was closed or cancelled, under the settings that the arbiter was started with. A deadline
    /// that has passed is lifted.
    pub async fn reopen(&self, id: &str) -> Result<()> {
        let mut stored = self.load_ladder(id).await?;
        let rules = &mut stored.saved.rules;
        if let Some(ladder) = self
            .shared
            .settings
            .ladders
            .iter()
            .find(|ladder| *ladder.game.key() == rules.game)
        {
            ladder.apply(rules, self.shared.settings.closes_at);
        }
        // A deadline that has passed would close it again at once.
        let now = Timestamp::now();
        rules.closes_at.take_if(|deadline| *deadline < rfc3339(now));
        if self.shared.settings.closes_at.is_some_and(|deadline| deadline < now) {
            tracing::warn!("move or remove `closes_at`, or the next start closes the ladder again");
        }
        let resumed = self.prepare_to_play(stored).await?;
        self.change(|core| {
            core.tournaments
                .reopen_ladder(resumed, &core.lobby, &mut core.journal)?;
            core.submissions.closes_at.take_if(|deadline| *deadline < now);
            Ok(())
        })
        .await
    }

    /// Cancels a tournament, also one that a `run` left unfinished. Its finished games stay.
    pub async fn cancel(&self, id: &str) -> Result<()> {
        let stored = self.load(id).await?;
        let seq = stored.seq;
        let left_by_run = stored.status == Status::Running && stored.made_by_run;
        self.change(|core| {
            if left_by_run && core.tournaments.get(seq).is_none() {
                core.journal.batch().statuses.insert(seq, (Status::Cancelled, None));
                return Ok(());
            }
            core.end_tournament(Instant::now(), seq, Status::Cancelled, None)
        })
        .await
    }

    /// Ends a tournament that cannot go on. `cause` is public.
    pub async fn fail(&self, id: &str, cause: &str) -> Result<()> {
        let seq = self.find(id).await?;
        self.change(|core| core.end_tournament(Instant::now(), seq, Status::Failed, Some(cause.to_owned())))
            .await
    }

    /// Withdraws all of `names` in one step, or none of them. `cause` is public.
    pub async fn withdraw(&self, id: &str, names: &[Player], cause: &str) -> Result<()> {
        let seq = self.find(id).await?;
        self.change(|core| core.withdraw(Instant::now(), seq, names, cause))
            .await
    }

    /// Takes a withdrawal back, once the sets that it forfeited are stored.
    pub async fn reinstate(&self, id: &str, name: &Player) -> Result<()> {
        let seq = self.find(id).await?;
        let is_forfeiting = |core: &Core| {
            core.tournaments
                .get(seq)
                .is_some_and(|running| running.is_forfeiting(name))
        };
        // If the forfeits do not come, the change below says so.
        let _ = timeout(FORFEITS_TIMEOUT, self.wait_while(is_forfeiting)).await;
        self.change(|core| core.tournaments.changeable(seq)?.reinstate(name, &mut core.journal))
            .await
    }

    /// Whether bots that connect are turned away, but for its own.
    pub fn takes_only_submissions(&self) -> bool {
        self.shared.settings.submissions == SubmissionMode::Only
    }

    /// When it stops taking submissions, if it does.
    pub fn closes_at(&self) -> Option<Timestamp> {
        self.core().submissions.closes_at
    }

    /// Whether it takes submissions, and so has work for a worker.
    pub fn takes_submissions(&self) -> bool {
        self.shared.settings.submissions != SubmissionMode::Off
    }

    /// The name of the worker that `token` belongs to. The tokens are read through `history`.
    pub async fn worker_name(&self, token: &TokenHash, history: &History) -> Option<String> {
        self.refresh_tokens_from(history).await;
        self.core().authenticator.tokens.workers.get(&token.0).cloned()
    }

    /// Adds the end of a seat's output to the stored game that the seat knew as `id`. It is written with the next batch.
    pub fn attach_log(&self, id: &str, seat: SeatId, log: &str) {
        if !log.is_empty() {
            self.core()
                .journal
                .batch()
                .logs
                .insert((match_id(id).to_owned(), seat), shorten_log(log));
        }
    }

    /// Whether the game that a seat knows as `id` is in play.
    pub fn is_in_play(&self, id: &str) -> bool {
        Uuid::try_parse(match_id(id)).is_ok_and(|id| self.core().matches.get(id).is_some())
    }

    /// Starts no more games. Those in play go on.
    pub fn wind_down(&self) {
        self.core().wind_down(Instant::now());
    }

    /// Closes the connection of every bot and worker.
    pub fn disconnect_all(&self) {
        self.core().disconnect_all();
    }

    /// Fails while results cannot be stored.
    pub fn check_store(&self) -> Result<()> {
        self.core().journal.check()
    }

    /// How far the tournament with the whole id `id` has come.
    pub async fn progress(&self, id: &str) -> Result<TournamentProgress> {
        if let Some(progress) = self.progress_in_play(id) {
            return Ok(progress);
        }
        let stored = self.load(id).await?;
        let restored = self
            .shared
            .background
            .spawn_blocking(|| Competition::for_report(stored.saved));
        let competition = restored.await.map_err(interrupted)?;
        Ok(TournamentProgress {
            status: stored.status,
            games_played: competition.games_played(),
            planned_games: competition.planned_games(),
            games_in_play: 0,
            store_error: None,
            first_void: None,
        })
    }

    fn progress_in_play(&self, id: &str) -> Option<TournamentProgress> {
        let core = &mut *self.core();
        let running = core.tournaments.find(id)?;
        let competition = &running.competition;
        Some(TournamentProgress {
            status: Status::Running,
            games_played: competition.games_played(),
            planned_games: competition.planned_games(),
            games_in_play: core.matches.count() + core.journal.unannounced(),
            store_error: core.journal.store_error().map(str::to_owned),
            first_void: running.first_void.clone(),
        })
    }

    /// The begun sets of the tournament with the whole id `id`, and its next `sets`. Empty once it has ended.
    pub fn demand(&self, id: &str, sets: usize) -> Demand {
        let core = &mut *self.core();
        let running = core.tournaments.find(id).filter(|running| running.is_on());
        running
            .map(|running| status::demand(running, &core.lobby, sets))
            .unwrap_or_default()
    }

    /// Who is there, if this arbiter is playing the tournament.
    pub fn attendance(&self, seq: TournamentSeq) -> Option<Attendance> {
        let core = &mut *self.core();
        Some(status::attendance(core.tournaments.get_mut(seq)?, &core.lobby))
    }

    /// Every player that has ever connected, by name.
    pub fn bots(&self) -> Vec<BotStatus> {
        let count = self.core().lobby.players().len();
        let mut bots = Vec::with_capacity(count);
        for first in (0..count).step_by(PLAYERS_UNDER_ONE_LOCK) {
            // The lock is not fair, so a move that waits for it is let in first.
            std::thread::yield_now();
            let lobby = &self.core().lobby;
            let players = (first..count).take(PLAYERS_UNDER_ONE_LOCK).map(PlayerIndex);
            bots.extend(players.map(|player| status::bot_status(lobby, player)));
        }
        bots.retain(|bot| bot.name != status::GUEST);
        bots.sort_by_cached_key(|bot| bot.name.to_ascii_lowercase());
        bots
    }

    /// Its totals and its present load.
    pub fn counters(&self) -> Counters {
        let core = &mut *self.core();
        Counters {
            moves: core.matches.moves,
            sets: core.tournaments.sets_begun,
            errors: core.lobby.errors,
            referee_answers: core.matches.referees.answers,
            referee_voids: core.matches.referees.voids,
            store: core.journal.counters.clone(),
            stalled: core.clock.read(Instant::now()).stalled,
            connections: core.lobby.connections().len(),
            games_in_play: core.matches.count(),
            games_unstored: core.journal.unannounced(),
            workers: core.lobby.workers.iter().len(),
            tournaments: core.tournaments.iter().len(),
        }
    }

    /// What spectators are shown.
    pub fn snapshot(&self) -> Snapshot {
        let core = &mut *self.core();
        Snapshot::take(
            core.clock.read(Instant::now()),
            &core.lobby,
            &core.matches,
            &core.tournaments,
        )
    }

    /// The game with this id, while it is in play and spectators are shown it.
    ///
    /// A game that has just ended is waited for, so that after `None` it can be found in the history. It is an error if
    /// that game cannot be stored just now.
    pub async fn live_game(&self, id: Uuid) -> Result<Option<LiveGame>> {
        let live = {
            let core = &mut *self.core();
            let now = core.clock.read(Instant::now());
            core.matches
                .get(id)
                .and_then(|live| LiveGame::of(live, now, &core.tournaments))
        };
        if live.is_some() {
            return Ok(live);
        }
        self.wait_while(|core| core.journal.is_unstored(id) && core.journal.store_error().is_none())
            .await;
        match self.core().journal.is_unstored(id) {
            true => Err(Error::Unavailable(
                "this game is over, and waits to be stored; try again shortly".into(),
            )),
            false => Ok(None),
        }
    }

    /// The name that `token` belongs to. The tokens are read through `history`, for which no bot's `hello` waits.
    pub async fn token_owner(&self, token: &TokenHash, history: &History) -> Option<String> {
        self.refresh_tokens_from(history).await;
        self.core().authenticator.owner(token).map(str::to_owned)
    }

    /// Reads the tokens again if they have changed. If they cannot be read, the last known ones stay in force.
    pub(crate) async fn refresh_tokens(&self) {
        self.refresh_tokens_from(&self.shared.history).await;
    }

    async fn refresh_tokens_from(&self, history: &History) {
        let known = self.core().authenticator.tokens.revision;
        match history.tokens_after(known).await {
            Ok(Some(tokens)) => self.core().update_tokens(tokens),
            Ok(None) => {}
            Err(error) => tracing::debug!("cannot read the tokens: {error}"),
        }
    }

    /// Looks again after each commit, until `condition` no longer holds or the arbiter stops.
    async fn wait_while(&self, condition: impl Fn(&Core) -> bool) {
        let mut commits = self.shared.commits.subscribe();
        while condition(&self.core()) && self.stopping().run_until_cancelled(commits.changed()).await.is_some() {}
    }

    pub(crate) async fn change<T>(&self, change: impl FnOnce(&mut Core) -> Result<T>) -> Result<T> {
        let (value, stored) = {
            let mut core = self.core();
            core.journal.check()?;
            core.dispatch.request();
            (change(&mut core)?, core.journal.when_stored())
        };
        match self.stopping().run_until_cancelled(stored).await {
            Some(Ok(Ok(()))) => Ok(value),
            Some(Ok(Err(error))) => Err(Error::Unavailable(format!(
                "the change is made but not yet stored: {error}"
            ))),
            _ => Err(interrupted("it is stopping")),
        }
    }

    /// Runs a query on the background threads, whichever runtime the caller is in.
    async fn query<T: Send + 'static, F>(&self, query: impl FnOnce(History) -> F) -> Result<T>
    where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.shared
            .background
            .spawn(query(self.shared.history.clone()))
            .await
            .map_err(interrupted)?
    }

    async fn find(&self, id: &str) -> Result<TournamentSeq> {
        let id = id.to_owned();
        self.query(|history| async move { history.find(&id).await }).await
    }

    async fn load(&self, id: &str) -> Result<StoredTournament> {
        let seq = self.find(id).await?;
        self.query(|history| async move { history.stored(seq).await }).await
    }

    async fn load_ladder(&self, id: &str) -> Result<StoredTournament> {
        let stored = self.load(id).await?;
        match stored.saved.rules.format {
            Format::Ladder => Ok(stored),
            format => Err(Error::Conflict(format!(
                "that is a {format}, and only a ladder is closed and reopened; end it with `fairply tournament cancel`"
            ))),
        }
    }

    async fn prepare_to_play(&self, stored: StoredTournament) -> Result<ResumedTournament> {
        let games = self.shared.settings.games.clone();
        self.query(|history| async move { history.resume(stored, &games).await })
            .await
    }
}

pub(crate) fn interrupted(why: impl std::fmt::Display) -> Error {
    Error::Unavailable(format!("the arbiter could not finish the request: {why}"))
}
