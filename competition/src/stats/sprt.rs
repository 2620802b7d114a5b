//! The generalised sequential probability ratio test.

use std::{array, f64::consts::SQRT_2, fmt, str::FromStr};

use fairply_protocol::excerpt;
use serde::{Deserialize, Serialize};

use super::{
    moments::Moments,
    pentanomial::{Pentanomial, SHARES, moments},
    scale::{ELO, sigmoid},
    scoring::Scoring,
};

/// A test without a pentanomial waits for this many sets, as it must estimate their variance.
const MIN_SETS: u64 = 30;

/// A test of whether the first bot is `elo1` stronger than the second, or only `elo0`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Sprt {
    /// The gap under H0.
    pub elo0: f64,
    /// The gap under H1.
    pub elo1: f64,
    /// The chance of accepting H1 when H0 holds.
    pub alpha: f64,
    /// The chance of accepting H0 when H1 holds.
    pub beta: f64,
    /// The scale of the two gaps.
    pub model: SprtModel,
}

/// The scale on which a test's gaps are given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum SprtModel {
    /// Ordinary Elo, which says what share of the points a bot takes.
    #[default]
    Logistic,
    /// Elo in units of the results' own scatter, so that a test's length does not depend on the draw rate.
    Normalized,
}

/// The hypothesis that a test accepted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub enum Verdict {
    /// The gap is nearer `elo0`, or below it.
    H0,
    /// The gap is nearer `elo1`, or above it.
    H1,
}

impl Sprt {
    /// The log-likelihood ratios at which H0 and H1 are accepted.
    pub fn bounds(&self) -> (f64, f64) {
        (
            (self.beta / (1.0 - self.alpha)).ln(),
            ((1.0 - self.beta) / self.alpha).ln(),
        )
    }

    /// The hypothesis that a log-likelihood ratio of `llr` accepts, if any.
    pub fn verdict(&self, llr: f64) -> Option<Verdict> {
        let (lower, upper) = self.bounds();
        if llr >= upper {
            Some(Verdict::H1)
        } else {
            (llr <= lower).then_some(Verdict::H0)
        }
    }

    /// The variance of what one more set adds to the log-likelihood ratio, if it is like `pairs`.
    pub(crate) fn llr_variance(&self, pairs: Pentanomial) -> f64 {
        match self.model {
            SprtModel::Normalized => (t_value(self.elo1) - t_value(self.elo0)).powi(2),
            SprtModel::Logistic => (sigmoid(self.elo1 / ELO) - sigmoid(self.elo0 / ELO)).powi(2) / pairs.variance(),
        }
    }

    /// The log-likelihood ratio of H1 to H0.
    pub fn llr(&self, pairs: Pentanomial) -> f64 {
        if pairs.pairs() == 0 {
            return 0.0;
        }
        let counts = pairs.smoothed();
        let total: f64 = counts.iter().sum();
        let [h0, h1] = [self.elo0, self.elo1].map(|elo| self.model.fit(counts.map(|count| count / total), elo));
        (0..5).map(|i| counts[i] * (h1[i] / h0[i]).ln()).sum()
    }
}

/// The sets that have entered a sequential test, and what it made of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestProgress {
    pairs: Pentanomial,
    /// The first bot's advantage in each set, where sets have no pentanomial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    advantages: Option<Moments>,
    pub verdict: Option<Verdict>,
}

impl TestProgress {
    /// Counts a set in which the mean outcome of the first bot's splits was `advantage`.
    pub fn add(&mut self, scoring: Scoring, advantage: f64) {
        if scoring.has_pentanomial() {
            self.pairs.add((4.0 * advantage + 2.0).round().min(4.0) as u8);
        } else {
            self.advantages.get_or_insert_default().add(advantage);
        }
    }

    pub fn sets(&self) -> u64 {
        self.advantages
            .map_or(self.pairs.pairs(), |advantages| advantages.count)
    }

    /// The log-likelihood ratio of H1 to H0.
    pub fn llr(&self, test: &Sprt) -> f64 {
        let Some(advantages) = self.advantages else {
            return test.llr(self.pairs);
        };
        if advantages.count < MIN_SETS {
            return 0.0;
        }
        let [t0, t1] = [test.elo0, test.elo1].map(t_value);
        let middle = t0.midpoint(t1);
        // The ratio peaks about 1 from the middle, and would fall back to 0 for a bot that wins every set alike.
        let t = advantages.mean() / advantages.variance().sqrt().max(f64::MIN_POSITIVE);
        let t = t.clamp(middle - 1.0, middle + 1.0);
        advantages.count as f64 / 2.0 * ((1.0 + (t - t0).powi(2)) / (1.0 + (t - t1).powi(2))).ln()
    }
}

/// A set's mean advantage over its standard deviation, at a gap of this many normalized Elo.
fn t_value(elo: f64) -> f64 {
    elo * SQRT_2 / (2.0 * ELO)
}

impl SprtModel {
    /// The largest gap that a test on this scale may name.
    pub(crate) fn limit(self) -> f64 {
        match self {
            Self::Logistic => 400.0,
            Self::Normalized => 100.0,
        }
    }

    /// The likeliest chances of the five results, given what was `seen` and that the gap is `elo`.
    fn fit(self, seen: [f64; 5], elo: f64) -> [f64; 5] {
        if self == Self::Logistic {
            let score = sigmoid(elo / ELO);
            return tilt(seen, SHARES.map(|share| share - score));
        }
        let t = t_value(elo);
        let mut chances = [0.2; 5];
        for _ in 0..200 {
            let (mean, variance) = moments(chances);
            let spread = |share: f64| (variance + (share - mean) * (share - mean)) / (2.0 * variance.sqrt());
            let before = std::mem::replace(&mut chances, tilt(seen, SHARES.map(|a| a - 0.5 - t * spread(a))));
            if (0..5).all(|i| (chances[i] - before[i]).abs() < 1e-10) {
                break;
            }
        }
        chances
    }
}

/// The distribution nearest to `seen` under which `f` averages zero.
fn tilt(seen: [f64; 5], f: [f64; 5]) -> [f64; 5] {
    let mut low = -1.0 / f.into_iter().fold(f64::MIN, f64::max);
    let mut high = -1.0 / f.into_iter().fold(f64::MAX, f64::min);
    let mut x = 0.0;
    for _ in 0..100 {
        x = (low + high) / 2.0;
        if x == low || x == high {
            break;
        }
        let mut mean = 0.0;
        for i in 0..5 {
            mean += seen[i] * f[i] / (1.0 + x * f[i]);
        }
        if mean > 0.0 { low = x } else { high = x }
    }
    array::from_fn(|i| seen[i] / (1.0 + x * f[i]))
}

impl FromStr for SprtModel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "logistic" => Ok(Self::Logistic),
            "normalized" | "normalised" => Ok(Self::Normalized),
            _ => Err(format!(
                "`{}` is not an SPRT model; use logistic or normalized",
                excerpt(text)
            )),
        }
    }
}

impl fmt::Display for SprtModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Logistic => "logistic",
            Self::Normalized => "normalized",
        })
    }
}

impl FromStr for Verdict {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim() {
            "H0" | "h0" => Ok(Self::H0),
            "H1" | "h1" => Ok(Self::H1),
            _ => Err(format!("`{}` is not a verdict; use H0 or H1", excerpt(text))),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::H0 => "H0",
            Self::H1 => "H1",
        })
    }
}
