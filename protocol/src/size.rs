//! Sizes of memory as people type them.

use crate::text::{excerpt, split_unit};

/// Text that is not a size.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a size; write a number with a unit, such as 512M, 1.5G or 2GiB")]
pub struct SizeError(String);

/// Reads a number of bytes. As is usual for memory, `K`, `KB` and `KiB` all mean 1,024, and so on up to `T`.
pub fn parse_size(text: &str) -> Result<u64, SizeError> {
    let invalid = || SizeError(excerpt(text));
    let (number, unit) = split_unit(text.trim());
    let number: f64 = number.parse().map_err(|_| invalid())?;
    let unit_bytes: u64 = match unit.to_ascii_lowercase().as_str() {
        "b" => 1,
        "k" | "kb" | "kib" => 1 << 10,
        "m" | "mb" | "mib" => 1 << 20,
        "g" | "gb" | "gib" => 1 << 30,
        "t" | "tb" | "tib" => 1 << 40,
        _ => return Err(invalid()),
    };
    let bytes = number * unit_bytes as f64;
    if !(1.0..u64::MAX as f64).contains(&bytes) {
        return Err(invalid());
    }
    Ok(bytes as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_powers_of_two() {
        for (text, bytes) in [
            ("512M", 512 << 20),
            ("2GiB", 2 << 30),
            (" 1.5 gb ", 3 << 29),
            ("64k", 65_536),
        ] {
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
