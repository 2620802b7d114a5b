//! What a bot's `info` says about the position.

use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// The figures of an `info`. One that is not a number is missing, and spoils no other.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
#[serde(default)]
pub struct Evaluation {
    /// For the mover, in its own units. It may be infinite.
    #[serde(deserialize_with = "number")]
    pub score: Option<f64>,
    /// The moves to mate, which are not above 0 if the mover is mated.
    #[serde(deserialize_with = "number")]
    pub mate: Option<f64>,
    /// The depth of the search.
    #[serde(deserialize_with = "number")]
    pub depth: Option<f64>,
}

impl Evaluation {
    /// Reads an `info` in the form that is stored.
    pub fn of(info: &str) -> Self {
        serde_json::from_str(info).unwrap_or_default()
    }

    /// The score, with a mate as an infinite one.
    pub(crate) fn score_or_mate(self) -> Option<f64> {
        let of_mate = |moves| if moves > 0.0 { f64::INFINITY } else { f64::NEG_INFINITY };
        self.mate.map(of_mate).or(self.score)
    }
}

/// An infinity is stored as text.
fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::String(text) => text.parse().ok().filter(|number: &f64| number.is_infinite()),
        value => value.as_f64(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_is_read_on_its_own() {
        for (info, score) in [
            (r#"{"score":"-Infinity"}"#, Some(f64::NEG_INFINITY)),
            (r#"{"score":"inf"}"#, Some(f64::INFINITY)),
            (r#"{"score":"NaN"}"#, None),
            (r#"{"score":3,"mate":false,"depth":[]}"#, Some(3.0)),
            (r#"{"score":3,"mate":0}"#, Some(f64::NEG_INFINITY)),
        ] {
            assert_eq!(Evaluation::of(info).score_or_mate(), score, "{info}");
        }
    }
}
