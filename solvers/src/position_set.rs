//! The positions that a search has met, each held once.

use super::{
    cells::{Cell, CellSet, position_hash},
    hash_index::{HashIndex, NodeId, VacantSlot},
};

/// Positions, each with a `T`. They are compared in full, so two are never mistaken for one.
#[derive(Debug)]
pub(super) struct PositionSet<T> {
    words_per_position: usize,
    words: Vec<u64>,
    nodes: Vec<(Cell, T)>,
    index: HashIndex,
}

impl<T> PositionSet<T> {
    /// An empty set, for positions whose boxes are sets of the size of `boxes`.
    pub fn new(boxes: &CellSet) -> Self {
        Self {
            words_per_position: boxes.words().len(),
            words: Vec::new(),
            nodes: Vec::new(),
            index: HashIndex::new(),
        }
    }

    fn find(&self, boxes: &CellSet, zobrist: u64, player: Cell) -> Result<NodeId, VacantSlot> {
        let is_same = |id| self.player(id) == player && self.boxes(id) == boxes.words();
        self.index.find(position_hash(zobrist, player), is_same)
    }

    /// Finds a position, or adds it with the value from `make`. Says whether it is new.
    pub fn intern(&mut self, boxes: &CellSet, zobrist: u64, player: Cell, make: impl FnOnce() -> T) -> (NodeId, bool) {
        let id = self.nodes.len() as NodeId;
        match self.find(boxes, zobrist, player) {
            Ok(known) => return (known, false),
            Err(vacant) => self.index.insert(vacant, id),
        }
        self.words.extend_from_slice(boxes.words());
        self.nodes.push((player, make()));
        (id, true)
    }

    pub fn boxes(&self, id: NodeId) -> &[u64] {
        &self.words[id as usize * self.words_per_position..][..self.words_per_position]
    }

    pub fn player(&self, id: NodeId) -> Cell {
        self.nodes[id as usize].0
    }

    /// The memory in use. The spare capacity of a vector is never touched, and so takes none.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.nodes[..]) + self.index.bytes()
    }
}

impl<T> std::ops::Index<NodeId> for PositionSet<T> {
    type Output = T;

    fn index(&self, id: NodeId) -> &T {
        &self.nodes[id as usize].1
    }
}

impl<T> std::ops::IndexMut<NodeId> for PositionSet<T> {
    fn index_mut(&mut self, id: NodeId) -> &mut T {
        &mut self.nodes[id as usize].1
    }
}
