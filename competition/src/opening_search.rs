//! Finding openings in any game that lists its moves: by random walks, and by trying every move.

use fairply_games::{AnyGame, Rng};
use foldhash::HashSet;

/// The most positions, at all depths, that a [`PositionSearch`] looks at.
const MAX_SEARCHED_POSITIONS: usize = 200_000;

/// What openings need of a position.
pub(crate) trait OpeningPosition: Clone {
    fn is_over(&self) -> bool;

    /// Whether some seats of a simultaneous step have moved and others have not. No opening stops there.
    fn is_mid_step(&self) -> bool;

    /// The same for two orders of moves that reach one position.
    fn key(&self) -> u64;

    fn legal(&self) -> Vec<String>;

    /// Plays a move and gives its canonical form, or says why it is illegal.
    fn play(&mut self, text: &str) -> Result<String, String>;

    /// Plays a random legal move and gives it, unless there is none.
    fn play_random(&mut self, rng: &mut Rng) -> Option<String>;
}

impl OpeningPosition for Box<dyn AnyGame> {
    fn is_over(&self) -> bool {
        (**self).is_over()
    }

    fn is_mid_step(&self) -> bool {
        false
    }

    fn key(&self) -> u64 {
        (**self).key()
    }

    fn legal(&self) -> Vec<String> {
        (**self).legal()
    }

    fn play(&mut self, text: &str) -> Result<String, String> {
        let mut canonical = String::new();
        let played = self.try_play_canonical(text, &mut canonical);
        played.map(|()| canonical).map_err(|why| why.to_string())
    }

    fn play_random(&mut self, rng: &mut Rng) -> Option<String> {
        (**self).play_random(rng)
    }
}

/// Plays `plies` random moves and the rest of their last step, or fewer if the game ends.
pub(crate) fn walk(position: &mut impl OpeningPosition, plies: u32, seed: u64) -> Vec<String> {
    let mut rng = Rng::new(seed);
    let mut moves = Vec::new();
    while (moves.len() < plies as usize || position.is_mid_step())
        && let Some(text) = position.play_random(&mut rng)
    {
        moves.push(text);
    }
    moves
}

/// The longest length, up to `plies`, at which random moves leave the game undecided often enough to draw from.
pub(crate) fn playable_length(start: &impl OpeningPosition, plies: u32) -> u32 {
    const WALKS: u64 = 2000;
    let survived = |seed| {
        let mut rng = Rng::new(seed);
        let mut position = start.clone();
        let mut played = 0;
        let mut undecided = 0;
        while undecided < plies && position.play_random(&mut rng).is_some() && !position.is_over() {
            played += 1;
            if !position.is_mid_step() {
                undecided = played;
            }
        }
        undecided.min(plies)
    };
    let mut longest = [0; WALKS as usize / 100];
    for seed in 0..WALKS {
        if longest[0] == plies {
            break;
        }
        longest[0] = longest[0].max(survived(seed));
        longest.sort_unstable();
    }
    longest[0]
}

/// A search for the distinct undecided positions at one depth.
pub(crate) struct PositionSearch {
    /// The moves to each.
    pub found: Vec<Vec<String>>,
    /// Whether these are all of them.
    pub complete: bool,
    wanted: usize,
    seen: HashSet<(u32, u64)>,
    line: Vec<String>,
}

impl PositionSearch {
    /// Looks for up to `wanted` positions after `plies` moves whose keys are not `known`.
    pub fn of(start: &impl OpeningPosition, plies: u32, known: &HashSet<u64>, wanted: usize) -> Self {
        let mut search = Self {
            found: Vec::new(),
            complete: true,
            wanted,
            seen: HashSet::default(),
            line: Vec::new(),
        };
        search.visit(start, plies, known);
        search
    }

    fn visit(&mut self, position: &impl OpeningPosition, plies_left: u32, known: &HashSet<u64>) {
        let key = position.key();
        if position.is_over() || !self.seen.insert((plies_left, key)) {
            return;
        }
        if plies_left == 0 && !position.is_mid_step() {
            self.found.extend((!known.contains(&key)).then(|| self.line.clone()));
            return;
        }
        for text in position.legal() {
            if self.found.len() >= self.wanted || self.seen.len() >= MAX_SEARCHED_POSITIONS {
                self.complete = false;
                return;
            }
            let mut next = position.clone();
            if next.play(&text).is_ok() {
                self.line.push(text);
                self.visit(&next, plies_left.saturating_sub(1), known);
                self.line.pop();
            }
        }
    }
}
