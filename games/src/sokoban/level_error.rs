//! Why a level is refused.

use std::fmt;

use super::run_length::RunLengthError;

/// The most rows, and the most columns, that a level may have.
pub const MAX_SIDE: usize = 255;

/// Why a level was refused, and where: `level 3, line 27: 4 boxes but 3 goals`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{location}{kind}")]
pub struct LevelError {
    location: Location,
    kind: LevelErrorKind,
}

impl LevelError {
    /// Restates the error for level `number` of a file. `line_of` maps a row, if one is at fault, to its line.
    pub(super) fn in_file(self, number: usize, line_of: impl FnOnce(Option<usize>) -> usize) -> Self {
        let row = match self.location {
            Location::Row(row) => Some(row),
            _ => None,
        };
        Self {
            location: Location::File {
                number,
                line: line_of(row),
            },
            ..self
        }
    }

    pub(super) fn is_not_enclosed(&self) -> bool {
        matches!(self.kind, LevelErrorKind::NotEnclosed(..))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Location {
    Board,
    Row(usize),
    File { number: usize, line: usize },
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Board => Ok(()),
            Self::Row(row) => write!(f, "row {row}: "),
            Self::File { number, line } => write!(f, "level {number}, line {line}: "),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum LevelErrorKind {
    #[error("no player")]
    NoPlayer,
    #[error("{0} players; a level has exactly one")]
    Players(usize),
    #[error("no box")]
    NoBox,
    #[error("{} but {}", counted(*boxes, "box", "boxes"), counted(*goals, "goal", "goals"))]
    Unequal { boxes: usize, goals: usize },
    #[error("unknown character {0:?}")]
    Character(char),
    #[error("not enclosed: the player can walk off the board from ({0},{1})")]
    NotEnclosed(usize, usize),
    #[error("a blank line or text interrupts the board; remove it")]
    Interrupted,
    #[error("tabs indent this row differently from the first; indent the rows with spaces")]
    UnevenTabs,
    #[error("a row stands outside an `L` element; write each row as <L>...</L>")]
    OutsideRow,
    #[error("the row has {0}")]
    Notation(RunLengthError),
    #[error("too large: a level has at most {MAX_SIDE} rows and {MAX_SIDE} columns")]
    TooLarge,
}

impl LevelErrorKind {
    pub(super) fn in_row(self, row: usize) -> LevelError {
        LevelError {
            location: Location::Row(row),
            kind: self,
        }
    }
}

impl From<LevelErrorKind> for LevelError {
    fn from(kind: LevelErrorKind) -> Self {
        Self {
            location: Location::Board,
            kind,
        }
    }
}

fn counted(count: usize, singular: &str, plural: &str) -> String {
    let noun = if count == 1 { singular } else { plural };
    format!("{count} {noun}")
}
