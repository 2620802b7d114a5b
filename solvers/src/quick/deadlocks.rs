//! The deadlock tests and the pruning that the feature-space searches use.

use crate::{
    board::{Board, MoveKind},
    budget::{Budget, LimitReached},
    cells::{Cell, CellSet, sides},
    deadlock::{CorralFinder, FreezeTest, Learner, MatchingTest},
    distances::Distances,
    walk::Regions,
};

/// Past this many cells times boxes, one position of the learner's would take too long.
const MAX_LEARNING_SIZE: usize = 250_000;
/// The time that the learner earns with each position tested, for each cell of the board.
const LEARNING_WORK_PER_CELL: u64 = 2;

/// The tests for one kind of move.
pub(super) struct Deadlocks {
    kind: MoveKind,
    distances: Distances,
    freeze: FreezeTest,
    matching: Option<MatchingTest>,
    corrals: CorralFinder,
    learner: Option<Learner>,
    /// The time that the learner may have taken by now.
    learning_allowance: u64,
}

impl Deadlocks {
    pub fn new(board: &Board, kind: MoveKind, distances: &Distances, budget: &mut Budget) -> Self {
        let can_learn = board.size() * board.boxes.iter().count() <= MAX_LEARNING_SIZE;
        Self {
            kind,
            distances: distances.clone(),
            freeze: FreezeTest::new(board, kind),
            matching: MatchingTest::new(board, kind, budget),
            corrals: CorralFinder::new(board),
            learner: can_learn.then(|| Learner::new(board, kind, distances.clone())),
            learning_allowance: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.learner.as_ref().map_or(0, |learner| learner.patterns.bytes())
    }

    /// Whether a position holds a pattern learned so far. Adds the time that it took to `work`.
    pub fn has_pattern(&self, boxes: &CellSet, player: Cell, work: &mut u64) -> bool {
        let learner = self.learner.as_ref();
        learner.is_some_and(|learner| learner.patterns.matches(boxes, player, work))
    }

    /// Whether a position is lost. Adds the time that it took to `work`.
    ///
    /// The learner sees a sample of the positions that pass, and so finds the deadlocks on which most time is spent.
    pub fn is_lost(
        &mut self,
        board: &Board,
        boxes: &CellSet,
        player: Cell,
        budget: &Budget,
        work: &mut u64,
    ) -> Result<bool, LimitReached> {
        if self.has_pattern(boxes, player, work) {
            return Ok(true);
        }
        let frozen = self.freeze.frozen(board, &self.distances, boxes);
        let is_unmatched = |matching: &mut MatchingTest| matching.is_deadlock(board, boxes, frozen, player);
        if !frozen.is_subset(board.targets(self.kind)) || self.matching.as_mut().is_some_and(is_unmatched) {
            return Ok(true);
        }
        self.learning_allowance += LEARNING_WORK_PER_CELL * board.size() as u64;
        let Some(learner) = self
            .learner
            .as_mut()
            .filter(|learner| learner.work < self.learning_allowance)
        else {
            return Ok(false);
        };
        let work_before = learner.work;
        let is_lost = learner.examine(board, boxes, player, budget)?;
        *work += learner.work - work_before;
        Ok(is_lost)
    }

    /// Lists the boxes worth moving: those of a PI-corral, or else all that the player can move. All of `regions` must
    /// have been found.
    pub fn list_movable(&mut self, board: &Board, boxes: &CellSet, regions: &Regions, out: &mut Vec<Cell>) {
        out.clear();
        if self.kind == MoveKind::Push
            && let Some(corral_boxes) = self.corrals.boxes_to_push(board, &self.distances, boxes, regions)
        {
            out.extend(corral_boxes);
            return;
        }
        out.extend(boxes.iter().filter(|&cell| {
            let mut reached = sides(regions.reachable_sides(board, cell));
            reached.any(|side| self.distances.allows(board, self.kind, boxes, cell, side))
        }));
    }
}
