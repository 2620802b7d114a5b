//! Why a game ended.

use std::{fmt, str::FromStr};

use crate::text::excerpt;

/// The reasons that this release gives. On the wire `reason` is an open set, so clients keep it as text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reason {
    /// The game's own rules.
    Normal,
    /// The ply limit.
    MaxPlies,
    /// A late move, or none.
    Timeout,
    /// A move that the rules forbid.
    IllegalMove,
    /// The seat gave up.
    Resign,
    /// The seat's program died.
    Crash,
    /// The seat had no connection when its time ran out.
    Disconnect,
    /// A legal solution that leaves the puzzle unsolved.
    Incomplete,
    /// The scores that the bots reported, or the tournament's limit on moves.
    Adjudication,
    /// Cut off by the host. The game counts nowhere.
    Void,
}

impl Reason {
    /// Every reason that a stored game can have.
    pub const STORED: [Self; 9] = [
        Self::Normal,
        Self::MaxPlies,
        Self::Timeout,
        Self::IllegalMove,
        Self::Resign,
        Self::Crash,
        Self::Disconnect,
        Self::Incomplete,
        Self::Adjudication,
    ];

    /// The word on the wire and in the database.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Normal => "normal",
            Self::MaxPlies => "max_plies",
            Self::Timeout => "timeout",
            Self::IllegalMove => "illegal_move",
            Self::Resign => "resign",
            Self::Crash => "crash",
            Self::Disconnect => "disconnect",
            Self::Incomplete => "incomplete",
            Self::Adjudication => "adjudication",
            Self::Void => "void",
        }
    }

    /// Whether standings count the loss as a forfeit.
    pub fn is_forfeit(self) -> bool {
        matches!(self, Self::Timeout | Self::IllegalMove | Self::Crash | Self::Disconnect)
    }
}

impl FromStr for Reason {
    type Err = String;

    /// Reads one of [`Reason::STORED`].
    fn from_str(text: &str) -> Result<Self, String> {
        Self::STORED
            .into_iter()
            .find(|reason| reason.as_str().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| {
                format!(
                    "`{}` is not a reason; use one of: {}",
                    excerpt(text),
                    Self::STORED.map(Self::as_str).join(", ")
                )
            })
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
