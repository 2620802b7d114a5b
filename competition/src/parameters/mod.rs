//! The options that are tuned.

mod file;

use fairply_games::Rng;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What is tuned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tuning {
    /// In the order of their file.
    pub parameters: Vec<Parameter>,
}

/// One option that is tuned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Parameter {
    /// The option's name.
    pub name: String,
    /// Whether the bot is given only whole numbers.
    pub whole: bool,
    /// Its first value.
    pub start: f64,
    /// Its least.
    pub min: f64,
    /// Its greatest.
    pub max: f64,
    /// The nudge in the last pair.
    pub c_end: f64,
    /// The step in the last pair, as a share of that nudge, for each game that one copy wins more than it loses.
    pub r_end: f64,
}

impl Parameter {
    /// `value` as the bot would be given it for good.
    pub fn rounded(&self, value: f64) -> Value {
        if self.whole {
            Value::from(value.round() as i64)
        } else {
            Value::from(value)
        }
    }

    /// `value` as the bot is given it for one pair. A whole number is rounded at random, so that its mean is `value`.
    pub(crate) fn nudged(&self, value: f64, rng: &mut Rng) -> Value {
        let value = value.clamp(self.min, self.max);
        let chance = (rng.next_u64() >> 11) as f64 / (1_u64 << 53) as f64;
        match self.whole {
            true => self.rounded(value.floor() + f64::from(chance < value - value.floor())),
            false => self.rounded(value),
        }
    }
}
