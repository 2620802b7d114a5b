//! A level: its rows in plain XSB, checked once when it is made.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    level_error::{LevelError, LevelErrorKind, MAX_SIDE},
    position::Position,
    solution::{self, Solution, SolutionError},
};

/// A longer title is cut short: it is only a label, and travels with every attempt.
const MAX_TITLE_CHARS: usize = 200;

/// A Sokoban level with one player, as many boxes as goals, and walls all round. It may be unsolvable.
///
/// In JSON it is `{"level":[rows],"title":"..."}`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Level {
    #[serde(rename = "level")]
    rows: Vec<String>,
    title: String,
}

#[derive(Deserialize)]
struct Unchecked {
    level: Vec<String>,
    #[serde(default)]
    title: String,
}

impl TryFrom<Unchecked> for Level {
    type Error = LevelError;

    fn try_from(unchecked: Unchecked) -> Result<Self, LevelError> {
        Self::from_rows(&unchecked.title, &unchecked.level)
    }
}

impl Level {
    /// Makes a level from rows of XSB. Trailing floor and the indent that all rows share are dropped.
    pub fn from_rows(title: &str, rows: &[impl AsRef<str>]) -> Result<Self, LevelError> {
        let mut rows = rows
            .iter()
            .enumerate()
            .map(|(i, row)| plain_row(i, row.as_ref()))
            .collect::<Result<Vec<_>, _>>()?;
        let indents = rows.iter().filter_map(|row| row.find(|symbol| symbol != ' '));
        let indent = indents.min().unwrap_or(0);
        for row in &mut rows {
            row.drain(..indent.min(row.len()));
        }
        check(&rows)?;
        let level = Self {
            rows,
            title: String::new(),
        };
        Ok(level.with_title(title))
    }

    pub(super) fn with_title(self, title: &str) -> Self {
        Self {
            title: title.chars().take(MAX_TITLE_CHARS).collect(),
            ..self
        }
    }

    /// The title that the level's file gives it, or else its number.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The rows in plain XSB: `#` wall, space floor, `.` goal, `$` box, `*` box on goal, `@` player, `+` player on
    /// goal. They may differ in length.
    pub fn rows(&self) -> &[String] {
        &self.rows
    }

    /// The position before the first move.
    pub fn start(&self) -> Position {
        let playable = playable_area(&self.rows).expect("a level is checked when it is made");
        Position::new(&self.rows, &playable)
    }

    /// Replays a solution, as the arbiter does. Case and whitespace are ignored, and counts and groups expand:
    /// `2(d2r)U` is `drrdrrU`.
    pub fn judge(&self, text: &str) -> Result<Solution, SolutionError> {
        self.judge_within(text, solution::MAX_MOVES)
    }

    /// Like [`judge`](Self::judge), for a solution of at most `max_moves` moves.
    #[doc(hidden)]
    pub fn judge_within(&self, text: &str, max_moves: usize) -> Result<Solution, SolutionError> {
        solution::judge(self.start(), text, max_moves.min(solution::MAX_MOVES))
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rows.join("\n"))
    }
}

/// The plain XSB symbol for any of its spellings.
pub(super) fn plain_symbol(symbol: char) -> Option<char> {
    Some(match symbol {
        '#' | '.' => symbol,
        ' ' | '-' | '_' => ' ',
        '$' | 'b' => '$',
        '*' | 'B' => '*',
        '@' | 'p' => '@',
        '+' | 'P' => '+',
        _ => return None,
    })
}

/// `line` without its trailing whitespace, and without the part of its indent that ends in a tab.
pub(super) fn without_margins(line: &str) -> &str {
    let line = line.trim_end();
    let indent = &line[..line.len() - line.trim_start().len()];
    &line[indent.rfind('\t').map_or(0, |tab| tab + 1)..]
}

/// Row `i` in plain XSB, without trailing floor.
fn plain_row(i: usize, row: &str) -> Result<String, LevelError> {
    let symbols = without_margins(row)
        .chars()
        .map(|c| plain_symbol(c).ok_or(LevelErrorKind::Character(c).in_row(i)));
    let mut row: String = symbols.collect::<Result<_, _>>()?;
    row.truncate(row.trim_end().len());
    Ok(row)
}

fn cells_holding(rows: &[String], symbols: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    rows.iter().enumerate().flat_map(move |(i, row)| {
        row.bytes()
            .enumerate()
            .filter(|(_, symbol)| symbols.contains(symbol))
            .map(move |(j, _)| (i, j))
    })
}

fn check(rows: &[String]) -> Result<(), LevelError> {
    if rows.len() > MAX_SIDE || rows.iter().any(|row| row.len() > MAX_SIDE) {
        return Err(LevelErrorKind::TooLarge.into());
    }
    if let Some((i, _)) = cells_holding(rows, b"@+").nth(1) {
        return Err(LevelErrorKind::Players(cells_holding(rows, b"@+").count()).in_row(i));
    }
    // A box on a goal outside the playable area is decoration, and counts as neither.
    let boxes_on_goals = playable_area(rows)?
        .into_iter()
        .filter(|&(i, j)| rows[i].as_bytes()[j] == b'*')
        .count();
    let boxes = boxes_on_goals + cells_holding(rows, b"$").count();
    let goals = boxes_on_goals + cells_holding(rows, b".+").count();
    if boxes == 0 {
        return Err(LevelErrorKind::NoBox.into());
    }
    if boxes != goals {
        return Err(LevelErrorKind::Unequal { boxes, goals }.into());
    }
    Ok(())
}

/// The cells that the player could walk to with the boxes taken away.
fn playable_area(rows: &[String]) -> Result<Vec<(usize, usize)>, LevelError> {
    let player = cells_holding(rows, b"@+").next().ok_or(LevelErrorKind::NoPlayer)?;
    // A cell is closed if it is a wall or has been visited.
    let mut closed: Vec<Vec<bool>> = rows
        .iter()
        .map(|row| row.bytes().map(|symbol| symbol == b'#').collect())
        .collect();
    closed[player.0][player.1] = true;
    let mut area = vec![player];
    let mut done = 0;
    while let Some(&(i, j)) = area.get(done) {
        done += 1;
        for (row, column) in [(i, j.wrapping_sub(1)), (i.wrapping_sub(1), j), (i, j + 1), (i + 1, j)] {
            let Some(is_closed) = closed.get_mut(row).and_then(|row| row.get_mut(column)) else {
                return Err(LevelErrorKind::NotEnclosed(i, j).in_row(i));
            };
            if !*is_closed {
                *is_closed = true;
                area.push((row, column));
            }
        }
    }
    Ok(area)
}
