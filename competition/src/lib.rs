//! Everything about fairply's tournaments that needs no I/O: rules, openings, schedules, ratings and standings.
//!
//! This crate is internal to fairply and may change in any release. It opens no file or socket and never reads the
//! clock: the caller says who is present and what time it is, plays the sets, and stores what it is shown.
//!
//! A [`Request`] settles into a [`NewTournament`], and a stored tournament is a [`SavedState`]. Either makes a
//! [`Competition`], which hands out each [`GameSet`], takes in each [`RecordedGame`], and reports a [`Tournament`].

mod competition;
mod entrant;
mod error;
mod estimate;
mod extension;
mod format;
mod ladder;
mod opening_search;
mod openings;
mod pairing;
mod parameters;
mod recount;
mod referee_position;
mod report;
mod request;
mod rules;
mod schedule;
mod screening;
mod set;
mod spsa;
mod state;
mod stats;
mod totals;
mod warnings;
pub mod wording;

pub use competition::{Competition, ReinstateError};
pub use entrant::{Entrant, Presence, Withdrawal};
pub use error::RulesError;
pub use estimate::Estimate;
pub use extension::Extension;
pub use format::Format;
pub use ladder::{FinalSets, LadderRating, Refit, Refitted};
pub use openings::{Book, BookEntry, Opening};
pub use pairing::{PairingCounts, PairingId, PairingStats, Sides};
pub use parameters::{Parameter, Tuning};
pub use recount::Recount;
pub use report::{
    challengers::PairScore,
    contest::AttemptScore,
    context::ReportContext,
    sprt_path::sprt_path,
    tournament::{
        ChallengerGap, ContestScore, Decision, EntrantStatus, HeadToHead, Round, RoundMatch, SprtReport, Standing,
        Status, Tournament, TuningReport,
    },
};
pub use request::{
    BookLines, BotTimeRequest, MAX_ENTRANTS, NewTournament, OpeningsOrder, Request, SprtRequest, hold_lines,
};
pub use rules::{DEFAULT_MARGIN, OwnTime, Rules, game_seed};
pub use screening::{Fixture, Places, ScreenedBook, Screeners, Screening};
pub use set::{GameSet, RecordedGame, SetKey};
pub use spsa::Spsa;
pub use state::SavedState;
pub use stats::{
    pentanomial::{Comparison, Pentanomial},
    pool::{Anchor, AnchorError, Pool, Rating, RatingList, TOLERATED_FORFEITS},
    scale::{Interval, SeatAdvantage},
    scoring::{Scoring, games_in_a_set},
    sprt::{Sprt, SprtModel, Verdict},
    student::critical_value,
    table::PairTable,
};
