//! A game in play: a `Match`, and the connections of its seats.

use std::{collections::BTreeMap, time::Duration};

use fairply_competition::game_seed;
use fairply_match::{
    Answer, Deal, LengthLimits, Match, Moment, Next, RefereeFault, SeatId, SeatSet, SeatSetup, Setup, Silence,
    StaleMove,
};
use fairply_protocol::{ErrorCode, Move, Reason, Resign, head, printable, tail};
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    active_set::ActiveSet,
    clock::FairClock,
    connection::{Connection, ConnectionId, ConnectionState},
    lobby::Lobby,
    outbox::Frame,
    refusal::Refusal,
};

/// A shutdown may reach a program just before it reaches the arbiter, so a launcher's report of a crash waits this long.
const CRASH_DELAY: Duration = Duration::from_millis(50);
/// The same for a program that a signal to stop has ended, which makes a shutdown far more likely.
const SIGNAL_DELAY: Duration = Duration::from_secs(1);
/// The most bytes kept of a `log`.
const MAX_LOG_SIZE: usize = 4096;
/// The most bytes of moves in the account of a referee's fault.
const MAX_REPORTED_MOVES: usize = 16 << 10;

#[derive(Debug)]
pub(crate) struct LiveMatch {
    pub id: Uuid,
    pub set: ActiveSet,
    pub state: Match,
    pub seats: Vec<LiveSeat>,
    pub started_at: Timestamp,
    /// The randomness that its referee is given, if it has one.
    pub deal: Option<Deal>,
    /// Whether a seat has fallen silent, and the worker of its set has not been heard from since.
    pub awaits_worker: bool,
    /// When the turn began that such a seat was late for, unless it has crashed or been cut off.
    pub late_turn: Option<Duration>,
    /// When the last turn began.
    asked_at: Duration,
    /// The size of its first `turn`, which the others are taken to have too.
    turn_bytes: usize,
    hold: Option<Hold>,
    /// When a seat last forfeited by not being heard from.
    last_silence: Option<Duration>,
}

#[derive(Debug, Default)]
pub(crate) struct LiveSeat {
    /// `None` while the seat is an orphan.
    pub connection: Option<ConnectionId>,
    /// What it sent with its resignation.
    pub log: Option<String>,
    lost: LostConnection,
}

/// What still matters of a connection that dropped during a game.
#[derive(Debug, Default)]
struct LostConnection {
    opened_at: Duration,
    /// The game's plies at the time and the arbiter's reason, if it was the arbiter that closed it.
    refusal: Option<(u32, String)>,
    /// Until when a late seat is waited for, because a stall of the arbiter's may have cost it the connection.
    grace_until: Duration,
}

/// A time for which the game is off the clock.
#[derive(Debug)]
enum Hold {
    /// The referee has yet to play the opening, and no seat knows of the game.
    Opening { ready_timeout: Duration },
    /// These seats have yet to say `ready`.
    Ready { awaited: SeatSet, until: Duration },
    /// A crash has ended the game. The result stands unless the arbiter stops first, and so makes the game void.
    Crash { until: Duration },
}

/// What became of a move that answered a pending turn.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timeliness {
    InTime,
    Late,
}

