//! Alpha-beta with a transposition table and move ordering.
//!
//! Nothing is pruned or extended on a guess, so at a fixed depth the score is exactly minimax's.

use std::time::Instant;

use fairply_games::{Game, notation::Notation};

use super::{
    budget::{Budget, LimitReached},
    deepening::{MAX_DEPTH, Searcher},
    transposition::{Bound, Entry, TranspositionTable},
};
use crate::{eval::Evaluator, score::Score};

/// Nearer to the leaves than this, searching a position again is cheaper than looking it up.
const TABLE_FROM_DEPTH: u32 = 2;
/// From this depth it pays to order moves by evaluating where each leads.
const PREVIEW_FROM_DEPTH: u32 = 3;
const HISTORY_BITS: u32 = 9;

/// The parts of [`AlphaBeta`] that can be turned off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct AlphaBetaOptions {
    /// Remember positions.
    pub table: bool,
    /// Try likely moves first, and search the others with a null window.
    pub ordering: bool,
    /// Take a deeper search's score for a position. That plays better, but the result is no longer minimax's.
    pub reuse_deeper_scores: bool,
}

/// A move with its index among the legal moves.
#[derive(Debug, Clone, Copy)]
struct ListedMove<M> {
    priority: i32,
    legal_index: u16,
    mv: M,
}

/// The search of one seat in one game. It remembers what it found from one move to the next.
#[derive(Debug)]
pub struct AlphaBeta<G: Game> {
    evaluator: Evaluator<G>,
    options: AlphaBetaOptions,
    table: TranspositionTable,
    /// The moves of every position on the current line, one list after another.
    moves: Vec<ListedMove<G::Move>>,
    /// For each height, the last move to cause a cut-off.
    killers: [Option<G::Move>; MAX_DEPTH as usize + 1],
    /// For each seat, how much each move has been cutting off.
    history: [[i32; 1 << HISTORY_BITS]; 2],
    evaluations: u64,
    /// When the search for the present move began.
    started: Instant,
}

impl<G: Game> AlphaBeta<G> {
    /// A search that asks `evaluator` about the positions at its depth limit.
    pub fn new(evaluator: Evaluator<G>, options: AlphaBetaOptions) -> Self {
        Self {
            evaluator,
            options,
            table: TranspositionTable::default(),
            moves: Vec::new(),
            killers: [None; _],
            history: [[0; _]; 2],
            evaluations: 0,
            started: Instant::now(),
        }
    }

    /// The score of `position` if it lies between `alpha` and `beta`, and otherwise a bound on it from that side.
    #[inline(always)]
    fn value(&mut self, position: &G, window: Window, budget: &mut Budget) -> Result<Score, LimitReached> {
        budget.count_node()?;
        if let Some(score) = Score::of_finished(position, window.height) {
            Ok(score)
        } else if window.depth == 0 {
            self.evaluations += 1;
            Ok(self.evaluator.score(position))
        } else {
            self.look_up_or_expand(position, window, budget)
        }
    }

