//! A match that runs on this machine's clock.

use std::time::{Duration, Instant};

use anyhow::Result;
use fairply_games::Rng;
use fairply_match::{
    Deal, GameType, Match, Moment, RefereeFault, RefereeGame, RefereeLink, SeatId, Setup, TimeControl,
};
use fairply_protocol::{Clock, Reason};
use serde_json::value::RawValue;

/// A started [`Match`], whose seats are asked one after the other.
pub struct LocalMatch {
    state: Match,
    referee: Option<Box<dyn RefereeLink>>,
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

    /// A deal that is drawn from `rng`. Its numbers are below 2^53, as the protocol promises.
    pub fn draw_deal(rng: &mut Rng) -> Deal {
        Deal {
            seed: rng.next_u64() >> 11,
            secret: rng.next_u64() >> 11,
        }
    }

    /// Launches the game's referee, if it has one, and plays the opening. A seat is charged no time before
    /// [`begin_turn`](Self::begin_turn).
    pub fn new(game: &GameType, setup: Setup<'_>) -> Result<Self> {
        let referee = game.referee().map(RefereeGame::launch).transpose()?;
        Self::with_referee(game, setup, referee)
    }

    /// Another match of the same `game`, with the same process of its referee.
    pub(crate) fn rematch(mut self, game: &GameType, setup: Setup<'_>) -> Result<Self> {
        if let (Some(referee), Some(stop)) = (&mut self.referee, self.state.rules().stop_message()) {
            referee.send(stop);
        }
        Self::with_referee(game, setup, self.referee)
    }

    fn with_referee(game: &GameType, setup: Setup<'_>, referee: Option<Box<dyn RefereeLink>>) -> Result<Self> {
        let mut new = Self {
            state: game.new_match(setup)?,
            referee,
            origin: Instant::now(),
        };
        new.consult()?;
        let _ = new.state.start(new.now());
        Ok(new)
    }

    fn consult(&mut self) -> Result<(), RefereeFault> {
        match &mut self.referee {
            Some(referee) => self.state.consult(&mut **referee, || Moment::at(self.origin.elapsed())),
            None => Ok(()),
        }
    }

    /// The match as it stands.
    pub fn state(&self) -> &Match {
        &self.state
    }

    /// The seat to ask next, once the referee has judged what was played. `None` once the game is over.
    pub fn next_seat(&mut self) -> Result<Option<SeatId>, RefereeFault> {
        self.consult()?;
        Ok(self.state.waiting().first().filter(|_| !self.state.is_over()))
    }

    /// See [`Match::allow_retries`].
    pub fn allow_retries(&mut self, seat: SeatId) {
        self.state.allow_retries(seat);
    }

    /// See [`Match::take_refusal`].
    pub fn take_refusal(&mut self, seat: SeatId) -> Option<String> {
        self.state.take_refusal(seat)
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
