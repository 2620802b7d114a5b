//! Which searches a level gets, with what share of the time, and on which thread.

use super::{
    bitboard,
    restarts::{RestartingSearch, Strategy},
    scheduler::{ScheduledSearch, Search},
    shared::SharedState,
    tables::{Tables, is_usable},
};
use crate::board::{Board, MoveKind};

/// A plan takes time by the cells times the square of the boxes.
const MAX_PLAN_SIZE: usize = 20_000_000;

/// Each feature-space search: its kind of move, whether it has a plan, and its share of the time. Several threads take
/// the two pairs in turn, so that each thread searches from both ends.
const PAIRS: [[(MoveKind, bool, u64); 2]; 2] = [
    [(MoveKind::Push, true, 10), (MoveKind::Pull, false, 2)],
    [(MoveKind::Push, false, 4), (MoveKind::Pull, true, 4)],
];

/// The searches for one of `threads`, with the bitboard search last.
pub(super) fn searches_for<'a>(shared: &SharedState<'a>, thread: usize, threads: usize) -> Vec<ScheduledSearch<'a>> {
    let board = shared.board;
    let can_plan = board.size() * board.boxes.iter().count().pow(2) <= MAX_PLAN_SIZE;
    let pairs = if threads == 1 {
        &PAIRS[..]
    } else {
        &PAIRS[thread % 2..][..1]
    };
    let mut searches = Vec::new();
    // Each run takes the next seed, so the threads that have the same pair start far apart.
    let seed = (if can_plan { thread / 2 } else { thread } as u64) << 32;
    for &(kind, has_plan, share) in pairs.as_flattened() {
        // A lone thread has both directions without a plan already.
        if has_plan && !can_plan && threads == 1 {
            continue;
        }
        let has_plan = has_plan && can_plan;
        let search = RestartingSearch::new(shared, Strategy { kind, has_plan }, seed);
        searches.push(ScheduledSearch::new(Search::FeatureSpace(search), share));
    }
    // The bitboard search has no seed, so a second one would only repeat the first.
    let distances = shared.tables.each_ref().map(|tables| &tables.distances);
    if thread == 1 % threads
        && let Some(search) = bitboard::start(board, distances)
    {
        // It does best where there are few positions.
        let share = match count_arrangements(board, shared.tables) {
            ..1e10 => 20,
            ..1e13 => 6,
            ..1e21 => 2,
            _ => 1,
        };
        searches.push(ScheduledSearch::new(Search::Bitboard(search), share));
    }
    searches
}

/// The number of ways to put the boxes on the cells that a solution could use.
fn count_arrangements(board: &Board, tables: &[Tables; 2]) -> f64 {
    let cells = board.cells().filter(|&cell| is_usable(tables, cell)).count();
    let boxes = board.boxes.iter().count();
    (0..boxes)
        .map(|placed| cells.saturating_sub(placed) as f64 / (placed + 1) as f64)
        .product()
}
