//! The mean and the variance of a run of numbers.

use serde::{Deserialize, Serialize};

use super::{scale::Interval, student};

/// Running sums of some numbers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Moments {
    pub count: u64,
    sum: f64,
    squares: f64,
}

impl Moments {
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.sum += value;
        self.squares += value * value;
    }

    pub fn mean(self) -> f64 {
        self.sum / self.count.max(1) as f64
    }

    /// The mean squared distance from the mean.
    pub fn variance(self) -> f64 {
        (self.squares / self.count.max(1) as f64 - self.mean().powi(2)).max(0.0)
    }

    /// The mean with Student's interval. Numbers that are all the same are taken to vary by their own size, or by 1,
    /// once in as many times as there are numbers.
    pub fn interval(self) -> Option<Interval> {
        let degrees = self.count.checked_sub(1)?.max(1);
        let mean = self.mean();
        let variance = match self.variance() {
            variance if variance > 1e-12 * mean * mean => variance,
            _ if mean == 0.0 => 1.0 / self.count as f64,
            _ => mean * mean / self.count as f64,
        };
        let margin = student::critical_value(degrees) * (variance / degrees as f64).sqrt();
        Some(Interval::around(mean, margin))
    }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|value| moments.add(value));
        moments
    }
}
