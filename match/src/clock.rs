//! The clock of one seat.

use std::time::Duration;

use fairply_protocol::Clock;

/// A point in time, counted from any origin.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Moment {
    /// The time for which the host has been able to read moves. Seats are timed by this.
    pub running: Duration,
    /// The time for which the host has been frozen or starved.
    pub stalled: Duration,
}

impl Moment {
    /// `running` after the origin, on a host that has never stalled.
    pub fn at(running: Duration) -> Self {
        Self {
            running,
            stalled: Duration::ZERO,
        }
    }

    /// The time that has really passed.
    pub fn real(self) -> Duration {
        self.running + self.stalled
    }
}

/// How much time a seat has.
#[derive(Debug, Clone, Copy)]
pub struct TimeControl {
    /// What the seat is told.
    pub clock: Clock,
    /// How far past its time a move may come.
    pub margin: Duration,
}

impl TimeControl {
    /// A seat that is told of `clock`, but is never late.
    pub fn unenforced(clock: Clock) -> Self {
        Self {
            clock,
            margin: Duration::MAX,
        }
    }
}

/// The time that one turn took: `used + credit` passed between the turn and the reply.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Timing {
    /// What the seat was charged.
    pub used: Duration,
    /// What it was not charged, for lag and for stalls of the host.
    pub credit: Duration,
}

#[derive(Debug)]
pub(crate) struct SeatClock {
    pub control: TimeControl,
    /// The most that the next move may take.
    pub allowed: Duration,
    /// The moves that it has been charged for.
    pub moves: u32,
    /// What each move is credited for network delay.
    pub lag: Duration,
    /// When the pending turn began. `None` while the clock is stopped.
    started: Option<Moment>,
    /// The time on the pending turn that was given back after a stall.
    refunded: Duration,
}

impl SeatClock {
    pub fn new(control: TimeControl) -> Self {
        Self {
            control,
            allowed: control.clock.initial(),
            moves: 0,
            lag: Duration::ZERO,
            started: None,
            refunded: Duration::ZERO,
        }
    }

    pub fn start(&mut self, now: Moment) {
        self.started = Some(now);
        self.refunded = Duration::ZERO;
    }

    /// The running time at which the pending turn began.
    pub fn started_at(&self) -> Option<Duration> {
        self.started.map(|started| started.running)
    }

    /// Ends the pending turn, and gives its time.
    pub fn stop(&mut self, now: Moment) -> Timing {
        let timing = self.timing(now);
        self.started = None;
        timing
    }

    /// Takes a move's time from the bank, and adds the increment.
    pub fn charge(&mut self, used: Duration) {
        self.allowed = self.control.clock.after_nth_move(self.moves, self.allowed, used);
        self.moves += 1;
    }

    /// Gives back all the time that the pending turn has used.
    pub fn refund(&mut self, now: Moment) {
        if let Some(started) = &mut self.started {
            self.refunded += now.running.saturating_sub(started.running);
            started.running = now.running;
        }
    }

    /// The running time after which the seat is late. `None` while the clock is stopped.
    pub fn deadline(&self) -> Option<Duration> {
        let on_time_until = self.started_at()? + self.lag + whole_ms(self.allowed);
        Some(on_time_until.saturating_add(self.control.margin))
    }

    pub fn is_late(&self, now: Moment) -> bool {
        self.deadline().is_some_and(|deadline| now.running > deadline)
    }

    /// The most that the next move may take from `now`.
    pub fn time_left(&self, now: Moment) -> Duration {
        whole_ms(self.allowed).saturating_sub(self.timing(now).used)
    }

    /// The time of the pending turn so far. It is in whole microseconds, as stored, so that a replay gives the same bank.
    pub fn timing(&self, now: Moment) -> Timing {
        let Some(started) = self.started else {
            return Timing::default();
        };
        let elapsed = now.running.saturating_sub(started.running);
        let lag = self.lag.min(elapsed);
        Timing {
            used: Duration::from_micros((elapsed - lag).as_micros() as u64),
            credit: lag + self.refunded + now.stalled.saturating_sub(started.stalled),
        }
    }
}

/// A seat is told its time in whole milliseconds, and is held to that number.
fn whole_ms(time: Duration) -> Duration {
    Duration::new(time.as_secs(), time.subsec_millis() * 1_000_000)
}
