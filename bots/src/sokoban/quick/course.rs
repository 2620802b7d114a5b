//! What is known about moving the boxes one way, for all the searches that do.

use super::{
    Technique, Techniques,
    terrain::{Hotspots, doorways},
};
use crate::sokoban::{
    board::{Board, Way},
    budget::Budget,
    cells::{Cell, CellMap, CellSet},
    deadlock::{Corrals, Freeze, Matching, Pockets},
    distances::Distances,
    walk::{OWN, Regions},
};

/// The table of hotspots takes time and room by the square of the cells.
const MAX_HOTSPOT_CELLS: usize = 800;

/// Tables and deadlock tests for one way.
pub(super) struct Course<'a> {
    pub way: Way,
    pub targets: &'a CellSet,
    pub distances: Distances,
    /// Each cell's distance from the nearest target.
    pub nearest: CellMap<u16>,
    pub doorways: CellSet,
    pub hotspots: Option<Hotspots>,
    freeze: Option<Freeze>,
    matching: Option<Matching>,
    corrals: Option<Corrals>,
    pub pockets: Option<Pockets>,
}

impl<'a> Course<'a> {
    pub fn new(board: &'a Board, way: Way, techniques: Techniques, budget: &mut Budget) -> Self {
        let targets = board.targets(way);
        let distances = Distances::on_empty(board, way);
        let mut nearest = board.map(0);
        board.cells().for_each(|cell| nearest[cell] = distances.best(cell));
        let has_hotspots = techniques.has(Technique::Hotspots)
            && board.size() <= MAX_HOTSPOT_CELLS
            && budget.afford(board.size().pow(2));
        let for_pushes = |technique| way == Way::Push && techniques.has(technique);
        Self {
            way,
            targets,
            nearest,
            doorways: if techniques.has(Technique::Doorways) { doorways(board, targets) } else { board.empty_set() },
            hotspots: has_hotspots.then(|| Hotspots::new(board, way, &distances)),
            distances,
            freeze: techniques.has(Technique::Freeze).then(|| Freeze::new(board, way)),
            matching: techniques.has(Technique::Matching).then(|| Matching::new(board, way, budget)).flatten(),
            corrals: for_pushes(Technique::Corrals).then(|| Corrals::new(board)),
            pockets: for_pushes(Technique::Pockets).then(|| Pockets::new(board, budget)).flatten(),
        }
    }

    /// Whether a position is lost, now that a box has come to `moved`. All of `regions` must have been found.
    pub fn is_deadlock(&mut self, board: &Board, boxes: &CellSet, regions: &Regions, moved: Cell) -> bool {
        if let Some(freeze) = &mut self.freeze {
            let frozen = freeze.frozen(board, &self.distances, boxes);
            let player = regions.cells(OWN)[0];
            if !frozen.is_subset(self.targets)
                || self.matching.as_mut().is_some_and(|matching| matching.is_deadlock(board, boxes, frozen, player))
            {
                return true;
            }
        }
        self.pockets.as_mut().is_some_and(|pockets| pockets.is_deadlock(board, &self.distances, boxes, regions, moved))
    }

    /// Lists the boxes worth moving: those of a PI-corral, or else all that the player can move.
    pub fn list_movable(&mut self, board: &Board, boxes: &CellSet, regions: &Regions, out: &mut Vec<Cell>) {
        out.clear();
        if let Some(urgent) =
            self.corrals.as_mut().and_then(|corrals| corrals.urgent_boxes(board, &self.distances, boxes, regions))
        {
            return out.extend(urgent);
        }
        let can_move = |cell, side| {
            let (to, player) = board.haul(self.way, cell, side);
            regions.reaches(board.next(cell, side))
                && self.distances.is_live(to, side)
                && !boxes.contains(to)
                && (self.way == Way::Push || regions.reaches(player))
        };
        out.extend(boxes.iter().filter(|&cell| (0..4).any(|side| can_move(cell, side))));
    }
}
