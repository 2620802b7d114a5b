//! The times at which a game is off the clock: before its bots are ready, and after a launched program has died.

use std::time::{Duration, Instant};

use fairply_games::Seat;
use uuid::Uuid;

use super::{Core, Table};
use crate::{lobby::ConnectionId, referee::Verdict, time::Moment};

/// A shutdown may reach a program just before it reaches the arbiter, so a launcher's report of a crash waits this long.
pub(super) const AFTER_CRASH: Duration = Duration::from_millis(50);
/// The same for a program that a signal to stop has ended, which makes a shutdown far more likely.
pub(super) const AFTER_SIGNAL: Duration = Duration::from_secs(1);

/// What a game waits for.
#[derive(Debug)]
pub(super) enum Hold {
    /// By seat, whether it has yet to say `ready`.
    Ready([bool; 2]),
    /// The game is lost, unless the arbiter stops first and so makes it void.
    Crash { verdict: Verdict, log: Option<String> },
}

impl Core {
    fn says_ready(&self, table: &Table, seat: Seat) -> bool {
        let connection = table.connections[seat.index()].and_then(|id| self.lobby.connection(id));
        connection.is_some_and(|connection| connection.says_ready)
    }

    /// Sends a new game's first turn: now, or once every seat that will say `ready` has done so.
    pub(super) fn start_when_ready(&mut self, now: Moment, game: Uuid) {
        let awaited = Seat::BOTH.map(|seat| self.says_ready(&self.tables[&game], seat));
        if awaited.contains(&true) {
            self.hold(game, Hold::Ready(awaited), now.running + self.limits.ready_timeout);
        } else {
            self.start_clock(now, game);
        }
    }

    /// A `ready` that nothing waits for is no fault, since a bot answers every `game_start` with one.
    pub(super) fn on_ready(&mut self, now: Moment, id: ConnectionId, game_id: &str) {
        if let Ok(game) = Uuid::try_parse(game_id)
            && let Some(seat) = self.tables.get(&game).and_then(|table| table.seat_of(id))
        {
            self.set_awaited(now, game, seat, false);
        }
    }

    /// `seat` has a new connection, which may or may not say `ready`.
    pub(super) fn await_ready_again(&mut self, now: Moment, game: Uuid, seat: Seat) {
        self.set_awaited(now, game, seat, self.says_ready(&self.tables[&game], seat));
    }

    fn set_awaited(&mut self, now: Moment, game: Uuid, seat: Seat, is_awaited: bool) {
        let Some((Hold::Ready(awaited), _)) = self.tables.get_mut(&game).and_then(|table| table.hold.as_mut()) else {
            return;
        };
        awaited[seat.index()] = is_awaited;
        if !awaited.contains(&true) {
            self.start_clock(now, game);
        }
    }

    fn start_clock(&mut self, now: Moment, game: Uuid) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        table.hold = None;
        table.referee.issue_turn(now);
        self.send_turn(now, game);
    }

    pub(super) fn hold(&mut self, game: Uuid, hold: Hold, until: Duration) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        table.hold = Some((hold, until));
        self.rearm(game);
    }

    /// The time of a game's `hold` is up.
    pub(super) fn end_hold(&mut self, real: Instant, now: Moment, game: Uuid, hold: Hold) {
        match hold {
            Hold::Ready(_) => self.start_clock(now, game),
            Hold::Crash { verdict, log } => self.finish(real, now, game, verdict, log),
        }
    }
}
