//! The arbiter's state, and every decision about it.
//!
//! [`Core`] does no I/O and never waits: it is told the time, queues frames in outboxes and results in a journal.
//! It sits behind one lock, which the sockets' single thread takes for each message and others take rarely.

mod connections;
mod dispatch;
mod endings;
mod glance;
mod handle;
mod holds;
mod journal;
mod ladders;
mod moves;
mod orphans;
mod running;
#[cfg(test)]
mod simulation;
mod status;
mod tables;
mod tasks;
mod tournaments;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
    time::{Duration, Instant},
};

pub(crate) use connections::Heard;
use foldhash::HashMap;
pub(crate) use glance::{Glance, LiveGame};
pub(crate) use handle::draw_seed;
pub use handle::{Arbiter, Launch, Origin};
use journal::Journal;
use running::Running;
pub(crate) use status::Attendance;
use status::Counters;
pub use status::{BotStatus, Demand, Progress};
use tables::{BegunPair, Table};
pub(crate) use tasks::{keep_time, watch_tokens, write_journal};
use tokio::sync::Notify;
use uuid::Uuid;

use crate::{
    Config, Limits,
    access::Gate,
    lobby::{Lobby, MemberId},
    store::PlayerRow,
    time::FairClock,
};

/// The heartbeat while a clock is running. Deadlines are checked, and stalls found, this often.
const BEAT: Duration = Duration::from_millis(5);
/// How often quiet sockets, absences and ladders are looked at, and the heartbeat while no game is in play.
const SWEEP: Duration = Duration::from_millis(100);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Phase {
    Open,
    /// Games in play go on, and no more begin. The host may be shutting down, so a bot's silence makes its game void.
    WindingDown,
    /// No bot is let in.
    Stopping,
}

/// Wakes the tasks that act for the core.
#[derive(Debug, Default)]
pub(crate) struct Signals {
    /// A game may be able to start.
    pub step: Notify,
    /// The journal has something to write.
    pub write: Notify,
}

pub(crate) struct Core {
    limits: Limits,
    max_games: usize,
    phase: Phase,
    pub gate: Gate,
    clock: FairClock,
    lobby: Lobby,
    /// By row id.
    tournaments: BTreeMap<i64, Running>,
    last_tournament: i64,
    /// The games in play.
    tables: HashMap<Uuid, Table>,
    /// For each game in play, a time no later than its deadline.
    alarms: BTreeSet<(Duration, Uuid)>,
    /// The members that may have games without a connection.
    orphaned: BTreeSet<MemberId>,
    /// Games that are over, but hold their slots until they are stored.
    unannounced: usize,
    /// Pairs that wait for their second game.
    owed: Vec<BegunPair>,
    journal: Journal,
    store_fault: Option<String>,
    needs_dispatch: bool,
    next_sweep: Duration,
    idle_hint: status::IdleHint,
    counters: Counters,
    signals: Arc<Signals>,
}

impl Core {
    pub fn new(now: Instant, config: &Config, gate: Gate, players: Vec<PlayerRow>, last_tournament: i64) -> Self {
        Self {
            limits: config.limits.clone(),
            max_games: config.max_games,
            phase: Phase::Open,
            gate,
            clock: FairClock::new(now),
            lobby: Lobby::new(players),
            tournaments: BTreeMap::new(),
            last_tournament,
            tables: HashMap::default(),
            alarms: BTreeSet::new(),
            orphaned: BTreeSet::new(),
            unannounced: 0,
            owed: Vec::new(),
            journal: Journal::default(),
            store_fault: None,
            needs_dispatch: false,
            next_sweep: Duration::ZERO,
            idle_hint: status::IdleHint::default(),
            counters: Counters::default(),
            signals: Arc::default(),
        }
    }

    /// The heartbeat: ends games that are past their deadline and starts those that can start.
    /// Returns how soon it must be called again.
    pub fn step(&mut self, real: Instant) -> Duration {
        let now = self.clock.read(real);
        self.expire(real, now);
        if now.running >= self.next_sweep {
            self.next_sweep = now.running + SWEEP;
            self.check_pulses(now);
            self.hint_if_idle(now);
            self.needs_dispatch = true;
        }
        if std::mem::take(&mut self.needs_dispatch) {
            self.hand_over_orphans(now);
            self.dispatch(real, now);
        }
        let next_in = if self.tables.is_empty() { SWEEP } else { BEAT };
        self.clock.beat(real, next_in);
        next_in
    }

    /// Asks for a step soon, because a game may now be able to start.
    fn nudge(&mut self) {
        if !std::mem::replace(&mut self.needs_dispatch, true) {
            self.signals.step.notify_one();
        }
    }

    /// The whole machine was suspended, which the monotonic clock does not show.
    pub fn resumed_from_suspend(&mut self) {
        self.clock.begin_grace();
    }

    pub fn wind_down(&mut self) {
        if self.phase == Phase::Open {
            self.phase = Phase::WindingDown;
        }
    }

    /// Voids every game in play. They are played again when their tournaments resume.
    pub fn stop(&mut self) {
        self.phase = Phase::Stopping;
        self.void_games(None, "The arbiter stopped; the game will be played again.");
    }
}
