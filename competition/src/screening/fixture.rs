//! A game that is asked for, and how it ended.

use smallvec::SmallVec;

/// One game to play.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fixture {
    /// The moves that it starts with.
    pub opening: Vec<String>,
    /// By seat, the index of the bot that has it.
    pub bots: SmallVec<[usize; 2]>,
    /// Decides the seats' seeds.
    pub seed: u64,
}

/// By seat, the places in one game, of which 1 is the best.
pub type Places = SmallVec<[u8; 2]>;
