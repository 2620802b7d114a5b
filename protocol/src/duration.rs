//! Durations as people type them: `150ms`, `2.5s`, `5m`, `1h`.

use std::time::Duration;

use crate::text::{excerpt, split_unit};

/// Each unit with its milliseconds, largest first.
const UNITS: [(&str, u64); 4] = [("h", 3_600_000), ("m", 60_000), ("s", 1000), ("ms", 1)];
pub(crate) const MAX_MILLIS: u64 = 24 * 3_600_000;

/// Text that is not a duration.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a duration; write whole milliseconds up to 24 hours with a unit, such as 25ms, 1.5s, 5m or 1h")]
pub struct DurationError(String);

/// Reads a whole number of milliseconds, from 0 to 24 hours. Only `0` may go without a unit.
pub fn parse_duration(text: &str) -> Result<Duration, DurationError> {
    parse_millis(text, None)
        .map(Duration::from_millis)
        .ok_or_else(|| DurationError(excerpt(text)))
}

/// Reads a duration as milliseconds. A number without a unit counts in `default_unit_ms`, if that is given.
pub(crate) fn parse_millis(text: &str, default_unit_ms: Option<u64>) -> Option<u64> {
    let (number, unit) = split_unit(text.trim());
    let number: f64 = number.parse().ok()?;
    let unit_ms = match unit {
        "" if number == 0.0 => 1,
        "" => default_unit_ms?,
        unit => UNITS.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?.1,
    };
    let exact = number * unit_ms as f64;
    let is_whole = (exact - exact.round()).abs() < 1e-6;
    let millis = exact.round() as u64;
    (is_whole && millis <= MAX_MILLIS).then_some(millis)
}

/// Writes a duration in the largest unit that holds its milliseconds exactly.
pub fn format_duration(duration: Duration) -> String {
    let ms = duration.as_millis() as u64;
    let (unit, size) = UNITS
        .into_iter()
        .find(|&(_, size)| ms >= size && ms.is_multiple_of(size))
        .unwrap_or(("ms", 1));
    format!("{}{unit}", ms / size)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_read_back_as_written() {
        for (text, ms, written) in [("0", 0, "0ms"), (" 1.5 S", 1500, "1500ms"), ("120s", 120_000, "2m")] {
            assert_eq!(parse_duration(text), Ok(Duration::from_millis(ms)));
            assert_eq!(format_duration(Duration::from_millis(ms)), written);
        }
    }

    #[test]
    fn unclear_durations_are_refused() {
        for text in ["", "25", "-1s", "1e3ms", "0.5ms", "25h", "1.2.3s", "s", "5 parsecs"] {
            assert!(parse_duration(text).is_err(), "{text}");
        }
    }
}
