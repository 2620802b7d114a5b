//! Boxes that can never move again, because walls, dead cells and other such boxes hold them.

use crate::{
    board::Board,
    cells::{Cell, CellSet},
    distances::Distances,
};

/// Finds frozen boxes.
#[derive(Debug)]
pub struct FreezeTest {
    frozen: CellSet,
    held: Vec<Cell>,
}

impl FreezeTest {
    pub fn new(board: &Board) -> Self {
        Self {
            frozen: board.empty_set(),
            held: Vec::new(),
        }
    }

    /// The frozen boxes: what is left once every box that could move has been taken away, again and again.
    pub fn frozen(&mut self, board: &Board, distances: &Distances, boxes: &CellSet) -> &CellSet {
        let Self { frozen, held } = self;
        frozen.load(boxes.words());
        held.clear();
        held.extend(boxes.iter());
        loop {
            let before = held.len();
            held.retain(|&cell| {
                let is_held = !can_move(board, distances, frozen, cell);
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

    /// Whether the box that has just come to `moved` leaves a box frozen off the goals.
    pub fn is_deadlock(&mut self, board: &Board, distances: &Distances, boxes: &CellSet, moved: Cell) -> bool {
        !can_move(board, distances, boxes, moved) && !self.frozen(board, distances, boxes).is_subset(&board.goals)
    }
}

fn can_move(board: &Board, distances: &Distances, obstacles: &CellSet, cell: Cell) -> bool {
    (0..4).any(|side| {
        let to = board.after_push(cell, side);
        distances.is_live(to, side) && obstacles.leaves_free(to) && obstacles.leaves_free(board.next(cell, side))
    })
}
