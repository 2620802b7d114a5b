//! What a pair between two connected bots is expected to teach.

use std::f64::consts::PI;

use nalgebra::{DMatrix, DVector};

use crate::stats::{
    fit::Fit,
    scale::sigmoid,
    scoring::{Scoring, every_two},
};

/// Up to this many members, a booking is worked out in full. That costs the square of their number, so in a larger
/// ladder it only narrows the two ratings concerned, until the next fit.
const EXACT_UP_TO: usize = 128;
/// Choosing opponents by their estimated ratings feeds luck back into the fit, which stretches the scale. Taking gaps
/// at less than their estimate mixes in more distant opponents, who hold the scale in place.
const GAP_BELIEVED: f64 = 0.8;

/// The ratings of a ladder's connected bots, its members, and how uncertain they will be once the booked pairs end.
#[derive(Debug, Default)]
pub(super) struct Forecast {
    /// By entrant, its index among the members.
    places: Vec<Option<usize>>,
    strengths: Vec<f64>,
    /// The covariance of the strengths about their mean, with room for more members.
    covariance: DMatrix<f64>,
    /// That matrix squared, which gives a gain in constant time.
    squared: DMatrix<f64>,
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
        let mut covariance = DMatrix::from_fn(size, size, |a, b| fit.covariance(members[a], members[b]));
        let means: Vec<_> = covariance.column_iter().map(|column| column.mean()).collect();
        let overall = means.iter().sum::<f64>() / size as f64;
        for (mut column, mean) in covariance.column_iter_mut().zip(&means) {
            for (cell, other) in column.iter_mut().zip(&means) {
                *cell += overall - mean - other;
            }
        }
        let mut places = vec![None; members.iter().max().map_or(0, |last| last + 1)];
        for (place, &entrant) in members.iter().enumerate() {
            places[entrant] = Some(place);
        }
        Self {
            places,
            strengths: members.iter().map(|&entrant| fit.strength(entrant)).collect(),
            squared: &covariance * &covariance,
            covariance,
            shrunk: vec![1.0; size],
        }
    }

    pub fn place(&self, entrant: usize) -> Option<usize> {
        *self.places.get(entrant)?
    }

    /// Makes `entrant` a member, independent of the others until the next fit.
    pub fn admit(&mut self, entrant: usize, strength: f64, variance: f64) {
        let place = self.strengths.len();
        if place == self.covariance.nrows() {
            let room = place + 8 + place / 4;
            self.covariance.resize_mut(room, room, 0.0);
            self.squared.resize_mut(room, room, 0.0);
        }
        self.covariance[(place, place)] = variance;
        self.squared[(place, place)] = variance * variance;
        self.strengths.push(strength);
        self.shrunk.push(1.0);
        self.places.resize(self.places.len().max(entrant + 1), None);
        self.places[entrant] = Some(place);
    }

    fn terms(&self, a: usize, b: usize) -> GainTerms {
        let of_a = self.shrunk[a];
        let of_b = self.shrunk[b];
        let across = |matrix: &DMatrix<f64>, of_a: f64, of_b: f64| {
            let cells = matrix.as_slice();
            let size = matrix.nrows();
            let sum = of_a * of_a * cells[a * size + a] + of_b * of_b * cells[b * size + b];
            (sum - 2.0 * of_a * of_b * cells[a * size + b]).max(0.0)
        };
        let variance = across(&self.covariance, of_a, of_b);
        let gap = GAP_BELIEVED * (self.strengths[a] - self.strengths[b]);
        let chance = sigmoid(gap / (1.0 + PI * variance / 8.0).sqrt());
        let reach = across(&self.squared, of_a * of_a, of_b * of_b);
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
        if self.strengths.len() <= EXACT_UP_TO {
            let u: DVector<f64> = self.covariance.column(a) - self.covariance.column(b);
            // With K less w·uuᵀ, K² is less w·(Ku uᵀ + u (Ku)ᵀ − w|u|² uuᵀ), and Ku is a difference of K²'s columns.
            let lever = self.squared.column(a) - self.squared.column(b) - &u * (weight * reach / 2.0);
            self.covariance.ger(-weight, &u, &u, 1.0);
            self.squared.ger(-weight, &lever, &u, 1.0);
            self.squared.ger(-weight, &u, &lever, 1.0);
            return;
        }
        let shared = self.shrunk[a] * self.shrunk[b] * self.covariance[(a, b)];
        for member in [a, b] {
            let own = self.shrunk[member].powi(2) * self.covariance[(member, member)];
            self.shrunk[member] *= (1.0 - weight * (own - shared).powi(2) / own).max(1e-6).sqrt();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
