//! How the searches on one thread share the time.

use super::{bitboard::BitboardSearch, conclusion::Conclusion, restarts::RestartingSearch, shared::SharedState};
use crate::budget::{Budget, LimitReached};

pub(super) enum Search<'a> {
    FeatureSpace(RestartingSearch<'a>),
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
    pub fn new(search: Search<'a>, share: u64) -> Self {
        Self { search, share, work: 0 }
    }

    fn step(&mut self, shared: &mut SharedState<'a>, budget: &mut Budget) -> Result<Option<Conclusion>, LimitReached> {
        match &mut self.search {
            Search::FeatureSpace(search) => search.step(shared, budget, &mut self.work),
            Search::Bitboard(search) => Ok(search.step(shared.board, budget, &mut self.work)),
        }
    }

    fn bytes(&self) -> usize {
        match &self.search {
            Search::FeatureSpace(search) => search.bytes(),
            Search::Bitboard(search) => search.bytes(),
        }
    }
}

/// Steps whichever search is furthest behind its share, until one ends. Gives a solution, or none if there is none. A
/// bitboard search must come last.
pub(super) fn run<'a>(
    mut searches: Vec<ScheduledSearch<'a>>,
    shared: &mut SharedState<'a>,
    budget: &mut Budget,
) -> Result<Option<String>, LimitReached> {
    loop {
        let search_bytes: usize = searches.iter().map(ScheduledSearch::bytes).sum();
        let within_limits = budget.check(shared.bytes() + search_bytes);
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
