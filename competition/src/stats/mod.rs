//! Ratings and tests, as pure functions of counts. The manual's page on statistics has the formulas.

mod fit;
mod groups;
mod inverse;
mod likelihood;
mod pentanomial;
mod pool;
mod sprt;
mod student;
mod table;

pub(crate) use fit::Fit;
pub use pentanomial::{Comparison, Pentanomial};
pub use pool::{Anchor, AnchorError, Interval, Pool, Rating, RatingList};
pub use sprt::{Sprt, SprtModel, Verdict};
pub use table::PairTable;
pub(crate) use table::half_points;

/// Standard errors in half of a 95% interval.
pub(crate) const Z: f64 = 1.959963984540054;
/// Elo in one unit of log-odds.
pub(crate) const ELO: f64 = 400.0 / std::f64::consts::LN_10;
/// The precision of a rating about which nothing is known: a standard deviation of 1000 Elo.
pub(crate) const PRIOR_PRECISION: f64 = (ELO / 1000.0) * (ELO / 1000.0);

pub(crate) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}
