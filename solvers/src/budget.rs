//! The limits of time and memory on a search.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

/// The limit that ended a search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum LimitReached {
    Clock,
    Memory,
}

/// The limits of one search, and its count of expanded positions.
pub(super) struct Budget {
    deadline: Option<Instant>,
    /// Ends the time early, for this budget and all its parts.
    is_stopped: Arc<AtomicBool>,
    pub memory: usize,
    /// Bytes in tables that last for the whole search.
    reserved: usize,
    pub expanded: u64,
}

impl Budget {
    pub fn new(deadline: Option<Instant>, memory: usize) -> Self {
        Self {
            deadline,
            is_stopped: Arc::default(),
            memory,
            reserved: 0,
            expanded: 0,
        }
    }

    /// The memory that is not reserved.
    pub fn free(&self) -> usize {
        self.memory.saturating_sub(self.reserved)
    }

    /// A budget with the same clock, and one of `parts` equal parts of the memory that is left.
    pub fn part(&self, parts: usize) -> Self {
        Self {
            is_stopped: Arc::clone(&self.is_stopped),
            ..Self::new(self.deadline, self.free() / parts)
        }
    }

    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
    }

    pub fn check_clock(&self) -> Result<(), LimitReached> {
        let late =
            self.is_stopped.load(Ordering::Relaxed) || self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if late { Err(LimitReached::Clock) } else { Ok(()) }
    }

    /// Checks both limits, for a search that holds `bytes` besides what it has reserved.
    pub fn check(&self, bytes: usize) -> Result<(), LimitReached> {
        if self.reserved + bytes > self.memory {
            Err(LimitReached::Memory)
        } else {
            self.check_clock()
        }
    }

    /// Sets `bytes` aside for a table that is about to be built.
    pub fn reserve(&mut self, bytes: usize) -> Result<(), LimitReached> {
        self.reserved += bytes;
        self.check(0)
    }

    /// Sets `bytes` aside for a table that the search can do without, if they are a small part of what is left.
    pub fn try_reserve(&mut self, bytes: usize) -> bool {
        let affordable = bytes <= self.free() / 8;
        if affordable {
            self.reserved += bytes;
        }
        affordable
    }
}
