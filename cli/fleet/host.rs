//! An arbiter of fairply's own, closed to other bots, and the tournaments played on it.

use std::{path::Path, time::Duration};

use anyhow::{Result, anyhow, bail};
use fairply_competition::{MAX_ENTRANTS, Request, Status, Tournament};
use fairply_games::Spec;
use fairply_server::{Access, Arbiter, Config, History, Launch, Limits, Origin, ReportOptions, Server, new_token};
use indicatif::ProgressBar;
use serde::{Deserialize, Serialize};
use tokio::time::sleep;

use super::{
    Builds, Interrupts, Lineup, Source,
    crew::{Casualty, Crew},
    field::Field,
    games_within_file_limit,
    muster::{Member, State, muster},
    note, progress, warn,
};

/// How often the bar and the pool are brought up to date while games end faster than that, and while none ends.
const SHORTEST_ROUND: Duration = Duration::from_millis(4);
const LONGEST_ROUND: Duration = Duration::from_millis(100);

/// What is stored with a run so that it can be resumed.
#[derive(Debug, Serialize, Deserialize)]
pub struct StoredLaunch {
    #[serde(flatten)]
    pub lineup: Lineup,
    /// Empty in a run that an earlier release began.
    #[serde(default)]
    pub builds: Builds,
}

impl StoredLaunch {
    /// `lineup`, with its programs as they are now.
    pub fn of(lineup: &Lineup) -> Self {
        Self { builds: Builds::of(lineup), lineup: lineup.clone() }
    }

    fn for_arbiter(&self) -> Result<Launch> {
        Ok(Launch { commands: serde_json::to_value(self)?, builds: self.builds.ids() })
    }
}

/// A lineup whose programs have been started once, and in which every bot has a name of its own.
pub struct Mustered {
    pub lineup: Lineup,
    /// How many games they can play at once.
    pub concurrency: usize,
    members: Vec<Member>,
}

impl Mustered {
    /// Starts the programs of `lineup`, to hear what they are called and whether they play `game`.
    pub async fn call(mut lineup: Lineup, game: &Spec, mut concurrency: usize) -> Result<Self> {
        lineup.conditions.prepare()?;
        if lineup.entries.iter().any(|entry| matches!(entry.source, Source::Program { .. })) {
            concurrency = games_within_file_limit(concurrency, Crew::PROCESSES_PER_GAME);
        }
        let members = muster(&mut lineup, game, Crew::most_spare(concurrency)).await?;
        let bots = Self { lineup, concurrency, members };
        check_host(&bots.casualties())?;
        Ok(bots)
    }

    /// The bots' names, by starting rank.
    pub fn names(&self) -> Vec<String> {
        self.members.iter().map(|member| member.player.to_string()).collect()
    }

    fn casualties(&self) -> Vec<Casualty> {
        let casualty = |Member { player, source, state }: &Member| match state {
            State::Broken(fault) => {
                Some(Casualty { player: player.clone(), source: source.clone(), fault: fault.clone() })
            }
            _ => None,
        };
        self.members.iter().filter_map(casualty).collect()
    }
}

/// Fails if the machine is why one of `casualties` cannot play, since that must not put a bot out.
fn check_host(casualties: &[Casualty]) -> Result<()> {
    match casualties.iter().find(|casualty| casualty.fault.is_hosts) {
        Some(Casualty { player, fault, .. }) => bail!("cannot launch {player}: {fault}"),
        None => Ok(()),
    }
}

/// Why [`Host::play`] returned.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum End {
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
    /// The bots of the last tournament, for as long as they are connected.
    crew: Option<Crew>,
}

impl Host {
    /// Starts an arbiter on a free loopback port, which plays `concurrency` games at once.
    pub fn start(db: &Path, concurrency: usize, limits: Limits) -> Result<Self> {
        let (secret, interrupts) = (new_token(), Interrupts::listen()?);
        let mut config =
            Config { access: Access::Secret(secret.clone()), max_games: concurrency, limits, ..Config::new(db) };
        (config.limits.entrants, config.limits.slots) = (MAX_ENTRANTS, concurrency);
        let server = Server::start(config)?;
        Ok(Self {
            arbiter: server.arbiter(),
            history: server.history(),
            server,
            secret,
            concurrency,
            interrupts,
            crew: None,
        })
    }

    /// Stores a new tournament of `bots`, with what is needed to launch them again, and gives its id.
    pub async fn create(&self, request: Request, bots: &Mustered, launch: &StoredLaunch) -> Result<String> {
        let origin = Origin::Run(launch.for_arbiter()?);
        Ok(self.arbiter.create(Request { bots: bots.names(), ..request }, origin).await?)
    }

    /// Takes up the unfinished tournament `id`, and stores `launch` with it.
    pub async fn resume(&self, id: &str, launch: &StoredLaunch) -> Result<()> {
        self.arbiter.resume(id, launch.for_arbiter()?).await?;
        Ok(())
    }

