//! Alpha-beta with a transposition table and move ordering.
//!
//! Nothing is pruned or extended on a guess, so at a fixed depth the score is exactly minimax's.

use std::time::Instant;

use fairply_games::{Game, notation::Notation};

use super::{
    MAX_DEPTH, Meter, Score, Searcher,
    meter::Stopped,
    table::{Bound, Entry, Table},
};
use crate::eval::Judge;

/// Nearer to the leaves than this, searching a position again is cheaper than looking it up.
const TABLE_FROM_DEPTH: u32 = 2;
/// From this depth it pays to order moves by evaluating where each leads.
const PREVIEW_FROM_DEPTH: u32 = 3;
const HISTORY_BITS: u32 = 9;

/// The parts of [`AlphaBeta`] that can be turned off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Switches {
    /// Remember positions.
    pub table: bool,
    /// Try likely moves first, and only test the others against them.
    pub ordering: bool,
    /// Take a deeper search's score for a position. That plays better, but the result is no longer minimax's.
    pub borrow_deeper: bool,
}

/// A move with its place among the legal moves.
#[derive(Debug, Clone, Copy)]
struct Listed<M> {
    priority: i32,
    place: u16,
    mv: M,
}

/// The search of one seat in one game. It remembers what it found from one move to the next.
#[derive(Debug)]
pub struct AlphaBeta<G: Game> {
    judge: Judge,
    /// Whether `judge` tells any positions of this game apart.
    has_opinion: bool,
    switches: Switches,
    table: Table,
    /// The moves of every position on the current line, one list after another.
    moves: Vec<Listed<G::Move>>,
    /// For each height, the last move to cause a cut-off.
    killers: [Option<G::Move>; MAX_DEPTH as usize + 1],
    /// For each seat, how much each move has been cutting off.
    history: [[i32; 1 << HISTORY_BITS]; 2],
    guesses: u64,
    began: Instant,
}

impl<G: Game> AlphaBeta<G> {
    /// A search that asks `judge` about the positions at its depth limit.
    pub fn new(judge: Judge, switches: Switches) -> Self {
        Self {
            judge,
            has_opinion: false,
            switches,
            table: Table::default(),
            moves: Vec::new(),
            killers: [None; _],
            history: [[0; _]; 2],
            guesses: 0,
            began: Instant::now(),
        }
    }

    /// The score of `position` if it lies between `alpha` and `beta`, and otherwise a bound on it from that side.
    #[inline(always)]
    fn value(&mut self, position: &G, at: Node, meter: &mut Meter) -> Result<Score, Stopped> {
        meter.visit()?;
        if let Some(score) = Score::of_finished(position, at.height) {
            Ok(score)
        } else if at.depth == 0 {
            self.guesses += 1;
            Ok(self.judge.score(position))
        } else {
            self.recall_or_expand(position, at, meter)
        }
    }

