//! What the arbiter knows about one connection.

use std::{sync::Arc, time::Duration};

use fairply_games::Spec;
use fairply_protocol::{ErrorCode, Hello};
use foldhash::HashSet;
use uuid::Uuid;

use super::MemberId;
use crate::{
    access::TokenHash,
    outbox::{Frame, Outbox},
    time::Moment,
};

/// Round trips measured one after another on a new connection. The first is often slowed by the bot's start-up.
const FIRST_PINGS: u64 = 3;
/// The window of the `errors` limit.
pub(crate) const ERROR_WINDOW: Duration = Duration::from_secs(10);

/// Never reused, so a stale id finds nothing.
pub(crate) type ConnectionId = u64;

/// An error after which the connection is closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn bad_hello(message: impl ToString) -> Self {
        Self { code: ErrorCode::BadHello, message: message.to_string() }
    }

    pub fn unauthorized(message: String) -> Self {
        Self { code: ErrorCode::Unauthorized, message }
    }

    pub fn limit(message: String) -> Self {
        Self { code: ErrorCode::Limit, message }
    }

    pub fn into_frame(self) -> Frame {
        Frame::error(self.code, self.message, None)
    }
}

/// Whether a connection can be given a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    Ready,
    /// It lost on time, and has not been heard since.
    Silent,
    /// Its launched program crashed or lost on time. It is closed once its games are over.
    Spent,
}

#[derive(Debug)]
pub(crate) struct Connection {
    pub member: MemberId,
    pub outbox: Arc<Outbox>,
    pub slots: usize,
    pub instance: Option<String>,
    pub launched: bool,
    pub token: Option<TokenHash>,
    /// The names in its `hello`, if it gave any.
    pub game_names: Option<Vec<String>>,
    /// Its games, until each one's `game_over`.
    pub games: HashSet<Uuid>,
    /// The begun pairs that it was the last to play in.
    pub pairs: usize,
    pub leaving: bool,
    pub standing: Standing,
    pub pulse: Pulse,
    pub errors: ErrorCount,
}

impl Connection {
    pub fn new(member: MemberId, hello: Hello, token: Option<TokenHash>, outbox: Arc<Outbox>) -> Self {
        Self {
            member,
            outbox,
            slots: hello.slots.unwrap_or(1) as usize,
            instance: hello.instance,
            launched: hello.launched.unwrap_or(false),
            token,
            game_names: hello.games,
            games: HashSet::default(),
            pairs: 0,
            leaving: false,
            standing: Standing::Ready,
            pulse: Pulse::default(),
            errors: ErrorCount::default(),
        }
    }

    pub fn plays(&self, game: &Spec) -> bool {
        lists(self.game_names.as_deref(), game)
    }

    pub fn free_slots(&self) -> usize {
        if self.standing == Standing::Ready { self.slots.saturating_sub(self.games.len()) } else { 0 }
    }

    pub fn ping(&mut self, now: Moment) {
        self.pulse.pings += 1;
        self.pulse.pinged = now.running;
        self.pulse.ping_sent = Some(now.real());
        self.pulse.unanswered_since = Some(now.running);
        self.outbox.push(Frame::Ping(self.pulse.pings));
    }

    /// Notes the pong to ping `number`, and gives the round trip if it is the lowest so far.
    pub fn pong(&mut self, now: Moment, number: u64) -> Option<Duration> {
        let sent = self.pulse.ping_sent.take_if(|_| number == self.pulse.pings)?;
        if self.pulse.pings < FIRST_PINGS {
            self.ping(now);
        }
        let round_trip = now.real().saturating_sub(sent);
        if self.pulse.round_trip.is_some_and(|lowest| lowest <= round_trip) {
            return None;
        }
        self.pulse.round_trip = Some(round_trip);
        Some(round_trip)
    }
}

/// Whether a `hello` with these `games` plays `game`. Without a list, it plays all that send `legal`.
pub(crate) fn lists(names: Option<&[String]>, game: &Spec) -> bool {
    match names {
        Some(names) => names.iter().any(|name| name.trim().eq_ignore_ascii_case(game.name())),
        None => game.sokoban_metric().is_none(),
    }
}

/// Signs of life, in the running time of the fair clock.
#[derive(Debug, Default)]
pub(crate) struct Pulse {
    /// When the last ping was sent.
    pub pinged: Duration,
    /// Since when nothing at all has come in answer to a ping.
    pub unanswered_since: Option<Duration>,
    /// The lowest measured.
    pub round_trip: Option<Duration>,
    pings: u64,
    /// In real time: a stall must not make a round trip look shorter than it was.
    ping_sent: Option<Duration>,
}

impl Pulse {
    /// A clock of the bot's own ran until now, so its silence so far is not held against it. It is pinged afresh.
    pub fn restart_wait(&mut self) {
        self.unanswered_since = None;
    }
}

/// Messages that earned an `error`.
#[derive(Debug, Default)]
pub(crate) struct ErrorCount {
    window_start: Duration,
    count: usize,
    /// Games that ended while this connection was thinking. One reply to each is no fault of its own.
    pub excused: usize,
}

impl ErrorCount {
    /// Counts one error, and gives the number in the present window.
    pub fn add(&mut self, now: Duration) -> usize {
        if self.count == 0 || now >= self.window_start + ERROR_WINDOW {
            (self.window_start, self.count) = (now, 0);
        }
        self.count += 1;
        self.count
    }
}
