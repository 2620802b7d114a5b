//! Keeping the best few of a position's moves, of which there may be many thousands.

use super::{
    features::{ADVISORS, PACKING_ADVISOR},
    graph::Move,
};
use crate::cells::bits;

/// A move with its cost, and the rank of the position that it leads to. The least is the best.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RankedMove {
    pub cost: i32,
    pub rank: u64,
    pub mv: Move,
}

/// The best moves of those offered since the last reset, overall and for each advisor.
#[derive(Debug, Default)]
pub(super) struct BestMoves {
    wanted: usize,
    moves: Vec<RankedMove>,
    /// No move that costs more than this can be among those wanted.
    cutoff: i32,
    by_advisor: [Option<RankedMove>; ADVISORS],
}

impl BestMoves {
    /// Starts on another position, of whose moves the best `wanted` are needed.
    pub fn reset(&mut self, wanted: usize) {
        self.wanted = wanted;
        self.moves.clear();
        self.cutoff = i32::MAX;
        self.by_advisor = [None; ADVISORS];
    }

    /// `advisors` is a mask of those that favour the move.
    #[inline]
    pub fn offer(&mut self, candidate: RankedMove, advisors: u8) {
        for advisor in bits(advisors.into()) {
            if self.by_advisor[advisor].is_none_or(|best| candidate < best) {
                self.by_advisor[advisor] = Some(candidate);
            }
        }
        if candidate.cost <= self.cutoff {
            self.moves.push(candidate);
        }
    }

    /// Drops the moves that cannot be among those wanted, once there are enough to make that worth the time.
    pub fn prune(&mut self) {
        if self.moves.len() > 3 * self.wanted {
            self.truncate();
            self.cutoff = self.moves.iter().map(|ranked| ranked.cost).max().unwrap_or(0);
        }
    }

    pub fn has_packing_move(&self) -> bool {
        self.by_advisor[PACKING_ADVISOR].is_some()
    }

    /// Each move that some advisor likes best, once.
    pub fn advised(&self) -> impl Iterator<Item = RankedMove> {
        (0..ADVISORS)
            .filter(|&index| !self.by_advisor[..index].contains(&self.by_advisor[index]))
            .filter_map(|index| self.by_advisor[index])
    }

    /// The wanted moves, best first, and the next best if there is one.
    pub fn sorted(&mut self) -> (&[RankedMove], Option<RankedMove>) {
        self.truncate();
        self.moves.sort_unstable();
        let count = self.wanted.min(self.moves.len());
        (&self.moves[..count], self.moves.get(count).copied())
    }

    pub fn bytes(&self) -> usize {
        self.moves.capacity() * size_of::<RankedMove>()
    }

    /// Keeps the wanted moves and the next best, in no order.
    fn truncate(&mut self) {
        let count = self.wanted + 1;
        if self.moves.len() > count {
            self.moves.select_nth_unstable(count);
            self.moves.truncate(count);
        }
    }
}
