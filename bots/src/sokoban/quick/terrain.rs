//! What the walls alone say about where a box is in the way.

use crate::sokoban::{
    board::{Board, Way},
    cells::{Cell, CellMap, CellSet, WALL},
    distances::{DEAD, Distances},
    haul::Hauler,
};

/// The cells where a box closes a passage, though there may be a longer way round.
pub(super) fn doorways(board: &Board, targets: &CellSet) -> CellSet {
    let is_doorway = |&cell: &Cell| {
        let open = |side: usize| board.next(cell, side % 4) != WALL;
        let turns_corner =
            |side: usize| open(side) && open(side + 1) && board.next(board.next(cell, side), (side + 1) % 4) != WALL;
        (0..4).filter(|&side| open(side) && !turns_corner(side)).count() > 1
    };
    CellSet::new(board.size(), board.cells().filter(is_doorway).filter(|&cell| !targets.contains(cell)))
}

/// For each pair of cells, whether a box on one would keep a box on the other from its targets.
#[derive(Debug)]
pub(super) struct Hotspots(CellMap<CellMap<u8>>);

impl Hotspots {
    pub fn new(board: &Board, way: Way, distances: &Distances) -> Self {
        let targets = board.targets(way);
        let mut hauler = Hauler::new(board);
        let mut clashes = board.map(board.map(0));
        let is_live = |cell| distances.best(cell) != DEAD && !targets.contains(cell);
        for blocker in board.cells().filter(|&cell| is_live(cell)) {
            let wall = CellSet::new(board.size(), [blocker]);
            let mut detours = board.map(DEAD);
            let mut done = wall.clone();
            for target in targets.iter() {
                if !done.contains(target) {
                    hauler.cuts.analyse(board, &wall, target);
                    targets.iter().filter(|&other| hauler.cuts.covers(other)).for_each(|other| done.insert(other));
                    hauler.spread(board, way.reversed(), targets.iter());
                    hauler.stops().iter().rev().for_each(|stop| detours[stop.cell] = stop.length as u16);
                }
            }
            for cell in board.cells().filter(|&cell| cell != blocker && is_live(cell) && detours[cell] == DEAD) {
                clashes[blocker][cell] += 1;
                clashes[cell][blocker] += 1;
            }
        }
        Self(clashes)
    }

    /// The clashes of a box on `cell` with one on each other cell.
    pub fn with(&self, cell: Cell) -> &CellMap<u8> {
        &self.0[cell]
    }
}
