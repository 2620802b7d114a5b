//! The rules: a position and the moves that change it.

use std::fmt;

/// The way that a move takes the player.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Direction {
    /// Towards column 0.
    Left,
    /// Towards row 0.
    Up,
    /// Away from column 0.
    Right,
    /// Away from row 0.
    Down,
}

impl Direction {
    /// Every direction, in the order `l u r d`.
    pub const ALL: [Self; 4] = [Self::Left, Self::Up, Self::Right, Self::Down];

    /// The direction's letter in a solution, in lower case.
    pub fn letter(self) -> char {
        match self {
            Self::Left => 'l',
            Self::Up => 'u',
            Self::Right => 'r',
            Self::Down => 'd',
        }
    }

    /// The direction of a solution's letter, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|direction| direction.letter() == letter.to_ascii_lowercase())
    }
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Left => "left",
            Self::Up => "up",
            Self::Right => "right",
            Self::Down => "down",
        })
    }
}

/// What a legal move did.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Step {
    /// The player moved alone.
    Walk,
    /// The player pushed a box.
    Push,
}

impl Step {
    /// The letter of this move in a solution: upper case for a push.
    pub fn letter(self, direction: Direction) -> char {
        match self {
            Self::Walk => direction.letter(),
            Self::Push => direction.letter().to_ascii_uppercase(),
        }
    }
}

/// Why a move is illegal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
pub enum Blocked {
    /// A wall is in the player's way.
    #[error("walks into a wall")]
    Wall,
    /// A wall is behind the box.
    #[error("pushes a box into a wall")]
    BoxAgainstWall,
    /// Another box is behind the box.
    #[error("pushes a box into another box")]
    BoxAgainstBox,
}

const WALL: u8 = 1;
const GOAL: u8 = 2;
const BOX: u8 = 4;
const PLAYABLE: u8 = 8;

/// A level in play: a forward model that [`Level::start`](super::Level::start) gives.
///
/// Cells are `(row, column)`, from 0 at the top left.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Position {
    /// Row by row. Walls enclose the playable cells, so a neighbour of one is always in range.
    cells: Vec<u8>,
    width: usize,
    player: usize,
    boxes_off_goal: usize,
}

impl Position {
    /// `rows` are those of a valid level, and `playable` is its playable area.
    pub(super) fn new(rows: &[String], playable: &[(usize, usize)]) -> Self {
        let width = rows.iter().map(String::len).max().unwrap_or(0);
        let mut position = Self {
            cells: vec![0; width * rows.len()],
            width,
            player: 0,
            boxes_off_goal: 0,
        };
        for (i, row) in rows.iter().enumerate() {
            for (j, symbol) in row.bytes().enumerate() {
                position.cells[i * width + j] = match symbol {
                    b'#' => WALL,
                    b'.' | b'+' => GOAL,
                    b'$' => BOX,
                    b'*' => BOX | GOAL,
                    _ => 0,
                };
                position.boxes_off_goal += usize::from(symbol == b'$');
                if matches!(symbol, b'@' | b'+') {
                    position.player = i * width + j;
                }
            }
        }
        for (i, j) in playable {
            position.cells[i * width + j] |= PLAYABLE;
        }
        position
    }

    /// Makes a move. An illegal one leaves the position as it was.
    pub fn step(&mut self, direction: Direction) -> Result<Step, Blocked> {
        let width = self.width as isize;
        let offset = match direction {
            Direction::Left => -1,
            Direction::Up => -width,
            Direction::Right => 1,
            Direction::Down => width,
        };
        let next = self.player.wrapping_add_signed(offset);
        if self.cells[next] & WALL != 0 {
            return Err(Blocked::Wall);
        }
        if self.cells[next] & BOX == 0 {
            self.player = next;
            return Ok(Step::Walk);
        }
        let beyond = next.wrapping_add_signed(offset);
        if self.cells[beyond] & WALL != 0 {
            return Err(Blocked::BoxAgainstWall);
        }
        if self.cells[beyond] & BOX != 0 {
            return Err(Blocked::BoxAgainstBox);
        }
        self.cells[next] &= !BOX;
        self.cells[beyond] |= BOX;
        self.boxes_off_goal += usize::from(self.cells[next] & GOAL != 0);
        self.boxes_off_goal -= usize::from(self.cells[beyond] & GOAL != 0);
        self.player = next;
        Ok(Step::Push)
    }

    /// Whether every box is on a goal.
    pub fn is_solved(&self) -> bool {
        self.boxes_off_goal == 0
    }

    /// How many boxes are not on a goal.
    pub fn boxes_off_goal(&self) -> usize {
        self.boxes_off_goal
    }

    /// The player's cell.
    pub fn player(&self) -> (usize, usize) {
        (self.player / self.width, self.player % self.width)
    }

    /// The cells of the boxes, in reading order. A box on a goal outside the playable area is decoration, and left out.
    pub fn boxes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cells_with(BOX)
    }

    /// The cells of the goals, in reading order, without those under decoration.
    pub fn goals(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cells_with(GOAL)
    }

    /// The cells that the player could walk to with the boxes taken away, in reading order.
    pub fn playable(&self) -> impl Iterator<Item = (usize, usize)> {
        self.cells_with(PLAYABLE)
    }

    /// The position in plain XSB.
    pub fn rows(&self) -> Vec<String> {
        let symbol = |index: usize| match (self.cells[index] & !PLAYABLE, index == self.player) {
            (WALL, _) => '#',
            (GOAL, true) => '+',
            (_, true) => '@',
            (GOAL, false) => '.',
            (BOX, false) => '$',
            (0, false) => ' ',
            (_, false) => '*',
        };
        let row = |start: usize| {
            (start..start + self.width)
                .map(symbol)
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        (0..self.cells.len()).step_by(self.width).map(row).collect()
    }

    fn cells_with(&self, flag: u8) -> impl Iterator<Item = (usize, usize)> {
        const DECORATION: u8 = BOX | GOAL;
        let cells = self.cells.iter().enumerate();
        cells
            .filter(move |&(_, &cell)| cell & flag != 0 && cell != DECORATION)
            .map(|(index, _)| (index / self.width, index % self.width))
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.rows().join("\n"))
    }
}