    fn recall_or_expand(&mut self, position: &G, mut at: Node, meter: &mut Meter) -> Result<Score, Stopped> {
        let soonest = Score::win_in(at.height + 1);
        if at.alpha >= soonest || at.beta <= -soonest {
            return Ok(if at.alpha >= soonest { soonest } else { -soonest });
        }
        if !self.switches.table || at.depth < TABLE_FROM_DEPTH {
            return Ok(self.expand(position, at, None, meter)?.0);
        }
        // Once the ply limit is in sight, the same position has another value at another ply.
        let until_limit = position.max_plies().map(|limit| limit - position.ply()).filter(|&left| left <= at.depth);
        let key = position.key() ^ u64::from(until_limit.unwrap_or(0)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        at.depth = at.depth.min(position.plies_left());
        let known = self.table.get(key);
        if let Some(score) = known.and_then(|(entry, solved)| self.reuse(entry, solved, at)) {
            return Ok(score);
        }
        let guesses_before = self.guesses;
        let (score, best) = self.expand(position, at, known.map(|(entry, _)| entry.best), meter)?;
        let bound = match score {
            _ if score <= at.alpha => Bound::AtMost,
            _ if score >= at.beta => Bound::AtLeast,
            _ => Bound::Exact,
        };
        let entry = Entry { score: score.nearer(at.height as i32), best, depth: at.depth as u8, bound };
        self.table.store(key, entry, self.guesses == guesses_before);
        Ok(score)
    }

    /// The stored score, if it answers the question that `at` asks.
    #[inline]
    fn reuse(&mut self, entry: Entry, solved: bool, at: Node) -> Option<Score> {
        let score = entry.score.nearer(-(at.height as i32));
        let answers = match entry.bound {
            Bound::Exact => true,
            Bound::AtLeast => score >= at.beta,
            Bound::AtMost => score <= at.alpha,
        };
        let depth = u32::from(entry.depth);
        let (holds, certain) = match entry.score.plies_to_end() {
            // A forced result holds at any depth that reaches it.
            Some(plies) => (plies <= at.depth, true),
            None if depth <= at.depth => (solved || depth == at.depth, solved),
            // The deeper search may have looked past this line's ply limit, so it proves nothing.
            None => (self.switches.borrow_deeper, false),
        };
        self.guesses += u64::from(answers && holds && !certain);
        (answers && holds).then_some(score)
    }

    /// Searches the moves of `position`, and gives the best score with its move's place.
    #[inline(always)]
    fn expand(
        &mut self,
        position: &G,
        mut at: Node,
        hint: Option<u16>,
        meter: &mut Meter,
    ) -> Result<(Score, u16), Stopped> {
        let first = self.moves.len();
        let mut place = 0;
        position.each_move(|mv| {
            self.moves.push(Listed { priority: 0, place, mv });
            place += 1;
        });
        let end = self.moves.len();
        meter.work(end - first)?;
        // The hinted move usually cuts off, so the others are ranked only once it has failed to.
        let mut unranked = first;
        if let Some(hint) = hint.filter(|&hint| self.switches.ordering && hint < place) {
            self.moves.swap(first, first + usize::from(hint));
            unranked += 1;
        }
        let mut best = (-Score::INFINITE, 0);
        for index in first..end {
            if self.switches.ordering && index == unranked && index + 1 < end {
                self.rank(position, index, at);
            }
            let Listed { place, mv, .. } = self.moves[index];
            let mut child = position.clone();
            child.play_unchecked(mv);
            let only_test = self.switches.ordering && index > first && at.depth > 1;
            let mut window = if only_test { Node { beta: at.alpha.plus(1), ..at } } else { at };
            let score = loop {
                let score = -self.value(&child, window.child(), meter)?;
                if score < window.beta || score >= at.beta {
                    break score;
                }
                window = at;
            };
            if score > best.0 {
                best = (score, place);
                at.alpha = at.alpha.max(score);
            }
            if score >= at.beta {
                self.killers[at.height as usize] = Some(mv);
                let history = &mut self.history[position.to_move().index()][history_slot(mv)];
                *history = history.saturating_add((at.depth * at.depth) as i32);
                break;
            }
        }
        self.moves.truncate(first);
        Ok(best)
    }

    /// Sorts the moves from `start` on, the most promising first.
    #[inline]
    fn rank(&mut self, position: &G, start: usize, at: Node) {
        let (killer, history) = (self.killers[at.height as usize], &self.history[position.to_move().index()]);
        let preview = at.depth >= PREVIEW_FROM_DEPTH && self.has_opinion;
        for listed in &mut self.moves[start..] {
            listed.priority = if preview {
                let mut child = position.clone();
                child.play_unchecked(listed.mv);
                -Score::of_finished(&child, 1).unwrap_or_else(|| self.judge.score(&child)).rank()
            } else if killer == Some(listed.mv) {
                i32::MAX
            } else {
                history[history_slot(listed.mv)]
            };
        }
        // No two keys are equal, so the order does not depend on the sorting algorithm.
        self.moves[start..].sort_unstable_by_key(|listed| i64::from(listed.place) - (i64::from(listed.priority) << 16));
    }
}

/// Where in the tree a position is, and which scores matter there.
#[derive(Debug, Clone, Copy)]
struct Node {
    /// Plies still to look ahead.
    depth: u32,
    /// Plies from the root.
    height: u32,
    alpha: Score,
    beta: Score,
}

impl Node {
    #[inline]
    fn child(self) -> Node {
        Node { depth: self.depth - 1, height: self.height + 1, alpha: -self.beta, beta: -self.alpha }
    }
}

#[inline]
fn history_slot(mv: impl Notation) -> usize {
    usize::from(mv.code().wrapping_mul(40_503) >> (16 - HISTORY_BITS))
}

impl<G: Game> Searcher<G> for AlphaBeta<G> {
    fn orders_moves(&self) -> bool {
        self.switches.ordering
    }

    fn prepare(&mut self, root: &G, depth: u32, meter: &Meter) {
        let now = Instant::now();
        if depth == 1 {
            self.began = now;
            self.has_opinion = self.judge.opinion(root).is_some();
            self.table.next_move();
            self.history.as_flattened_mut().iter_mut().for_each(|count| *count /= 4);
        }
        // Growing cannot be interrupted, so it is left out when the deadline is near.
        let has_time = meter.deadline().is_none_or(|deadline| now + (now - self.began) / 2 < deadline);
        if self.switches.table && depth > TABLE_FROM_DEPTH && has_time {
            self.table.grow();
        }
    }

    fn score(&mut self, child: &G, depth: u32, floor: Score, meter: &mut Meter) -> Result<Score, Stopped> {
        self.moves.clear();
        let full = Node { depth, height: 1, alpha: -Score::INFINITE, beta: -floor };
        if self.switches.ordering && depth > 0 && floor > -Score::INFINITE {
            let tested = -self.value(child, Node { alpha: -floor.plus(1), ..full }, meter)?;
            if tested <= floor {
                return Ok(tested);
            }
        }
        Ok(-self.value(child, full, meter)?)
    }

    fn guesses(&self) -> u64 {
        self.guesses
    }
}