impl LiveMatch {
    /// The present leg of `set`, with nobody connected to its seats.
    pub fn new(set: ActiveSet, lobby: &Lobby, limits: LengthLimits) -> Self {
        let id = Uuid::now_v7();
        let settings = &set.settings;
        let seats = SeatId::all(set.sides.len());
        let players: Vec<_> = seats
            .clone()
            .map(|seat| lobby.player(set.player_in(seat)).row.player.as_str())
            .collect();
        let seat_setup = |seat: SeatId| SeatSetup {
            player: players[seat.index()].to_owned(),
            time: set.time_control(seat),
            seed: game_seed(settings.rules.seed, &players, set.plan.key.number, seat),
        };
        let options = |seat| set.plan.options.get(set.side_in(seat)).cloned();
        let deal = settings.game.referee().map(|_| set.plan.deal(&settings.rules, set.leg));
        let setup = Setup {
            id: id.to_string(),
            seats: seats.clone().map(seat_setup).collect(),
            start: set.plan.opening.start.as_deref(),
            opening: &set.plan.opening.moves,
            random_opening: set.plan.opening.random,
            deal: deal.unwrap_or_default(),
            limits,
            adjudication: settings.rules.adjudication,
            options: seats.clone().filter_map(options).collect(),
        };
        let state = settings
            .game
            .new_match(setup)
            .expect("openings are checked when they are made");
        Self {
            id,
            seats: seats.map(|_| LiveSeat::default()).collect(),
            started_at: Timestamp::now(),
            deal,
            turn_bytes: first_turn_bytes(&state),
            awaits_worker: false,
            late_turn: None,
            asked_at: Duration::ZERO,
            hold: None,
            last_silence: None,
            state,
            set,
        }
    }

    /// Whether it has a result, and nothing holds that back.
    pub fn is_finished(&self) -> bool {
        self.state.is_over() && !self.awaits_worker && !matches!(self.hold, Some(Hold::Crash { .. }))
    }

    /// The running time after which it must be given [`Self::on_timer`].
    pub fn wake_at(&self) -> Duration {
        if let Some(Hold::Ready { until, .. } | Hold::Crash { until }) = self.hold {
            return until;
        }
        if self.state.is_over() {
            return Duration::MAX;
        }
        let deadline = |seat: SeatId| {
            Some(
                self.state
                    .seat_deadline(seat)?
                    .max(self.seats[seat.index()].lost.grace_until),
            )
        };
        self.state
            .waiting()
            .iter()
            .filter_map(deadline)
            .min()
            .unwrap_or(Duration::MAX)
    }

    /// The seats that `connection` has.
    pub fn seats_of(&self, connection: ConnectionId) -> impl Iterator<Item = SeatId> {
        self.state
            .seats()
            .filter(move |seat| self.seats[seat.index()].connection == Some(connection))
    }

    /// Whether a seat fell silent at about the time that a shutdown `began`, or later, and so may have been its victim.
    pub fn fell_silent_in_shutdown(&self, began: Duration) -> bool {
        self.last_silence
            .is_some_and(|silence| silence + 2 * SIGNAL_DELAY >= began)
    }

    fn note_silence(&mut self, now: Moment) {
        self.last_silence = Some(now.running);
        self.awaits_worker = self.set.job.is_some();
    }

    /// Whether its seats have been sent `game_start`.
    pub fn is_known_to_seats(&self) -> bool {
        !matches!(self.hold, Some(Hold::Opening { .. }))
    }

