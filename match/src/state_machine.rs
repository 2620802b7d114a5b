//! The match: a state machine that collects moves, has the rules judge them, and keeps the clocks and the record.

use std::time::Duration;

use fairply_protocol::{Clock, Reason};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use crate::{
    clock::{Moment, SeatClock, Timing},
    info::Info,
    key::GameKey,
    result::{GameResult, SeatResult, Stats},
    rules::{Ending, GameRules, Step},
    seat::{SeatId, SeatSet},
    setup::{LengthLimits, Setup, SetupError},
    transcript::Transcript,
};

/// What the caller must do after an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub enum Next {
    /// Send these seats their turns. There are none while other seats of the same step have yet to move.
    Ask(SeatSet),
    /// Take the result.
    Over,
}

/// Why a move answers no pending turn. Nothing has changed.
#[derive(Debug, PartialEq, Eq)]
pub struct StaleMove(pub String);

/// Where a seat that did not answer in time was.
#[derive(Debug, Clone, Copy)]
pub enum Silence {
    /// Its connection still held the game.
    Connected,
    /// Its player had no connection.
    Absent,
    /// Its player had other connections, but none with a free slot.
    NoFreeSlot,
}

/// All that a spectator is given of a match in play. A move is in it only once its step is over.
#[derive(Debug, Clone, PartialEq)]
pub struct PublicView {
    /// By seat.
    pub players: Vec<String>,
    /// How many of the moves were given.
    pub opening_plies: u32,
    /// The moves so far.
    pub moves: Vec<String>,
    /// By seat, the most that its next move may take.
    pub time_left: Vec<Duration>,
}

#[derive(Debug)]
struct SeatState {
    player: String,
    seed: u32,
    clock: SeatClock,
    /// Its reply in the present step. The buffer is used again for each move.
    reply: Reply,
    fault: Option<Fault>,
    truncated: bool,
}

#[derive(Debug, Default)]
struct Reply {
    text: String,
    timing: Timing,
    info: Option<Info>,
}

/// Why a seat has forfeited.
#[derive(Debug)]
struct Fault {
    reason: Reason,
    detail: String,
    /// The plies that had been played by then. Seats that forfeit in the same step tie.
    plies: u32,
}

#[derive(Debug)]
enum Phase {
    /// No clock runs yet.
    NotStarted,
    Collecting,
    /// With the ending that the rules gave, unless forfeits ended the game.
    Over(Option<Ending>),
}

/// One game, for one seat or many, which are asked in turn or at once.
///
/// A seat that forfeits places below all that have not. The game goes on while two seats remain, and the first legal
/// move is played for those that are out.
#[derive(Debug)]
pub struct Match {
    id: String,
    game: GameKey,
    rules: Box<dyn GameRules>,
    seats: Vec<SeatState>,
    limits: LengthLimits,
    phase: Phase,
    /// The seats that move in the present step.
    asked: SeatSet,
    /// Those of them whose move has not come.
    waiting: SeatSet,
    transcript: Transcript,
}

impl Match {
    /// Plays the opening. No clock runs until [`Self::start`].
    pub fn new(game: GameKey, rules: Box<dyn GameRules>, setup: Setup<'_>) -> Result<Self, SetupError> {
        let seats = setup.seats.into_iter().map(|seat| SeatState {
            player: seat.player,
            seed: seat.seed,
            clock: SeatClock::new(seat.time),
            reply: Reply::default(),
            fault: None,
            truncated: false,
        });
        let asked = rules.first_asked();
        let mut new = Self {
            id: setup.id,
            game,
            seats: seats.collect(),
            limits: setup.limits,
            phase: Phase::NotStarted,
            asked,
            waiting: asked,
            transcript: Transcript::new(),
            rules,
        };
        new.play_opening(setup.opening)?;
        Ok(new)
    }

    fn play_opening(&mut self, opening: &[String]) -> Result<(), SetupError> {
        let mut rest = opening.iter();
        while rest.len() > 0 {
            let moves: Option<SmallVec<[_; 2]>> = self
                .asked
                .iter()
                .map(|seat| Some((seat, rest.next()?.as_str())))
                .collect();
            let moves = moves.ok_or_else(|| SetupError("the opening stops in the middle of a step".into()))?;
            self.transcript.movers.extend(self.asked.iter());
            self.asked = match self.rules.apply(&moves, &mut self.transcript.moves) {
                Step::Ask(seats) => seats,
                Step::Illegal { why, .. } => return Err(SetupError(why)),
                Step::Over(_) => return Err(SetupError("the opening ends the game".into())),
            };
        }
        self.waiting = self.asked;
        self.transcript.opening_plies = self.transcript.plies();
        Ok(())
    }

