//! How unlikely a macro move is to be part of a solution, judged from the move alone.
//!
//! The cost of a move is a weighted sum of its traits. The weights are a logistic regression on the moves of solutions
//! to public levels, and 4 more cost means half the chance. Each trait has a weight for each of four searches: pushes
//! with a plan, pushes without one, pulls with a plan, and pulls without one.

use super::{features::Features, tables::Tables};
use crate::{
    board::{Board, MoveKind},
    cells::{Cell, CellSet, WALL},
    macro_push::Placement,
    walk::Regions,
};

/// A position whose moves are to be judged.
pub(super) struct Policy<'a> {
    pub board: &'a Board,
    pub tables: &'a Tables,
    pub has_plan: bool,
    pub regions: &'a Regions,
    pub features: &'a Features,
    /// The cell that the last move emptied, or `WALL` in a first position.
    pub emptied: Cell,
}

impl Policy<'_> {
    /// The part of the cost that is the same for every move of the box on `from`. `others` are the other boxes.
    pub fn cost_of_box(&self, others: &CellSet, from: Cell) -> i32 {
        let Self { board, tables, .. } = self;
        let (boxes, walls) = self.neighbours(others, from);
        let ((i, j), (last_i, last_j)) = (board.coordinates[from], board.coordinates[self.emptied]);
        let from_last_move = if self.emptied == WALL {
            0
        } else {
            i.abs_diff(last_i) + j.abs_diff(last_j)
        };
        self.weigh([-1, -2, -3, -3], tables.doorways.contains(from))
            + self.weigh([-2, -3, 0, -2], tables.targets.contains(from))
            + self.weigh([-2, -2, -4, -4], board.sources(tables.kind).contains(from))
            + self.weigh([-4, -4, 0, 2], self.regions.count_touching(board, from) > 1)
            + self.weigh([-3, -3, 1, 2], boxes)
            + self.weigh([-2, -1, 2, 3], walls)
            + self.weigh([4, 3, 2, 2], signed_log(from_last_move as i32))
    }

    /// The rest of the cost of the move to `end`, one of a box's `choices`, which leads to the features `after`. A move
    /// `is_old` if it could have been made before the last one.
    #[inline]
    pub fn cost_of_move(
        &self,
        others: &CellSet,
        end: &Placement,
        choices: usize,
        after: &Features,
        is_old: bool,
    ) -> i32 {
        let before = self.features;
        let distance = signed_log(after.distance - before.distance);
        let common = self.weigh(
            [8, 2, 7, 4],
            signed_log(before.packed.saturating_sub(after.packed).into()),
        ) + self.weigh([-6, -6, 0, -1], after.regions < before.regions)
            + self.weigh([7, 6, 1, 4], after.regions > before.regions)
            + self.weigh([-7, 0, -10, 0], after.stranded < before.stranded)
            + self.weigh([14, 0, 11, 0], after.stranded > before.stranded)
            + self.weigh([-7, -5, -7, -7], after.conflicts < before.conflicts)
            + self.weigh([3, 2, 3, 3], after.conflicts > before.conflicts)
            + self.weigh([-3, -2, -5, -5], after.area > before.area + 1)
            + self.weigh([6, 7, 8, 8], self.tables.doorways.contains(end.cell))
            + self.weigh([8, 6, 7, 7], end.pieces > 1)
            + self.weigh([3, 4, -2, -2], !self.regions.reaches(end.cell))
            + self.weigh([5, 5, 4, 4], is_old);
        if after.packed > before.packed {
            return common + self.weigh([13, 17, -3, -1], 1) + self.weigh([6, 6, 4, 3], distance);
        }
        let (boxes, walls) = self.neighbours(others, end.cell);
        let is_free = self.board.neighbours[end.cell].map(|cell| others.leaves_free(cell));
        let is_cornered = !(is_free[0] & is_free[2]) & !(is_free[1] & is_free[3]);
        common
            + self.weigh([1, 1, 1, 2], distance)
            + self.weigh([5, 5, 4, 2], signed_log(choices as i32 + 1))
            + self.weigh([4, 2, 2, 3], end.length == 1)
            + self.weigh([-3, -5, -3, -6], self.tables.targets.contains(end.cell))
            + self.weigh([-2, -4, -4, -3], end.sides.count_ones() as i32)
            + self.weigh([2, 1, -5, -4], boxes)
            + self.weigh([1, 0, -5, -5], walls)
            + self.weigh([8, 8, 0, 0], is_cornered)
    }

    #[inline(always)]
    fn weigh(&self, weights: [i8; 4], value: impl Into<i32>) -> i32 {
        let search = 2 * usize::from(self.tables.kind == MoveKind::Pull) + usize::from(!self.has_plan);
        i32::from(weights[search]) * value.into()
    }

    /// How many boxes, and how many walls, are next to `cell`.
    #[inline(always)]
    fn neighbours(&self, boxes: &CellSet, cell: Cell) -> (i32, i32) {
        self.board.neighbours[cell].into_iter().fold((0, 0), |counts, next| {
            (
                counts.0 + i32::from(boxes.contains(next)),
                counts.1 + i32::from(next == WALL),
            )
        })
    }
}

#[inline(always)]
fn signed_log(value: i32) -> i32 {
    value.signum() * (value.unsigned_abs() + 1).ilog2() as i32
}
