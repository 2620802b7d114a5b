//! What a search may spend.

use std::time::Instant;

/// The limit that ended a search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exhausted {
    Clock,
    Memory,
}

/// The limits of one search, and its count of expanded positions.
pub(super) struct Budget {
    deadline: Option<Instant>,
    pub memory: usize,
    /// Bytes in tables that last for the whole search.
    reserved: usize,
    pub expanded: u64,
}

impl Budget {
    pub fn new(deadline: Option<Instant>, memory: usize) -> Self {
        Self { deadline, memory, reserved: 0, expanded: 0 }
    }

    pub fn check_clock(&self) -> Result<(), Exhausted> {
        let late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if late { Err(Exhausted::Clock) } else { Ok(()) }
    }

    /// Checks both limits, for a search that holds `bytes` besides what it has reserved.
    pub fn check(&self, bytes: usize) -> Result<(), Exhausted> {
        if self.reserved + bytes > self.memory { Err(Exhausted::Memory) } else { self.check_clock() }
    }

    /// Sets `bytes` aside for a table that is about to be built.
    pub fn reserve(&mut self, bytes: usize) -> Result<(), Exhausted> {
        self.reserved += bytes;
        self.check(0)
    }

    /// Sets `bytes` aside for a table that the search can do without, if they are a small part of what is left.
    pub fn afford(&mut self, bytes: usize) -> bool {
        let affordable = bytes <= self.memory.saturating_sub(self.reserved) / 8;
        self.reserved += if affordable { bytes } else { 0 };
        affordable
    }
}
