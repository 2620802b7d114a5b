//! The judge: reading a solution's text and replaying it.

use fairply_protocol::grouped;

use super::{
    position::{Blocked, Direction, Position, Step},
    run_length::{RunLengthError, expand},
};

/// The most moves that a solution may expand to.
pub const MAX_MOVES: usize = 10_000_000;

/// A solution that the judge has accepted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Solution {
    /// One letter of `lurd` a move, in upper case for a push.
    pub lurd: String,
    /// The number of moves, pushes included.
    pub moves: u32,
    /// The number of pushes.
    pub pushes: u32,
}

/// Why a solution was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct SolutionError(SolutionErrorKind);

impl SolutionError {
    /// Whether every move was legal, and the only fault is a box off goal at the end.
    pub fn is_incomplete(&self) -> bool {
        matches!(self.0, SolutionErrorKind::Incomplete { .. })
    }

    /// Whether it has more moves than the judge would replay.
    #[doc(hidden)]
    pub fn is_too_long(&self) -> bool {
        matches!(self.0, SolutionErrorKind::TooLong { .. })
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
enum SolutionErrorKind {
    #[error("character {number} is {found:?}; a solution holds only l, u, r, d, counts and brackets")]
    Character { number: usize, found: char },
    #[error("the solution has {0}")]
    Notation(RunLengthError),
    #[error("the solution expands to more than {} moves", grouped(*limit as u64))]
    TooLong { limit: usize },
    #[error("move {number} is illegal: {direction} from ({},{}) {why}", from.0, from.1)]
    Illegal {
        number: usize,
        direction: Direction,
        from: (usize, usize),
        why: Blocked,
    },
    #[error("incomplete: {boxes} {} off goal after the last move", if *boxes == 1 { "box is" } else { "boxes are" })]
    Incomplete { boxes: usize },
}

pub(super) fn judge(mut position: Position, text: &str, limit: usize) -> Result<Solution, SolutionError> {
    let letters = parse(text, limit).map_err(SolutionError)?;
    let mut lurd = String::with_capacity(letters.len());
    let mut pushes = 0;
    for direction in letters
        .into_iter()
        .filter_map(|letter| Direction::from_letter(letter.into()))
    {
        let step = position.step(direction).map_err(|why| {
            SolutionError(SolutionErrorKind::Illegal {
                number: lurd.len() + 1,
                direction,
                from: position.player(),
                why,
            })
        })?;
        pushes += u32::from(step == Step::Push);
        lurd.push(step.letter(direction));
    }
    match position.boxes_off_goal() {
        0 => Ok(Solution {
            moves: lurd.len() as u32,
            pushes,
            lurd,
        }),
        boxes => Err(SolutionError(SolutionErrorKind::Incomplete { boxes })),
    }
}

/// Expands a solution to one letter for each move.
fn parse(text: &str, limit: usize) -> Result<Vec<u8>, SolutionErrorKind> {
    let allowed =
        |c: char| Direction::from_letter(c).is_some() || matches!(c, '0'..='9' | '(' | ')') || c.is_whitespace();
    if let Some((index, found)) = text.chars().enumerate().find(|&(_, c)| !allowed(c)) {
        return Err(SolutionErrorKind::Character {
            number: index + 1,
            found,
        });
    }
    let mut letters = Vec::new();
    // Whatever is not graphic ASCII by now is whitespace.
    expand(text.bytes().filter(u8::is_ascii_graphic), limit, &mut letters).map_err(|error| match error {
        RunLengthError::TooLong => SolutionErrorKind::TooLong { limit },
        other => SolutionErrorKind::Notation(other),
    })?;
    Ok(letters)
}
