//! One game, for any number of seats: its clocks, faults, record and result.
//!
//! This crate is internal to fairply and may change in any release. It does no I/O and is told the time.
//!
//! The [`GameRules`] say who is asked, what each seat sees and how the game ended. A [`Match`] does the rest, and is
//! the only referee: the arbiter, `play`, `check`, replays and the lab all drive one. A [`GameType`] is an entry of the
//! catalogue, which makes the rules for a [`GameKey`].

mod catalogue;
mod clock;
mod compiled;
mod info;
mod key;
mod messages;
mod result;
mod rules;
mod seat;
mod setup;
mod sokoban;
mod state_machine;
#[cfg(test)]
mod tests;
mod transcript;

pub use catalogue::{GameType, OpeningSource, all_games};
pub use clock::{Moment, TimeControl, Timing};
pub use fairply_games::two_player_games;
pub use key::GameKey;
pub use result::{GameResult, ResultLabel, SeatResult, Stats};
pub use rules::{Ending, GameRules, Step};
pub use seat::{SeatId, SeatSet};
pub use setup::{LengthLimits, SeatSetup, Setup, SetupError, Start};
pub use state_machine::{Match, Next, PublicView, Silence, StaleMove};
pub use transcript::{MoveList, Transcript};
