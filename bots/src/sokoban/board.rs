//! A level as a graph of its playable cells.

use fairply_games::sokoban::Level;

use super::cells::{Cell, CellMap, CellSet, Side, WALL, opposite};

/// The playable area of a level. Boxes and goals outside it are left out.
#[derive(Debug)]
pub(super) struct Board {
    pub neighbours: CellMap<[Cell; 4]>,
    /// Each cell's row and column.
    pub places: CellMap<(usize, usize)>,
    pub goals: CellSet,
    pub boxes: CellSet,
    pub player: Cell,
    /// Whether a box or an empty goal lies outside the playable area, so that the level cannot be solved.
    pub has_strays: bool,
}

impl Board {
    pub fn new(level: &Level) -> Self {
        let start = level.start();
        let playable: Vec<_> = start.playable().collect();
        let size = playable.len() + 1;
        let cell_at = |place| playable.binary_search(&place).map_or(WALL, |index| index as Cell + 1);
        let mut neighbours = CellMap::new(size, [WALL; 4]);
        let mut places = CellMap::new(size, (0, 0));
        for (&(i, j), cell) in playable.iter().zip(1..) {
            neighbours[cell] = [(i, j - 1), (i - 1, j), (i, j + 1), (i + 1, j)].map(cell_at);
            places[cell] = (i, j);
        }
        let mut goals = CellSet::new(size, start.goals().map(cell_at));
        let mut boxes = CellSet::new(size, start.boxes().map(cell_at));
        let has_strays = goals.contains(WALL) || boxes.contains(WALL);
        goals.remove(WALL);
        boxes.remove(WALL);
        Self { neighbours, places, goals, boxes, player: cell_at(start.player()), has_strays }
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

    /// Where a box on `cell` goes when the player moves it from `side`, and where the player then stands: on the same
    /// side of it as before.
    pub fn haul(&self, way: Way, cell: Cell, side: Side) -> (Cell, Cell) {
        match way {
            Way::Push => (self.next(cell, opposite(side)), cell),
            Way::Pull => (self.next(cell, side), self.next(self.next(cell, side), side)),
        }
    }

    /// Where the boxes must end up when they are moved this way.
    pub fn targets(&self, way: Way) -> &CellSet {
        match way {
            Way::Push => &self.goals,
            Way::Pull => &self.boxes,
        }
    }
}

/// Which way time runs: pushes lead from the start to the goals, and pulls from the goals back to the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Push,
    Pull,
}

impl Way {
    pub fn reversed(self) -> Self {
        match self {
            Self::Push => Self::Pull,
            Self::Pull => Self::Push,
        }
    }
}
