//! Which of the two ways of fitting a pool gets.

/// Up to this many bots, a pool is always fitted exactly.
const EXACT_UP_TO: usize = 1000;

/// How a pool's equations are solved. Both ways give the same ratings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// With dense matrices. The time grows with the cube of the number of bots, and the memory with its square.
    Exact,
    /// With sparse ones, and intervals that are approximate. Both grow with the number of pairings.
    Sparse,
}

impl Method {
    /// The method for `bots` of which this many twos have met. Where each has met very many, the exact one is faster.
    pub fn for_pool(bots: usize, pairings: usize) -> Self {
        if bots <= EXACT_UP_TO + 8 * pairings / bots.max(1) {
            Self::Exact
        } else {
            Self::Sparse
        }
    }
}
