//! The formats of a tournament.

use std::{fmt, str::FromStr};

use fairply_protocol::excerpt;
use serde::{Deserialize, Serialize};

use crate::error::RulesError;

/// Who meets whom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Everyone meets everyone.
    RoundRobin,
    /// The first few entrants meet each of the others.
    Gauntlet,
    /// Rounds paired by score.
    Swiss,
    /// A bracket.
    Knockout,
    /// Whoever is connected, without end.
    Ladder,
    /// Every entrant plays the same levels or deals, alone.
    Contest,
}

impl Format {
    const ALL: [Self; 6] = [
        Self::RoundRobin,
        Self::Gauntlet,
        Self::Swiss,
        Self::Knockout,
        Self::Ladder,
        Self::Contest,
    ];

    /// The word in flags, JSON and the database.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::RoundRobin => "round-robin",
            Self::Gauntlet => "gauntlet",
            Self::Swiss => "swiss",
            Self::Knockout => "knockout",
            Self::Ladder => "ladder",
            Self::Contest => "contest",
        }
    }
}

impl FromStr for Format {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        Self::ALL
            .into_iter()
            .find(|format| format.as_str().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| {
                RulesError(format!(
                    "`{}` is not a format; use round-robin, gauntlet, swiss or knockout, or contest for sokoban and other \
                     games of one seat",
                    excerpt(text)
                ))
            })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