    fn connection<'a>(&self, seat: SeatId, lobby: &'a Lobby) -> Option<&'a Connection> {
        lobby.connection(self.seats[seat.index()].connection?)
    }

    /// Gives `seat` to a connection, which then has one slot less.
    pub fn assign_seat(&mut self, seat: SeatId, id: ConnectionId, lobby: &mut Lobby) {
        if self
            .seats_of(id)
            .any(|other| self.state.id_of(other) == self.state.id_of(seat))
        {
            self.state.give_own_id(seat);
        }
        self.seats[seat.index()].connection = Some(id);
        self.seats[seat.index()].lost.grace_until = Duration::ZERO;
        lobby.update(id, |connection| {
            connection.add_seat(self.id, seat, self.turn_bytes);
            connection.sets += 1;
            if connection.plays_one_game {
                connection.state = ConnectionState::NeedsRestart;
            }
        });
        self.update_lag(seat, lobby);
        let side = self.set.side_in(seat);
        if let Some(previous) = self.set.sides[side].last_connection.replace(id) {
            lobby.release(previous);
        }
    }

    /// Leaves `seat` without a connection. Its clock runs on.
    pub fn orphan_seat(&mut self, seat: SeatId, closed: &Connection, refusal: Option<&Refusal>) {
        let refusal = refusal.map(|refusal| (self.state.transcript().plies(), refusal.message.clone()));
        self.seats[seat.index()].connection = None;
        self.seats[seat.index()].lost = LostConnection {
            opened_at: closed.opened_at,
            refusal,
            grace_until: Duration::ZERO,
        };
    }

    /// Credits `seat` with the round trip of its connection.
    pub fn update_lag(&mut self, seat: SeatId, lobby: &Lobby) {
        if let Some(connection) = self.connection(seat, lobby) {
            self.state.set_lag(seat, self.set.settings.lag(connection));
        }
    }

    fn send_game_start(&mut self, seat: SeatId, lobby: &Lobby) {
        if let Some(id) = self.seats[seat.index()].connection {
            lobby.send(id, self.state.start_message(seat));
        }
    }

    fn send_turns(&mut self, now: Moment, next: Next, lobby: &Lobby) {
        let Next::Ask(seats) = next else { return };
        self.asked_at = now.running;
        for seat in seats.iter() {
            if let Some(id) = self.seats[seat.index()].connection {
                lobby.send(id, self.state.turn_message(now, seat));
            }
        }
    }

    fn says_ready(&self, seat: SeatId, lobby: &Lobby) -> bool {
        self.connection(seat, lobby)
            .is_some_and(|connection| connection.says_ready)
    }

    /// Tells the seats of the game once its opening has been played. The first turn follows at once, or when every seat
    /// that will say `ready` has done so.
    pub fn begin(&mut self, now: Moment, ready_timeout: Duration, lobby: &Lobby) {
        if self.state.is_opening() {
            self.hold = Some(Hold::Opening { ready_timeout });
            return;
        }
        for seat in self.state.seats() {
            self.send_game_start(seat, lobby);
        }
        let awaited: SeatSet = self
            .state
            .seats()
            .filter(|&seat| self.says_ready(seat, lobby))
            .collect();
        if awaited.is_empty() {
            self.start(now, lobby);
        } else {
            self.hold = Some(Hold::Ready {
                awaited,
                until: now.running + ready_timeout,
            });
        }
    }

    fn start(&mut self, now: Moment, lobby: &Lobby) {
        self.hold = None;
        let next = self.state.start(now);
        self.send_turns(now, next, lobby);
    }

    /// A `ready` that nothing waits for is no fault, since a bot answers every `game_start` with one.
    pub fn on_ready(&mut self, now: Moment, seat: SeatId, lobby: &Lobby) {
        if let Some(Hold::Ready { awaited, .. }) = &mut self.hold {
            awaited.remove(seat);
            if awaited.is_empty() {
                self.start(now, lobby);
            }
        }
    }

    /// Takes the referee's answer to the last request.
    pub fn on_answer(&mut self, now: Moment, answer: Answer, lobby: &mut Lobby) -> Result<(), RefereeFault> {
        let next = self.state.on_answer(now, answer)?;
        let Some(Hold::Opening { ready_timeout }) = self.hold else {
            self.send_turns(now, next, lobby);
            return Ok(());
        };
        self.turn_bytes = first_turn_bytes(&self.state);
        for seat in self.state.seats() {
            if let Some(id) = self.seats[seat.index()].connection {
                lobby.update(id, |connection| connection.add_seat(self.id, seat, self.turn_bytes));
            }
        }
        self.begin(now, ready_timeout, lobby);
        Ok(())
    }

    /// What its referee was sent, so that the referee's author can play the game again.
    pub fn describe_for_referee(&self) -> String {
        let referee = self.set.settings.game.referee().zip(self.deal);
        let start = referee.map(|(game, deal)| game.start_message(self.state.id(), deal));
        let moves: Vec<_> = self
            .state
            .moves_sent()
            .map(|(seat, text)| format!("{seat}:{text}"))
            .collect();
        let moves = moves.join(" ");
        let moves = match moves.len() {
            0 => "none".into(),
            1..=MAX_REPORTED_MOVES => printable(&moves),
            _ => format!("… {}", printable(tail(&moves, MAX_REPORTED_MOVES))).into(),
        };
        format!(
            "The game began with: {}\nIts moves, as seat:move, were: {moves}",
            start.unwrap_or_default()
        )
    }

    /// Tells the connection that has adopted `seat` where the game stands.
    pub fn resume_seat(&mut self, now: Moment, seat: SeatId, clock: &FairClock, lobby: &Lobby) {
        if !self.is_known_to_seats() {
            return;
        }
        self.send_game_start(seat, lobby);
        let says_ready = self.says_ready(seat, lobby);
        match &mut self.hold {
            Some(Hold::Ready { awaited, .. }) if says_ready => awaited.insert(seat),
            Some(Hold::Ready { .. }) => self.on_ready(now, seat, lobby),
            None if self.state.waiting().contains(seat) => {
                if clock
                    .grace_after(now, self.seats[seat.index()].lost.opened_at)
                    .is_some()
                {
                    self.state.refund_turn(now, seat);
                }
                self.send_turns(now, Next::Ask(SeatSet::only(seat)), lobby);
            }
            _ => {}
        }
    }

    pub fn on_move(
        &mut self,
        now: Moment,
        seat: SeatId,
        reply: &Move<'_>,
        lobby: &mut Lobby,
    ) -> Result<Timeliness, StaleMove> {
        let is_late = self.state.late_seats(now).contains(seat);
        let hint = if is_late { self.timeout_hint(seat, lobby) } else { None };
        let next = self.state.on_move(now, seat, reply.ply, &reply.text, reply.info)?;
        if !is_late {
            self.send_turns(now, next, lobby);
            return Ok(Timeliness::InTime);
        }
        self.after_lateness(now, seat, hint, lobby);
        self.send_turns(now, next, lobby);
        Ok(Timeliness::Late)
    }

    /// `program_died` if a launcher sends the resignation for a program that has crashed.
    pub fn on_resign(&mut self, now: Moment, seat: SeatId, resign: Resign, program_died: bool, lobby: &Lobby) {
        let crashed = resign.crashed.unwrap_or(false);
        if crashed && self.state.fault(seat).is_none() {
            self.note_silence(now);
        }
        let next = self.state.on_resign(now, seat, crashed);
        self.seats[seat.index()].log = resign.log.as_deref().map(shorten_log);
        if program_died && next == Next::Over && self.is_known_to_seats() {
            let delay = if resign.signalled == Some(true) {
                SIGNAL_DELAY
            } else {
                CRASH_DELAY
            };
            self.hold = Some(Hold::Crash {
                until: now.running + delay,
            });
        }
        self.send_turns(now, next, lobby);
    }

    /// `seat` is out for a reason outside the game. `why` completes a sentence that starts with its player.
    pub fn forfeit(&mut self, now: Moment, seat: SeatId, reason: Reason, why: &str, lobby: &Lobby) {
        if reason == Reason::Disconnect {
            self.note_silence(now);
        }
        let detail = format!("{} {why}.", self.state.player(seat));
        let next = self.state.forfeit(now, seat, reason, detail);
        self.send_turns(now, next, lobby);
    }

    /// The time of [`Self::wake_at`] has passed.
    pub fn on_timer(&mut self, now: Moment, clock: &FairClock, lobby: &mut Lobby) {
        match self.hold.take() {
            Some(Hold::Ready { .. }) => self.start(now, lobby),
            Some(Hold::Crash { .. }) => {}
            opening @ Some(Hold::Opening { .. }) => self.hold = opening,
            None => self.on_deadline(now, clock, lobby),
        }
    }

    /// The seats that are late forfeit, unless a stall of the arbiter's may have cost them their connections.
    fn on_deadline(&mut self, now: Moment, clock: &FairClock, lobby: &mut Lobby) {
        let mut silences = BTreeMap::new();
        let mut explanations = Vec::new();
        for seat in self.state.late_seats(now).iter() {
            let live = &mut self.seats[seat.index()];
            let silence = match (live.connection, clock.grace_after(now, live.lost.opened_at)) {
                (Some(_), _) => Silence::Connected,
                (None, Some(until)) => {
                    live.lost.grace_until = until;
                    continue;
                }
                (None, None) if lobby.player(self.set.player_in(seat)).connections.is_empty() => Silence::Absent,
                (None, None) => Silence::NoFreeSlot,
            };
            silences.insert(seat, silence);
            explanations.push((seat, self.refusal_note(seat), self.timeout_hint(seat, lobby)));
        }

        let next = self.state.on_deadline(now, |seat| silences.get(&seat).copied());
        for (seat, refusal_note, hint) in explanations {
            if let Some(note) = refusal_note {
                self.state.explain_fault(seat, &note);
            }
            self.after_lateness(now, seat, hint, lobby);
        }
        self.send_turns(now, next, lobby);
    }

    /// Gives the connection of a seat that was late no new game, until it is heard from or restarted.
    fn after_lateness(&mut self, now: Moment, seat: SeatId, hint: Option<String>, lobby: &mut Lobby) {
        self.note_silence(now);
        self.late_turn = Some(self.asked_at);
        if let Some(hint) = hint {
            self.state.explain_fault(seat, &hint);
        }
        let Some(id) = self.seats[seat.index()].connection else {
            return;
        };
        lobby.update(id, |connection| {
            connection.state = if connection.launched {
                ConnectionState::NeedsRestart
            } else {
                ConnectionState::Unresponsive
            };
            connection.ping(now);
            // A program that is spinning would do so at the cost of the seats that play on.
            if connection.launched && !self.state.is_over() {
                let message = "this seat has lost on time, and the game goes on without it".to_owned();
                let game_id = self.state.id_of(seat).to_owned();
                connection
                    .outbox
                    .push(Frame::error(ErrorCode::Timeout, message, Some(game_id)));
            }
        });
    }

    /// A sentence on why the arbiter closed the connection of `seat`, if that was in this turn or the one before.
    fn refusal_note(&self, seat: SeatId) -> Option<String> {
        let (plies, why) = self.seats[seat.index()].lost.refusal.as_ref()?;
        (plies + 1 >= self.state.transcript().plies()).then(|| format!("The arbiter had closed its connection: {why}."))
    }

    /// A sentence on why `seat`, whose clock still runs, may be late.
    fn timeout_hint(&self, seat: SeatId, lobby: &Lobby) -> Option<String> {
        let connection = self.connection(seat, lobby)?;
        if let Some((at, why)) = &connection.last_refused
            && Some(*at) >= self.state.turn_started_at(seat)
        {
            return Some(format!(
                "Meanwhile it sent something that could not be taken as its move: {why}."
            ));
        }
        let busy = "This was its first move: if it was still loading or busy, it can hold the clock with `ready`.";
        (!self.state.transcript().has_moved(seat) && !connection.says_ready).then(|| busy.to_owned())
    }
}

fn first_turn_bytes(state: &Match) -> usize {
    let first = state.waiting().first();
    first.map_or(0, |seat| state.turn_message(Moment::default(), seat).len())
}

/// A long log keeps its first line, where a launcher puts the exit status, and its end, where the error is.
pub(crate) fn shorten_log(log: &str) -> String {
    if log.len() <= MAX_LOG_SIZE {
        return log.to_owned();
    }
    let start = format!("{}\n…", head(log.lines().next().unwrap_or_default(), 200));
    format!("{start}{}", tail(log, MAX_LOG_SIZE - start.len()))
}
