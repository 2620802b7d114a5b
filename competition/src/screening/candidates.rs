//! Drawing openings to try: random ones, and changes to those that did well.

use fairply_games::Rng;
use foldhash::HashSet;

use super::merit::Screened;
use crate::opening_search::OpeningPosition;

/// One candidate in this many is random, even when there are good openings to change.
const RANDOM_ONE_IN: usize = 4;
/// After this many draws in a row that give nothing new, there are taken to be no more.
const MAX_REDRAWS: usize = 2000;

/// Openings that reach different, undecided positions.
pub(super) struct Candidates<'a, P> {
    start: &'a P,
    max_plies: usize,
    rng: Rng,
    used: HashSet<u64>,
}

impl<'a, P: OpeningPosition> Candidates<'a, P> {
    pub fn new(start: &'a P, max_plies: u32, seed: u64) -> Self {
        Self {
            start,
            max_plies: max_plies as usize,
            rng: Rng::new(seed),
            used: HashSet::default(),
        }
    }

    /// `count` new openings, or fewer if the game has no more.
    pub fn draw(&mut self, count: usize, parents: &[Screened]) -> Vec<Vec<String>> {
        let mut next = |_| (0..MAX_REDRAWS).find_map(|_| self.try_one(parents));
        (0..count).map_while(&mut next).collect()
    }

    fn try_one(&mut self, parents: &[Screened]) -> Option<Vec<String>> {
        if parents.is_empty() || self.rng.below(RANDOM_ONE_IN) == 0 {
            let plies = 1 + self.rng.below(self.max_plies);
            return self.follow(&[], plies);
        }
        let parent = &parents[self.rng.below(parents.len())].moves;
        // One move always differs. An opening that only continued its parent would often lead to the same games.
        let plies = (parent.len() + self.rng.below(3))
            .saturating_sub(1)
            .clamp(1, self.max_plies);
        let changed = self.rng.below(plies.min(parent.len()));
        let kept = parent.iter().enumerate();
        let kept = Vec::from_iter(kept.map(|(ply, text)| (ply != changed).then_some(text)));
        self.follow(&kept, plies)
            .filter(|moves| moves[changed] != parent[changed])
    }

    /// An opening of `plies` moves, which are those of `wanted` where they are legal, and otherwise random.
    fn follow(&mut self, wanted: &[Option<&String>], plies: usize) -> Option<Vec<String>> {
        let mut position = self.start.clone();
        let mut moves = Vec::new();
        while moves.len() < plies || position.is_mid_step() {
            let kept = wanted.get(moves.len()).copied().flatten();
            let kept = kept.and_then(|text| position.play(text).ok());
            moves.push(kept.or_else(|| position.play_random(&mut self.rng))?);
            if position.is_over() {
                return None;
            }
        }
        self.used.insert(position.key()).then_some(moves)
    }
}
