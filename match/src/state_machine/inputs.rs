//! What changes a match: moves, deadlines, forfeits and a referee's answers.

use std::time::Duration;

use fairply_protocol::Reason;
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::state::{Fault, Match, Opening, Phase, Reply, SeatState};
use crate::{
    adjudication::Adjudicator,
    clock::{Moment, SeatClock},
    info::Info,
    key::GameKey,
    referee::{
        answer::{Answer, RefereeFault},
        link::RefereeLink,
    },
    rules::{Ending, GameRules, SeatMove, Step},
    seat::{SeatId, SeatSet},
    setup::{Setup, SetupError},
    transcript::{Mark, Transcript},
};

/// What the caller must do after an input.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub enum Next {
    /// Send these seats their turns. There are none while other seats of the step, or the referee, have yet to answer.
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

/// The id of the match that a seat knows as `game_id`. See [`Match::give_own_id`].
pub fn match_id(game_id: &str) -> &str {
    game_id.split_once('.').map_or(game_id, |(id, _)| id)
}

impl Match {
    /// Plays the opening, or begins to if that takes a referee. No clock runs until [`Self::start`].
    pub fn new(game: GameKey, rules: Box<dyn GameRules>, setup: Setup<'_>) -> Result<Self, SetupError> {
        let seats = setup.seats.into_iter().map(|seat| SeatState {
            player: seat.player,
            seed: seat.seed,
            own_id: None,
            told: Mark::default(),
            clock: SeatClock::new(seat.time),
            reply: Reply::default(),
            fault: None,
            truncated: false,
            may_retry: false,
            refusal: None,
        });
        let mut new = Self {
            id: setup.id,
            game,
            properties: rules.properties(),
            seats: seats.collect(),
            limits: setup.limits,
            adjudicator: Adjudicator::new(setup.adjudication),
            options: setup.options,
            phase: Phase::NotStarted,
            asked: SeatSet::EMPTY,
            waiting: SeatSet::EMPTY,
            transcript: Transcript::new(),
            step_start: Mark::default(),
            request: None,
            is_rejudging: false,
            rules,
        };
        let first = new.rules.begin();
        new.play_opening(Opening::new(setup.opening, setup.random_opening), first)?;
        Ok(new)
    }

    /// Starts the clocks of the seats that are asked first. It does nothing until the opening has been played.
    pub fn start(&mut self, now: Moment) -> Next {
        if matches!(self.phase, Phase::NotStarted) {
            self.ask(now, self.asked);
            return self.advance(now, self.waiting);
        }
        self.advance(now, SeatSet::EMPTY)
    }

    /// The message that its referee must be sent now. There may be one after any call that changes the match.
    pub fn take_request(&mut self) -> Option<String> {
        self.request.take()
    }

    /// Takes the referee's answer to the last request. After a fault the game is void, and must be dropped.
    pub fn on_answer(&mut self, now: Moment, answer: Answer) -> Result<Next, RefereeFault> {
        if !matches!(self.phase, Phase::Opening(_) | Phase::Judging) {
            return Err(answer.unasked());
        }
        let step = self.rules.on_answer(answer, &mut self.transcript.moves)?;
        match std::mem::replace(&mut self.phase, Phase::Collecting) {
            Phase::Opening(opening) => self.play_opening(*opening, step).map_err(|why| {
                RefereeFault(format!(
                    "the referee did not accept an opening as before: {why}; it must give the same answers to the \
                     same `start` and `moves`"
                ))
            })?,
            _ => self.on_step(now, step),
        }
        Ok(self.advance(now, self.waiting))
    }

    /// Sends `referee` every request and takes its answers, for a driver that can block. `now` tells the time.
    pub fn consult(&mut self, referee: &mut dyn RefereeLink, now: impl Fn() -> Moment) -> Result<(), RefereeFault> {
        while let Some(request) = self.take_request() {
            referee.send(request);
            let next = referee
                .answer_for(&self.id)
                .and_then(|answer| self.on_answer(now(), answer));
            let _ = next.map_err(|fault| fault.with_log(&referee.log()))?;
        }
        Ok(())
    }

    /// Gives `seat` a `game_id` of its own, so that one connection can play several seats. It is the match's id, a dot
    /// and the seat.
    pub fn give_own_id(&mut self, seat: SeatId) {
        self.seats[seat.index()].own_id = Some(format!("{}.{seat}", self.id));
    }