    /// Starts the clocks of the seats that are asked first.
    pub fn start(&mut self, now: Moment) -> Next {
        match self.phase {
            Phase::NotStarted => {
                self.phase = Phase::Collecting;
                self.ask(now, self.asked);
                self.advance(now, self.waiting)
            }
            Phase::Collecting => Next::Ask(SeatSet::EMPTY),
            Phase::Over(_) => Next::Over,
        }
    }

    /// Takes the move of `seat` for `ply`. A late one is not played, and forfeits.
    ///
    /// `now` is when the move was read, so that time spent in a queue is never charged to the seat.
    pub fn on_move(
        &mut self,
        now: Moment,
        seat: SeatId,
        ply: u32,
        text: &str,
        info: Option<&RawValue>,
    ) -> Result<Next, StaleMove> {
        if self.turn_started_at(seat).is_none() {
            return Err(StaleMove(format!(
                "the move for ply {ply} is out of turn; wait for the next `turn`"
            )));
        }
        let pending = self.ply_of(seat);
        if ply != pending {
            return Err(StaleMove(format!(
                "the move is for ply {ply}, but the pending `turn` is for ply {pending}"
            )));
        }
        if self.seats[seat.index()].clock.is_late(now) {
            let detail = self.describe_lateness(now, seat, "took");
            return Ok(self.forfeit(now, seat, Reason::Timeout, detail));
        }
        let state = &mut self.seats[seat.index()];
        state.reply.text.clear();
        state.reply.text.push_str(text);
        state.reply.timing = state.clock.stop(now);
        state.reply.info = info.map(|info| Info::new(info, self.limits.info_size));
        self.waiting.remove(seat);
        Ok(self.advance(now, SeatSet::EMPTY))
    }

    /// Makes the seats that are past their deadlines forfeit. `silence` says where each was, or `None` to wait for it.
    pub fn on_deadline(&mut self, now: Moment, mut silence: impl FnMut(SeatId) -> Option<Silence>) -> Next {
        for seat in self.late_seats(now).iter() {
            let (reason, what) = match silence(seat) {
                None => continue,
                Some(Silence::Connected) => (Reason::Timeout, "had not moved after"),
                Some(Silence::Absent) => (Reason::Disconnect, "was not connected after"),
                Some(Silence::NoFreeSlot) => (
                    Reason::Disconnect,
                    "had lost this game's connection, and had no other with a slot free for the game, after",
                ),
            };
            let detail = self.describe_lateness(now, seat, what);
            self.add_fault(now, seat, reason, detail);
        }
        self.advance(now, SeatSet::EMPTY)
    }

    /// `seat` gives up, or its program has `crashed`.
    pub fn on_resign(&mut self, now: Moment, seat: SeatId, crashed: bool) -> Next {
        let (reason, verb) = if crashed {
            (Reason::Crash, "crashed")
        } else {
            (Reason::Resign, "resigned")
        };
        let detail = format!("{} {verb} at ply {}.", self.player(seat), self.transcript.plies());
        self.forfeit(now, seat, reason, detail)
    }

    /// `seat` is out, for a reason outside the game's own rules. A seat's first fault stands, and so does a result.
    pub fn forfeit(&mut self, now: Moment, seat: SeatId, reason: Reason, detail: String) -> Next {
        if !self.is_over() {
            self.add_fault(now, seat, reason, detail);
        }
        self.advance(now, SeatSet::EMPTY)
    }

    /// Adds a sentence to the account of why `seat` has forfeited.
    pub fn explain_fault(&mut self, seat: SeatId, sentence: &str) {
        if let Some(fault) = &mut self.seats[seat.index()].fault {
            fault.detail = format!("{} {sentence}", fault.detail);
        }
    }

    /// Sets what each move of `seat` is credited for network delay.
    pub fn set_lag(&mut self, seat: SeatId, lag: Duration) {
        self.seats[seat.index()].clock.lag = lag;
    }

    /// Gives `seat` back all the time that it has used on its pending turn.
    pub fn refund_turn(&mut self, now: Moment, seat: SeatId) {
        self.seats[seat.index()].clock.refund(now);
    }

    fn add_fault(&mut self, now: Moment, seat: SeatId, reason: Reason, detail: String) {
        let state = &mut self.seats[seat.index()];
        if state.clock.started_at().is_some() {
            state.reply.timing = state.clock.stop(now);
        }
        state.fault.get_or_insert(Fault {
            reason,
            detail,
            plies: self.transcript.plies(),
        });
    }

