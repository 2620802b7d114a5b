//! What the arbiter knows about one connection.

use std::{sync::Arc, time::Duration};

use fairply_match::{GameType, Moment, SeatId};
use fairply_protocol::Hello;
use fairply_store::{TokenHash, TournamentSeq};
use foldhash::HashMap;
use uuid::Uuid;

use crate::{
    outbox::{Frame, Outbox},
    worker_messages::JobId,
};

/// Round trips measured one after another on a new connection. The first is often slowed by the bot's start-up.
const FIRST_PINGS: u64 = 3;
/// The window of the `errors` limit.
pub(crate) const ERROR_WINDOW: Duration = Duration::from_secs(10);

/// Never reused, so a stale id finds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ConnectionId(pub u64);

/// A player's place in the lobby.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PlayerIndex(pub usize);

/// A bot's socket, as the arbiter sees it.
#[derive(Debug, Clone)]
pub(crate) struct Link {
    pub outbox: Arc<Outbox>,
    /// Whether the bot is on this machine, and so has no network delay to be credited.
    pub is_local: bool,
}

/// Whether a connection can be given a game.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ConnectionState {
    Ready,
    /// It lost on time, and has not been heard since.
    Unresponsive,
    /// Its launched program crashed, lost on time or has had its one game. It is closed once its games are over.
    NeedsRestart,
}

#[derive(Debug)]
pub(crate) struct Connection {
    pub player: PlayerIndex,
    pub outbox: Arc<Outbox>,
    /// In the running time of the fair clock.
    pub opened_at: Duration,
    pub slots: usize,
    pub instance: Option<String>,
    pub launched: bool,
    pub plays_one_game: bool,
    /// Whether it answers `game_start` with `ready`.
    pub says_ready: bool,
    pub is_local: bool,
    pub token: Option<TokenHash>,
    /// The job that a worker launched it for. It then plays in that job's set and no other.
    pub job: Option<JobId>,
    /// The one game that it is there for, if it is a guest's.
    pub friendly: Option<TournamentSeq>,
    /// The names in its `hello`, if it gave any.
    pub game_names: Option<Vec<String>>,
    /// Its seats, until each one's `game_over`, with the bytes of a `turn` in each.
    seats: HashMap<(Uuid, SeatId), usize>,
    /// Those bytes added up, and the most that they should come to.
    turn_bytes: usize,
    max_turn_bytes: usize,
    /// The begun sets that it was the last to play in.
    pub sets: usize,
    pub leaving: bool,
    pub state: ConnectionState,
    pub pings: PingState,
    pub errors: ErrorCount,
    /// When it last sent something that may have been meant as a move, and why that was not taken.
    pub last_refused: Option<(Duration, String)>,
}

impl Connection {
    pub fn new(now: Moment, player: PlayerIndex, hello: Hello, token: Option<TokenHash>, link: Link) -> Self {
        Self {
            player,
            opened_at: now.running,
            // A turn in every game may be waiting at once, which must leave the outbox far from full.
            max_turn_bytes: link.outbox.limit() / 4,
            outbox: link.outbox,
            is_local: link.is_local,
            says_ready: hello.ready.unwrap_or(false),
            slots: hello.slots.unwrap_or(1) as usize,
            instance: hello.instance,
            launched: hello.launched.unwrap_or(false),
            plays_one_game: hello.one_game.unwrap_or(false),
            token,
            job: None,
            friendly: None,
            game_names: hello.games,
            seats: HashMap::default(),
            turn_bytes: 0,
            sets: 0,
            leaving: false,
            state: ConnectionState::Ready,
            pings: PingState::default(),
            errors: ErrorCount::default(),
            last_refused: None,
        }
    }

    pub fn plays(&self, game: &GameType) -> bool {
        game.is_played_by(self.game_names.as_deref())
    }

    /// The games that it plays, with its seat in each. It may have several seats of one game, and each takes a slot.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = (Uuid, SeatId)> {
        self.seats.keys().copied()
    }

    /// Gives it a seat, or corrects the size of that seat's turns.
    pub fn add_seat(&mut self, game: Uuid, seat: SeatId, turn_bytes: usize) {
        self.turn_bytes += turn_bytes;
        self.turn_bytes -= self.seats.insert((game, seat), turn_bytes).unwrap_or(0);
    }

    pub fn remove_seat(&mut self, game: Uuid, seat: SeatId) {
        self.turn_bytes -= self.seats.remove(&(game, seat)).unwrap_or(0);
    }

    /// The games that it could be given now. Where turns are large, that is fewer than its slots.
    pub fn free_slots(&self) -> usize {
        if self.state != ConnectionState::Ready {
            return 0;
        }
        let playing = self.seats.len();
        let room = self
            .max_turn_bytes
            .saturating_mul(playing)
            .checked_div(self.turn_bytes)
            .unwrap_or(usize::MAX);
        self.slots.min(room).saturating_sub(playing)
    }

    pub fn ping(&mut self, now: Moment) {
        self.pings.count += 1;
        self.pings.pinged = now.running;
        self.pings.ping_sent = Some(now.real());
        self.pings.unanswered_since = Some(now.running);
        self.outbox.push(Frame::Ping(self.pings.count));
    }

    /// Notes the pong to ping `number`, and tells whether its round trip is the lowest so far.
    pub fn pong(&mut self, now: Moment, number: u64) -> bool {
        let Some(sent) = self.pings.ping_sent.take_if(|_| number == self.pings.count) else {
            return false;
        };
        if self.pings.count < FIRST_PINGS {
            self.ping(now);
        }
        let round_trip = now.real().saturating_sub(sent);
        if self.pings.round_trip.is_some_and(|lowest| lowest <= round_trip) {
            return false;
        }
        self.pings.round_trip = Some(round_trip);
        true
    }
}

/// The pings of a connection, in the running time of the fair clock.
#[derive(Debug, Default)]
pub(crate) struct PingState {
    /// When the last ping was sent.
    pub pinged: Duration,
    /// Since when nothing at all has come in answer to a ping.
    pub unanswered_since: Option<Duration>,
    /// The lowest measured.
    pub round_trip: Option<Duration>,
    count: u64,
    /// In real time: a stall must not make a round trip look shorter than it was.
    ping_sent: Option<Duration>,
}

impl PingState {
    /// A clock of the bot's own ran until now, so its silence so far is not held against it. It is pinged again.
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
            self.window_start = now;
            self.count = 0;
        }
        self.count += 1;
        self.count
    }
}
