//! Boxes that can never move again, because walls, dead cells and other such boxes hold them.

use crate::sokoban::{
    board::{Board, Way},
    cells::{Cell, CellSet},
    distances::Distances,
};

/// Finds frozen boxes.
#[derive(Debug)]
pub struct Freeze {
    way: Way,
    frozen: CellSet,
    held: Vec<Cell>,
}

impl Freeze {
    pub fn new(board: &Board, way: Way) -> Self {
        Self { way, frozen: board.empty_set(), held: Vec::new() }
    }

    /// The frozen boxes: what is left once every box that could move has been taken away, again and again.
    pub fn frozen(&mut self, board: &Board, distances: &Distances, boxes: &CellSet) -> &CellSet {
        let Self { way, frozen, held } = self;
        frozen.load(boxes.words());
        held.clear();
        held.extend(boxes.iter());
        loop {
            let before = held.len();
            held.retain(|&cell| {
                let is_held = !can_move(board, *way, distances, frozen, cell);
                if !is_held {
                    frozen.remove(cell);
                }
                is_held
            });
            if held.len() == before {
                return frozen;
            }
            // Sweeping each way in turn frees a long chain in few passes.
            held.reverse();
        }
    }

    /// Whether the box that has just come to `moved` leaves a box frozen off its targets.
    pub fn is_deadlock(&mut self, board: &Board, distances: &Distances, boxes: &CellSet, moved: Cell) -> bool {
        let targets = board.targets(self.way);
        !can_move(board, self.way, distances, boxes, moved) && !self.frozen(board, distances, boxes).is_subset(targets)
    }
}

fn can_move(board: &Board, way: Way, distances: &Distances, obstacles: &CellSet, cell: Cell) -> bool {
    (0..4).any(|side| {
        let (to, player) = board.haul(way, cell, side);
        distances.is_live(to, side)
            && obstacles.leaves_free(to)
            && obstacles.leaves_free(if way == Way::Push { board.next(cell, side) } else { player })
    })
}
