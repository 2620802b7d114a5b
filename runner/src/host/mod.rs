//! An arbiter of fairply's own, closed to other bots, and the tournaments played on it.

mod active;
mod bot_processes;
mod builds;
mod pgn_file;
mod probe;
mod roster;
mod sandboxed;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use active::ActiveEntrants;
use anyhow::{Result, anyhow, bail};
use bot_processes::{BotProcesses, FailedBot, ProbedBot, Readiness};
pub use builds::{Builds, StoredBook, StoredLaunch, TestWords};
use fairply_arbiter::{Access, Arbiter, Program};
use fairply_competition::{Extension, MAX_ENTRANTS, NewTournament, Status, Tournament};
use fairply_match::{GameKey, MAX_SEATS};
use fairply_protocol::Address;
use fairply_server::{Config, Server};
use fairply_store::{History, ReportOptions, new_token};
pub use pgn_file::PgnFile;
pub use probe::ProbedRoster;
pub use roster::{BotSource, RefereeSource, Roster, RosterEntry};
pub use sandboxed::Sandboxing;
use tokio::time::sleep;

use crate::{
    cores::Cores,
    interrupts::{Interrupts, start_server},
    observer::Observer,
    referee::{installed::Referees, processes::RefereeProcesses},
    worker::LocalWorker,
};

/// How often the progress and the processes are brought up to date while games end faster than that, and while none ends.
const MIN_UPDATE_INTERVAL: Duration = Duration::from_millis(4);
const MAX_UPDATE_INTERVAL: Duration = Duration::from_millis(100);
/// How often the PGN file is brought up to date. Reading many games at once costs less for each.
const PGN_INTERVAL: Duration = Duration::from_secs(1);

/// Why [`Host::play`] returned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RunEnd {
    /// The tournament is over.
    Finished,
    /// A signal stopped it, and it can be resumed.
    Interrupted,
    /// Too few bots work. This says which do not, with their commands and logs.
    TooFewBots(String),
}

/// Runs tournaments on one database. It must be used within a tokio runtime, and takes over the signals to stop.
pub struct Host {
    server: Server,
    arbiter: Arbiter,
    history: History,
    secret: String,
    concurrency: usize,
    interrupts: Interrupts,
    referees: Referees,
    referee_processes: RefereeProcesses,
    /// The bots of the last tournament, for as long as they are connected.
    processes: Option<BotProcesses>,
    /// It launches the sandboxed bots, if there are any.
    worker: Option<LocalWorker>,
    pgn: Option<PgnFile>,
}

/// The tournament that a host is playing.
struct Run<'a> {
    id: &'a str,
    active: ActiveEntrants,
    observer: &'a dyn Observer,
}

impl Host {
    /// Starts a server that admits only the host's own bots, and plays `concurrency` games at once.
    pub fn start(mut config: Config, concurrency: usize, referees: Referees) -> Result<Self> {
        let secret = new_token();
        config.arbiter.access = Access::Secret(secret.clone());
        config.arbiter.max_games = concurrency;
        config.arbiter.limits.entrants = MAX_ENTRANTS;
        config.arbiter.limits.slots = concurrency * MAX_SEATS;
        config.arbiter.games = referees.catalogue().clone();
        let (server, interrupts) = start_server(config)?;
        Ok(Self {
            arbiter: server.arbiter(),
            history: server.history(),
            referee_processes: RefereeProcesses::start(&referees, &server.arbiter()),
            referees,
            server,
            secret,
            concurrency,
            interrupts,
            processes: None,
            worker: None,
            pgn: None,
        })
    }

    /// The same host, which writes the games of its one tournament to `pgn` too.
    pub fn with_pgn(self, pgn: Option<PgnFile>) -> Self {
        Self { pgn, ..self }
    }

    /// Stores a new tournament of `bots`, with what is needed to launch them again, and gives its id.
    pub async fn create(&mut self, new: NewTournament, bots: &ProbedRoster, launch: &StoredLaunch) -> Result<String> {
        self.disconnect_bots().await;
        let new = new.with_players(bots.bots.iter().map(|bot| bot.player.clone()));
        Ok(self.arbiter.start(new, Some(launch.to_record()?)).await?)
    }

