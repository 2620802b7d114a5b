//! The processes that play a tournament: one for each house bot, and a pool for the programs.

use std::{
    collections::HashMap,
    sync::{Arc, Once},
    time::Duration,
};

use anyhow::Result;
use fairply_protocol::Player;
use fairply_runner::{Carrier, EXIT_GRACE, Failure, Fault, Notice, Pool};
use fairply_sdk::link::Dialer;
use fairply_server::{Arbiter, Demand, Server};
use indicatif::ProgressBar;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::{
    Source, Worker,
    muster::{Member, State},
    warn, workers,
};

/// Idle processes that are kept in any case, as relaunching costs more than memory does.
const SPARE: usize = 12;

/// A bot that cannot play.
pub(super) struct Casualty {
    pub player: Player,
    pub source: Source,
    pub fault: Fault,
}

impl Casualty {
    /// For the operator's eyes only, as it holds the command and the log.
    pub fn describe(&self) -> String {
        format!("{} ({}) cannot play: {}", self.player, self.source, self.fault.with_log())
    }
}

/// Connected bots. Dropping this kills them.
pub(super) struct Crew {
    pool: Pool,
    house: JoinSet<Result<(), (Player, Fault)>>,
    stop_house: CancellationToken,
    sources: HashMap<Player, Source>,
    concurrency: usize,
}

impl Crew {
    /// Two that play, two that are next in line, and two that are idle.
    pub const PROCESSES_PER_GAME: usize = 6;

    /// How many processes may sit idle. So few programs that all their processes fit are never retired.
    pub fn most_spare(concurrency: usize) -> usize {
        SPARE + 2 * concurrency
    }

    /// Connects the `members` that work. What they have to tell is printed above `bar`.
    pub fn connect(
        members: Vec<Member>,
        server: &Server,
        token: &str,
        concurrency: usize,
        bar: &ProgressBar,
    ) -> Result<Self> {
        let pool = Pool::new(Self::most_spare(concurrency));
        let mut crew = Self {
            pool,
            house: JoinSet::new(),
            stop_house: CancellationToken::new(),
            sources: HashMap::new(),
            concurrency,
        };
        let address = server.address();
        let dialer = Dialer::new(address.clone(), None, None)?;
        for Member { player, source, state } in members {
            crew.sources.insert(player.clone(), source);
            match state {
                State::Broken(_) => {}
                State::House { spec } => {
                    let worker =
                        Worker { bot: &spec, player: Some(&player), token, slots: concurrency, pace: Duration::ZERO };
                    let kept = workers::keep(worker.launch(&address)?, crew.stop_house.clone());
                    crew.house.spawn(async { kept.await.map_err(|fault| (player, fault)) });
                }
                State::Ready(launch, first) => {
                    let carrier = Carrier {
                        launch,
                        dialer: dialer.clone(),
                        listener: listener(&player, server.arbiter(), bar),
                        player,
                        token: Some(token.to_owned()),
                        games: None,
                        pace: Duration::ZERO,
                        may_leave: false,
                    };
                    crew.pool.add(carrier, first.map(|first| *first));
                }
            }
        }
        Ok(crew)
    }

    /// Gives each program a process for every pair that it has begun or is next in line for.
    pub fn meet(&mut self, demand: &Demand) {
        let mut pairs = HashMap::<&Player, usize>::new();
        demand.begun.iter().chain(&demand.upcoming).flatten().for_each(|player| *pairs.entry(player).or_default() += 1);
        self.pool.adjust(|carrier| pairs.get(&carrier.player).map_or(0, |&pairs| pairs.min(self.concurrency)));
    }

    /// Waits until a bot can no longer be started. Safe to cancel.
    pub async fn casualty(&mut self) -> Result<Casualty> {
        let (player, fault) = tokio::select! {
            Some(ended) = self.house.join_next() => ended?.expect_err("only a dismissal stops a house bot"),
            (carrier, failure) = self.pool.failure() => match failure {
                Failure::CannotStart(fault) => (carrier.player.clone(), fault),
                Failure::Arbiter(error) => (carrier.player.clone(), Fault::new(error.to_string(), Default::default())),
            },
        };
        Ok(Casualty { source: self.sources[&player].clone(), player, fault })
    }

    /// Keeps programs from being started afresh when the arbiter closes their connections.
    pub fn relaunch_nothing(&self) {
        self.pool.retire_all();
    }

    /// Lets the programs leave a tournament that is over, so that the log of a forfeit in its last games is stored.
    pub async fn see_off(&mut self) {
        self.pool.retire_all();
        let _ = tokio::time::timeout(EXIT_GRACE, self.pool.retired()).await;
    }

    /// Ends the programs' input and waits for them. House bots have nothing to save, and are killed.
    pub async fn dismiss(self) {
        self.stop_house.cancel();
        tokio::join!(self.house.join_all(), self.pool.stop());
    }
}

/// Stores a program's output with each forfeit, and shows its first trouble. The rest would flood the terminal.
fn listener(player: &Player, arbiter: Arbiter, bar: &ProgressBar) -> Arc<dyn Fn(Notice) + Send + Sync> {
    let (player, bar, first) = (player.clone(), bar.clone(), Once::new());
    Arc::new(move |notice| {
        match &notice {
            Notice::Connection(_) => return,
            Notice::Forfeit { game_id, fault } => arbiter.attach_log(game_id, &fault.log.text()),
            Notice::Trouble(_) => {}
        }
        first.call_once(|| bar.suspend(|| warn(&format!("{player}: {notice}"))));
    })
}
