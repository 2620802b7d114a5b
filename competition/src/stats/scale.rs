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

/// A figure and its 95% interval. It is in Elo wherever it is sent as JSON.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Interval {
    /// The estimate.
    #[serde(rename = "elo")]
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Interval {
    pub(crate) fn around(value: f64, margin: f64) -> Self {
        Self {
            value,
            low: value - margin,
            high: value + margin,
        }
    }

    /// The interval with this estimate and these ends, if all are there.
    pub fn from_parts([value, low, high]: [Option<f64>; 3]) -> Option<Self> {
        Some(Self {
            value: value?,
            low: low?,
            high: high?,
        })
    }

    /// The rating that a report gives in its `elo` fields, or else in its `rating` fields.
    pub fn from_fields(elo: [Option<f64>; 3], rating: [Option<f64>; 3]) -> Option<Self> {
        Self::from_parts(elo).or(Self::from_parts(rating))
    }

    /// The estimate and the ends of `interval`.
    pub fn parts(interval: Option<Self>) -> [Option<f64>; 3] {
        interval.map_or([None; 3], |it| [it.value, it.low, it.high].map(Some))
    }

    /// Half its width.
    pub fn margin(self) -> f64 {
        self.high - self.value
    }

    /// The same gap from the other side.
    pub fn reversed(self) -> Self {
        Self {
            value: -self.value,
            low: -self.high,
            high: -self.low,
        }
    }
}

/// What a seat is worth against the average seat, with its 95% interval: in Elo for places, and otherwise in the
/// game's own units.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SeatAdvantage {
    /// The seat, from 0.
    pub seat: usize,
    /// The estimate.
    pub advantage: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}
