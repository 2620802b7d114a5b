//! Sizes of memory as people type them.

use crate::excerpt;

/// Text that is not a size.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a size; write a number with a unit, such as 512M, 1.5G or 2GiB")]
pub struct SizeError(String);

/// Reads a number of bytes. As is usual for memory, `K`, `KB` and `KiB` all mean 1,024, and so on up to `T`.
pub fn parse_size(text: &str) -> Result<u64, SizeError> {
    let lower = text.trim().to_ascii_lowercase();
    let (number, unit) = lower.split_at(lower.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(lower.len()));
    let shift = match unit.trim_start() {
        "b" => Some(0),
        "k" | "kb" | "kib" => Some(10),
        "m" | "mb" | "mib" => Some(20),
        "g" | "gb" | "gib" => Some(30),
        "t" | "tb" | "tib" => Some(40),
        _ => None,
    };
    let bytes = number.parse::<f64>().ok().zip(shift).map(|(number, shift)| number * (1u64 << shift) as f64);
    let bytes = bytes.filter(|bytes| (1.0..u64::MAX as f64).contains(bytes));
    bytes.map(|bytes| bytes as u64).ok_or_else(|| SizeError(excerpt(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_powers_of_two() {
        for (text, bytes) in [("512M", 512 << 20), ("2GiB", 2 << 30), (" 1.5 gb ", 3 << 29), ("64k", 65_536)] {
            assert_eq!(parse_size(text), Ok(bytes), "{text}");
        }
    }

    #[test]
    fn unclear_sizes_are_refused() {
        for text in ["", "512", "0M", "-1G", "1,5G", "G", "2 gigs", "99999999999T"] {
            assert!(parse_size(text).is_err(), "{text}");
        }
    }
}
