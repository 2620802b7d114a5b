//! What the walls alone say about where a box is in the way.

use crate::{
    board::{Board, MoveKind},
    cells::{Cell, CellMap, CellSet, Side, WALL},
    distances::{DEAD, Distances},
    macro_push::MacroPushSearch,
};

/// The cells where a box closes a passage, though there may be a longer way round.
pub(super) fn doorways(board: &Board, kind: MoveKind) -> CellSet {
    let cells = board
        .cells()
        .filter(|&cell| is_doorway(board, cell) && !board.targets(kind).contains(cell));
    CellSet::new(board.size(), cells)
}

/// Whether the floor round `cell` falls into several arcs.
fn is_doorway(board: &Board, cell: Cell) -> bool {
    let ends_arc = |side: Side| {
        let next_side = (side + 1) % 4;
        let neighbour = board.next(cell, side);
        let goes_round_corner = board.next(neighbour, next_side) != WALL && board.next(cell, next_side) != WALL;
        neighbour != WALL && !goes_round_corner
    };
    (0..4).filter(|&side| ends_arc(side)).count() > 1
}

/// For each pair of cells, how many of two boxes on them would keep the other from every target.
#[derive(Debug)]
pub(super) struct Hotspots(CellMap<CellMap<u8>>);

impl Hotspots {
    pub fn new(board: &Board, kind: MoveKind, distances: &Distances) -> Self {
        let mut macro_pushes = MacroPushSearch::new(board);
        let mut conflicts = board.map(board.map(0));
        let cells: Vec<_> = board
            .cells()
            .filter(|&cell| distances.best(cell) != DEAD && !board.targets(kind).contains(cell))
            .collect();
        for &blocker in &cells {
            let live = live_cells_despite(board, kind, &mut macro_pushes, blocker);
            for &cell in &cells {
                if cell != blocker && !live.contains(cell) {
                    conflicts[blocker][cell] += 1;
                    conflicts[cell][blocker] += 1;
                }
            }
        }
        Self(conflicts)
    }

    /// The conflicts of a box on `cell` with one on each other cell.
    pub fn conflicts_with(&self, cell: Cell) -> &CellMap<u8> {
        &self.0[cell]
    }
}

/// The cells from which a box can reach a target while another stays on `blocker`.
fn live_cells_despite(board: &Board, kind: MoveKind, macro_pushes: &mut MacroPushSearch, blocker: Cell) -> CellSet {
    let obstacles = CellSet::new(board.size(), [blocker]);
    let mut live = board.empty_set();
    let mut searched_targets = board.empty_set();
    // The blocker may split the floor, so each region that has a target is searched.
    for target in board.targets(kind).iter() {
        if searched_targets.contains(target) {
            continue;
        }
        macro_pushes.blocks.analyse(board, &obstacles, target);
        for other in board
            .targets(kind)
            .iter()
            .filter(|&other| macro_pushes.blocks.covers(other))
        {
            searched_targets.insert(other);
        }
        macro_pushes.search_from_all(board, kind.reversed(), board.targets(kind).iter());
        for placement in macro_pushes.placements() {
            live.insert(placement.cell);
        }
    }
    live
}
