//! The positions that a search has met, each held once.

use super::cells::{Cell, CellSet, position_hash};

/// A position's place in a [`Store`].
pub(super) type NodeId = u32;

/// The index grows a shard at a time, so that no pause is long enough to overrun a clock.
const SHARDS: usize = 64;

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
            if slot.node == 0 || slot.hash == hash && matches(slot.node - 1) {
                return index;
            }
            index = (index + 1) & mask;
        }
    }

    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.node != 0) {
            let index = self.probe(slot.hash, |_| false);
            self.slots[index] = slot;
        }
    }
}

/// Positions, each with a `T`. They are compared in full, so two are never mistaken for one.
#[derive(Debug)]
pub(super) struct Store<T> {
    words_each: usize,
    words: Vec<u64>,
    nodes: Vec<(Cell, T)>,
    shards: Vec<Shard>,
    slots: usize,
}

impl<T> Store<T> {
    /// A store for sets of the size of `boxes`.
    pub fn new(boxes: &CellSet) -> Self {
        let shards = vec![Shard { slots: vec![Slot::default(); 8], used: 0 }; SHARDS];
        Self { words_each: boxes.words().len(), words: Vec::new(), nodes: Vec::new(), shards, slots: 8 * SHARDS }
    }

    /// The shard and slot where a position is or would go, and the hash that the slot holds.
    fn locate(&self, boxes: &CellSet, zobrist: u64, player: Cell) -> (usize, usize, u32) {
        let hash = position_hash(zobrist, player);
        let (shard, hash) = ((hash >> 32) as usize % SHARDS, hash as u32);
        let index = self.shards[shard].probe(hash, |id| self.player(id) == player && self.boxes(id) == boxes.words());
        (shard, index, hash)
    }

    pub fn find(&self, boxes: &CellSet, zobrist: u64, player: Cell) -> Option<NodeId> {
        let (shard, index, _) = self.locate(boxes, zobrist, player);
        self.shards[shard].slots[index].node.checked_sub(1)
    }

    /// Finds a position, or adds it with the value from `make`. Says whether it is new.
    pub fn intern(&mut self, boxes: &CellSet, zobrist: u64, player: Cell, make: impl FnOnce() -> T) -> (NodeId, bool) {
        let (shard, index, hash) = self.locate(boxes, zobrist, player);
        let shard = &mut self.shards[shard];
        if let Some(id) = shard.slots[index].node.checked_sub(1) {
            return (id, false);
        }
        self.words.extend_from_slice(boxes.words());
        self.nodes.push((player, make()));
        shard.slots[index] = Slot { hash, node: self.nodes.len() as u32 };
        shard.used += 1;
        if 2 * shard.used > shard.slots.len() {
            self.slots += shard.slots.len();
            shard.grow();
        }
        (self.nodes.len() as NodeId - 1, true)
    }

    pub fn boxes(&self, id: NodeId) -> &[u64] {
        &self.words[id as usize * self.words_each..][..self.words_each]
    }

    pub fn player(&self, id: NodeId) -> Cell {
        self.nodes[id as usize].0
    }

    /// The memory in use, with the holes that the index leaves as it grows. The spare capacity of a vector is never
    /// touched, and so takes none.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.nodes[..]) + self.slots * size_of::<Slot>() * 5 / 4
    }
}

impl<T> std::ops::Index<NodeId> for Store<T> {
    type Output = T;

    fn index(&self, id: NodeId) -> &T {
        &self.nodes[id as usize].1
    }
}

impl<T> std::ops::IndexMut<NodeId> for Store<T> {
    fn index_mut(&mut self, id: NodeId) -> &mut T {
        &mut self.nodes[id as usize].1
    }
}
