//! Plain minimax, with no pruning: the reference for every other search.

use fairply_games::Game;

use super::{Meter, Score, Searcher, meter::Stopped};
use crate::eval::Judge;

/// Depth-limited minimax, in its negamax form.
#[derive(Debug)]
pub struct Minimax<G: Game> {
    judge: Judge,
    /// The moves of every position on the current line, one list after another.
    moves: Vec<G::Move>,
    guesses: u64,
}

impl<G: Game> Minimax<G> {
    /// A search that asks `judge` about the positions at its depth limit.
    pub fn new(judge: Judge) -> Self {
        Self { judge, moves: Vec::new(), guesses: 0 }
    }

    fn value(&mut self, position: &G, depth: u32, height: u32, meter: &mut Meter) -> Result<Score, Stopped> {
        meter.visit()?;
        if let Some(score) = Score::of_finished(position, height) {
            return Ok(score);
        }
        if depth == 0 {
            self.guesses += 1;
            return Ok(self.judge.score(position));
        }
        let first = self.moves.len();
        position.append_legal_moves(&mut self.moves);
        let mut best = -Score::INFINITE;
        for index in first..self.moves.len() {
            let mut child = position.clone();
            child.play_unchecked(self.moves[index]);
            best = best.max(-self.value(&child, depth - 1, height + 1, meter)?);
        }
        self.moves.truncate(first);
        Ok(best)
    }
}

impl<G: Game> Searcher<G> for Minimax<G> {
    /// Order saves nothing here, but it lets a pass that the clock cuts short improve on the last.
    fn orders_moves(&self) -> bool {
        true
    }

    fn score(&mut self, child: &G, depth: u32, _floor: Score, meter: &mut Meter) -> Result<Score, Stopped> {
        self.moves.clear();
        Ok(-self.value(child, depth, 1, meter)?)
    }

    fn guesses(&self) -> u64 {
        self.guesses
    }
}
