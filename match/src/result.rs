//! How a game ended.

use std::{collections::BTreeMap, fmt};

use fairply_protocol::Reason;

use crate::seat::SeatId;

/// Figures that the rules measured, by name, such as the `moves` and `pushes` of a Sokoban solution.
pub type Stats = BTreeMap<String, u32>;

/// The result of a finished game.
#[derive(Debug, Clone, PartialEq)]
pub struct GameResult {
    /// The result in a word.
    pub label: ResultLabel,
    /// By seat.
    pub seats: Vec<SeatResult>,
    /// Why it ended. If a seat forfeited, this is the first fault.
    pub reason: Reason,
    /// A sentence for a person.
    pub detail: String,
    /// What the rules measured.
    pub stats: Stats,
}

/// How one seat did.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SeatResult {
    /// 1 is the best, and seats that tie share a place.
    pub place: u8,
    /// Higher is better. In a built-in game it is 1, ½ or 0.
    pub score: f64,
    /// Why it forfeited, if it did.
    pub fault: Option<Reason>,
    /// Whether the clock cut short one of its searches of fixed depth.
    pub truncated: bool,
}

/// The `result` of the protocol and the history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResultLabel {
    /// Of two seats, seat 0 won.
    FirstWins,
    /// Of two seats, seat 1 won.
    SecondWins,
    /// Two seats drew.
    Draw,
    /// The puzzle was solved.
    Solved,
    /// The puzzle's only seat forfeited.
    Unsolved,
    /// There are not two seats, and the places and scores say how each did.
    Ranked,
}

impl ResultLabel {
    /// Every label.
    pub const ALL: [Self; 6] = [
        Self::FirstWins,
        Self::SecondWins,
        Self::Draw,
        Self::Solved,
        Self::Unsolved,
        Self::Ranked,
    ];

    pub(crate) fn of(seats: &[SeatResult], is_puzzle: bool) -> Self {
        match seats {
            [only] if is_puzzle && only.fault.is_none() => Self::Solved,
            [_] if is_puzzle => Self::Unsolved,
            [first, second] if first.place < second.place => Self::FirstWins,
            [first, second] if first.place > second.place => Self::SecondWins,
            [_, _] => Self::Draw,
            _ => Self::Ranked,
        }
    }

    /// The label that `word` stands for.
    pub fn parse(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|label| label.as_str() == word)
    }

    /// The seat that lost, if the label alone tells.
    pub fn loser(self) -> Option<SeatId> {
        match self {
            Self::SecondWins | Self::Unsolved => Some(SeatId(0)),
            Self::FirstWins => Some(SeatId(1)),
            Self::Draw | Self::Solved | Self::Ranked => None,
        }
    }

    /// The word on the wire and in the database.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::FirstWins => "1-0",
            Self::SecondWins => "0-1",
            Self::Draw => "1/2-1/2",
            Self::Solved => "solved",
            Self::Unsolved => "unsolved",
            Self::Ranked => "ranked",
        }
    }
}

impl fmt::Display for ResultLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
