//! A* from push to push. Counting moves, a push also costs the shortest walk to it.

mod assignment;
mod estimate;

use std::{cmp::Reverse, collections::BinaryHeap};

pub use estimate::Heuristic;
use fairply_games::Metric;

use self::estimate::Estimator;
use super::{
    board::{Board, Way},
    budget::{Budget, Exhausted},
    cells::{Cell, CellSet, WALL, key},
    deadlock::{Corrals, Freeze, Pockets},
    distances::Distances,
    store::{NodeId, Store},
    walk::{Regions, Scribe, Walks},
};

const ROOT: NodeId = 0;

/// The cheapest way found to a position: its last push took the box on `from`, from `side`.
#[derive(Debug, Clone, Copy)]
struct Node {
    cost: u32,
    parent: NodeId,
    from: Cell,
    side: u8,
}

/// Least total first, and of equal totals the one nearest the end.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Open {
    total: Reverse<u32>,
    cost: u32,
    node: NodeId,
}

/// The deadlock tests, which only the matching heuristic is given.
struct Pruning {
    freeze: Freeze,
    corrals: Corrals,
    pockets: Option<Pockets>,
}

struct Search<'a> {
    board: &'a Board,
    metric: Metric,
    distances: Distances,
    estimator: Estimator,
    pruning: Option<Pruning>,
    store: Store<Node>,
    open: BinaryHeap<Open>,
    walks: Walks,
    regions: Regions,
    /// The boxes of the position being expanded, and those of them that are worth pushing.
    boxes: CellSet,
    pushable: CellSet,
    listed: Vec<Cell>,
}

/// A solution, or none if there is none. It is the shortest in `metric` if `heuristic` is admissible.
pub(super) fn solve(
    board: &Board,
    heuristic: Heuristic,
    metric: Metric,
    budget: &mut Budget,
) -> Result<Option<String>, Exhausted> {
    let distances = Distances::on_empty(board, Way::Push);
    let estimator = Estimator::new(board, heuristic, &distances, budget)?;
    let pruning = (heuristic == Heuristic::Matching).then(|| Pruning {
        freeze: Freeze::new(board, Way::Push),
        corrals: Corrals::new(board),
        pockets: Pockets::new(board, budget),
    });
    let search = Search {
        board,
        metric,
        distances,
        estimator,
        pruning,
        store: Store::new(&board.boxes),
        open: BinaryHeap::new(),
        walks: Walks::new(board),
        regions: Regions::new(board),
        boxes: board.boxes.clone(),
        pushable: board.empty_set(),
        listed: Vec::new(),
    };
    search.run(budget)
}

impl Search<'_> {
    fn run(mut self, budget: &mut Budget) -> Result<Option<String>, Exhausted> {
        self.offer(self.boxes.zobrist(), self.board.player, Node { cost: 0, parent: ROOT, from: WALL, side: 0 }, 0);
        while let Some(Open { cost, node, .. }) = self.open.pop() {
            if cost > self.store[node].cost {
                continue;
            }
            self.boxes.load(self.store.boxes(node));
            if self.boxes == self.board.goals {
                return Ok(Some(self.solution(node)));
            }
            budget.expanded += 1;
            if self.choose_boxes(node) {
                self.expand(node, budget)?;
            }
            budget.check(self.bytes())?;
        }
        Ok(None)
    }

    fn bytes(&self) -> usize {
        self.store.bytes() + self.open.capacity() * size_of::<Open>()
    }

    /// Sets `pushable`, unless the position turns out to be lost.
    fn choose_boxes(&mut self, node: NodeId) -> bool {
        let Self { board, distances, boxes, regions, pushable, .. } = self;
        pushable.load(boxes.words());
        let Some(pruning) = &mut self.pruning else { return true };
        regions.find_own(board, boxes, self.store.player(node));
        regions.find_others(board);
        match pruning.corrals.urgent_boxes(board, distances, boxes, regions) {
            Some([]) => return false,
            // Dealing with a corral first never adds pushes, but it may add walking.
            Some(urgent) if self.metric == Metric::Pushes => {
                pushable.clear();
                urgent.iter().for_each(|&cell| pushable.insert(cell));
            }
            _ => {}
        }
        let Node { from, side, .. } = self.store[node];
        let (moved, _) = board.haul(Way::Push, from, side.into());
        !pruning.pockets.as_mut().is_some_and(|pockets| pockets.is_deadlock(board, distances, boxes, regions, moved))
    }

    fn expand(&mut self, parent: NodeId, budget: &Budget) -> Result<(), Exhausted> {
        let (board, player) = (self.board, self.store.player(parent));
        if self.estimator.parent(board, &self.boxes, player).is_none() {
            return Ok(());
        }
        self.walks.measure(board, &self.boxes, player, |_| false);
        let zobrist = self.boxes.zobrist();
        self.listed.clear();
        self.listed.extend(self.boxes.iter());
        for index in 0..self.listed.len() {
            let from = self.listed[index];
            for side in 0..4 {
                let (to, _) = board.haul(Way::Push, from, side);
                let Some(walk) = self.walks.length(board.next(from, side)) else { continue };
                if !self.pushable.contains(from) || !self.boxes.leaves_free(to) {
                    continue;
                }
                self.boxes.shift(from, to);
                let is_lost = self.pruning.as_mut().is_some_and(|pruning| {
                    !self.distances.is_live(to, side)
                        || pruning.freeze.is_deadlock(board, &self.distances, &self.boxes, to)
                });
                if !is_lost && let Some(estimate) = self.estimator.child(index, from, to, side) {
                    let cost = self.store[parent].cost + 1 + if self.metric == Metric::Moves { walk } else { 0 };
                    self.offer(
                        zobrist ^ key(from) ^ key(to),
                        from,
                        Node { cost, parent, from, side: side as u8 },
                        estimate,
                    );
                }
                self.boxes.shift(to, from);
            }
            // One position of a huge level has enough children to break either limit.
            if index % 16 == 15 {
                budget.check(self.bytes())?;
            }
        }
        Ok(())
    }

    /// Opens the position in `boxes`, or reopens it if `way` is cheaper than any before.
    fn offer(&mut self, zobrist: u64, player: Cell, way: Node, estimate: u32) {
        let player = match self.metric {
            Metric::Pushes => self.regions.find_own(self.board, &self.boxes, player),
            _ => player,
        };
        let (node, is_new) = self.store.intern(&self.boxes, zobrist, player, || way);
        if is_new || way.cost < self.store[node].cost {
            self.store[node] = way;
            self.open.push(Open { total: Reverse(way.cost + estimate), cost: way.cost, node });
        }
    }

    fn solution(&self, last: NodeId) -> String {
        let back = std::iter::successors(Some(last), |&node| Some(self.store[node].parent));
        let pushes: Vec<_> = back.take_while(|&node| node != ROOT).map(|node| self.store[node]).collect();
        let mut scribe = Scribe::new(self.board);
        pushes.iter().rev().for_each(|push| scribe.push(push.from, push.side.into()));
        scribe.lurd
    }
}
