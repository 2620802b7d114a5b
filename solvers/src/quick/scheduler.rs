//! Which searches a level gets, and how they share the time.

use super::{
    bitboard::{self, BitboardSearch},
    conclusion::Conclusion,
    feature_search::FeatureSearch,
    plan::Planner,
    shared::SharedState,
};
use crate::budget::{Budget, LimitReached};

/// A plan takes time by the cells times the square of the boxes.
const MAX_PLAN_SIZE: usize = 20_000_000;
const SHARE_WITH_PLAN: u64 = 10;
const SHARE_WITHOUT_PLAN: u64 = 2;

enum Search<'a> {
    /// Looking for a packing order. It then becomes a feature-space search that follows the order.
    Planning(Box<Planner<'a>>),
    FeatureSpace(Box<FeatureSearch<'a>>),
    Bitboard(Box<dyn BitboardSearch>),
}

/// A search, with the time that it is due and the time that it has had.
pub(super) struct ScheduledSearch<'a> {
    search: Search<'a>,
    /// Its part of the time, against the shares of the others.
    share: u64,
    /// A measure of its time so far that is the same on every run. A unit is about one cell visited.
    work: u64,
}

impl<'a> ScheduledSearch<'a> {
    fn new(search: Search<'a>, share: u64) -> Self {
        Self { search, share, work: 0 }
    }

    fn step(&mut self, shared: &mut SharedState<'a>, budget: &mut Budget) -> Result<Option<Conclusion>, LimitReached> {
        match &mut self.search {
            Search::Planning(planner) => {
                if let Some(plan) = planner.step(&mut self.work) {
                    self.search = Search::FeatureSpace(Box::new(FeatureSearch::new(shared.board, Some(plan))));
                }
                Ok(None)
            }
            Search::FeatureSpace(search) => search.step(shared, budget, &mut self.work),
            Search::Bitboard(search) => Ok(search.step(shared.board, budget, &mut self.work)),
        }
    }

    fn bytes(&self) -> usize {
        match &self.search {
            Search::Planning(planner) => planner.bytes(),
            Search::FeatureSpace(search) => search.bytes(),
            Search::Bitboard(search) => search.bytes(),
        }
    }
}

/// The searches for a level, with the bitboard search last.
pub(super) fn searches_for<'a>(shared: &SharedState<'a>) -> Vec<ScheduledSearch<'a>> {
    let board = shared.board;
    let mut searches = Vec::new();
    if board.size() * board.boxes.iter().count().pow(2) <= MAX_PLAN_SIZE {
        let planner = Search::Planning(Box::new(Planner::new(board)));
        searches.push(ScheduledSearch::new(planner, SHARE_WITH_PLAN));
    }
    let without_plan = Search::FeatureSpace(Box::new(FeatureSearch::new(board, None)));
    searches.push(ScheduledSearch::new(without_plan, SHARE_WITHOUT_PLAN));
    if let Some(search) = bitboard::start(board, [&shared.tables.distances, &shared.pull_distances]) {
        // It does best where there are few positions.
        let share = match count_arrangements(shared) {
            ..1e10 => 40,
            ..1e14 => 10,
            _ => 2,
        };
        searches.push(ScheduledSearch::new(Search::Bitboard(search), share));
    }
    searches
}

/// The number of ways to put the boxes on the cells that a solution could use.
fn count_arrangements(shared: &SharedState) -> f64 {
    let cells = shared.board.cells().filter(|&cell| shared.is_usable(cell)).count();
    let boxes = shared.board.boxes.iter().count();
    (0..boxes)
        .map(|placed| cells.saturating_sub(placed) as f64 / (placed + 1) as f64)
        .product()
}

/// Steps whichever search is furthest behind its share, until one ends. Gives a solution, or none if there is none.
pub(super) fn run<'a>(
    mut searches: Vec<ScheduledSearch<'a>>,
    shared: &mut SharedState<'a>,
    budget: &mut Budget,
) -> Result<Option<String>, LimitReached> {
    loop {
        let search_bytes: usize = searches.iter().map(ScheduledSearch::bytes).sum();
        let within_limits = budget.check(shared.graph.positions.bytes() + search_bytes);
        // The bitboard search fills memory much the fastest, and the others can go on without it.
        if within_limits == Err(LimitReached::Memory)
            && let [_, .., last] = searches.as_slice()
            && matches!(last.search, Search::Bitboard(_))
        {
            searches.pop();
            continue;
        }
        within_limits?;
        let next = searches
            .iter_mut()
            .min_by_key(|search| search.work / search.share)
            .expect("the only search is never dropped");
        match next.step(shared, budget)? {
            Some(Conclusion::Solved(lurd)) => return Ok(Some(lurd)),
            Some(Conclusion::Unsolvable) => return Ok(None),
            None => {}
        }
    }
}