    fn look_up_or_expand(
        &mut self,
        position: &G,
        mut window: Window,
        budget: &mut Budget,
    ) -> Result<Score, LimitReached> {
        let quickest_win = Score::win_in(window.height + 1);
        if window.alpha >= quickest_win {
            return Ok(quickest_win);
        }
        if window.beta <= -quickest_win {
            return Ok(-quickest_win);
        }
        if !self.options.table || window.depth < TABLE_FROM_DEPTH {
            let (score, _) = self.expand(position, window, None, budget)?;
            return Ok(score);
        }
        // Once the ply limit is in sight, the same position has another value at another ply.
        let until_limit = position
            .max_plies()
            .map(|limit| limit - position.ply())
            .filter(|&left| left <= window.depth);
        let key = position.key() ^ u64::from(until_limit.unwrap_or(0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        window.depth = window.depth.min(position.plies_left());
        let known = self.table.get(key);
        if let Some(score) = known.and_then(|(entry, solved)| self.reuse(entry, solved, window)) {
            return Ok(score);
        }
        let evaluations_before = self.evaluations;
        let (score, best) = self.expand(position, window, known.map(|(entry, _)| entry.best), budget)?;
        let bound = if score <= window.alpha {
            Bound::AtMost
        } else if score >= window.beta {
            Bound::AtLeast
        } else {
            Bound::Exact
        };
        let entry = Entry {
            score: score.nearer(window.height as i32),
            best,
            depth: window.depth as u8,
            bound,
        };
        self.table.store(key, entry, self.evaluations == evaluations_before);
        Ok(score)
    }

    /// The stored score, if it can stand in for a search of `window`.
    #[inline]
    fn reuse(&mut self, entry: Entry, solved: bool, window: Window) -> Option<Score> {
        let score = entry.score.nearer(-(window.height as i32));
        let bound_suffices = match entry.bound {
            Bound::Exact => true,
            Bound::AtLeast => score >= window.beta,
            Bound::AtMost => score <= window.alpha,
        };
        let depth = u32::from(entry.depth);
        let (depth_suffices, is_proven) = match entry.score.plies_to_end() {
            // A forced result holds at any depth that reaches it.
            Some(plies) => (plies <= window.depth, true),
            None if depth <= window.depth => (solved || depth == window.depth, solved),
            // The deeper search may have looked past this line's ply limit, so it proves nothing.
            None => (self.options.reuse_deeper_scores, false),
        };
        if !(bound_suffices && depth_suffices) {
            return None;
        }
        if !is_proven {
            self.evaluations += 1;
        }
        Some(score)
    }

    /// Searches the moves of `position`, and gives the best score with its move's index among the legal moves.
    #[inline(always)]
    fn expand(
        &mut self,
        position: &G,
        mut window: Window,
        table_move: Option<u16>,
        budget: &mut Budget,
    ) -> Result<(Score, u16), LimitReached> {
        let first = self.moves.len();
        let mut legal_index = 0;
        position.for_each_move(|mv| {
            self.moves.push(ListedMove {
                priority: 0,
                legal_index,
                mv,
            });
            legal_index += 1;
        });
        let end = self.moves.len();
        budget.count_work(end - first)?;
        // The table's move usually cuts off, so the others are ordered only once it has failed to.
        let mut first_unordered = first;
        if let Some(table_move) = table_move.filter(|&table_move| self.options.ordering && table_move < legal_index) {
            self.moves.swap(first, first + usize::from(table_move));
            first_unordered += 1;
        }
        let mut best_score = -Score::INFINITE;
        let mut best_index = 0;
        for index in first..end {
            if self.options.ordering && index == first_unordered && index + 1 < end {
                self.order_moves(position, index, window);
            }
            let ListedMove { legal_index, mv, .. } = self.moves[index];
            let mut child = position.clone();
            child.play_unchecked(mv);
            let use_null_window = self.options.ordering && index > first && window.depth > 1;
            let mut child_window = if use_null_window {
                Window {
                    beta: window.alpha.plus(1),
                    ..window
                }
            } else {
                window
            };
            // A move that beats the null window is searched again with the full one.
            let score = loop {
                let score = -self.value(&child, child_window.child(), budget)?;
                if score < child_window.beta || score >= window.beta {
                    break score;
                }
                child_window = window;
            };
            if score > best_score {
                best_score = score;
                best_index = legal_index;
                window.alpha = window.alpha.max(score);
            }
            if score >= window.beta {
                self.killers[window.height as usize] = Some(mv);
                let history = &mut self.history[position.to_move().index()][history_slot(mv)];
                *history = history.saturating_add((window.depth * window.depth) as i32);
                break;
            }
        }
        self.moves.truncate(first);
        Ok((best_score, best_index))
    }

    /// Sorts the moves from `start` on, the most promising first.
    #[inline]
    fn order_moves(&mut self, position: &G, start: usize, window: Window) {
        let killer = self.killers[window.height as usize];
        let history = &self.history[position.to_move().index()];
        let preview = window.depth >= PREVIEW_FROM_DEPTH && !self.evaluator.is_null();
        for listed in &mut self.moves[start..] {
            listed.priority = if preview {
                let mut child = position.clone();
                child.play_unchecked(listed.mv);
                let child_score = Score::of_finished(&child, 1).unwrap_or_else(|| self.evaluator.score(&child));
                -child_score.raw()
            } else if killer == Some(listed.mv) {
                i32::MAX
            } else {
                history[history_slot(listed.mv)]
            };
        }
        // No two keys are equal, so the order does not depend on the sorting algorithm.
        self.moves[start..]
            .sort_unstable_by_key(|listed| i64::from(listed.legal_index) - (i64::from(listed.priority) << 16));
    }
}

/// Where in the tree a position is, and which scores matter there.
#[derive(Debug, Clone, Copy)]
struct Window {
    /// Plies still to look ahead.
    depth: u32,
    /// Plies from the root.
    height: u32,
    alpha: Score,
    beta: Score,
}

impl Window {
    #[inline]
    fn child(self) -> Window {
        Window {
            depth: self.depth - 1,
            height: self.height + 1,
            alpha: -self.beta,
            beta: -self.alpha,
        }
    }
}

#[inline]
fn history_slot(mv: impl Notation) -> usize {
    usize::from(mv.code().wrapping_mul(40_503) >> (16 - HISTORY_BITS))
}

impl<G: Game> Searcher<G> for AlphaBeta<G> {
    fn orders_moves(&self) -> bool {
        self.options.ordering
    }

    fn prepare(&mut self, depth: u32, budget: &Budget) {
        let now = Instant::now();
        if depth == 1 {
            self.started = now;
            self.table.next_move();
            for count in self.history.as_flattened_mut() {
                *count /= 4;
            }
        }
        // Growing cannot be interrupted, so it is left out when the deadline is near.
        let has_time = budget
            .deadline()
            .is_none_or(|deadline| now + (now - self.started) / 2 < deadline);
        if self.options.table && depth > TABLE_FROM_DEPTH && has_time {
            self.table.grow();
        }
    }

    fn score(&mut self, child: &G, depth: u32, floor: Score, budget: &mut Budget) -> Result<Score, LimitReached> {
        self.moves.clear();
        let full = Window {
            depth,
            height: 1,
            alpha: -Score::INFINITE,
            beta: -floor,
        };
        if self.options.ordering && depth > 0 && floor > -Score::INFINITE {
            let null_window = Window {
                alpha: -floor.plus(1),
                ..full
            };
            let tested = -self.value(child, null_window, budget)?;
            if tested <= floor {
                return Ok(tested);
            }
        }
        Ok(-self.value(child, full, budget)?)
    }

    fn evaluations(&self) -> u64 {
        self.evaluations
    }
}
