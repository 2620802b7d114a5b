//! One game or puzzle attempt, as a state machine without I/O. The caller supplies the time.

#[cfg(test)]
mod tests;
mod transcript;
mod turn;

use std::{sync::Arc, time::Duration};

use fairply_games::{
    AnyGame, Outcome, Seat,
    sokoban::{Level, Solution},
};
use fairply_protocol::{Clock, Player, Reason};
use serde_json::value::RawValue;
pub(crate) use transcript::{Timing, Transcript};
pub(crate) use turn::TurnMessage;

use crate::time::Moment;

/// What is being played.
#[derive(Debug)]
pub(crate) enum Position {
    Game(Box<dyn AnyGame>),
    /// A game of one ply for one seat: the move is the whole solution.
    Puzzle(Arc<Level>),
}

/// The rules of time.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TimeControl {
    pub clock: Clock,
    pub margin: Duration,
    pub max_lag: Duration,
}

/// Who won, or whether the puzzle was solved.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Score {
    Game(Outcome),
    Puzzle(Option<Solution>),
}

/// How a game ended.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Verdict {
    pub score: Score,
    pub reason: Reason,
    pub detail: String,
}

/// What became of a move.
#[derive(Debug, PartialEq)]
pub(crate) enum Ruling {
    /// It was played, and the next turn has been issued.
    Played,
    /// It ended the game. If the reason is `timeout`, it was not played.
    Over(Verdict),
    /// It answers no pending turn, for this reason. Nothing has changed.
    Stale(String),
}

/// Judges one game. Once it has given a [`Verdict`], it is dropped.
#[derive(Debug)]
pub(crate) struct Referee {
    position: Position,
    /// By seat. A puzzle's solver stands in both places.
    players: [Player; 2],
    control: TimeControl,
    /// The most that each seat's next move may take.
    allowed: [Duration; 2],
    lag: [Duration; 2],
    issued: Moment,
    transcript: Transcript,
}

impl Referee {
    /// Issues the first turn at `now`. `position` is the one that `opening` leads to.
    pub fn new(
        now: Moment,
        position: Position,
        opening: &[String],
        players: [Player; 2],
        control: TimeControl,
    ) -> Self {
        let allowed = [control.clock.initial(); 2];
        let transcript = Transcript::new(opening);
        Self { position, players, control, allowed, lag: [Duration::ZERO; 2], issued: now, transcript }
    }

    pub fn to_move(&self) -> Seat {
        match &self.position {
            Position::Game(game) => game.to_move(),
            Position::Puzzle(_) => Seat::First,
        }
    }

