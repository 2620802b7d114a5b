//! Everything about fairply's tournaments that needs no I/O: rules, openings, schedules, ratings and standings.
//!
//! This crate is internal to fairply and may change in any release. It opens no file or socket and never reads the
//! clock: the caller says who is present and what time it is, plays the pairs, and stores what it is shown.
//!
//! A [`Request`] settles into [`Rules`] and [`Entrant`]s. With the stored [`Encounter`]s they make a
//! [`Competition`], which hands out [`Pair`]s, takes in what was [`Played`], and reports a [`Tournament`].

mod competition;
mod encounter;
mod ladder;
mod ledger;
mod openings;
mod report;
mod rules;
mod schedule;
mod stats;
pub mod wording;

pub use competition::{Competition, ReinstateError};
pub use encounter::{Encounter, Entrant, Pair, PairKey, Played, Presence, Progress, Seats, Withdrawal};
pub use ladder::{LadderRating, Refit, Refitted};
pub use openings::Opening;
pub use report::{
    AttemptScore, ContestScore, Decision, EntrantStatus, HeadToHead, Match, ReportContext, Round, SprtReport, Standing,
    Status, Tournament, sprt_path,
};
pub use rules::{ContestLevel, Estimate, Format, MAX_ENTRANTS, Request, Rules, RulesError, SprtRequest};
pub use stats::{
    Anchor, AnchorError, Comparison, Interval, PairTable, Pentanomial, Pool, Rating, RatingList, Sprt, SprtModel,
    Verdict,
};
