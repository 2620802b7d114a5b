//! What a pair between two connected bots is expected to teach.

use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};

use super::low_rank::LowRankRow;
use crate::stats::{
    fit::Fit,
    scale::sigmoid,
    scoring::{Scoring, every_two},
};

/// Up to this many members, a booking is worked out in full. That costs the square of their number, so in a larger
/// ladder it only narrows the two ratings concerned, until the next fit.
const WHOLE_COVARIANCE_UP_TO: usize = 128;
/// With more members than this, their covariance is of low rank. After a sparse fit the limit is
/// [`WHOLE_COVARIANCE_UP_TO`], as the whole of it would cost more than the fit did.
const DENSE_UP_TO: usize = 1000;
/// Choosing opponents by their estimated ratings feeds luck back into the fit, which stretches the scale. Taking gaps
/// at less than their estimate mixes in more distant opponents, who hold the scale in place.
const GAP_BELIEVED: f64 = 0.8;

/// The ratings of a ladder's connected bots, its members, and how uncertain they will be once the booked pairs end.
#[derive(Debug, Default)]
pub(super) struct Forecast {
    /// By entrant, its index among the members.
    places: Vec<Option<usize>>,
    strengths: Vec<f64>,
    /// The covariance of the first members' strengths about their mean, with room for more.
    covariance: DMatrix<f64>,
    /// That matrix squared, which gives a gain in constant time.
    squared: DMatrix<f64>,
    /// The rows of the last members, who have no place in those matrices.
    low_rank: Vec<LowRankRow>,
    /// By member, the factor by which bookings that were not worked out in full have cut its standard deviation.
    shrunk: Vec<f64>,
}

/// What one more pair between two members is worth.
struct GainTerms {
    /// The variance of the gap between them.
    variance: f64,
    /// The squared length of every rating's covariance with that gap.
    reach: f64,
    /// The information in one pair.
    information: f64,
}

impl Forecast {
    pub fn new(fit: &Fit, members: &[usize]) -> Self {
        let size = members.len();
        let mut places = vec![None; members.iter().max().map_or(0, |last| last + 1)];
        for (place, &entrant) in members.iter().enumerate() {
            places[entrant] = Some(place);
        }
        let forecast = Self {
            places,
            strengths: members.iter().map(|&entrant| fit.strength(entrant)).collect(),
            shrunk: vec![1.0; size],
            ..Self::default()
        };
        if size
            > if fit.is_exact() {
                DENSE_UP_TO
            } else {
                WHOLE_COVARIANCE_UP_TO
            }
        {
            return Self {
                low_rank: LowRankRow::all(fit, members),
                ..forecast
            };
        }
        let mut covariance = fit.covariance(members);
        let means: Vec<_> = covariance.column_iter().map(|column| column.mean()).collect();
        let overall = means.iter().sum::<f64>() / size as f64;
        for (mut column, mean) in covariance.column_iter_mut().zip(&means) {
            for (cell, other) in column.iter_mut().zip(&means) {
                *cell += overall - mean - other;
            }
        }
        Self {
            squared: &covariance * &covariance,
            covariance,
            ..forecast
        }
    }

    pub fn place(&self, entrant: usize) -> Option<usize> {
        *self.places.get(entrant)?
    }

    /// Makes `entrant` a member, independent of the others until the next fit.
    pub fn admit(&mut self, entrant: usize, strength: f64, variance: f64) {
        let place = self.strengths.len();
        if place >= WHOLE_COVARIANCE_UP_TO {
            self.low_rank.push(LowRankRow::independent(variance));
        } else {
            if place == self.covariance.nrows() {
                let room = place + 8 + place / 4;
                self.covariance.resize_mut(room, room, 0.0);
                self.squared.resize_mut(room, room, 0.0);
            }
            self.covariance[(place, place)] = variance;
            self.squared[(place, place)] = variance * variance;
        }
        self.strengths.push(strength);
        self.shrunk.push(1.0);
        self.places.resize(self.places.len().max(entrant + 1), None);
        self.places[entrant] = Some(place);
    }

    /// The cells of `a` and of `b` with themselves, and with each other: in the covariance, and in its square.
    #[inline(always)]
    fn cells(&self, a: usize, b: usize) -> [[f64; 3]; 2] {
        let dense = self.strengths.len() - self.low_rank.len();
        let size = self.covariance.nrows();
        let (covariance, squared) = (self.covariance.as_slice(), self.squared.as_slice());
        let cell = |a: usize, b: usize| (covariance[a * size + b], squared[a * size + b]);
        let row = |member: usize| member.checked_sub(dense).map(|index| &self.low_rank[index]);
        let (of_a, of_b, shared) = match (row(a), row(b)) {
            (None, None) => (cell(a, a), cell(b, b), cell(a, b)),
            (Some(one), Some(other)) => (one.own, other.own, one.shared(other)),
            (Some(one), None) => (one.own, cell(b, b), (0.0, 0.0)),
            (None, Some(other)) => (cell(a, a), other.own, (0.0, 0.0)),
        };
        [[of_a.0, of_b.0, shared.0], [of_a.1, of_b.1, shared.1]]
    }

