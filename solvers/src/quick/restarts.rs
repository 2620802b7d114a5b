//! Starting a feature-space search afresh when it has stalled.
//!
//! One early mistake, or one awkward plan, can hold a search for good. The next run has another seed and another plan,
//! and keeps the deadlock patterns that have been learned.

use super::{conclusion::Conclusion, feature_search::FeatureSearch, plan::Planner, shared::SharedState};
use crate::{
    board::MoveKind,
    budget::{Budget, LimitReached},
};

/// The work that the first run may do without progress. Later runs get more, so one of them comes to an end.
const PATIENCE: u64 = 10_000_000;
/// The work that the first run's planner may do before it settles for the best that it has. Later ones get more.
const PLANNING_WORK: u64 = 3_000_000;

/// Which of the four feature-space searches this is.
#[derive(Debug, Clone, Copy)]
pub(super) struct Strategy {
    pub kind: MoveKind,
    pub has_plan: bool,
}

enum Phase<'a> {
    Planning(Box<Planner<'a>>),
    Searching(Box<FeatureSearch<'a>>),
}

/// One run of a feature-space search after another.
pub(super) struct RestartingSearch<'a> {
    strategy: Strategy,
    seed: u64,
    /// How many runs came before this one.
    restarts: u64,
    phase: Phase<'a>,
    /// The time of this phase.
    work: u64,
    /// Its time when it last packed more boxes than ever.
    work_at_progress: u64,
}

impl<'a> RestartingSearch<'a> {
    /// Each run takes the next seed after the last.
    pub fn new(shared: &SharedState<'a>, strategy: Strategy, seed: u64) -> Self {
        let phase = if strategy.has_plan {
            Phase::Planning(Box::new(Planner::new(shared.board, strategy.kind.reversed(), seed)))
        } else {
            Phase::Searching(Box::new(FeatureSearch::new(shared, strategy.kind, None, seed)))
        };
        Self {
            strategy,
            seed,
            restarts: 0,
            phase,
            work: 0,
            work_at_progress: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        match &self.phase {
            Phase::Planning(planner) => planner.bytes(),
            Phase::Searching(search) => search.bytes(),
        }
    }

    /// Does a little more, and adds the time that it took to `work`.
    pub fn step(
        &mut self,
        shared: &mut SharedState<'a>,
        budget: &mut Budget,
        work: &mut u64,
    ) -> Result<Option<Conclusion>, LimitReached> {
        let work_before = *work;
        match &mut self.phase {
            Phase::Planning(planner) => {
                let is_finished = planner.step(work);
                self.work += *work - work_before;
                if is_finished || self.work >= PLANNING_WORK * (self.restarts + 1) {
                    let search = FeatureSearch::new(shared, self.strategy.kind, Some(planner.plan()), self.seed);
                    self.phase = Phase::Searching(Box::new(search));
                    self.work = 0;
                }
                Ok(None)
            }
            Phase::Searching(search) => {
                let packed_before = search.most_packed();
                let conclusion = search.step(shared, budget, work)?;
                self.work += *work - work_before;
                if search.most_packed() > packed_before {
                    self.work_at_progress = self.work;
                }
                if self.work > 2 * self.work_at_progress + PATIENCE * (self.restarts + 2) / 2 {
                    *self = Self {
                        restarts: self.restarts + 1,
                        ..Self::new(shared, self.strategy, self.seed + 1)
                    };
                }
                Ok(conclusion)
            }
        }
    }
}