    /// Takes up the tournament `id`, and stores `launch` and any `extension` with it.
    pub async fn resume(&self, id: &str, launch: &StoredLaunch, extension: Option<Extension>) -> Result<()> {
        Ok(self.arbiter.resume(id, launch.to_record()?, extension).await?)
    }

    /// Where its pages are.
    pub fn address(&self) -> Address {
        self.server.address()
    }

    /// Its database, for reading.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The standings of the tournament `id`.
    pub async fn standings(&self, id: &str) -> Result<Tournament> {
        Ok(self.history.tournament(Some(id), &ReportOptions::default()).await?)
    }

    /// Connects `bots` and plays the tournament `id`. The `observer` is told how many games have been played.
    pub async fn play(&mut self, id: &str, bots: ProbedRoster, observer: Arc<dyn Observer>) -> Result<RunEnd> {
        self.update_pgn(id).await?;
        let tournament = self.standings(id).await?;
        let mut run = Run {
            id,
            active: ActiveEntrants::of(&tournament),
            observer: &*observer,
        };
        if let Some(causes) = self.withdraw(&mut run, bots.failed_bots()).await? {
            // A program that has broken since the run began can be repaired, and the games so far are worth keeping.
            if tournament.games_played > 0 {
                return Ok(RunEnd::TooFewBots(causes));
            }
            return self.fail(id, causes).await;
        }
        // The last of too few entrants fills the seats that are left.
        let most_seats = 1 + bots.seats.saturating_sub(tournament.standings.len());
        let cores = bots
            .roster
            .conditions
            .pin
            .then(|| Arc::new(Cores::new(self.arbiter.clone())));
        let ProbedRoster {
            mut bots, sandboxing, ..
        } = bots;
        let filler = bots.last().map(|bot| (bot.player.clone(), most_seats));
        bots.retain(|bot| run.active.contains(&bot.player));
        self.worker =
            sandboxing.map(|sandboxing| self.start_worker(sandboxing, &bots, &tournament.game, observer.clone()));
        let mut processes = BotProcesses::connect(
            bots,
            &self.server,
            &self.secret,
            self.concurrency * most_seats,
            &self.referees,
            cores,
            &observer,
        )?
        .with_filler(filler);
        let end = self.run(&mut run, &mut processes).await;
        if matches!(end, Ok(RunEnd::Finished)) {
            processes.drain().await;
        }
        self.processes = Some(processes);
        let end = end?;
        self.update_pgn(id).await?;
        Ok(end)
    }

    /// Makes the sandboxed among `bots` present for the game with the `spec`, and starts a worker that launches them.
    fn start_worker(
        &self,
        sandboxing: Sandboxing,
        bots: &[ProbedBot],
        spec: &str,
        observer: Arc<dyn Observer>,
    ) -> LocalWorker {
        let game = GameKey::new(spec).name().to_owned();
        let mut programs = Vec::new();
        for ProbedBot { player, readiness, .. } in bots {
            if let Readiness::Sandboxed(launch) = readiness {
                let program = Program {
                    id: player.to_string(),
                    bot: player.clone(),
                };
                self.arbiter.add_program(program.clone(), vec![game.clone()]);
                programs.push((program, launch.clone()));
            }
        }
        let Sandboxing { builder, cores, .. } = sandboxing;
        let games = self.referees.catalogue().clone();
        LocalWorker::start(self.arbiter.clone(), builder, games, cores, programs, observer)
    }

    async fn update_pgn(&mut self, id: &str) -> Result<()> {
        let Some(pgn) = &mut self.pgn else { return Ok(()) };
        let written = pgn.catch_up(&self.history, id).await;
        written.map_err(|why| anyhow!("{why:#}; mend that, and go on with --resume {id}"))
    }

