//! The tables that the feature-space searches judge a position by.

use super::{
    bottlenecks::{Hotspots, doorways},
    pairing::TargetDistances,
};
use crate::{
    board::{Board, MoveKind},
    budget::{Budget, LimitReached},
    cells::{Cell, CellSet},
    distances::{DEAD, Distances},
};

/// The table of hotspots takes time and room by the square of the cells.
const MAX_HOTSPOT_CELLS: usize = 800;

/// What the walls say about taking boxes to their targets by one kind of move.
pub(super) struct Tables {
    pub kind: MoveKind,
    pub targets: CellSet,
    pub distances: Distances,
    pub target_distances: Option<TargetDistances>,
    pub doorways: CellSet,
    pub hotspots: Option<Hotspots>,
}

impl Tables {
    fn new(board: &Board, kind: MoveKind, budget: &mut Budget) -> Result<Self, LimitReached> {
        budget.check_clock()?;
        let distances = Distances::new(board, kind);
        let has_hotspots = board.size() <= MAX_HOTSPOT_CELLS && budget.try_reserve(board.size().pow(2));
        Ok(Self {
            kind,
            targets: board.targets(kind).clone(),
            target_distances: TargetDistances::new(board, kind, budget),
            doorways: doorways(board, kind),
            hotspots: has_hotspots.then(|| Hotspots::new(board, kind, &distances)),
            distances,
        })
    }
}

/// The tables by kind of move, or none if some box can reach no goal, or some goal can be reached by no box.
pub(super) fn tables_for(board: &Board, budget: &mut Budget) -> Result<Option<[Tables; 2]>, LimitReached> {
    let tables = [
        Tables::new(board, MoveKind::Push, budget)?,
        Tables::new(board, MoveKind::Pull, budget)?,
    ];
    let mut ends = board.boxes.iter().chain(board.goals.iter());
    Ok(ends.all(|cell| is_usable(&tables, cell)).then_some(tables))
}

/// Whether a box could pass through `cell` on its way from a start to a goal.
pub(super) fn is_usable(tables: &[Tables; 2], cell: Cell) -> bool {
    tables.iter().all(|tables| tables.distances.best(cell) != DEAD)
}
