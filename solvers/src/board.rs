//! A level as a graph of its playable cells.

use fairply_games::sokoban::Level;

use super::cells::{Cell, CellMap, CellSet, Side, WALL, opposite};

/// The playable area of a level. Boxes and goals outside it are left out.
#[derive(Debug)]
pub(super) struct Board {
    pub neighbours: CellMap<[Cell; 4]>,
    /// Each cell's row and column.
    pub coordinates: CellMap<(usize, usize)>,
    pub goals: CellSet,
    pub boxes: CellSet,
    pub player: Cell,
    /// Whether a box or an empty goal lies outside the playable area, so that the level cannot be solved.
    pub has_unreachable_pieces: bool,
}

impl Board {
    pub fn new(level: &Level) -> Self {
        let start = level.start();
        let playable: Vec<_> = start.playable().collect();
        let size = playable.len() + 1;
        let cell_at = |place| playable.binary_search(&place).map_or(WALL, |index| index as Cell + 1);
        let mut neighbours = CellMap::new(size, [WALL; 4]);
        let mut coordinates = CellMap::new(size, (0, 0));
        for (&(i, j), cell) in playable.iter().zip(1..) {
            neighbours[cell] = [(i, j - 1), (i - 1, j), (i, j + 1), (i + 1, j)].map(cell_at);
            coordinates[cell] = (i, j);
        }
        let mut goals = CellSet::new(size, start.goals().map(cell_at));
        let mut boxes = CellSet::new(size, start.boxes().map(cell_at));
        let has_unreachable_pieces = goals.contains(WALL) || boxes.contains(WALL);
        goals.remove(WALL);
        boxes.remove(WALL);
        Self {
            neighbours,
            coordinates,
            goals,
            boxes,
            player: cell_at(start.player()),
            has_unreachable_pieces,
        }
    }

    /// One more than the last cell.
    pub fn size(&self) -> usize {
        self.neighbours.values().len()
    }

    pub fn cells(&self) -> std::ops::Range<Cell> {
        1..self.size() as Cell
    }

    pub fn next(&self, cell: Cell, side: Side) -> Cell {
        self.neighbours[cell][side]
    }

    pub fn empty_set(&self) -> CellSet {
        CellSet::new(self.size(), [])
    }

    pub fn map<T: Clone>(&self, value: T) -> CellMap<T> {
        CellMap::new(self.size(), value)
    }

    /// Where a box on `cell` goes when the player pushes it from `side`.
    pub fn after_push(&self, cell: Cell, side: Side) -> Cell {
        self.next(cell, opposite(side))
    }

    /// Where a box on `cell` goes when the player moves it from `side`, and where the player then stands: on the same
    /// side of it as before.
    #[inline]
    pub fn after_move(&self, kind: MoveKind, cell: Cell, side: Side) -> (Cell, Cell) {
        match kind {
            MoveKind::Push => (self.after_push(cell, side), cell),
            MoveKind::Pull => (self.next(cell, side), self.next(self.next(cell, side), side)),
        }
    }

    /// Where the boxes begin in a search by moves of this `kind`.
    pub fn sources(&self, kind: MoveKind) -> &CellSet {
        self.targets(kind.reversed())
    }

    /// Where the boxes must end up in a search by moves of this `kind`.
    pub fn targets(&self, kind: MoveKind) -> &CellSet {
        match kind {
            MoveKind::Push => &self.goals,
            MoveKind::Pull => &self.boxes,
        }
    }
}

/// How a box is moved. Pushes lead from the start to the goals, and pulls from the goals back to the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MoveKind {
    Push,
    Pull,
}

impl MoveKind {
    pub fn reversed(self) -> Self {
        match self {
            Self::Push => Self::Pull,
            Self::Pull => Self::Push,
        }
    }
}
