//! Iterative deepening and the choice at the root, which minimax and alpha-beta share.

use fairply_games::{Game, Rng};

use super::{
    budget::{Budget, LimitReached},
    decision::Decision,
};
use crate::score::Score;

/// The deepest search.
pub const MAX_DEPTH: u32 = 250;

/// A depth-limited search below the root.
pub trait Searcher<G: Game> {
    /// Whether the best move of one iteration should be tried first in the next.
    fn orders_moves(&self) -> bool;

    /// Called before each iteration.
    fn prepare(&mut self, _depth: u32, _meter: &Budget) {}

    /// The root's score for moving to `child` and looking `depth` plies further. If that is `floor` or less, any
    /// score from there up to `floor` will do.
    fn score(&mut self, child: &G, depth: u32, floor: Score, budget: &mut Budget) -> Result<Score, LimitReached>;

    /// How often the search has had to rely on an evaluation. An iteration that never does has solved the position.
    fn evaluations(&self) -> u64;
}

/// One finished depth of iterative deepening.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Iteration<M> {
    /// The best move.
    pub mv: M,
    /// Its score.
    pub score: Score,
    /// 1, 0 or -1, if this iteration proves it.
    pub value: Option<i32>,
    /// The plies looked ahead.
    pub depth: u32,
    /// The nodes of this iteration alone, the root included.
    pub nodes: u64,
}

/// A root move. Of two with equal scores, the one with the lower `tie_break` is chosen.
#[derive(Clone, Copy)]
struct Candidate<M> {
    mv: M,
    tie_break: usize,
}

/// The best candidate of an iteration so far.
#[derive(Clone, Copy)]
struct BestMove {
    index: usize,
    score: Score,
}

/// Searches the unfinished `root` one ply deeper at a time, until the budget stops it, `on_iteration` returns false or
/// the depth is `max_depth`. Of equally good moves, each is equally likely to be chosen, and which one depends
/// only on `rng`.
pub fn deepen<G: Game>(
    searcher: &mut impl Searcher<G>,
    root: &G,
    max_depth: u32,
    budget: &mut Budget,
    rng: &mut Rng,
    mut on_iteration: impl FnMut(&Iteration<G::Move>) -> bool,
) -> Decision<G::Move> {
    let mut moves = root.legal_moves();
    rng.shuffle(&mut moves);
    let mut candidates: Vec<_> = moves
        .into_iter()
        .enumerate()
        .map(|(tie_break, mv)| Candidate { mv, tie_break })
        .collect();
    let mut decision = Decision::unsearched(candidates[0].mv);
    for depth in 1..=max_depth.min(root.plies_left()) {
        searcher.prepare(depth, budget);
        let nodes_before = budget.nodes();
        let evaluations_before = searcher.evaluations();
        let mut best = BestMove {
            index: 0,
            score: -Score::INFINITE,
        };
        let finished = search_root(searcher, root, &candidates, depth, budget, &mut best).is_ok();
        let BestMove { index, score } = best;
        // An unfinished iteration can change the move only if it began by searching the move that it would replace.
        if finished || candidates[0].mv == decision.mv {
            decision.mv = candidates[index].mv;
        }
        if !finished {
            break;
        }
        if searcher.orders_moves() {
            candidates[..=index].rotate_right(1);
        }
        let proven = score.plies_to_end().is_some() || searcher.evaluations() == evaluations_before;
        let value = proven.then(|| score.sign());
        decision = Decision {
            value,
            score: Some(score.points()),
            depth,
            ..decision
        };
        let iteration = Iteration {
            mv: decision.mv,
            score,
            value,
            depth,
            nodes: budget.nodes() - nodes_before,
        };
        if !on_iteration(&iteration) {
            break;
        }
    }
    Decision {
        nodes: budget.nodes(),
        ..decision
    }
}

/// Searches every candidate, and keeps `best` up to date in case the budget stops it.
fn search_root<G: Game>(
    searcher: &mut impl Searcher<G>,
    root: &G,
    candidates: &[Candidate<G::Move>],
    depth: u32,
    budget: &mut Budget,
    best: &mut BestMove,
) -> Result<(), LimitReached> {
    budget.count_node()?;
    for (index, candidate) in candidates.iter().enumerate() {
        // A move that would win the tie only has to equal the best.
        let floor = if candidate.tie_break < candidates[best.index].tie_break {
            best.score.plus(-1)
        } else {
            best.score
        };
        let mut child = root.clone();
        child.play_unchecked(candidate.mv);
        let score = searcher.score(&child, depth - 1, floor, budget)?;
        if score > floor {
            *best = BestMove { index, score };
        }
    }
    Ok(())
}
