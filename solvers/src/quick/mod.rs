//! `quick`: any solution, as soon as possible.
//!
//! Two feature-space searches take turns, one with a packing order and one without. Their move is a macro push, which
//! takes one box any distance. A small board also gets a plain but very fast search on bitboards. Each search is
//! complete on its own, so the first to run out of moves proves the level unsolvable.

mod best_moves;
mod bitboard;
mod bottlenecks;
mod class_queues;
mod conclusion;
mod feature_search;
mod features;
mod graph;
mod plan;
mod scheduler;
mod shared;
mod tables;
#[cfg(test)]
mod tests;

use self::shared::SharedState;
use crate::{
    board::Board,
    budget::{Budget, LimitReached},
};

/// A solution, or none if there is none.
pub(super) fn solve(board: &Board, budget: &mut Budget) -> Result<Option<String>, LimitReached> {
    let mut shared = SharedState::new(board, budget);
    if shared.starts_on_dead_cell() {
        return Ok(None);
    }
    let searches = scheduler::searches_for(&shared);
    scheduler::run(searches, &mut shared, budget)
}
