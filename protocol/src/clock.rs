//! Time controls.

use std::{fmt, num::NonZeroU32, str::FromStr, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    duration::{MAX_MILLIS, format_duration, parse_millis},
    text::excerpt,
};

/// How much time a seat has. Typed as `150ms`, `10s+100ms` or `40/60`; on the wire it is an object of milliseconds.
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
    /// A bank that is filled up again after every so many moves. A reader that does not know `moves` sees a `Bank`.
    #[non_exhaustive]
    Period {
        /// The bank at the start, and what is added at the end of each period.
        initial_ms: u64,
        /// What each move adds to it.
        increment_ms: u64,
        /// The seat's moves in one period.
        moves: NonZeroU32,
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
    /// What `inf` stands for. The protocol has no game without a clock, so it is 23 days for each move.
    #[doc(hidden)]
    pub const UNLIMITED: Self = Self::PerMove { move_ms: 2_000_000_000 };

    /// The most that a seat's first move may take.
    pub fn initial(self) -> Duration {
        match self {
            Self::PerMove { move_ms } => Duration::from_millis(move_ms),
            Self::Bank { initial_ms, .. } | Self::Period { initial_ms, .. } => Duration::from_millis(initial_ms),
        }
    }

    /// What each move adds to the bank, or `None` if there is no bank.
    pub fn increment(self) -> Option<Duration> {
        match self {
            Self::PerMove { .. } => None,
            Self::Bank { increment_ms, .. } | Self::Period { increment_ms, .. } => {
                Some(Duration::from_millis(increment_ms))
            }
        }
    }

    /// The most that a seat's next move may take, when it had `left` for this one and took `used`. The last move of a
    /// period adds [`initial`](Self::initial) as well.
    pub fn after_move(self, left: Duration, used: Duration) -> Duration {
        match self.increment() {
            None => self.initial(),
            Some(increment) => left.saturating_sub(used) + increment,
        }
    }

    /// The moves that are left of the present period, for a seat that has `made` so many on the clock.
    #[doc(hidden)]
    pub fn moves_to_go(self, made: u32) -> Option<u32> {
        match self {
            Self::Period { moves, .. } => Some(moves.get() - made % moves),
            Self::PerMove { .. } | Self::Bank { .. } => None,
        }
    }

    /// Like [`after_move`](Self::after_move), with the end of a period, for a seat that had `made` so many moves before.
    #[doc(hidden)]
    pub fn after_nth_move(self, made: u32, left: Duration, used: Duration) -> Duration {
        match self.moves_to_go(made) {
            Some(1) => self.after_move(left, used) + self.initial(),
            _ => self.after_move(left, used),
        }
    }
}

/// Text that is not a clock.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a clock; write a limit for each move (150ms, 2s, 5m), a bank with an increment \
     (10s+100ms, 10+0.1 or 1:30+1), a bank for so many moves (40/60) or inf, in whole milliseconds from 1ms to 24h"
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
    if text.trim().eq_ignore_ascii_case("inf") {
        return Some(Clock::UNLIMITED);
    }
    if !text.contains(['+', '/', ':']) {
        return Some(Clock::PerMove {
            move_ms: parse_millis(text, None)?,
        });
    }
    let (moves, bank) = match text.split_once('/') {
        Some((moves, bank)) => (Some(moves.trim().parse().ok()?), bank),
        None => (None, text),
    };
    let (initial, increment) = bank.split_once('+').unwrap_or((bank, "0"));
    let initial_ms = parse_bank_time(initial)?;
    let increment_ms = parse_bank_time(increment)?;
    Some(match moves {
        Some(moves) => Clock::Period {
            initial_ms,
            increment_ms,
            moves,
        },
        // The first move of `0+1` has its increment to spend.
        None if initial_ms == 0 => Clock::Bank {
            initial_ms: increment_ms,
            increment_ms,
        },
        None => Clock::Bank {
            initial_ms,
            increment_ms,
        },
    })
}

/// The parts of a bank are seconds unless they have a unit, or are minutes and seconds as in `1:30`.
fn parse_bank_time(text: &str) -> Option<u64> {
    let Some((minutes, seconds)) = text.split_once(':') else {
        return parse_millis(text, Some(1000));
    };
    let minutes: u16 = minutes.trim().parse().ok()?;
    let millis = parse_millis(seconds, Some(1000)).filter(|&millis| millis < 60_000)?;
    Some(u64::from(minutes) * 60_000 + millis).filter(|&millis| millis <= MAX_MILLIS)
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::UNLIMITED {
            return f.write_str("inf");
        }
        if let Self::Period { moves, .. } = self {
            write!(f, "{moves}/")?;
        }
        f.write_str(&format_duration(self.initial()))?;
        match self.increment() {
            None => Ok(()),
            Some(increment) => write!(f, "+{}", format_duration(increment)),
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
            ("1:30+1", "90s+1s", r#"{"initial_ms":90000,"increment_ms":1000}"#),
            ("0+1", "1s+1s", r#"{"initial_ms":1000,"increment_ms":1000}"#),
            (
                "40/60",
                "40/1m+0ms",
                r#"{"initial_ms":60000,"increment_ms":0,"moves":40}"#,
            ),
            ("inf", "inf", r#"{"move_ms":2000000000}"#),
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
    fn a_period_fills_the_bank_after_its_last_move() {
        let clock: Clock = "2/10+1".parse().unwrap();
        let mut left = clock.initial();
        let turns = [0, 1, 2, 3].map(|made| {
            left = clock.after_nth_move(made, left, Duration::from_secs(4));
            (clock.moves_to_go(made).unwrap(), left.as_secs())
        });
        assert_eq!(turns, [(2, 7), (1, 14), (2, 11), (1, 18)]);
    }

    #[test]
    fn clocks_out_of_range_are_refused() {
        for text in [
            "", "150", "0ms", "0+0", "25h", "1s+", "1+2+3", "fast", "0/60", "40/0+1", "1:60", "1441:00",
        ] {
            assert!(text.parse::<Clock>().is_err(), "{text}");
        }
    }
}
