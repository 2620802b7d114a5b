//! A choice of levels by number, such as `1-20,25`.

use std::{fmt, ops::RangeInclusive, str::FromStr};

/// Level numbers and ranges of them, as in `1-20,25`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct LevelList(Vec<RangeInclusive<usize>>);

/// Why a list of levels cannot be read, or does not fit its file.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum LevelListError {
    /// A part is neither a number from 1 nor a rising range of them.
    #[error("`{0}` is not a level number or a rising range; levels are numbered from 1, as in 1-20,25")]
    Syntax(String),
    /// A number is past the file's last level.
    #[error("there is no level {number}: the file's last level is {count}")]
    Missing {
        /// The number asked for.
        number: usize,
        /// How many levels the file has.
        count: usize,
    },
}

impl LevelList {
    /// The chosen numbers out of `count` levels: from 1, in the order written, and each only once.
    pub fn select(&self, count: usize) -> Result<Vec<usize>, LevelListError> {
        if let Some(range) = self.0.iter().find(|range| *range.end() > count) {
            return Err(LevelListError::Missing {
                number: *range.end(),
                count,
            });
        }
        let mut taken = vec![false; count + 1];
        let mut numbers = Vec::new();
        for number in self.0.iter().cloned().flatten() {
            if !taken[number] {
                taken[number] = true;
                numbers.push(number);
            }
        }
        Ok(numbers)
    }
}

impl FromStr for LevelList {
    type Err = LevelListError;

    fn from_str(text: &str) -> Result<Self, LevelListError> {
        let range = |part: &str| {
            let (first, last) = part.split_once('-').unwrap_or((part, part));
            match (first.trim().parse(), last.trim().parse()) {
                (Ok(first @ 1..), Ok(last)) if first <= last => Ok(first..=last),
                _ => Err(LevelListError::Syntax(part.trim().to_owned())),
            }
        };
        text.split(',').map(range).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for LevelList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |range: &RangeInclusive<usize>| match (range.start(), range.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}-{last}"),
        };
        f.write_str(&self.0.iter().map(part).collect::<Vec<_>>().join(","))
    }
}
