//! A match that runs on this machine's clock.

use std::time::{Duration, Instant};

use fairply_match::{GameType, Match, Moment, SeatId, Setup, SetupError, TimeControl};
use fairply_protocol::{Clock, Reason};
use serde_json::value::RawValue;

/// A started [`Match`], whose seats are asked one after the other.
#[derive(Debug)]
pub struct LocalMatch {
    state: Match,
    origin: Instant,
}

impl LocalMatch {
    /// The `game_id` of a game that is its bots' only one.
    pub const GAME_ID: &str = "local";

    /// `clock` with a generous margin, as nothing is rated here and no allowance is made for a busy machine.
    pub fn time_control(clock: Clock) -> TimeControl {
        TimeControl {
            clock,
            margin: Duration::from_secs(1),
        }
    }

    /// Plays the opening. A seat is charged no time before [`begin_turn`](Self::begin_turn).
    pub fn new(game: &GameType, setup: Setup<'_>) -> Result<Self, SetupError> {
        let mut state = game.new_match(setup)?;
        let _ = state.start(Moment::default());
        Ok(Self {
            state,
            origin: Instant::now(),
        })
    }

    /// The match as it stands.
    pub fn state(&self) -> &Match {
        &self.state
    }

    /// The seat to ask next. `None` once the game is over.
    pub fn next_seat(&self) -> Option<SeatId> {
        self.state.waiting().first().filter(|_| !self.state.is_over())
    }

    /// The `game_start` for `seat`.
    pub fn start_message(&mut self, seat: SeatId) -> String {
        self.state.start_message(seat)
    }

    /// Times the turn of `seat` from now, and gives its `turn` message.
    pub fn begin_turn(&mut self, seat: SeatId) -> String {
        let now = self.now();
        self.state.refund_turn(now, seat);
        self.state.turn_message(now, seat)
    }

    /// Plays the move of `seat`, or says why it answers no pending turn. A late or illegal one forfeits.
    pub fn play(&mut self, seat: SeatId, ply: u32, text: &str, info: Option<&RawValue>) -> Result<(), String> {
        match self.state.on_move(self.now(), seat, ply, text, info) {
            Ok(_) => Ok(()),
            Err(stale) => Err(stale.0),
        }
    }

    /// `seat` is out.
    pub fn forfeit(&mut self, seat: SeatId, reason: Reason, detail: String) {
        let _ = self.state.forfeit(self.now(), seat, reason, detail);
    }

    /// When the pending turn of `seat` is late. Its clock must be one that is enforced.
    pub(crate) fn deadline(&self, seat: SeatId) -> Instant {
        self.origin + self.state.seat_deadline(seat).unwrap_or_default()
    }

    fn now(&self) -> Moment {
        Moment::at(self.origin.elapsed())
    }
}
