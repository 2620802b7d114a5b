//! Time controls.

use std::{fmt, str::FromStr, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    duration::{format_duration, parse_millis},
    text::excerpt,
};

/// How much time a seat has. Typed as `150ms` or `10s+100ms`; on the wire it is an object of milliseconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged)]
#[non_exhaustive]
pub enum Clock {
    /// A limit for each move.
    PerMove {
        /// The most that one move may take.
        move_ms: u64,
    },
    /// A bank for the whole game.
    Bank {
        /// The bank at the start.
        initial_ms: u64,
        /// What each move adds to it.
        increment_ms: u64,
    },
}

impl Clock {
    /// The most that a seat's first move may take.
    pub fn initial(self) -> Duration {
        match self {
            Self::PerMove { move_ms } => Duration::from_millis(move_ms),
            Self::Bank { initial_ms, .. } => Duration::from_millis(initial_ms),
        }
    }

    /// The most that a seat's next move may take, when it had `left` for this one and took `used`.
    pub fn after_move(self, left: Duration, used: Duration) -> Duration {
        match self {
            Self::PerMove { .. } => self.initial(),
            Self::Bank { increment_ms, .. } => left.saturating_sub(used) + Duration::from_millis(increment_ms),
        }
    }
}

/// Text that is not a clock.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a clock; write a limit for each move (150ms, 2s, 5m) or a bank with an increment \
     (10s+100ms or 10+0.1), in whole milliseconds from 1ms to 24h"
)]
pub struct ClockError(String);

impl FromStr for Clock {
    type Err = ClockError;

    fn from_str(text: &str) -> Result<Self, ClockError> {
        match parse_clock(text) {
            Some(clock) if !clock.initial().is_zero() => Ok(clock),
            _ => Err(ClockError(excerpt(text))),
        }
    }
}

fn parse_clock(text: &str) -> Option<Clock> {
    let Some((initial, increment)) = text.split_once('+') else {
        return Some(Clock::PerMove {
            move_ms: parse_millis(text, None)?,
        });
    };
    // The parts of a bank are seconds unless they have a unit, as in `10+0.1`.
    Some(Clock::Bank {
        initial_ms: parse_millis(initial, Some(1000))?,
        increment_ms: parse_millis(increment, Some(1000))?,
    })
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format_duration(self.initial()))?;
        match *self {
            Self::PerMove { .. } => Ok(()),
            Self::Bank { increment_ms, .. } => write!(f, "+{}", format_duration(Duration::from_millis(increment_ms))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_have_one_text_and_one_wire_form() {
        for (typed, text, wire) in [
            ("150ms", "150ms", r#"{"move_ms":150}"#),
            ("5m", "5m", r#"{"move_ms":300000}"#),
            ("10+0.1", "10s+100ms", r#"{"initial_ms":10000,"increment_ms":100}"#),
            ("1m + 0", "1m+0ms", r#"{"initial_ms":60000,"increment_ms":0}"#),
        ] {
            let clock: Clock = typed.parse().unwrap();
            assert_eq!(clock.to_string(), text);
            assert_eq!(text.parse(), Ok(clock));
            assert_eq!(serde_json::to_string(&clock).unwrap(), wire);
            assert_eq!(serde_json::from_str::<Clock>(wire).unwrap(), clock);
        }
    }

    #[test]
    fn clocks_out_of_range_are_refused() {
        for text in ["", "150", "0ms", "0+1", "25h", "1s+", "1+2+3", "fast"] {
            assert!(text.parse::<Clock>().is_err(), "{text}");
        }
    }
}
