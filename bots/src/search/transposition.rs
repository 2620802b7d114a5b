//! The transposition table.

use crate::score::Score;

const MIN_ENTRIES: usize = 1 << 8;
/// 16 MiB.
const MAX_ENTRIES: usize = 1 << 20;

/// How a stored score relates to the true one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Bound {
    #[default]
    Exact,
    AtLeast,
    AtMost,
}

/// What one search of a position found.
#[derive(Debug, Clone, Copy, Default)]
pub struct Entry {
    /// Counted from this position, not from the root.
    pub score: Score,
    /// The best move's index among the legal moves.
    pub best: u16,
    /// At least 1 in a used slot.
    pub depth: u8,
    pub bound: Bound,
}

#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    /// The position's key, with its lowest bit replaced by whether the score is free of evaluations.
    tag: u64,
    entry: Entry,
}

impl Slot {
    /// Compares all but the lowest bit.
    #[inline]
    fn has_key(&self, key: u64) -> bool {
        self.tag ^ key <= 1
    }
}

/// A cache of searched positions that starts empty and grows with use, as hundreds of games may each have one.
/// Each bucket has a slot for the deepest search and one for the latest.
#[derive(Debug, Default)]
pub struct TranspositionTable {
    buckets: Vec<[Slot; 2]>,
    /// Since the current move's search began.
    stores: usize,
}

impl TranspositionTable {
    /// Starts counting the stores of another move.
    pub fn next_move(&mut self) {
        self.stores = 0;
    }

    /// Makes room for an iteration that is a few times larger than all before it. This takes time in proportion to the
    /// work already done on this move.
    pub fn grow(&mut self) {
        let buckets = (2 * self.stores).next_power_of_two().clamp(MIN_ENTRIES, MAX_ENTRIES) / 2;
        if buckets > self.buckets.len() {
            let old = std::mem::replace(&mut self.buckets, vec![Default::default(); buckets]);
            for slot in old.into_iter().flatten().filter(|slot| slot.entry.depth > 0) {
                self.put(slot);
            }
        }
    }

    /// The entry for `key`, and whether its score is free of evaluations.
    #[inline]
    pub fn get(&self, key: u64) -> Option<(Entry, bool)> {
        let bucket = self.buckets.get(self.index(key))?;
        let slot = bucket.iter().find(|slot| slot.has_key(key) && slot.entry.depth > 0)?;
        Some((slot.entry, slot.tag & 1 == 1))
    }

    #[inline]
    pub fn store(&mut self, key: u64, entry: Entry, solved: bool) {
        self.stores += 1;
        self.put(Slot {
            tag: key & !1 | u64::from(solved),
            entry,
        });
    }

    #[inline]
    fn put(&mut self, slot: Slot) {
        let index = self.index(slot.tag);
        let Some([deepest, latest]) = self.buckets.get_mut(index) else {
            return;
        };
        if deepest.has_key(slot.tag) {
            *deepest = slot;
        } else if slot.entry.depth >= deepest.entry.depth {
            *latest = std::mem::replace(deepest, slot);
        } else {
            *latest = slot;
        }
    }

    #[inline]
    fn index(&self, key: u64) -> usize {
        (key >> 32) as usize & self.buckets.len().wrapping_sub(1)
    }
}
