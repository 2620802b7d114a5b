//! One game, for any number of seats: its clocks, faults, record and result.
//!
//! This crate is internal to fairply and may change in any release. It does no I/O and is told the time.
//!
//! The [`GameRules`] say who is asked, what each seat sees and how the game ended. A [`Match`] does the rest, and alone
//! decides a result: the arbiter, `play`, `check`, replays and the lab all drive one. A [`GameType`] is an entry of the
//! [`Catalogue`], which makes the rules for a [`GameKey`].
//!
//! Compiled rules answer at once. The rules of a [`Referee`] program do not: the match's driver sends the program each
//! [request](Match::take_request), and hands its [`Answer`] back.

mod adjudication;
mod built_in;
mod catalogue;
mod clock;
mod compiled;
mod evaluation;
mod frames;
mod game_type;
mod info;
mod key;
mod properties;
mod referee;
mod result;
mod rules;
mod seat;
mod setup;
mod sokoban;
mod state_machine;
#[cfg(test)]
mod tests;
mod transcript;

pub use adjudication::{Adjudication, DrawRule, ResignRule};
pub use built_in::built_in_games;
pub use catalogue::Catalogue;
pub use clock::{Moment, TimeControl, Timing};
pub use evaluation::Evaluation;
pub use fairply_games::two_player_games;
pub use frames::PlyFrame;
pub use game_type::{GameKind, GameType};
pub use key::{GameKey, stable_hash};
pub use properties::Properties;
pub use referee::{
    answer::{Answer, RefereeFault},
    explorer::{Explorer, PlayError, Position},
    game::{Deal, RefereeGame},
    hello::{is_spec_name, read_referee_hello},
    link::{REFEREE_TIMEOUT, Referee, RefereeLink, RefereeProgram},
    spec::RefereeSpec,
};
pub use result::{GameResult, ResultLabel, SeatResult, Stats};
pub use rules::{Ending, GameRules, SeatMove, Step};
pub use seat::{MAX_SEATS, SeatId, SeatSet};
pub use setup::{LengthLimits, RandomOpening, SeatSetup, Setup, SetupError, Start};
pub use state_machine::{Match, Next, PublicView, Silence, StaleMove, match_id};
pub use transcript::{MoveList, Transcript};
