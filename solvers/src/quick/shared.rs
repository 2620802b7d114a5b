//! What the searches of one level share.

use super::{graph::Graph, tables::PushTables};
use crate::{
    board::{Board, MoveKind},
    budget::Budget,
    cells::Cell,
    distances::{DEAD, Distances},
};

pub(super) struct SharedState<'a> {
    pub board: &'a Board,
    pub graph: Graph,
    pub tables: PushTables,
    /// The pulls that take a box back to a cell where one starts.
    pub pull_distances: Distances,
}

impl<'a> SharedState<'a> {
    pub fn new(board: &'a Board, budget: &mut Budget) -> Self {
        Self {
            board,
            graph: Graph::new(board),
            tables: PushTables::new(board, budget),
            pull_distances: Distances::new(board, MoveKind::Pull),
        }
    }

    /// Whether some box can reach no goal, or some goal can be reached by no box.
    pub fn starts_on_dead_cell(&self) -> bool {
        let has_dead_box = self.board.boxes.iter().any(|cell| self.tables.nearest[cell] == DEAD);
        let has_dead_goal = self
            .board
            .goals
            .iter()
            .any(|cell| self.pull_distances.best(cell) == DEAD);
        has_dead_box || has_dead_goal
    }

    /// Whether a box could pass through `cell` on its way from a start to a goal.
    pub fn is_usable(&self, cell: Cell) -> bool {
        self.tables.nearest[cell] != DEAD && self.pull_distances.best(cell) != DEAD
    }
}