    /// Begins a step in which `seats` move.
    fn ask(&mut self, now: Moment, seats: SeatSet) {
        self.asked = seats;
        self.waiting = seats;
        for seat in seats.iter() {
            let state = &mut self.seats[seat.index()];
            if state.fault.is_none() {
                state.clock.start(now);
            }
        }
    }

    /// Goes on as far as it can without another input. `unsent` are the seats that have not been sent their turns.
    fn advance(&mut self, now: Moment, mut unsent: SeatSet) -> Next {
        loop {
            if self.is_over() {
                return Next::Over;
            }
            if self.is_decided_by_faults() {
                self.end(now, None);
                continue;
            }
            if matches!(self.phase, Phase::NotStarted) {
                return Next::Ask(SeatSet::EMPTY);
            }
            self.reply_for_forfeited_seats();
            if !self.waiting.is_empty() {
                return Next::Ask(unsent.iter().filter(|&seat| self.waiting.contains(seat)).collect());
            }
            self.judge_step(now);
            unsent = self.waiting;
        }
    }

    /// Whether too few seats are left to play: none of one, or else fewer than two.
    fn is_decided_by_faults(&self) -> bool {
        let remaining = self.seats.iter().filter(|seat| seat.fault.is_none()).count();
        remaining < self.seats.len().min(2)
    }

    fn reply_for_forfeited_seats(&mut self) {
        for seat in self.waiting.iter() {
            let state = &mut self.seats[seat.index()];
            if state.fault.is_some() {
                state.reply.text = self.rules.legal(seat).into_iter().flatten().next().unwrap_or_default();
                self.waiting.remove(seat);
            }
        }
    }

    /// Hands the replies of a complete step to the rules.
    fn judge_step(&mut self, now: Moment) {
        let reply = |seat: SeatId| (seat, self.seats[seat.index()].reply.text.as_str());
        let moves: SmallVec<[_; 2]> = self.asked.iter().map(reply).collect();
        let step = self.rules.apply(&moves, &mut self.transcript.moves);
        drop(moves);
        match step {
            Step::Ask(seats) => {
                self.record_step();
                match self.ending_at_ply_limit() {
                    Some(ending) => self.end(now, Some(ending)),
                    None => self.ask(now, seats),
                }
            }
            Step::Over(ending) => {
                self.record_step();
                self.end(now, Some(ending));
            }
            // The rules refuse the move that was made for a seat that is out, so the game cannot go on.
            Step::Illegal { seat, .. } if self.fault(seat).is_some() => self.end(now, None),
            Step::Illegal { seat, reason, why } => {
                let detail = self.rules.describe_illegal(self.player(seat), self.ply_of(seat), &why);
                self.add_fault(now, seat, reason, detail);
                if !self.is_decided_by_faults() {
                    self.waiting.insert(seat);
                }
            }
        }
    }

    fn record_step(&mut self) {
        for seat in self.asked.iter() {
            self.transcript.movers.push(seat);
            self.record_turn(seat);
        }
    }

    fn record_turn(&mut self, seat: SeatId) {
        let state = &mut self.seats[seat.index()];
        let timing = std::mem::take(&mut state.reply.timing);
        let info = state.reply.info.take();
        state.clock.charge(timing.used);
        state.truncated |= info.as_ref().is_some_and(|info| info.truncated);
        self.transcript.add_turn(timing, info.map(|info| info.json));
    }

    fn ending_at_ply_limit(&self) -> Option<Ending> {
        let plies = self.transcript.plies();
        (plies as usize >= self.limits.plies && self.rules.can_be_endless()).then(|| Ending {
            scores: vec![0.5; self.seats.len()],
            reason: Reason::MaxPlies,
            detail: format!("The game was stopped after {plies} plies (limit `plies`)."),
            stats: Stats::new(),
        })
    }

    fn end(&mut self, now: Moment, ending: Option<Ending>) {
        if self.seats.len() == 1 && ending.is_none() {
            self.record_turn(SeatId(0));
        }
        for seat in &mut self.seats {
            seat.clock.stop(now);
        }
        self.phase = Phase::Over(ending);
    }

    fn describe_lateness(&self, now: Moment, seat: SeatId, what: &str) -> String {
        let SeatState { player, clock, .. } = &self.seats[seat.index()];
        format!(
            "{player} {what} {} ms at ply {}, with {} ms allowed and a margin of {} ms.",
            clock.timing(now).used.as_millis(),
            self.ply_of(seat),
            clock.allowed.as_millis(),
            clock.control.margin.as_millis()
        )
    }
}

impl Match {
    /// The `game_id` of its messages.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Its game.
    pub fn game(&self) -> &GameKey {
        &self.game
    }

    /// The position.
    pub fn rules(&self) -> &dyn GameRules {
        &*self.rules
    }

