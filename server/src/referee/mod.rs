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
}

/// How long a game and a solution may be.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LengthLimits {
    pub plies: usize,
    pub solution_moves: usize,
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

/// Where a seat that did not answer in time was.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Silence {
    /// At the game.
    Connected,
    /// Nowhere.
    Absent,
    /// On other connections, none of which could take the game.
    NoFreeSlot,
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
    limits: LengthLimits,
    /// When the pending turn was issued. No clock runs without one.
    issued: Option<Moment>,
    /// The time on the pending turn that was given back after a stall.
    forgiven: Duration,
    transcript: Transcript,
}

impl Referee {
    /// `position` is the one that `opening` leads to. No clock runs until [`Self::issue_turn`].
    pub fn new(
        position: Position,
        opening: &[String],
        players: [Player; 2],
        control: TimeControl,
        limits: LengthLimits,
    ) -> Self {
        Self {
            position,
            players,
            control,
            allowed: [control.clock.initial(); 2],
            lag: [Duration::ZERO; 2],
            limits,
            issued: None,
            forgiven: Duration::ZERO,
            transcript: Transcript::new(opening),
        }
    }

    /// Starts the clock of the seat to move.
    pub fn issue_turn(&mut self, now: Moment) {
        self.issued = Some(now);
        self.forgiven = Duration::ZERO;
    }

    /// When the pending turn was issued, if there is one.
    pub fn issued_at(&self) -> Option<Duration> {
        self.issued.map(|issued| issued.running)
    }

    /// Gives the seat to move back all the time that it has used on the pending turn.
    pub fn forgive_turn(&mut self, now: Moment) {
        if let Some(issued) = &mut self.issued {
            self.forgiven += now.running.saturating_sub(issued.running);
            issued.running = now.running;
        }
    }

    /// Whether the seat to move has yet to make a move of its own.
    pub fn awaits_first_move(&self) -> bool {
        matches!(self.position, Position::Puzzle(_)) || self.transcript.timings().len() < Seat::BOTH.len()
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

    /// Sets what each move of `seat` is credited for network delay.
    pub fn set_lag(&mut self, seat: Seat, lag: Duration) {
        self.lag[seat.index()] = lag;
    }

    /// The running time after which the seat to move is late. It never comes while no turn is pending.
    pub fn deadline(&self) -> Duration {
        let seat = self.to_move().index();
        let allowed = self.lag[seat] + whole_ms(self.allowed[seat]) + self.control.margin;
        self.issued_at().map_or(Duration::MAX, |issued| issued + allowed)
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
        if seat != self.to_move() || self.issued.is_none() {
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
                    let verdict = ending_of(game.as_ref(), self.limits.plies);
                    self.issue_turn(now);
                    return verdict.map_or(Ruling::Played, Ruling::Over);
                }
                Err(why) => (Reason::IllegalMove, format!("{player} made an illegal move at ply {ply}: {why}")),
            },
            Position::Puzzle(level) => {
                self.transcript.note(seat, timing, info);
                match level.judge_within(text, self.limits.solution_moves) {
                    Ok(solution) => {
                        let detail = format!("Solved in {} moves and {} pushes.", solution.moves, solution.pushes);
                        let score = Score::Puzzle(Some(solution));
                        return Ruling::Over(Verdict { score, reason: Reason::Normal, detail });
                    }
                    Err(why) => {
                        let reason = if why.is_incomplete() { Reason::Incomplete } else { Reason::IllegalMove };
                        let limit = if why.is_too_long() { " (limit `solution_moves`)" } else { "" };
                        (reason, format!("The solution of {player} was refused: {why}{limit}"))
                    }
                }
            }
        };
        Ruling::Over(self.forfeit(now, seat, refused.0, refused.1))
    }

    /// The seat to move has stayed silent past [`Self::deadline`].
    pub fn on_deadline(&mut self, now: Moment, silence: Silence) -> Verdict {
        let seat = self.to_move();
        let (reason, fault) = match silence {
            Silence::Connected => (Reason::Timeout, "had not moved"),
            Silence::Absent => (Reason::Disconnect, "was not connected"),
            Silence::NoFreeSlot => {
                (Reason::Disconnect, "had lost this game's connection, and had no other with a slot free for the game,")
            }
        };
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
        let Some(issued) = self.issued else { return Timing::default() };
        let elapsed = now.running.saturating_sub(issued.running);
        let lag = self.lag[self.to_move().index()].min(elapsed);
        let used = Duration::from_micros((elapsed - lag).as_micros() as u64);
        Timing { used, credit: lag + self.forgiven + now.stalled.saturating_sub(issued.stalled) }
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

/// How `game` has ended, if it has: by its own rules, or at the arbiter's limit on one that need never end.
fn ending_of(game: &dyn AnyGame, max_plies: usize) -> Option<Verdict> {
    if let Some(ending) = game.ending() {
        let reason = if ending.by_ply_limit { Reason::MaxPlies } else { Reason::Normal };
        return Some(Verdict { score: Score::Game(ending.outcome), reason, detail: ending.detail });
    }
    (game.ply() as usize >= max_plies && game.can_be_endless()).then(|| Verdict {
        score: Score::Game(Outcome::Draw),
        reason: Reason::MaxPlies,
        detail: format!("The game was stopped after {} plies (limit `plies`).", game.ply()),
    })
}

/// A bot is held to the whole number that it was told.
fn whole_ms(time: Duration) -> Duration {
    Duration::new(time.as_secs(), time.subsec_millis() * 1_000_000)
}