    /// The seats that have a player.
    pub fn seats(&self) -> &'static [Seat] {
        match self.position {
            Position::Game(_) => &Seat::BOTH,
            Position::Puzzle(_) => &[Seat::First],
        }
    }

    pub fn players(&self) -> &[Player] {
        &self.players[..self.seats().len()]
    }

    pub fn clock(&self) -> Clock {
        self.control.clock
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn into_transcript(self) -> Transcript {
        self.transcript
    }

    /// Sets the lag credit of `seat` from the lowest round trip measured on its connection.
    pub fn set_round_trip(&mut self, seat: Seat, round_trip: Duration) {
        self.lag[seat.index()] = round_trip.min(self.control.max_lag);
    }

    /// The running time after which the seat to move is late.
    pub fn deadline(&self) -> Duration {
        let seat = self.to_move().index();
        self.issued.running + self.lag[seat] + whole_ms(self.allowed[seat]) + self.control.margin
    }

    pub fn is_late(&self, now: Moment) -> bool {
        now.running > self.deadline()
    }

    /// The most that the next move of `seat` may take from `now`.
    pub fn time_left(&self, now: Moment, seat: Seat) -> Duration {
        let used = if seat == self.to_move() { self.timing(now).used } else { Duration::ZERO };
        whole_ms(self.allowed[seat.index()]).saturating_sub(used)
    }

    /// The pending turn, with the time really left at `now`.
    pub fn turn<'a>(&'a self, now: Moment, game_id: &'a str, game: &'a str) -> TurnMessage<'a> {
        let seat = self.to_move();
        TurnMessage {
            game_id,
            game,
            position: &self.position,
            last_move: self.transcript.last_move(),
            time: self.time_left(now, seat),
            opponent_time: self.time_left(now, seat.other()),
        }
    }

    /// `now` is when the move was read, so that time spent in a queue is never charged to the bot.
    pub fn on_move(&mut self, now: Moment, seat: Seat, ply: u32, text: &str, info: Option<&RawValue>) -> Ruling {
        let pending = self.transcript.plies();
        if seat != self.to_move() {
            return Ruling::Stale(format!("the move for ply {ply} is out of turn; wait for the next `turn`"));
        }
        if ply != pending {
            return Ruling::Stale(format!("the move is for ply {ply}, but the pending `turn` is for ply {pending}"));
        }
        let timing = self.timing(now);
        let player = &self.players[seat.index()];
        if self.is_late(now) {
            let detail = format!("{player} took {} ms {}.", timing.used.as_millis(), self.allowance());
            return Ruling::Over(self.forfeit(now, seat, Reason::Timeout, detail));
        }
        let refused = match &mut self.position {
            Position::Game(game) => match self.transcript.play(game.as_mut(), text) {
                Ok(()) => {
                    self.transcript.note(seat, timing, info);
                    let allowed = &mut self.allowed[seat.index()];
                    *allowed = self.control.clock.after_move(*allowed, timing.used);
                    self.issued = now;
                    let Some(ending) = game.ending() else { return Ruling::Played };
                    let reason = if ending.by_ply_limit { Reason::MaxPlies } else { Reason::Normal };
                    return Ruling::Over(Verdict { score: Score::Game(ending.outcome), reason, detail: ending.detail });
                }
                Err(why) => (Reason::IllegalMove, format!("{player} made an illegal move at ply {ply}: {why}")),
            },
            Position::Puzzle(level) => {
                self.transcript.note(seat, timing, info);
                match level.judge(text) {
                    Ok(solution) => {
                        let detail = format!("Solved in {} moves and {} pushes.", solution.moves, solution.pushes);
                        let score = Score::Puzzle(Some(solution));
                        return Ruling::Over(Verdict { score, reason: Reason::Normal, detail });
                    }
                    Err(why) => {
                        let reason = if why.is_incomplete() { Reason::Incomplete } else { Reason::IllegalMove };
                        (reason, format!("The solution of {player} was refused: {why}"))
                    }
                }
            }
        };
        Ruling::Over(self.forfeit(now, seat, refused.0, refused.1))
    }

    /// The seat to move has stayed silent past [`Self::deadline`].
    pub fn on_deadline(&mut self, now: Moment, connected: bool) -> Verdict {
        let seat = self.to_move();
        let (reason, fault) =
            if connected { (Reason::Timeout, "had not moved") } else { (Reason::Disconnect, "was not connected") };
        let (player, used) = (&self.players[seat.index()], self.timing(now).used.as_millis());
        let detail = format!("{player} {fault} after {used} ms {}.", self.allowance());
        self.forfeit(now, seat, reason, detail)
    }

    pub fn on_resign(&mut self, now: Moment, seat: Seat, crashed: bool) -> Verdict {
        let (reason, verb) = if crashed { (Reason::Crash, "crashed") } else { (Reason::Resign, "resigned") };
        let detail = format!("{} {verb} at ply {}.", self.players[seat.index()], self.transcript.plies());
        self.forfeit(now, seat, reason, detail)
    }

    /// `seat` loses, for a reason outside the game's own rules.
    pub fn forfeit(&mut self, now: Moment, seat: Seat, reason: Reason, detail: String) -> Verdict {
        let score = match self.position {
            Position::Game(_) => Score::Game(Outcome::Win(seat.other())),
            Position::Puzzle(_) => {
                // An attempt's time counts in the standings however it ends.
                if self.transcript.timings().is_empty() {
                    self.transcript.note(seat, self.timing(now), None);
                }
                Score::Puzzle(None)
            }
        };
        Verdict { score, reason, detail }
    }

    /// Whole microseconds, as stored, so that a bank can be worked out again from the history.
    fn timing(&self, now: Moment) -> Timing {
        let elapsed = now.running.saturating_sub(self.issued.running);
        let lag = self.lag[self.to_move().index()].min(elapsed);
        let used = Duration::from_micros((elapsed - lag).as_micros() as u64);
        Timing { used, credit: lag + now.stalled.saturating_sub(self.issued.stalled) }
    }

    fn allowance(&self) -> String {
        format!(
            "at ply {}, with {} ms allowed and a margin of {} ms",
            self.transcript.plies(),
            self.allowed[self.to_move().index()].as_millis(),
            self.control.margin.as_millis()
        )
    }
}

/// A bot is held to the whole number that it was told.
fn whole_ms(time: Duration) -> Duration {
    Duration::new(time.as_secs(), time.subsec_millis() * 1_000_000)
}
