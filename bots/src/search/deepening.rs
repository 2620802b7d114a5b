//! Iterative deepening and the choice at the root, which minimax and alpha-beta share.

use fairply_games::{Game, Rng};

use super::{Decision, Meter, Score, meter::Stopped};

/// The deepest search.
pub const MAX_DEPTH: u32 = 250;

/// A depth-limited search below the root.
pub trait Searcher<G: Game> {
    /// Whether the best move of one pass should be tried first in the next.
    fn orders_moves(&self) -> bool;

    /// Called before each pass.
    fn prepare(&mut self, _root: &G, _depth: u32, _meter: &Meter) {}

    /// The root's score for moving to `child` and looking `depth` plies further. If that is `floor` or less, any
    /// score from there up to `floor` will do.
    fn score(&mut self, child: &G, depth: u32, floor: Score, meter: &mut Meter) -> Result<Score, Stopped>;

    /// How often the search has had to rely on an evaluation. A pass that never does has solved the position.
    fn guesses(&self) -> u64;
}

/// One finished pass of iterative deepening.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pass<M> {
    /// The best move.
    pub mv: M,
    /// Its score.
    pub score: Score,
    /// 1, 0 or -1, if this pass proves it.
    pub value: Option<i32>,
    /// The plies looked ahead.
    pub depth: u32,
    /// The nodes of this pass alone, the root included.
    pub nodes: u64,
}

/// A root move with its place in the draw that breaks ties.
#[derive(Clone, Copy)]
struct Candidate<M> {
    mv: M,
    lot: usize,
}

/// Searches the unfinished `root` one ply deeper at a time, until the meter stops it, `on_pass` returns false or
/// the depth is `most_depth`. Of equally good moves, each is equally likely to be chosen, and which one depends
/// only on `rng`.
pub fn deepen<G: Game>(
    searcher: &mut impl Searcher<G>,
    root: &G,
    most_depth: u32,
    meter: &mut Meter,
    rng: &mut Rng,
    mut on_pass: impl FnMut(&Pass<G::Move>) -> bool,
) -> Decision<G::Move> {
    let mut moves = root.legal_moves();
    rng.shuffle(&mut moves);
    let mut candidates: Vec<_> = moves.into_iter().enumerate().map(|(lot, mv)| Candidate { mv, lot }).collect();
    let mut decision = Decision::unsearched(candidates[0].mv);
    for depth in 1..=most_depth.min(root.plies_left()) {
        searcher.prepare(root, depth, meter);
        let (nodes_before, guesses_before) = (meter.nodes(), searcher.guesses());
        let mut best = (0, -Score::INFINITE);
        let finished = search_root(searcher, root, &candidates, depth, meter, &mut best).is_ok();
        let (index, score) = best;
        // An unfinished pass has news only if it began with the move that it would replace.
        if finished || candidates[0].mv == decision.mv {
            decision.mv = candidates[index].mv;
        }
        if !finished {
            break;
        }
        if searcher.orders_moves() {
            candidates[..=index].rotate_right(1);
        }
        let proven = score.plies_to_end().is_some() || searcher.guesses() == guesses_before;
        let value = proven.then(|| score.sign());
        decision = Decision { value, score: Some(score.points()), depth, ..decision };
        if !on_pass(&Pass { mv: decision.mv, score, value, depth, nodes: meter.nodes() - nodes_before }) {
            break;
        }
    }
    Decision { nodes: meter.nodes(), ..decision }
}

/// Keeps `best` at the index and the score of the best candidate so far.
fn search_root<G: Game>(
    searcher: &mut impl Searcher<G>,
    root: &G,
    candidates: &[Candidate<G::Move>],
    depth: u32,
    meter: &mut Meter,
    best: &mut (usize, Score),
) -> Result<(), Stopped> {
    meter.visit()?;
    for (index, candidate) in candidates.iter().enumerate() {
        // A move that is earlier in the draw only has to equal the best.
        let floor = if candidate.lot < candidates[best.0].lot { best.1.plus(-1) } else { best.1 };
        let mut child = root.clone();
        child.play_unchecked(candidate.mv);
        let score = searcher.score(&child, depth - 1, floor, meter)?;
        if score > floor {
            *best = (index, score);
        }
    }
    Ok(())
}
