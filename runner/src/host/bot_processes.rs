//! The processes that play a tournament: one for each house bot, and for each program as many as its games need.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, Mutex, Once},
    time::Duration,
};

use anyhow::{Result, ensure};
use fairply_arbiter::{Arbiter, Demand};
use fairply_protocol::Player;
use fairply_server::Server;

use super::roster::BotSource;
use crate::{
    bridge::{Bridge, Endpoint, Notice},
    cores::Cores,
    handshake::ReadyProcess,
    house::HouseProcess,
    launch::Launch,
    observer::Observer,
    process::EXIT_GRACE,
    process_error::{Culprit, ProcessError},
    referee::installed::Referees,
    supervisor::{Job, JobId, Supervisor},
};

/// Idle processes that are kept in any case, as relaunching costs more than memory does.
const MIN_SPARE: usize = 12;

/// A bot that is ready to be connected, or to be withdrawn.
pub(super) struct ProbedBot {
    pub player: Player,
    pub source: BotSource,
    pub readiness: Readiness,
}

pub(super) enum Readiness {
    House {
        spec: String,
    },
    /// With the process that said `hello`, if there was room to keep it.
    Works(Launch, Option<Box<ReadyProcess>>),
    /// A worker launches it for each set.
    Sandboxed(Launch),
    Broken(ProcessError),
}

/// A bot that cannot play.
pub(super) struct FailedBot {
    pub player: Player,
    pub source: BotSource,
    pub error: ProcessError,
}

impl FailedBot {
    /// For the operator's eyes only, as it holds the command and the log.
    pub fn describe(&self) -> String {
        format!(
            "{} ({}) cannot play: {}",
            self.player,
            self.source,
            self.error.with_log()
        )
    }

    /// Fails if the machine is why it cannot play, since that must not put a bot out.
    pub fn check_machine(&self) -> Result<()> {
        ensure!(
            self.error.culprit != Culprit::Machine,
            "cannot launch {}: {}",
            self.player,
            self.error
        );
        Ok(())
    }
}

/// Connected bots. Dropping this kills them.
pub(super) struct BotProcesses {
    supervisor: Supervisor,
    bots: HashMap<JobId, (Player, BotSource)>,
    /// The most seats that one bot has at once.
    slots: usize,
    /// The entrant that fills the seats that are left, and how many it has in each game.
    filler: Option<(Player, usize)>,
}

impl BotProcesses {
    /// One that plays, one that is next in line, and one that is idle.
    pub const PROCESSES_PER_SEAT: usize = 3;

    /// How many processes may sit idle. If all the programs' processes fit in this number, none is ever retired.
    pub fn max_spare(concurrency: usize) -> usize {
        MIN_SPARE + 2 * concurrency
    }

    /// Connects the `bots` that work, each of which may have as many seats at once as `slots`.
    pub fn connect(
        bots: Vec<ProbedBot>,
        server: &Server,
        token: &str,
        slots: usize,
        referees: &Referees,
        cores: Option<Arc<Cores>>,
        observer: &Arc<dyn Observer>,
    ) -> Result<Self> {
        let mut supervisor = Supervisor::new(Self::max_spare(slots));
        let mut connected = HashMap::new();
        let address = server.address();
        for ProbedBot {
            player,
            source,
            readiness,
        } in bots
        {
            let job = match readiness {
                Readiness::Broken(_) | Readiness::Sandboxed(_) => continue,
                Readiness::House { spec } => {
                    let process = HouseProcess {
                        bot: spec,
                        player: Some(player.clone()),
                        token: token.to_owned(),
                        slots,
                        pace: Duration::ZERO,
                        referees: referees.commands(),
                    };
                    supervisor.add(process.job(&address)?, None)
                }
                Readiness::Works(launch, ready) => {
                    let bridge = Bridge {
                        launch,
                        endpoint: Endpoint::Local(server.arbiter()),
                        cores: cores.clone(),
                        listener: listener(player.clone(), server.arbiter(), observer.clone()),
                        player: player.clone(),
                        token: Some(token.to_owned()),
                        games: None,
                        pace: Duration::ZERO,
                        may_leave: false,
                    };
                    supervisor.add(Job::Bridged(Box::new(bridge)), ready.map(|ready| *ready))
                }
            };
            connected.insert(job, (player, source));
        }
        Ok(Self {
            supervisor,
            bots: connected,
            slots,
            filler: None,
        })
    }

    /// Names the entrant that fills several seats, which cannot play with fewer processes than that.
    pub fn with_filler(self, filler: Option<(Player, usize)>) -> Self {
        Self { filler, ..self }
    }

    /// Gives each program a process for every seat in the sets that it has begun or is next in line for.
    pub fn scale_to(&mut self, demand: &Demand) {
        let mut sets = HashMap::<&Player, usize>::new();
        for player in demand.begun.iter().chain(&demand.upcoming).flatten() {
            *sets.entry(player).or_default() += 1;
        }
        self.supervisor.scale_to(|job| match &self.bots[&job] {
            (_, BotSource::House { .. }) => 1,
            (player, _) => sets.get(player).map_or(0, |&sets| sets.min(self.slots)),
        });
    }

    /// Waits until a bot can no longer be started. `None` means that no process is running. Safe to cancel.
    pub async fn next_failed_bot(&mut self) -> Option<FailedBot> {
        loop {
            let failure = self.supervisor.next_failure().await?;
            let (player, source) = self.bots[&failure.job].clone();
            let needed = match (&self.filler, &source) {
                (Some((filler, seats)), BotSource::Program { .. }) if *filler == player => *seats,
                _ => 1,
            };
            if failure.copies_left < needed {
                return Some(FailedBot {
                    player,
                    source,
                    error: failure.cause.into(),
                });
            }
        }
    }

    /// Keeps programs from being restarted when the arbiter closes their connections.
    pub fn retire(&self) {
        self.supervisor.controls().retire.cancel();
    }

    /// Lets the programs leave a tournament that is over, so that the log of a forfeit in its last games is stored.
    pub async fn drain(&mut self) {
        let _ = tokio::time::timeout(EXIT_GRACE, self.supervisor.drain()).await;
    }

    /// Ends the programs' input and waits for them. House bots have nothing to save, and are killed.
    pub async fn shutdown(self) {
        self.supervisor.shutdown().await;
    }
}

/// Stores a program's output with each forfeit, and shows its first trouble. The rest would flood the terminal.
fn listener(player: Player, arbiter: Arbiter, observer: Arc<dyn Observer>) -> Arc<dyn Fn(Notice) + Send + Sync> {
    let first_trouble = Once::new();
    let warnings = Mutex::new(HashSet::new());
    Arc::new(move |notice| {
        let show = || observer.warn(&format!("{player}: {notice}"));
        match &notice {
            Notice::Connection(_) => {}
            Notice::Warning(text) => {
                if warnings.lock().is_ok_and(|mut shown| shown.insert(text.clone())) {
                    show();
                }
            }
            Notice::Forfeit { game_id, seat, log, .. } => {
                arbiter.attach_log(game_id, *seat, log);
                first_trouble.call_once(show);
            }
            Notice::Trouble(_) => first_trouble.call_once(show),
        }
    })
}