    async fn run(&mut self, run: &mut Run<'_>, processes: &mut BotProcesses) -> Result<RunEnd> {
        let id = run.id;
        let stopping = self.arbiter.stopping().clone();
        let mut winding_down = false;
        let mut store_error = None;
        let mut has_told_of_void = false;
        let mut pgn_updated = Instant::now();
        loop {
            if pgn_updated.elapsed() >= PGN_INTERVAL {
                self.update_pgn(id).await?;
                pgn_updated = Instant::now();
            }
            let progress = self.arbiter.progress(id).await?;
            if progress.status != Status::Running {
                return Ok(RunEnd::Finished);
            }
            if winding_down && progress.games_in_play == 0 {
                return Ok(RunEnd::Interrupted);
            }
            run.observer.progress(progress.games_played, progress.planned_games);
            if let (None, Some(fault)) = (&store_error, &progress.store_error) {
                run.observer
                    .warn(&format!("{fault}; play goes on once games can be stored again"));
            }
            store_error = progress.store_error;
            if let Some(account) = progress.first_void.filter(|_| !has_told_of_void) {
                has_told_of_void = true;
                run.observer
                    .warn(&format!("a game is void, and is played again: {account}"));
            }
            if !winding_down {
                processes.scale_to(&self.arbiter.demand(id, self.concurrency));
            }
            tokio::select! {
                _ = async { tokio::join!(sleep(MIN_UPDATE_INTERVAL), self.arbiter.changed()) } => {}
                () = sleep(MAX_UPDATE_INTERVAL) => {}
                () = stopping.cancelled() => bail!("the arbiter has stopped; finish with `fairply run --resume {id}`"),
                // While the machine shuts down, a program that cannot be started again is not to blame.
                Some(failed) = processes.next_failed_bot(), if !winding_down => {
                    failed.check_machine().map_err(|why| anyhow!("{why}; then finish with `fairply run --resume {id}`"))?;
                    if let Some(causes) = self.withdraw(run, vec![failed]).await? {
                        return self.fail(id, causes).await;
                    }
                }
                () = self.interrupts.next() => {
                    if winding_down {
                        return Ok(RunEnd::Interrupted);
                    }
                    winding_down = true;
                    self.arbiter.wind_down();
                    run.observer.note("finishing the games in play; press Ctrl-C again to abandon them");
                }
            }
        }
    }

    /// Withdraws the `failed` bots, unless that would leave too few: then it describes them instead.
    async fn withdraw(&self, run: &mut Run<'_>, mut failed: Vec<FailedBot>) -> Result<Option<String>> {
        failed.retain(|bot| run.active.remove(&bot.player));
        if !run.active.is_enough() {
            let causes: Vec<_> = failed.iter().map(FailedBot::describe).collect();
            return Ok(Some(causes.join("\n")));
        }
        for bot in failed {
            run.observer.warn(&bot.describe());
            self.arbiter
                .withdraw(
                    run.id,
                    &[bot.player],
                    bot.error.cause.lines().next().unwrap_or_default(),
                )
                .await?;
        }
        Ok(None)
    }

    async fn fail(&self, id: &str, causes: String) -> Result<RunEnd> {
        self.arbiter.fail(id, "too few of its bots can be started").await?;
        Ok(RunEnd::TooFewBots(causes))
    }

    /// Ends the last tournament's bots and their connections, or the arbiter would give them the next one's games.
    async fn disconnect_bots(&mut self) {
        let Some(processes) = self.processes.take() else { return };
        processes.shutdown().await;
        self.arbiter.disconnect_all();
    }

    /// Stops the bots and the arbiter. A game that is cut off is void, and nobody's loss.
    pub async fn stop(self) -> Result<()> {
        // SQLite removes its side files only if the writer is the last to close.
        self.history.close().await;
        if let Some(processes) = &self.processes {
            processes.retire();
        }
        let stopped = self.server.stop();
        drop(self.worker);
        if let Some(processes) = self.processes {
            processes.shutdown().await;
        }
        self.referee_processes.shutdown().await;
        Ok(stopped?)
    }
}
