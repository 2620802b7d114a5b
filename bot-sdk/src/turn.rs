//! What a bot knows about the move that it is asked for.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use fairply_protocol::{self as wire, Clock, GameStart};
use serde_json::{Map, Value};

/// The time for one move, the facts of its game, and a place for what the bot wants stored with the move.
#[derive(Debug)]
pub struct Turn {
    pub(crate) message: wire::Turn,
    /// `moves` is kept up to date, so it leads to the position of this turn.
    pub(crate) game: Arc<GameStart>,
    pub(crate) read_at: Instant,
    pub(crate) info: Map<String, Value>,
}

impl Turn {
    /// The most that this move may take.
    pub fn time(&self) -> Duration {
        Duration::from_millis(self.message.time_ms)
    }

    /// When the time runs out, counted from when the turn was read. Answer a few milliseconds earlier.
    pub fn deadline(&self) -> Instant {
        self.read_at + self.time()
    }

    /// The time until the [`deadline`](Self::deadline), or zero once it has passed.
    pub fn time_left(&self) -> Duration {
        self.time().saturating_sub(self.read_at.elapsed())
    }

    /// The most that the next seat's next move may take, if there is another seat.
    pub fn opponent_time(&self) -> Option<Duration> {
        self.message.opponent_time_ms.map(Duration::from_millis)
    }

    /// The bot's time control. Under a [`Clock::Bank`], [`time`](Self::time) has to last for the rest of the game.
    pub fn clock(&self) -> Clock {
        self.game.clock
    }

    /// Under a [`Clock::Period`], how many moves [`time`](Self::time) has to last for, this one included.
    pub fn moves_to_go(&self) -> Option<u32> {
        self.message.moves_to_go
    }

    /// The position that [`moves`](Self::moves) are played from, unless it is the game's own. In chess it is a FEN.
    pub fn start(&self) -> Option<&str> {
        self.game.start.as_deref()
    }

    /// The setting `name` that the bot is to play this game with, from `--engine option.NAME=…` or `fairply tune`.
    pub fn option(&self, name: &str) -> Option<&Value> {
        self.game.options.get(name)
    }

    /// A number for repeatable randomness. It is the same in every turn of a game.
    pub fn seed(&self) -> u64 {
        self.game.seed.into()
    }

    /// The game's canonical spec, such as `nim:misere=true`.
    pub fn game(&self) -> &str {
        &self.message.game
    }

    /// The bot's seat, counted from 0. In a built-in game, seat 0 moves first from the game's own start.
    pub fn seat(&self) -> usize {
        self.message.seat.into()
    }

    /// The number of plies played so far, the opening included.
    pub fn ply(&self) -> u32 {
        self.message.ply
    }

    /// The number of seats, from 1 to 16.
    pub fn seats(&self) -> usize {
        self.game.seats.into()
    }

    /// Each seat's player. A name that is not known is empty.
    pub fn players(&self) -> &[String] {
        &self.game.players
    }

    /// The moves so far, the opening included. Those of a simultaneous step are in it once the step is over, in seat
    /// order. It is empty in a hidden game.
    pub fn moves(&self) -> &[String] {
        &self.game.moves
    }

    /// The seat and the move of each ply since the bot's last turn, or else since the game was announced to it. There
    /// are none in a hidden game.
    pub fn new_moves(&self) -> impl Iterator<Item = (usize, &str)> {
        let new_moves = self.message.new_moves.iter().flatten();
        new_moves.map(|new| (new.seat.into(), new.text.as_str()))
    }

    /// The name of the next seat's player, if there is another seat.
    pub fn opponent(&self) -> Option<&str> {
        self.game.opponent.as_deref()
    }

    /// Sets a field of the move's `info`, which the arbiter stores: `depth`, `score`, `nodes`, `note` or any other.
    pub fn info(&mut self, key: &str, value: impl Into<Value>) -> &mut Self {
        self.info.insert(key.to_owned(), value.into());
        self
    }
}
