//! What the searches on one thread share.

use super::{deadlocks::Deadlocks, graph::Graph, tables::Tables};
use crate::{board::Board, budget::Budget};

pub(super) struct SharedState<'a> {
    pub board: &'a Board,
    /// By kind of move.
    pub tables: &'a [Tables; 2],
    pub deadlocks: [Deadlocks; 2],
    pub graph: Graph,
}

impl<'a> SharedState<'a> {
    pub fn new(board: &'a Board, tables: &'a [Tables; 2], budget: &mut Budget) -> Self {
        Self {
            board,
            tables,
            deadlocks: tables
                .each_ref()
                .map(|tables| Deadlocks::new(board, tables.kind, &tables.distances, budget)),
            graph: Graph::new(board),
        }
    }

    pub fn bytes(&self) -> usize {
        self.graph.bytes() + self.deadlocks.iter().map(Deadlocks::bytes).sum::<usize>()
    }
}
