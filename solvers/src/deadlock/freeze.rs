//! Boxes that can never move again, because walls, dead cells and other such boxes hold them.

use crate::{
    board::{Board, MoveKind},
    cells::{Cell, CellSet},
    distances::Distances,
};

/// Finds frozen boxes.
#[derive(Debug)]
pub struct FreezeTest {
    kind: MoveKind,
    frozen: CellSet,
    held: Vec<Cell>,
}

impl FreezeTest {
    pub fn new(board: &Board, kind: MoveKind) -> Self {
        Self {
            kind,
            frozen: board.empty_set(),
            held: Vec::new(),
        }
    }

    /// The frozen boxes: what is left once every box that could move has been taken away, again and again.
    pub fn frozen(&mut self, board: &Board, distances: &Distances, boxes: &CellSet) -> &CellSet {
        let Self { kind, frozen, held } = self;
        frozen.load(boxes.words());
        held.clear();
        held.extend(boxes.iter());
        loop {
            let before = held.len();
            held.retain(|&cell| {
                let is_held = !can_move(board, *kind, distances, frozen, cell);
                if !is_held {
                    frozen.remove(cell);
                }
                is_held
            });
            if held.len() == before {
                return frozen;
            }
            // Going through them in each order in turn frees a long chain in few passes.
            held.reverse();
        }
    }

    /// Whether the box that has just come to `moved` leaves a box frozen off the targets.
    pub fn is_deadlock(&mut self, board: &Board, distances: &Distances, boxes: &CellSet, moved: Cell) -> bool {
        let targets = board.targets(self.kind);
        !can_move(board, self.kind, distances, boxes, moved) && !self.frozen(board, distances, boxes).is_subset(targets)
    }
}

fn can_move(board: &Board, kind: MoveKind, distances: &Distances, obstacles: &CellSet, cell: Cell) -> bool {
    (0..4).any(|side| distances.allows(board, kind, obstacles, cell, side))
}
