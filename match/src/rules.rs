//! What a match needs to know about its game.

use std::fmt::Debug;

use fairply_protocol::Reason;

use crate::{
    result::Stats,
    seat::{SeatId, SeatSet},
    transcript::MoveList,
};

/// What the rules make of the moves that they asked for.
#[derive(Debug, Clone, PartialEq)]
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
}

/// How a game ended by its rules.
#[derive(Debug, Clone, PartialEq)]
pub struct Ending {
    /// By seat. Higher is better.
    pub scores: Vec<f64>,
    /// `Normal` or `MaxPlies`.
    pub reason: Reason,
    /// A sentence for a person.
    pub detail: String,
    /// What the rules measured.
    pub stats: Stats,
}

/// A position, with the rules that it is played by. It knows nothing of players, clocks or forfeits.
pub trait GameRules: Debug + Send + Sync {
    /// The seats that are asked for the first move.
    fn first_asked(&self) -> SeatSet;

    /// Plays one move for each seat that was asked, in seat order, and adds their canonical forms to `played`.
    fn apply(&mut self, moves: &[(SeatId, &str)], played: &mut MoveList) -> Step;

    /// Appends the protocol's `state` as JSON, as `viewer` may see it. `None` is a spectator.
    fn write_view(&self, viewer: Option<SeatId>, out: &mut Vec<u8>);

    /// The moves that `seat` may choose from, in a game that lists them.
    fn legal(&self, seat: SeatId) -> Option<Vec<String>>;

    /// Appends [`legal`](Self::legal) as JSON.
    fn write_legal(&self, seat: SeatId, out: &mut Vec<u8>) {
        serde_json::to_writer(out, &self.legal(seat)).expect("writing to memory cannot fail");
    }

    /// The position as lines of text, for a spectator.
    fn render(&self) -> String;

    /// Whether play could go on for ever.
    fn can_be_endless(&self) -> bool;

    /// The sentence that explains why the move of `player` was refused.
    fn describe_illegal(&self, player: &str, ply: u32, why: &str) -> String {
        format!("{player} made an illegal move at ply {ply}: {why}")
    }
}