    /// Its database, for reading.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The standings of the tournament `id`.
    pub async fn standings(&self, id: &str) -> Result<Tournament> {
        Ok(self.history.tournament(Some(id), &ReportOptions::default()).await?)
    }

    /// Connects `bots` and plays the tournament `id`, with a progress bar.
    pub async fn play(&mut self, id: &str, bots: Mustered) -> Result<End> {
        self.dismiss_crew().await;
        let tournament = self.standings(id).await?;
        let mut field = Field::of(&tournament);
        if let Some(causes) = self.withdraw(id, &mut field, bots.casualties(), &ProgressBar::hidden()).await? {
            // What breaks a program between two sittings can be mended, and the games so far are worth keeping.
            return if tournament.games_played > 0 { Ok(End::TooFewBots(causes)) } else { self.fail(id, causes).await };
        }
        let members = bots.members.into_iter().filter(|member| field.contains(&member.player)).collect();
        let bar = progress::games(tournament.games_played, tournament.games_planned);
        let mut crew = Crew::connect(members, &self.server, &self.secret, self.concurrency, &bar)?;
        let end = self.conduct(id, &mut crew, &mut field, &bar).await;
        bar.finish_and_clear();
        if matches!(end, Ok(End::Finished)) {
            crew.see_off().await;
        }
        self.crew = Some(crew);
        end
    }

    async fn conduct(&mut self, id: &str, crew: &mut Crew, field: &mut Field, bar: &ProgressBar) -> Result<End> {
        let (mut winding_down, mut store_fault) = (false, None);
        loop {
            let progress = self.arbiter.progress(id).await?;
            if progress.status != Status::Running {
                return Ok(End::Finished);
            }
            if winding_down && progress.games_in_play == 0 {
                return Ok(End::Interrupted);
            }
            progress.planned_games.into_iter().for_each(|planned| bar.set_length(planned));
            bar.set_position(progress.games_played);
            if let (None, Some(fault)) = (&store_fault, &progress.store_fault) {
                bar.suspend(|| warn(&format!("{fault}; play goes on once games can be stored again")));
            }
            store_fault = progress.store_fault;
            if !winding_down {
                crew.meet(&self.arbiter.demand(id, self.concurrency));
            }
            let stopping = self.arbiter.stopping().clone();
            tokio::select! {
                _ = async { tokio::join!(sleep(SHORTEST_ROUND), self.arbiter.changed()) } => {}
                () = sleep(LONGEST_ROUND) => bar.tick(),
                () = stopping.cancelled() => bail!("the arbiter has stopped; finish with `fairply run --resume {id}`"),
                // While the machine shuts down, a program that cannot be started again is not to blame.
                casualty = crew.casualty(), if !winding_down => {
                    let casualties = vec![casualty?];
                    check_host(&casualties).map_err(|why| anyhow!("{why}; then finish with `fairply run --resume {id}`"))?;
                    if let Some(causes) = self.withdraw(id, field, casualties, bar).await? {
                        return self.fail(id, causes).await;
                    }
                }
                () = self.interrupts.next() => {
                    if std::mem::replace(&mut winding_down, true) {
                        return Ok(End::Interrupted);
                    }
                    self.arbiter.wind_down();
                    bar.suspend(|| note("finishing the games in play; press Ctrl-C again to abandon them"));
                }
            }
        }
    }

    /// Withdraws `casualties`, unless that would leave too few: then it describes them instead.
    async fn withdraw(
        &self,
        id: &str,
        field: &mut Field,
        mut casualties: Vec<Casualty>,
        bar: &ProgressBar,
    ) -> Result<Option<String>> {
        casualties.retain(|casualty| field.remove(&casualty.player));
        if !field.is_enough() {
            return Ok(Some(casualties.iter().map(Casualty::describe).collect::<Vec<_>>().join("\n")));
        }
        for casualty in casualties {
            bar.suspend(|| warn(&casualty.describe()));
            self.arbiter.withdraw(id, &casualty.player, &casualty.fault.cause).await?;
        }
        Ok(None)
    }

    async fn fail(&self, id: &str, causes: String) -> Result<End> {
        self.arbiter.fail(id, "too few of its bots can be started").await?;
        Ok(End::TooFewBots(causes))
    }

    /// Waits until the arbiter has seen the last tournament's bots go, or it would give them the next one's games.
    async fn dismiss_crew(&mut self) {
        let Some(crew) = self.crew.take() else { return };
        crew.dismiss().await;
        while self.arbiter.bots().iter().any(|bot| bot.online) {
            sleep(SHORTEST_ROUND).await;
        }
    }

    /// Stops the bots and the arbiter. A game that is cut off is void, and nobody's loss.
    pub async fn stop(self) -> Result<()> {
        let Self { server, history, crew, .. } = self;
        // SQLite removes its side files only if the writer is the last to close.
        history.close().await;
        crew.iter().for_each(Crew::relaunch_nothing);
        let stopped = server.stop();
        if let Some(crew) = crew {
            crew.dismiss().await;
        }
        Ok(stopped?)
    }
}
