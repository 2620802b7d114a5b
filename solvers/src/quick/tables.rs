//! The tables and the deadlock tests that the feature-space searches use.

use super::bottlenecks::{Hotspots, doorways};
use crate::{
    board::{Board, MoveKind},
    budget::Budget,
    cells::{Cell, CellMap, CellSet},
    deadlock::{CorralFinder, FreezeTest, MatchingTest},
    distances::Distances,
    walk::{OWN, Regions},
};

/// The table of hotspots takes time and room by the square of the cells.
const MAX_HOTSPOT_CELLS: usize = 800;

/// What is known about pushing boxes to the goals of one board.
pub(super) struct PushTables {
    pub goals: CellSet,
    pub goals_zobrist: u64,
    pub distances: Distances,
    /// Each cell's distance from the nearest goal.
    pub nearest: CellMap<u16>,
    pub doorways: CellSet,
    pub hotspots: Option<Hotspots>,
    freeze: FreezeTest,
    matching: Option<MatchingTest>,
    corrals: CorralFinder,
}

impl PushTables {
    pub fn new(board: &Board, budget: &mut Budget) -> Self {
        let distances = Distances::new(board, MoveKind::Push);
        let mut nearest = board.map(0);
        for cell in board.cells() {
            nearest[cell] = distances.best(cell);
        }
        let has_hotspots = board.size() <= MAX_HOTSPOT_CELLS && budget.try_reserve(board.size().pow(2));
        Self {
            goals: board.goals.clone(),
            goals_zobrist: board.goals.zobrist(),
            nearest,
            doorways: doorways(board),
            hotspots: has_hotspots.then(|| Hotspots::new(board, &distances)),
            distances,
            freeze: FreezeTest::new(board),
            matching: MatchingTest::new(board, budget),
            corrals: CorralFinder::new(board),
        }
    }

    /// Whether a position is lost. The player's region must have been found.
    pub fn is_deadlock(&mut self, board: &Board, boxes: &CellSet, regions: &Regions) -> bool {
        let frozen = self.freeze.frozen(board, &self.distances, boxes);
        if !frozen.is_subset(&board.goals) {
            return true;
        }
        let player = regions.cells(OWN)[0];
        match &mut self.matching {
            Some(matching) => matching.is_deadlock(board, boxes, frozen, player),
            None => false,
        }
    }

    /// Lists the boxes worth pushing: those of a PI-corral, or else all that the player can push. All of `regions` must
    /// have been found.
    pub fn list_movable(&mut self, board: &Board, boxes: &CellSet, regions: &Regions, out: &mut Vec<Cell>) {
        out.clear();
        if let Some(corral_boxes) = self.corrals.boxes_to_push(board, &self.distances, boxes, regions) {
            out.extend(corral_boxes);
            return;
        }
        let can_push = |cell, side| {
            let to = board.after_push(cell, side);
            regions.reaches(board.next(cell, side)) && self.distances.is_live(to, side) && !boxes.contains(to)
        };
        out.extend(boxes.iter().filter(|&cell| (0..4).any(|side| can_push(cell, side))));
    }
}
