//! What a match consists of.

use fairply_games::Rng;
use fairply_protocol::{BotOptions, Reason};

use crate::{
    adjudication::Adjudicator,
    clock::{SeatClock, Timing},
    info::Info,
    key::GameKey,
    properties::Properties,
    rules::{Ending, GameRules},
    seat::SeatSet,
    setup::LengthLimits,
    transcript::{Mark, Transcript},
};

#[derive(Debug)]
pub(super) struct SeatState {
    pub(super) player: String,
    pub(super) seed: u32,
    /// Its `game_id`, if that is not the match's.
    pub(super) own_id: Option<String>,
    /// The end of the moves that it has been told.
    pub(super) told: Mark,
    pub(super) clock: SeatClock,
    /// Its reply in the present step. The buffer is used again for each move.
    pub(super) reply: Reply,
    pub(super) fault: Option<Fault>,
    pub(super) truncated: bool,
    /// Whether it is asked again after an illegal move, and does not forfeit.
    pub(super) may_retry: bool,
    /// Why its last move was refused, until that has been taken.
    pub(super) refusal: Option<String>,
}

#[derive(Debug, Default)]
pub(super) struct Reply {
    pub(super) text: String,
    pub(super) timing: Timing,
    pub(super) info: Option<Info>,
    /// The seat's fault, if this is the move that was chosen for it.
    pub(super) fault: Option<Reason>,
}

/// Why a seat has forfeited.
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) reason: Reason,
    pub(super) detail: String,
    /// The plies that had been played by then. Seats that forfeit in the same step tie.
    pub(super) plies: u32,
}

#[derive(Debug)]
pub(super) enum Phase {
    /// A referee is playing the opening.
    Opening(Box<Opening>),
    /// No clock runs yet.
    NotStarted,
    Collecting,
    /// A referee has the moves of the step, and no clock runs.
    Judging,
    /// With the ending that the rules gave, unless forfeits ended the game.
    Over(Option<Ending>),
}

/// One game, for one seat or many, which are asked in turn or at once.
///
/// A seat that forfeits places below all that have not. The game goes on while two seats remain or scores are
/// needed, and a default move is played for those that are out.
#[derive(Debug)]
pub struct Match {
    pub(super) id: String,
    pub(super) game: GameKey,
    pub(super) rules: Box<dyn GameRules>,
    pub(super) properties: Properties,
    pub(super) seats: Vec<SeatState>,
    pub(super) limits: LengthLimits,
    pub(super) adjudicator: Option<Box<Adjudicator>>,
    /// By seat, or empty.
    pub(super) options: Vec<BotOptions>,
    pub(super) phase: Phase,
    /// The seats that move in the present step.
    pub(super) asked: SeatSet,
    /// Those of them whose move has not come.
    pub(super) waiting: SeatSet,
    pub(super) transcript: Transcript,
    /// The end of the moves before the present step.
    pub(super) step_start: Mark,
    /// Whether one move of a simultaneous step was refused, and the rules have yet to judge the others.
    pub(super) is_rejudging: bool,
    /// What the referee has yet to be sent.
    pub(super) request: Option<String>,
}

/// The moves of an opening that are still to be played.
#[derive(Debug)]
pub(super) enum Opening {
    Given(std::vec::IntoIter<String>),
    /// Until the game has this many plies.
    Random {
        plies: u32,
        rng: Box<Rng>,
    },
}
