//! A* from push to push. Counting moves, a push also costs the shortest walk to it.

mod estimate;

use std::{cmp::Reverse, collections::BinaryHeap};

pub use estimate::Heuristic;
use fairply_games::Metric;

use self::estimate::Estimator;
use super::{
    board::{Board, MoveKind},
    budget::{Budget, LimitReached},
    cells::{Cell, CellSet, WALL, zobrist_key},
    deadlock::{CorralFinder, FreezeTest, PocketTest},
    distances::Distances,
    hash_index::NodeId,
    lurd_writer::LurdWriter,
    position_set::PositionSet,
    walk::{Regions, WalkLengths},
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

/// An entry of the open list. Least total first, and of equal totals the one nearest the end.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct OpenEntry {
    total: Reverse<u32>,
    cost: u32,
    node: NodeId,
}

/// The deadlock tests, which only the matching heuristic is given.
struct Pruning {
    freeze: FreezeTest,
    corrals: CorralFinder,
    pockets: Option<PocketTest>,
}

struct Search<'a> {
    board: &'a Board,
    metric: Metric,
    distances: Distances,
    estimator: Estimator,
    pruning: Option<Pruning>,
    positions: PositionSet<Node>,
    open: BinaryHeap<OpenEntry>,
    walks: WalkLengths,
    regions: Regions,
    /// The boxes of the position being expanded, and those of them that are worth pushing.
    boxes: CellSet,
    pushable: CellSet,
    box_cells: Vec<Cell>,
}

/// A solution, or none if there is none. It is the shortest in `metric` if `heuristic` is admissible.
pub(super) fn solve(
    board: &Board,
    heuristic: Heuristic,
    metric: Metric,
    budget: &mut Budget,
) -> Result<Option<String>, LimitReached> {
    let distances = Distances::new(board, MoveKind::Push);
    let estimator = Estimator::new(board, heuristic, &distances, budget)?;
    let pruning = (heuristic == Heuristic::Matching).then(|| Pruning {
        freeze: FreezeTest::new(board, MoveKind::Push),
        corrals: CorralFinder::new(board),
        pockets: PocketTest::new(board, budget),
    });
    let search = Search {
        board,
        metric,
        distances,
        estimator,
        pruning,
        positions: PositionSet::new(&board.boxes),
        open: BinaryHeap::new(),
        walks: WalkLengths::new(board),
        regions: Regions::new(board),
        boxes: board.boxes.clone(),
        pushable: board.empty_set(),
        box_cells: Vec::new(),
    };
    search.run(budget)
}

impl Search<'_> {
    fn run(mut self, budget: &mut Budget) -> Result<Option<String>, LimitReached> {
        let root = Node {
            cost: 0,
            parent: ROOT,
            from: WALL,
            side: 0,
        };
        self.add_to_open(self.boxes.zobrist(), self.board.player, root, 0);
        while let Some(OpenEntry { cost, node, .. }) = self.open.pop() {
            if cost > self.positions[node].cost {
                continue;
            }
            self.boxes.load(self.positions.boxes(node));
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
        self.positions.bytes() + self.open.capacity() * size_of::<OpenEntry>()
    }

    /// Sets `pushable`, unless the position turns out to be lost.
    fn choose_boxes(&mut self, node: NodeId) -> bool {
        let Self {
            board,
            distances,
            boxes,
            regions,
            pushable,
            ..
        } = self;
        pushable.load(boxes.words());
        let Some(pruning) = &mut self.pruning else { return true };
        regions.find_own(board, boxes, self.positions.player(node));
        regions.find_others(board);
        match pruning.corrals.boxes_to_push(board, distances, boxes, regions) {
            Some([]) => return false,
            // Dealing with a corral first never adds pushes, but it may add walking.
            Some(to_push) if self.metric == Metric::Pushes => {
                pushable.clear();
                for &cell in to_push {
                    pushable.insert(cell);
                }
            }
            _ => {}
        }
        let Some(pockets) = &mut pruning.pockets else {
            return true;
        };
        let Node { from, side, .. } = self.positions[node];
        let moved = board.after_push(from, side.into());
        !pockets.is_deadlock(board, distances, boxes, regions, moved)
    }

    fn expand(&mut self, parent: NodeId, budget: &Budget) -> Result<(), LimitReached> {
        let board = self.board;
        let player = self.positions.player(parent);
        if self.estimator.parent(board, &self.boxes, player).is_none() {
            return Ok(());
        }
        self.walks.measure(board, &self.boxes, player, |_| false);
        let zobrist = self.boxes.zobrist();
        self.box_cells.clear();
        self.box_cells.extend(self.boxes.iter());
        for index in 0..self.box_cells.len() {
            let from = self.box_cells[index];
            for side in 0..4 {
                let to = board.after_push(from, side);
                let Some(walk) = self.walks.length(board.next(from, side)) else {
                    continue;
                };
                if !self.pushable.contains(from) || !self.boxes.leaves_free(to) {
                    continue;
                }
                self.boxes.move_cell(from, to);
                let is_lost = self.pruning.as_mut().is_some_and(|pruning| {
                    !self.distances.is_live(to, side)
                        || pruning.freeze.is_deadlock(board, &self.distances, &self.boxes, to)
                });
                if !is_lost && let Some(estimate) = self.estimator.child(index, from, to, side) {
                    let push_cost = if self.metric == Metric::Moves { walk + 1 } else { 1 };
                    let child = Node {
                        cost: self.positions[parent].cost + push_cost,
                        parent,
                        from,
                        side: side as u8,
                    };
                    let child_zobrist = zobrist ^ zobrist_key(from) ^ zobrist_key(to);
                    self.add_to_open(child_zobrist, from, child, estimate);
                }
                self.boxes.move_cell(to, from);
            }
            // One position of a huge level has enough children to break either limit.
            if index % 16 == 15 {
                budget.check(self.bytes())?;
            }
        }
        Ok(())
    }

    /// Opens the position in `boxes`, or reopens it if `route` is cheaper than any before.
    fn add_to_open(&mut self, zobrist: u64, player: Cell, route: Node, estimate: u32) {
        let player = match self.metric {
            Metric::Pushes => self.regions.find_own(self.board, &self.boxes, player),
            _ => player,
        };
        let (node, is_new) = self.positions.intern(&self.boxes, zobrist, player, || route);
        if is_new || route.cost < self.positions[node].cost {
            self.positions[node] = route;
            self.open.push(OpenEntry {
                total: Reverse(route.cost + estimate),
                cost: route.cost,
                node,
            });
        }
    }

    fn solution(&self, last: NodeId) -> String {
        let mut pushes = Vec::new();
        let mut node = last;
        while node != ROOT {
            pushes.push(self.positions[node]);
            node = self.positions[node].parent;
        }
        let mut writer = LurdWriter::new(self.board);
        for push in pushes.iter().rev() {
            writer.push(push.from, push.side.into());
        }
        writer.lurd
    }
}
