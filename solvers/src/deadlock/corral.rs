//! PI-corral pruning: when boxes fence the player out of an area, it may be enough to try their pushes alone.
//!
//! Suppose that some box of the fence has to move, that the first such push can only go into the area (I), and that
//! the player can make every such push now (P). Then that push can be moved to the front of any solution, without
//! adding pushes, and so no other box need be tried. With no such push the position is lost.

use crate::{
    board::Board,
    cells::{Cell, CellSet, WALL},
    distances::Distances,
    walk::{OWN, Regions},
};

/// Finds the corral that leaves the fewest boxes to try.
#[derive(Debug)]
pub struct CorralFinder {
    /// The corral's free cells and its boxes.
    inside: CellSet,
    fence: Vec<Cell>,
    movable: Vec<Cell>,
    best: Vec<Cell>,
    has_empty_goal: bool,
}

impl CorralFinder {
    pub fn new(board: &Board) -> Self {
        Self {
            inside: board.empty_set(),
            fence: Vec::new(),
            movable: Vec::new(),
            best: Vec::new(),
            has_empty_goal: false,
        }
    }

    /// The only boxes worth pushing, if the position has a PI-corral. All of `regions` must have been found.
    pub fn boxes_to_push(
        &mut self,
        board: &Board,
        distances: &Distances,
        boxes: &CellSet,
        regions: &Regions,
    ) -> Option<&[Cell]> {
        // Each try may cover the whole board, so a level with thousands of regions gets only some.
        const MAX_TRIES: usize = 32;
        let mut found = false;
        for region in (OWN + 1..regions.count()).take(MAX_TRIES) {
            let is_pi_corral = self.grow(board, distances, boxes, regions, region);
            if is_pi_corral && (!found || self.movable.len() < self.best.len()) {
                std::mem::swap(&mut self.movable, &mut self.best);
                found = true;
            }
        }
        found.then_some(&self.best)
    }

    /// Grows a corral from `region`, taking in whatever would break P or I. Says whether it ends as a PI-corral.
    fn grow(&mut self, board: &Board, distances: &Distances, boxes: &CellSet, regions: &Regions, region: u16) -> bool {
        self.inside.clear();
        self.fence.clear();
        self.movable.clear();
        self.has_empty_goal = false;
        self.include(board, boxes, regions, regions.cells(region)[0]);
        let mut done = 0;
        while let Some(&cell) = self.fence.get(done) {
            done += 1;
            let mut can_push = false;
            for side in 0..4 {
                let player = board.next(cell, side);
                let to = board.after_push(cell, side);
                if player == WALL || self.inside.contains(player) || !distances.is_live(to, side) {
                    continue;
                }
                match (regions.reaches(player), regions.reaches(to)) {
                    // A push that stays outside breaks I.
                    (true, true) => return false,
                    (true, false) => {
                        self.include(board, boxes, regions, to);
                        can_push |= !boxes.contains(to);
                    }
                    (false, _) if boxes.contains(to) && self.inside.contains(to) => {}
                    // A push that the player cannot make now would break P.
                    (false, _) => self.include(board, boxes, regions, player),
                }
            }
            if can_push {
                self.movable.push(cell);
            }
        }
        self.has_empty_goal || self.fence.iter().any(|&cell| !board.goals.contains(cell))
    }

    /// Adds the box on `cell`, or else its whole region and the boxes round it.
    fn include(&mut self, board: &Board, boxes: &CellSet, regions: &Regions, cell: Cell) {
        if self.inside.contains(cell) {
            return;
        }
        let Some(region) = regions.of(cell) else {
            self.inside.insert(cell);
            self.fence.push(cell);
            return;
        };
        for &free in regions.cells(region) {
            self.inside.insert(free);
            self.has_empty_goal |= board.goals.contains(free);
            for next in board.neighbours[free].into_iter().filter(|&next| boxes.contains(next)) {
                self.include(board, boxes, regions, next);
            }
        }
    }
}
