//! Two bots compared by the points that their pairs gave.

use serde::{Deserialize, Serialize};

use super::{scale::ELO, student};

/// A bot's share of a pair's points, for each of the five results.
pub(super) const SHARES: [f64; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
/// Stands in for a count of zero, and bounds the scores that are turned into Elo.
const EPSILON: f64 = 0.001;

/// How many pairs gave a bot 0, ½, 1, 1½ and 2 points.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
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

    /// The mean and the variance of a pair's share of the points.
    fn moments(self) -> (f64, f64) {
        let counts = self.smoothed();
        let total: f64 = counts.iter().sum();
        moments(counts.map(|count| count / total))
    }

    /// The variance of a pair's share of the points, which is never 0.
    pub(super) fn variance(self) -> f64 {
        floored_variance(self.moments().1, self.pairs())
    }

    /// The number of pairs in all at which a lead like the present one would be clear, unless that is over `max`.
    pub(crate) fn pairs_to_settle(self, max: u64) -> Option<u64> {
        let (mean, scatter) = self.moments();
        let is_clear = |pairs: u64| {
            let error = (floored_variance(scatter, pairs) / (pairs - 1) as f64).sqrt();
            student::critical_value(pairs - 1) * error < (mean - 0.5).abs()
        };
        let mut too_few = self.pairs().max(1);
        let mut enough = max;
        if too_few >= enough || !is_clear(enough) {
            return None;
        }
        while enough - too_few > 1 {
            let middle = too_few.midpoint(enough);
            if is_clear(middle) {
                enough = middle
            } else {
                too_few = middle
            }
        }
        Some(enough)
    }

    /// The score and the Elo gap with their intervals, or `None` without a pair.
    pub fn compare(self) -> Option<Comparison> {
        let degrees = self.pairs().checked_sub(1)?;
        let pairs = self.pairs() as f64;
        let (mean, scatter) = self.moments();
        let variance = floored_variance(scatter, self.pairs());
        // One pair has no degree of freedom, so its error is infinite and it says nothing.
        let error = (variance / degrees as f64).sqrt();
        let margin = student::critical_value(degrees) * error;
        let (low, high) = ((mean - margin).max(0.0), (mean + margin).min(1.0));
        let elo = |score: f64| {
            let score = score.clamp(EPSILON, 1.0 - EPSILON);
            ELO * (score / (1.0 - score)).ln()
        };
        let nelo = |score: f64| 2.0 * ELO * (score - 0.5) / (2.0 * variance).sqrt();
        Some(Comparison {
            score: self
                .0
                .iter()
                .zip(SHARES)
                .map(|(&count, share)| count as f64 * share)
                .sum::<f64>()
                / pairs,
            score_low: low,
            score_high: high,
            elo: elo(mean),
            elo_low: elo(low),
            elo_high: elo(high),
            nelo: nelo(mean),
            nelo_low: nelo(low),
            nelo_high: nelo(high),
            los: student::chance_below((mean - 0.5) / error, degrees),
            floored: variance > scatter,
        })
    }
}

impl std::ops::AddAssign for Pentanomial {
    fn add_assign(&mut self, other: Self) {
        for (count, more) in self.0.iter_mut().zip(other.0) {
            *count += more;
        }
    }
}

/// Identical results have no scatter, which must not give an interval without width.
fn floored_variance(scatter: f64, pairs: u64) -> f64 {
    scatter.max(1.0 / (2.0 * pairs as f64 + 2.0))
}

/// The mean and the variance of a pair's share of points, given the chance of each result.
pub(super) fn moments(chances: [f64; 5]) -> (f64, f64) {
    let mean: f64 = chances.iter().zip(SHARES).map(|(chance, share)| chance * share).sum();
    (
        mean,
        chances
            .iter()
            .zip(SHARES)
            .map(|(chance, share)| chance * (share - mean) * (share - mean))
            .sum(),
    )
}
