//! The macro moves of each box of a position.

use super::{
    board::{Board, MoveKind},
    cells::{Cell, CellSet, sides},
    distances::Distances,
    islands::Islands,
    macro_push::{MacroPushSearch, Placement},
    walk::Regions,
};

/// Lists the macro moves of one kind, a box at a time.
#[derive(Debug)]
pub(super) struct BoxMoves {
    kind: MoveKind,
    boxes: CellSet,
    islands: Islands,
    /// The islands without the box that is being moved.
    other_islands: Islands,
    search: MacroPushSearch,
}

impl BoxMoves {
    pub fn new(board: &Board, kind: MoveKind) -> Self {
        let islands = Islands::new(board);
        Self {
            kind,
            boxes: board.empty_set(),
            other_islands: islands.clone(),
            islands,
            search: MacroPushSearch::new(board),
        }
    }

    pub fn set_position(&mut self, boxes: &CellSet) {
        self.boxes.load(boxes.words());
        self.islands.compute(boxes);
    }

    /// The other live placements of the box on `from`, nearest first. `regions` must hold the player's region.
    pub fn placements(&mut self, board: &Board, distances: &Distances, regions: &Regions, from: Cell) -> &[Placement] {
        let reached = regions.reachable_sides(board, from);
        if !sides(reached).any(|side| distances.allows(board, self.kind, &self.boxes, from, side)) {
            return &[];
        }
        self.boxes.remove(from);
        self.other_islands.copy_without(&self.islands, &self.boxes, from);
        self.search.search_with_islands(
            board,
            self.kind,
            &self.other_islands,
            &self.boxes,
            (from, reached),
            |cell, side| distances.is_live(cell, side),
        );
        self.boxes.insert(from);
        &self.search.placements()[1..]
    }
}
