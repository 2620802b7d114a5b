//! How many games a tournament is likely to have left.

use super::tournament::{SprtReport, Tournament};
use crate::stats::{pentanomial::Pentanomial, scoring::games_in_a_set};

/// Before this many sets, a test's course cannot be guessed.
const MIN_SETS: u64 = 10;
/// Before any game, the true gap is thought to lie about this far from the middle of the bounds, in units of their
/// distance. Without that, early luck would promise a short test.
const USUAL_DRIFT: f64 = 2.0;

impl Tournament {
    /// The games that are planned, or for a test the mean of those that it may still need. `None` if there is no telling.
    pub fn likely_games_left(&self) -> Option<u64> {
        let planned = self.games_planned.map(|games| games.saturating_sub(self.games_played));
        let Some(test) = self.sprt.filter(|test| test.verdict.is_none()) else {
            return planned;
        };
        let pairs = self
            .duel()
            .map_or_else(Pentanomial::default, |record| record.pentanomial);
        let sets = test.likely_sets_left(pairs)?;
        let limits = [self.pairs, self.book_openings.filter(|_| !self.count_repeats)];
        let limits = limits.into_iter().flatten().map(|most| most.saturating_sub(test.pairs));
        // With one seat, each of the two bots plays every deal.
        Some(limits.fold(sets, u64::min) * games_in_a_set(self.seats).max(2) as u64)
    }
}

impl SprtReport {
    /// The ratio is taken as a Brownian motion. Its drift is uncertain, so the time is averaged over three drifts, by
    /// Gauss and Hermite's rule.
    fn likely_sets_left(&self, pairs: Pentanomial) -> Option<u64> {
        let sets = (self.pairs >= MIN_SETS).then_some(self.pairs as f64)?;
        let variance = self.test.llr_variance(pairs);
        let weight = sets + 1.0 / (USUAL_DRIFT * USUAL_DRIFT * variance);
        let (drift, error) = (self.llr / weight, (3.0 * variance / weight).sqrt());
        let drifts = [
            (drift - error, 1.0 / 6.0),
            (drift, 2.0 / 3.0),
            (drift + error, 1.0 / 6.0),
        ];
        let times = drifts.map(|(drift, weight)| weight * self.mean_time_to_a_bound(drift, variance));
        Some(times.iter().sum::<f64>().ceil() as u64)
    }

    /// Wald's mean number of steps, from where the ratio is now.
    fn mean_time_to_a_bound(&self, drift: f64, variance: f64) -> f64 {
        let (behind, ahead) = match drift >= 0.0 {
            true => (self.llr - self.lower, self.upper - self.llr),
            false => (self.upper - self.llr, self.llr - self.lower),
        };
        let pull = 2.0 * drift.abs() / variance;
        if pull < 1e-6 {
            return behind * ahead / variance;
        }
        let chance_ahead = (-pull * behind).exp_m1() / (-pull * (behind + ahead)).exp_m1();
        (chance_ahead * (behind + ahead) - behind) / drift.abs()
    }
}
