//! The Elo scale, and intervals on it.

use serde::{Deserialize, Serialize};

/// Standard errors in half of a 95% interval.
pub(crate) const Z: f64 = 1.959963984540054;

/// Elo in one unit of log-odds.
pub(crate) const ELO: f64 = 400.0 / std::f64::consts::LN_10;

/// The precision of a rating about which nothing is known: a standard deviation of 1000 Elo.
pub(crate) const PRIOR_PRECISION: f64 = (ELO / 1000.0) * (ELO / 1000.0);

pub(crate) fn sigmoid(log_odds: f64) -> f64 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// An Elo figure and its 95% interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Interval {
    /// The estimate.
    pub elo: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}