    /// Lets `seat`, which is a person's, move again after an illegal move.
    pub fn allow_retries(&mut self, seat: SeatId) {
        self.seats[seat.index()].may_retry = true;
    }

    /// Why `seat` is asked again, if it may retry and its last move was illegal.
    pub fn take_refusal(&mut self, seat: SeatId) -> Option<String> {
        self.seats[seat.index()].refusal.take()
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
        match self.rules.screen(seat, &mut state.reply.text) {
            Ok(()) => self.waiting.remove(seat),
            Err(why) => self.add_illegal_move(now, seat, Reason::IllegalMove, &why),
        }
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

    fn add_illegal_move(&mut self, now: Moment, seat: SeatId, reason: Reason, why: &str) {
        let state = &mut self.seats[seat.index()];
        if state.may_retry {
            state.refusal = Some(why.to_owned());
            state.clock.start(now);
            return;
        }
        let detail = self.rules.describe_illegal(self.player(seat), self.ply_of(seat), why);
        self.add_fault(now, seat, reason, detail);
    }

    /// Begins a step in which `seats` move.
    fn ask(&mut self, now: Moment, seats: SeatSet) {
        self.phase = Phase::Collecting;
        self.asked = seats;
        self.waiting = seats;
        self.step_start = self.transcript.mark();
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
            if self.is_decided_by_faults() && !self.could_tie_by_faults() {
                self.end(now, None);
                continue;
            }
            if !matches!(self.phase, Phase::Collecting) {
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

    /// Whether a seat that is still thinking, or whose move is yet to be judged, could forfeit in the same simultaneous
    /// step as another has.
    fn could_tie_by_faults(&self) -> bool {
        let is_thinking = |seat| self.turn_started_at(seat).is_some();
        self.is_rejudging || self.asked.len() > 1 && self.waiting.iter().any(is_thinking)
    }

    fn reply_for_forfeited_seats(&mut self) {
        for seat in self.waiting.iter() {
            let state = &mut self.seats[seat.index()];
            if let Some(fault) = &state.fault {
                state.reply.text = self.rules.default_move(seat);
                state.reply.fault = Some(fault.reason);
                state.reply.info = Some(Info::of_default_move(fault.reason));
                self.waiting.remove(seat);
            }
        }
    }

    /// Hands the replies of a complete step to the rules.
    fn judge_step(&mut self, now: Moment) {
        let reply = |seat: SeatId| {
            let Reply { text, fault, .. } = &self.seats[seat.index()].reply;
            SeatMove {
                seat,
                text,
                fault: *fault,
            }
        };
        let moves: SmallVec<[_; 2]> = self.asked.iter().map(reply).collect();
        let step = self.rules.apply(&moves, &mut self.transcript.moves);
        drop(moves);
        self.on_step(now, step);
    }

    fn on_step(&mut self, now: Moment, step: Step) {
        match step {
            Step::Pending(request) => {
                self.phase = Phase::Judging;
                self.request = Some(request);
            }
            Step::Ask(seats) => {
                self.record_step();
                match self.adjudicate().or_else(|| self.ending_at_ply_limit()) {
                    Some(ending) => self.end(now, Some(ending)),
                    None => self.ask(now, seats),
                }
            }
            Step::Over(ending) => {
                self.record_step();
                self.end(now, Some(ending));
            }
            // The rules refuse the move that was made for a seat that is out, so the game cannot go on.
            Step::Illegal { seat, .. } if self.seats[seat.index()].reply.fault.is_some() => self.end(now, None),
            Step::Illegal { seat, reason, why } => {
                self.add_illegal_move(now, seat, reason, &why);
                self.is_rejudging = self.asked.iter().any(|other| self.fault(other).is_none());
                if self.is_rejudging || !self.is_decided_by_faults() {
                    self.waiting.insert(seat);
                }
            }
        }
    }

    fn record_step(&mut self) {
        self.is_rejudging = false;
        for seat in self.asked.iter() {
            self.transcript.movers.push(seat);
            self.seats[seat.index()].told = self.step_start;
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

    fn end(&mut self, now: Moment, ending: Option<Ending>) {
        if self.properties.is_puzzle && ending.is_none() {
            self.record_turn(SeatId(0));
        }
        for seat in &mut self.seats {
            seat.clock.stop(now);
        }
        self.request = None;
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
