//! What a match needs to know about its game.

use std::{fmt::Debug, sync::Arc};

use fairply_games::DrawFacts;
use fairply_protocol::Reason;
use serde_json::value::RawValue;

use crate::{
    frames::PlyFrame,
    properties::Properties,
    referee::answer::{Answer, RefereeFault},
    result::Stats,
    seat::{SeatId, SeatSet},
    transcript::MoveList,
};

/// What the rules make of the moves that they asked for.
#[derive(Debug, Clone)]
pub enum Step {
    /// The moves were played, and these seats are asked next. Several seats move at the same time.
    Ask(SeatSet),
    /// The move of `seat` is refused, and nothing has changed.
    Illegal {
        /// Whose move it was.
        seat: SeatId,
        /// The fault that it counts as.
        reason: Reason,
        /// What is wrong with the move.
        why: String,
    },
    /// The moves were played, and ended the game.
    Over(Ending),
    /// A referee must be sent this message, and its answer will tell.
    Pending(String),
}

/// How a game ended by its rules.
#[derive(Debug, Clone)]
pub struct Ending {
    /// By seat. Higher is better.
    pub scores: Vec<f64>,
    /// `Normal` or `MaxPlies`.
    pub reason: Reason,
    /// A sentence for a person.
    pub detail: String,
    /// What the rules measured.
    pub stats: Stats,
    /// What each seat sees at the end. It is empty if the rules do not say.
    pub states: Vec<Box<RawValue>>,
}

/// A move, as the rules are given it.
#[derive(Debug, Clone, Copy)]
pub struct SeatMove<'a> {
    /// Whose it is.
    pub seat: SeatId,
    /// The move.
    pub text: &'a str,
    /// Why the seat has forfeited, if the match chose this move for it.
    pub fault: Option<Reason>,
}

/// A position, with the rules that it is played by. It knows nothing of players or clocks.
pub trait GameRules: Debug + Send + Sync {
    /// What holds for the whole game.
    fn properties(&self) -> Properties;

    /// The first step of the game. A referee's game starts anew with each call.
    fn begin(&mut self) -> Step;

    /// Looks at a move as it comes in, and may give it its canonical form. An error says why it is illegal.
    fn screen(&self, _seat: SeatId, _text: &mut String) -> Result<(), String> {
        Ok(())
    }

    /// Plays one move for each seat that was asked, in seat order, and adds their canonical forms to `played`.
    fn apply(&mut self, moves: &[SeatMove<'_>], played: &mut MoveList) -> Step;

    /// Finishes a [`Step::Pending`].
    fn on_answer(&mut self, answer: Answer, _played: &mut MoveList) -> Result<Step, RefereeFault> {
        Err(answer.unasked())
    }

    /// The moves that a referee has been sent, and has not yet accepted.
    fn unjudged(&self) -> &[(SeatId, String)] {
        &[]
    }

    /// The message that tells a referee to forget the game, if it still keeps it.
    fn stop_message(&self) -> Option<String> {
        None
    }

    /// Appends the protocol's `state` as JSON, as `viewer` may see it. `None` is a spectator.
    fn write_view(&self, viewer: Option<SeatId>, out: &mut Vec<u8>);

    /// The moves that `seat` may choose from, in a game that lists them.
    fn legal(&self, seat: SeatId) -> Option<Vec<String>>;

    /// Appends [`legal`](Self::legal) as JSON.
    fn write_legal(&self, seat: SeatId, out: &mut Vec<u8>) {
        serde_json::to_writer(out, &self.legal(seat)).expect("writing to memory cannot fail");
    }

    /// The move that is played for `seat` once it has forfeited.
    fn default_move(&self, seat: SeatId) -> String {
        self.legal(seat).into_iter().flatten().next().unwrap_or_default()
    }

    /// What spectators have been shown, in a game that cannot be replayed from its moves alone.
    fn frames(&self) -> &[Arc<PlyFrame>] {
        &[]
    }

    /// The position that it began from, in the game's own notation, if the seats must be told it.
    fn start(&self) -> Option<&str> {
        None
    }

    /// What adjudication and the clock need to know of the position, which came after `plies`.
    fn draw_facts(&self, plies: u32) -> DrawFacts {
        DrawFacts::after_plies(plies)
    }

    /// The position as lines of text, for a spectator.
    fn render(&self) -> String;

    /// The sentence that explains why the move of `player` was refused.
    fn describe_illegal(&self, player: &str, ply: u32, why: &str) -> String {
        format!("{player} made an illegal move at ply {ply}: {why}")
    }
}
