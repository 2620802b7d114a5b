//! A hash index of positions that are kept elsewhere.

/// A position's place among those of its search.
pub(super) type NodeId = u32;

/// The index grows a shard at a time, so that no pause is long enough to overrun a clock.
const SHARDS: usize = 64;
const INITIAL_SLOTS_PER_SHARD: usize = 8;

#[derive(Debug, Clone, Copy, Default)]
struct Slot {
    hash: u32,
    /// One more than the node's id, and 0 in an empty slot.
    node: u32,
}

/// An open-addressed table that is at most half full.
#[derive(Debug, Clone)]
struct Shard {
    slots: Vec<Slot>,
    used: usize,
}

impl Shard {
    /// The first slot for `hash` that is empty or `matches`.
    fn probe(&self, hash: u32, matches: impl Fn(NodeId) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut index = hash as usize & mask;
        loop {
            let slot = self.slots[index];
            if slot.node == 0 || (slot.hash == hash && matches(slot.node - 1)) {
                return index;
            }
            index = (index + 1) & mask;
        }
    }

    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        let old = std::mem::replace(&mut self.slots, larger);
        for slot in old.into_iter().filter(|slot| slot.node != 0) {
            let index = self.probe(slot.hash, |_| false);
            self.slots[index] = slot;
        }
    }
}

/// Where a node that was not found would go. It is good until the next insertion.
#[derive(Debug)]
pub(super) struct VacantSlot {
    shard: usize,
    slot: usize,
    hash: u32,
}

#[derive(Debug)]
pub(super) struct HashIndex {
    shards: Vec<Shard>,
    slots: usize,
}

impl HashIndex {
    pub fn new() -> Self {
        let empty = Shard {
            slots: vec![Slot::default(); INITIAL_SLOTS_PER_SHARD],
            used: 0,
        };
        Self {
            shards: vec![empty; SHARDS],
            slots: INITIAL_SLOTS_PER_SHARD * SHARDS,
        }
    }

    /// The node with this `hash` that `matches`.
    pub fn find(&self, hash: u64, matches: impl Fn(NodeId) -> bool) -> Result<NodeId, VacantSlot> {
        let shard = (hash >> 32) as usize % SHARDS;
        let hash = hash as u32;
        let slot = self.shards[shard].probe(hash, matches);
        self.shards[shard].slots[slot]
            .node
            .checked_sub(1)
            .ok_or(VacantSlot { shard, slot, hash })
    }

    pub fn insert(&mut self, VacantSlot { shard, slot, hash }: VacantSlot, node: NodeId) {
        let shard = &mut self.shards[shard];
        shard.slots[slot] = Slot { hash, node: node + 1 };
        shard.used += 1;
        if 2 * shard.used > shard.slots.len() {
            self.slots += shard.slots.len();
            shard.grow();
        }
    }

    /// The memory in use, with the holes that the shards leave as they grow.
    pub fn bytes(&self) -> usize {
        self.slots * size_of::<Slot>() * 5 / 4
    }
}
