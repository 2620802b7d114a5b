//! `quick`: any solution, as soon as possible.
//!
//! Four feature-space searches take turns: by pushes from the start and by pulls from the goals, each with a packing
//! order and without. Their move is a macro move, which takes one box any distance. A small board also gets a plain but
//! very fast search on bitboards. Each search is complete on its own, so the first to run out of moves proves the level
//! unsolvable.

mod best_moves;
mod bitboard;
mod bottlenecks;
mod class_queues;
mod conclusion;
mod deadlocks;
mod feature_search;
mod features;
mod graph;
mod pairing;
mod plan;
mod policy;
mod portfolio;
mod restarts;
mod scheduler;
mod shared;
mod tables;
#[cfg(test)]
mod tests;
mod threads;
mod visits;

use self::shared::SharedState;
use crate::{
    board::Board,
    budget::{Budget, LimitReached},
};

/// The scratch space of one thread's searches, for each cell.
const SCRATCH_BYTES: usize = 1024;

/// A solution, or none if there is none.
pub(super) fn solve(board: &Board, threads: usize, budget: &mut Budget) -> Result<Option<String>, LimitReached> {
    let Some(tables) = tables::tables_for(board, budget)? else {
        return Ok(None);
    };
    // More would only crowd each other out of the cores, or leave each too little memory to search in.
    let cores = std::thread::available_parallelism().map_or(threads, usize::from);
    let threads = threads
        .min(cores)
        .min(budget.free() / (4 * SCRATCH_BYTES * board.size()))
        .max(1);
    threads::first_answer(threads, budget, |thread, budget| {
        budget.reserve(SCRATCH_BYTES * board.size())?;
        let mut shared = SharedState::new(board, &tables, budget);
        let searches = portfolio::searches_for(&shared, thread, threads);
        scheduler::run(searches, &mut shared, budget)
    })
}
