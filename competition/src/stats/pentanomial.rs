//! Two bots compared by the points that their pairs gave.

use std::f64::consts::SQRT_2;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ELO, Z};

/// A bot's share of a pair's points, for each of the five results.
pub(super) const SHARES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// Stands in for a count of zero, and bounds the scores that are turned into Elo.
const EPSILON: f64 = 0.001;

/// How many pairs gave a bot 0, ½, 1, 1½ and 2 points.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Pentanomial(pub [u64; 5]);

/// What a [`Pentanomial`] says about a bot against its opponent. Intervals are 95%, and every figure is finite.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Comparison {
    /// The share of the points, from 0 to 1.
    pub score: f64,
    /// The lower end of the score's interval.
    pub score_low: f64,
    /// The upper end of the score's interval.
    pub score_high: f64,
    /// The gap in logistic Elo, within [`Comparison::ELO_BOUND`] and a fraction.
    pub elo: f64,
    /// The lower end of the gap's interval.
    pub elo_low: f64,
    /// The upper end of the gap's interval.
    pub elo_high: f64,
    /// The gap in normalized Elo.
    pub nelo: f64,
    /// The lower end of the normalized gap's interval.
    pub nelo_low: f64,
    /// The upper end of the normalized gap's interval.
    pub nelo_high: f64,
    /// The likelihood of superiority.
    pub los: f64,
    /// Whether the results vary so little that the variance's floor set the intervals.
    pub floored: bool,
}

impl Comparison {
    /// An Elo gap beyond this was clamped, and should be shown as a bound.
    pub const ELO_BOUND: f64 = 1199.0;
}

impl Pentanomial {
    /// Counts one more pair, in which the bot took `half_points` from 0 to 4.
    pub fn add(&mut self, half_points: u8) {
        self.0[usize::from(half_points)] += 1;
    }

    /// The number of pairs.
    pub fn pairs(self) -> u64 {
        self.0.iter().sum()
    }

    /// The same pairs from the opponent's side.
    pub fn reversed(mut self) -> Self {
        self.0.reverse();
        self
    }

    /// The counts with no zero among them, so that no result is held impossible.
    pub(super) fn smoothed(self) -> [f64; 5] {
        self.0.map(|count| if count == 0 { EPSILON } else { count as f64 })
    }

    /// The score and the Elo gap with their intervals, or `None` without a pair.
    pub fn compare(self) -> Option<Comparison> {
        let pairs = Some(self.pairs() as f64).filter(|&pairs| pairs > 0.0)?;
        let counts = self.smoothed();
        let total: f64 = counts.iter().sum();
        let (mean, scatter) = moments(counts.map(|count| count / total));
        let variance = scatter.max(1.0 / (2.0 * pairs + 2.0));
        let error = (variance / total).sqrt();
        let (low, high) = (mean - Z * error, mean + Z * error);
        let elo = |score: f64| {
            let score = score.clamp(EPSILON, 1.0 - EPSILON);
            ELO * (score / (1.0 - score)).ln()
        };
        let nelo = |score: f64| 2.0 * ELO * (score - 0.5) / (2.0 * variance).sqrt();
        Some(Comparison {
            score: self.0.iter().zip(SHARES).map(|(&count, share)| count as f64 * share).sum::<f64>() / pairs,
            score_low: low.max(0.0),
            score_high: high.min(1.0),
            elo: elo(mean),
            elo_low: elo(low),
            elo_high: elo(high),
            nelo: nelo(mean),
            nelo_low: nelo(low),
            nelo_high: nelo(high),
            los: 0.5 * libm::erfc((0.5 - mean) / (error * SQRT_2)),
            floored: variance > scatter,
        })
    }
}

impl std::ops::AddAssign for Pentanomial {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(count, more)| *count += more);
    }
}

/// The mean and the variance of a pair's share of points, given the chance of each result.
pub(super) fn moments(chances: [f64; 5]) -> (f64, f64) {
    let mean: f64 = chances.iter().zip(SHARES).map(|(chance, share)| chance * share).sum();
    (mean, chances.iter().zip(SHARES).map(|(chance, share)| chance * (share - mean) * (share - mean)).sum())
}