    fn terms(&self, a: usize, b: usize) -> GainTerms {
        let of_a = self.shrunk[a];
        let of_b = self.shrunk[b];
        let [covariance, squared] = self.cells(a, b);
        let across = |[own_a, own_b, shared]: [f64; 3], of_a: f64, of_b: f64| {
            (of_a * of_a * own_a + of_b * of_b * own_b - 2.0 * of_a * of_b * shared).max(0.0)
        };
        let variance = across(covariance, of_a, of_b);
        let gap = GAP_BELIEVED * (self.strengths[a] - self.strengths[b]);
        let chance = sigmoid(gap / (1.0 + PI * variance / 8.0).sqrt());
        let reach = across(squared, of_a * of_a, of_b * of_b);
        GainTerms {
            variance,
            reach,
            information: 2.0 * chance * (1.0 - chance),
        }
    }

    /// The fall in total variance that a pair between the members at these places would bring.
    pub fn gain(&self, a: usize, b: usize) -> f64 {
        let GainTerms {
            variance,
            reach,
            information,
        } = self.terms(a, b);
        information * reach / (1.0 + information * variance)
    }

    /// Counts on what this many running `sets` of the entrants `sides` will teach.
    pub fn book_sets(&mut self, scoring: Scoring, sides: &[usize], sets: u32) {
        let pairs = f64::from(sets) * scoring.games_in_a_set() as f64 / 2.0 / scoring.design_effect();
        for (a, b) in every_two(sides.len()) {
            self.book(sides[a], sides[b], pairs);
        }
    }

    /// Counts on two entrants' games that teach as much as this many `pairs`.
    fn book(&mut self, a: usize, b: usize, pairs: f64) {
        let Some((a, b)) = self.place(a).zip(self.place(b)) else {
            return;
        };
        let GainTerms {
            variance,
            reach,
            information,
        } = self.terms(a, b);
        let weight = 1.0 / (1.0 / (information * pairs) + variance);
        if self.strengths.len() <= WHOLE_COVARIANCE_UP_TO {
            let u: DVector<f64> = self.covariance.column(a) - self.covariance.column(b);
            // With K less w·uuᵀ, K² is less w·(Ku uᵀ + u (Ku)ᵀ − w|u|² uuᵀ), and Ku is a difference of K²'s columns.
            let lever = self.squared.column(a) - self.squared.column(b) - &u * (weight * reach / 2.0);
            self.covariance.ger(-weight, &u, &u, 1.0);
            self.squared.ger(-weight, &lever, &u, 1.0);
            self.squared.ger(-weight, &u, &lever, 1.0);
            return;
        }
        let [[own_a, own_b, shared], _] = self.cells(a, b);
        let shared = self.shrunk[a] * self.shrunk[b] * shared;
        for (member, own) in [(a, own_a), (b, own_b)] {
            let own = self.shrunk[member].powi(2) * own;
            self.shrunk[member] *= (1.0 - weight * (own - shared).powi(2) / own).max(1e-6).sqrt();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stats::table::PairTable;

    #[test]
    fn a_large_ladder_has_no_large_matrices_and_still_favours_the_uncertain() {
        let mut forecast = Forecast::default();
        for entrant in 0..10_000 {
            forecast.admit(entrant, 0.0, if entrant == 9000 { 1.0 } else { 0.1 });
        }
        assert!(forecast.covariance.nrows() < 2 * WHOLE_COVARIANCE_UP_TO);
        let promised = forecast.gain(5, 9000);
        assert_eq!(forecast.gain(8000, 9000), promised);
        assert!(forecast.gain(5, 8000) < promised / 10.0);
        forecast.book(8000, 9000, 1.0);
        assert!(forecast.gain(5, 9000) < promised);
    }

    #[test]
    fn a_large_ladder_still_gains_most_from_linking_groups_that_have_not_met() {
        let bots = 2 * DENSE_UP_TO;
        let players = Vec::from_iter((0..bots).map(|bot| format!("b{bot}").parse().unwrap()));
        let level = PairTable([[0, 0, 5], [0; 3], [5, 0, 0]]);
        // The even bots have all met bot 0, and the odd ones bot 1.
        let fit = Fit::of_pairs(&players, (2..bots).map(|bot| (bot % 2, bot, level)), |_| 0.0);
        let forecast = Forecast::new(&fit, &Vec::from_iter(0..bots));
        assert_eq!(forecast.low_rank.len(), bots);
        assert!(forecast.gain(10, 11) > 10.0 * forecast.gain(10, 12));
    }

    #[test]
    fn booking_keeps_the_square_of_the_covariance_true() {
        let mut forecast = Forecast::default();
        for entrant in 0..5 {
            forecast.admit(entrant, entrant as f64 / 2.0, 1.0 + entrant as f64);
        }
        for (a, b) in [(0, 1), (1, 4), (0, 1), (2, 3), (3, 4)] {
            let before = forecast.covariance.trace();
            let promised = forecast.gain(a, b);
            forecast.book(a, b, 1.0);
            assert!((before - forecast.covariance.trace() - promised).abs() < 1e-9);
            assert!((&forecast.covariance * &forecast.covariance - &forecast.squared).amax() < 1e-9);
        }
    }
}
