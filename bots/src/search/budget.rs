//! Counting a search's work, and stopping it in time.

use std::time::Instant;

/// Units of work between two readings of the clock: some tens of microseconds.
const WORK_BETWEEN_READINGS: usize = 2048;

/// The search has reached a limit.
#[derive(Debug, Clone, Copy)]
pub struct LimitReached;

/// The limits of one search, and how much of them it has used.
#[derive(Debug, Clone)]
pub struct Budget {
    deadline: Option<Instant>,
    max_nodes: u64,
    nodes: u64,
    work: usize,
    timed_out: bool,
}

impl Budget {
    /// A budget that stops at `deadline` or after `max_nodes`, whichever comes first.
    pub fn new(deadline: Option<Instant>, max_nodes: Option<u64>) -> Self {
        Self {
            deadline,
            max_nodes: max_nodes.unwrap_or(u64::MAX),
            nodes: 0,
            work: 0,
            timed_out: false,
        }
    }

    /// The nodes so far.
    pub fn nodes(&self) -> u64 {
        self.nodes
    }

    /// Whether the deadline stopped the search.
    pub fn timed_out(&self) -> bool {
        self.timed_out
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Counts a node.
    #[inline]
    pub(crate) fn count_node(&mut self) -> Result<(), LimitReached> {
        if self.nodes == self.max_nodes {
            return Err(LimitReached);
        }
        self.nodes += 1;
        self.count_work(1)
    }

    /// Counts work that is not a node. Listing moves counts, as one position of Nim can have 10,000.
    #[inline]
    pub(super) fn count_work(&mut self, units: usize) -> Result<(), LimitReached> {
        self.work += units;
        if self.work < WORK_BETWEEN_READINGS {
            Ok(())
        } else {
            self.read_clock()
        }
    }

    /// Fails once the deadline has passed.
    #[cold]
    pub(crate) fn read_clock(&mut self) -> Result<(), LimitReached> {
        self.work = 0;
        self.timed_out = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if self.timed_out { Err(LimitReached) } else { Ok(()) }
    }
}
