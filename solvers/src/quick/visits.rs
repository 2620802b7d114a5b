//! What one feature-space search remembers of the positions that it has expanded.

use crate::{cells::Cell, hash_index::NodeId};

const FILTER_WORDS: usize = 16;

/// A set of macro moves, by the two ends of each. It may seem to hold a move that was never added (a Bloom filter).
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct MoveFilter([u64; FILTER_WORDS]);

impl MoveFilter {
    #[inline]
    pub fn insert(&mut self, from: Cell, to: Cell) {
        let (word, bit) = Self::place(from, to);
        self.0[word] |= bit;
    }

    #[inline]
    pub fn contains(&self, from: Cell, to: Cell) -> bool {
        let (word, bit) = Self::place(from, to);
        self.0[word] & bit != 0
    }

    #[inline]
    fn place(from: Cell, to: Cell) -> (usize, u64) {
        let hash = usize::from(from) * 0x9e37 + usize::from(to) * 0x3d5;
        (hash / 64 % FILTER_WORDS, 1 << (hash % 64))
    }
}

/// A position, and how the search came to it.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Visit {
    /// The position before. A first position is its own.
    pub parent: NodeId,
    /// The two ends of the last move, or `WALL` in a first position.
    pub from: Cell,
    pub to: Cell,
    /// The cost of the moves on the way here.
    pub weight: u32,
    /// The most boxes packed on the way here.
    pub most_packed: u16,
    /// The position's own moves, once they have been listed.
    pub moves: MoveFilter,
}

/// The visits of one search, by node.
#[derive(Debug, Default)]
pub(super) struct Visits {
    indices: Vec<Option<u32>>,
    visits: Vec<Visit>,
}

impl Visits {
    pub fn contains(&self, node: NodeId) -> bool {
        self.indices.get(node as usize).is_some_and(Option::is_some)
    }

    pub fn insert(&mut self, node: NodeId, visit: Visit) {
        self.indices.resize(self.indices.len().max(node as usize + 1), None);
        self.indices[node as usize] = Some(self.visits.len() as u32);
        self.visits.push(visit);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.indices[..]) + size_of_val(&self.visits[..])
    }

    fn place(&self, node: NodeId) -> usize {
        self.indices[node as usize].expect("the search has been there") as usize
    }
}

impl std::ops::Index<NodeId> for Visits {
    type Output = Visit;

    fn index(&self, node: NodeId) -> &Visit {
        &self.visits[self.place(node)]
    }
}

impl std::ops::IndexMut<NodeId> for Visits {
    fn index_mut(&mut self, node: NodeId) -> &mut Visit {
        let place = self.place(node);
        &mut self.visits[place]
    }
}
