//! Plain minimax, with no pruning: the reference for every other search.

use fairply_games::Game;

use super::{
    budget::{Budget, LimitReached},
    deepening::Searcher,
};
use crate::{eval::Evaluator, score::Score};

/// Depth-limited minimax, in its negamax form.
#[derive(Debug)]
pub struct Minimax<G: Game> {
    evaluator: Evaluator<G>,
    /// The moves of every position on the current line, one list after another.
    moves: Vec<G::Move>,
    evaluations: u64,
}

impl<G: Game> Minimax<G> {
    /// A search that asks `evaluator` about the positions at its depth limit.
    pub fn new(evaluator: Evaluator<G>) -> Self {
        Self {
            evaluator,
            moves: Vec::new(),
            evaluations: 0,
        }
    }

    fn value(&mut self, position: &G, depth: u32, height: u32, budget: &mut Budget) -> Result<Score, LimitReached> {
        budget.count_node()?;
        if let Some(score) = Score::of_finished(position, height) {
            return Ok(score);
        }
        if depth == 0 {
            self.evaluations += 1;
            return Ok(self.evaluator.score(position));
        }
        let first = self.moves.len();
        position.append_legal_moves(&mut self.moves);
        let mut best = -Score::INFINITE;
        for index in first..self.moves.len() {
            let mut child = position.clone();
            child.play_unchecked(self.moves[index]);
            best = best.max(-self.value(&child, depth - 1, height + 1, budget)?);
        }
        self.moves.truncate(first);
        Ok(best)
    }
}

impl<G: Game> Searcher<G> for Minimax<G> {
    /// Order saves nothing here, but it lets an iteration that the clock cuts short improve on the last.
    fn orders_moves(&self) -> bool {
        true
    }

    fn score(&mut self, child: &G, depth: u32, _floor: Score, budget: &mut Budget) -> Result<Score, LimitReached> {
        self.moves.clear();
        Ok(-self.value(child, depth, 1, budget)?)
    }

    fn evaluations(&self) -> u64 {
        self.evaluations
    }
}