    /// Its seats, in order.
    pub fn seats(&self) -> impl ExactSizeIterator<Item = SeatId> + Clone + use<> {
        SeatId::all(self.seats.len())
    }

    /// The seat after `seat`, which the protocol calls its opponent. A seat that plays alone has none.
    pub fn opponent_of(&self, seat: SeatId) -> Option<SeatId> {
        let seats = self.seats.len() as u8;
        (seats > 1).then(|| SeatId((seat.0 + 1) % seats))
    }

    /// The name of the player in `seat`.
    pub fn player(&self, seat: SeatId) -> &str {
        &self.seats[seat.index()].player
    }

    /// The seed that `seat` is given.
    pub fn seed(&self, seat: SeatId) -> u32 {
        self.seats[seat.index()].seed
    }

    /// The time control of `seat`.
    pub fn clock(&self, seat: SeatId) -> Clock {
        self.seats[seat.index()].clock.control.clock
    }

    /// The most that the next move of `seat` may take, counted from the start of its turn.
    pub fn time_allowed(&self, seat: SeatId) -> Duration {
        self.seats[seat.index()].clock.allowed
    }

    /// The most that the next move of `seat` may take from `now`.
    pub fn time_left(&self, now: Moment, seat: SeatId) -> Duration {
        self.seats[seat.index()].clock.time_left(now)
    }

    /// The seats whose moves it waits for. Once it is over, those whose moves it was still waiting for.
    pub fn waiting(&self) -> SeatSet {
        self.waiting
    }

    /// The ply of the move that `seat` is asked for. The moves of one step take consecutive plies, in seat order.
    pub fn ply_of(&self, seat: SeatId) -> u32 {
        self.transcript.plies() + self.asked.iter().take_while(|&other| other < seat).count() as u32
    }

    /// The running time at which the clock of `seat` started, while it runs.
    pub fn turn_started_at(&self, seat: SeatId) -> Option<Duration> {
        self.seats[seat.index()].clock.started_at()
    }

    /// The running time after which `seat` is late, while its clock runs.
    pub fn seat_deadline(&self, seat: SeatId) -> Option<Duration> {
        self.seats[seat.index()].clock.deadline()
    }

    /// The seats that are past their deadlines.
    pub fn late_seats(&self, now: Moment) -> SeatSet {
        self.waiting
            .iter()
            .filter(|seat| self.seats[seat.index()].clock.is_late(now))
            .collect()
    }

    /// Why `seat` has forfeited, if it has.
    pub fn fault(&self, seat: SeatId) -> Option<Reason> {
        self.seats[seat.index()].fault.as_ref().map(|fault| fault.reason)
    }

    /// What has been played.
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// What has been played, for keeping.
    pub fn into_transcript(self) -> Transcript {
        self.transcript
    }

    /// What a spectator may see at `now`.
    pub fn public_view(&self, now: Moment) -> PublicView {
        PublicView {
            players: self.seats.iter().map(|seat| seat.player.clone()).collect(),
            opening_plies: self.transcript.opening_plies,
            moves: self.transcript.moves.to_vec(),
            time_left: self.seats().map(|seat| self.time_left(now, seat)).collect(),
        }
    }

    /// Whether it has a result.
    pub fn is_over(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }

    /// Its result, once it is over.
    pub fn result(&self) -> Option<GameResult> {
        let Phase::Over(ending) = &self.phase else { return None };
        let score = |seat: SeatId| match ending {
            Some(ending) => ending.scores[seat.index()],
            None if self.fault(seat).is_some() => 0.0,
            None => 1.0,
        };
        // Lasting longer comes first, whatever the rules say. Scores order the seats that lasted to the end.
        let merit = |seat: SeatId| match &self.seats[seat.index()].fault {
            Some(fault) => (fault.plies, 0.0),
            None => (u32::MAX, score(seat)),
        };
        let seats = self.seats().map(|seat| SeatResult {
            place: 1 + self.seats().filter(|&other| merit(other) > merit(seat)).count() as u8,
            score: score(seat),
            fault: self.fault(seat),
            truncated: self.seats[seat.index()].truncated,
        });
        let first_fault = self
            .seats
            .iter()
            .filter_map(|seat| seat.fault.as_ref())
            .min_by_key(|fault| fault.plies);
        let (reason, detail) = match first_fault {
            Some(fault) => (fault.reason, &fault.detail),
            None => ending.as_ref().map(|ending| (ending.reason, &ending.detail))?,
        };
        Some(GameResult {
            seats: seats.collect(),
            reason,
            detail: detail.clone(),
            stats: ending.as_ref().map(|ending| ending.stats.clone()).unwrap_or_default(),
        })
    }
}
