//! A search on bitboards: single pushes from the start and single pulls from the goals, until the two meet.
//!
//! In a small, crowded level no feature says much, and what counts is how many positions a second are seen. Here a set
//! of cells is a few words, and a position costs a small part of what it does in a feature-space search.

mod bits;
mod grid;

use self::{
    bits::Bits,
    grid::{Grid, Layout},
};
use super::conclusion::Conclusion;
use crate::{
    board::{Board, MoveKind},
    budget::Budget,
    cells::{WALL, opposite},
    distances::Distances,
    hash_index::{HashIndex, NodeId},
    lurd_writer::LurdWriter,
    walk::start_cells,
};

const POSITIONS_PER_STEP: usize = 32;

/// The search, whatever the number of words in its bitboards.
pub(super) trait BitboardSearch {
    /// Expands some positions, and adds the time that they took to `work`.
    fn step(&mut self, board: &Board, budget: &mut Budget, work: &mut u64) -> Option<Conclusion>;

    fn bytes(&self) -> usize;
}

/// A search, if the board is small enough for one. `distances` are those for pushes, then those for pulls.
pub(super) fn start(board: &Board, distances: [&Distances; 2]) -> Option<Box<dyn BitboardSearch>> {
    let layout = Layout::new(board)?;
    Some(match layout.cells.len().div_ceil(64) {
        1 => Box::new(Search::<1>::new(board, layout, distances)),
        2 => Box::new(Search::<2>::new(board, layout, distances)),
        3 => Box::new(Search::<3>::new(board, layout, distances)),
        4 => Box::new(Search::<4>::new(board, layout, distances)),
        5 | 6 => Box::new(Search::<6>::new(board, layout, distances)),
        _ => return None,
    })
}

#[derive(Debug, Clone, Copy)]
struct Node<const N: usize> {
    boxes: Bits<N>,
    /// Where the player can walk.
    reach: Bits<N>,
    /// A root is its own parent.
    parent: NodeId,
    kind: MoveKind,
}

/// The positions of one kind of move that are still to be expanded, by the sum of their boxes' distances from the
/// targets.
#[derive(Debug, Default)]
struct Frontier {
    buckets: Vec<Vec<NodeId>>,
    /// No bucket before this one holds a node.
    first: usize,
}

impl Frontier {
    fn push(&mut self, distance: usize, node: NodeId) {
        if distance >= self.buckets.len() {
            self.buckets.resize_with(distance + 1, Vec::new);
        }
        self.buckets[distance].push(node);
        self.first = self.first.min(distance);
    }

    fn pop(&mut self) -> Option<(usize, NodeId)> {
        loop {
            let bucket = self.buckets.get_mut(self.first)?;
            if let Some(node) = bucket.pop() {
                return Some((self.first, node));
            }
            self.first += 1;
        }
    }
}

struct Search<const N: usize> {
    grid: Grid<N>,
    /// By kind of move, the distance from each place to the nearest target.
    nearest: [Vec<u16>; 2],
    nodes: Vec<Node<N>>,
    index: HashIndex,
    frontiers: [Frontier; 2],
    /// The kind of move that the last step made.
    kind: MoveKind,
}

impl<const N: usize> Search<N> {
    fn new(board: &Board, layout: Layout, distances: [&Distances; 2]) -> Self {
        let nearest = distances.map(|table| layout.cells.iter().map(|&cell| table.best(cell)).collect());
        let mut search = Self {
            grid: Grid::new(board, layout, distances),
            nearest,
            nodes: Vec::new(),
            index: HashIndex::new(),
            frontiers: Default::default(),
            kind: MoveKind::Pull,
        };
        search.add_roots(board, MoveKind::Push);
        search.add_roots(board, MoveKind::Pull);
        search
    }

    fn add_roots(&mut self, board: &Board, kind: MoveKind) {
        let boxes = self.grid.layout.select(|cell| board.sources(kind).contains(cell));
        let distance = boxes
            .places()
            .map(|place| usize::from(self.nearest[kind as usize][place]))
            .sum();
        for player in start_cells(board, kind) {
            let root = Node {
                boxes,
                reach: self.grid.layout.select(|cell| cell == player),
                parent: self.nodes.len() as NodeId,
                kind,
            };
            self.add(root, distance);
        }
    }

    /// Adds `node`, whose `reach` is just the player's cell, unless it is known or lost. If the search from the other
    /// end has been there, gives its node.
    #[inline]
    fn add(&mut self, mut node: Node<N>, distance: usize) -> Option<NodeId> {
        let is_same = |id| {
            let other = &self.nodes[id as usize];
            other.boxes == node.boxes && (other.reach & node.reach).any()
        };
        match self.index.find(node.boxes.hash(), is_same) {
            Ok(id) if self.nodes[id as usize].kind != node.kind => return Some(id),
            Ok(_) => {}
            Err(_) if self.grid.is_frozen(node.kind, node.boxes) => {}
            Err(vacant) => {
                let id = self.nodes.len() as NodeId;
                node.reach = self.grid.flood(node.reach, self.grid.floor & !node.boxes);
                self.index.insert(vacant, id);
                self.frontiers[node.kind as usize].push(distance, id);
                self.nodes.push(node);
            }
        }
        None
    }

    /// Adds each child of `parent`. If the search from the other end has reached one, gives its node.
    fn expand(&mut self, parent: NodeId, distance: usize, work: &mut u64) -> Option<NodeId> {
        let Node { boxes, reach, kind, .. } = self.nodes[parent as usize];
        let candidates = if kind == MoveKind::Push {
            self.grid.boxes_to_push(boxes, reach)
        } else {
            boxes
        };
        *work += 20 * N as u64;
        for side in 0..4 {
            let movable = candidates & self.grid.movable(kind, side, self.grid.floor & !boxes, reach);
            let direction = if kind == MoveKind::Push { opposite(side) } else { side };
            for place in movable.places() {
                let from = Bits::single(place);
                let to = self.grid.step(from, direction);
                let nearest = |place: usize| usize::from(self.nearest[kind as usize][place]);
                let distance = distance + to.first().map_or(0, nearest) - nearest(place);
                *work += 4 + 7 * N as u64;
                let child = Node {
                    boxes: boxes ^ from ^ to,
                    reach: self.grid.step(to, side),
                    parent,
                    kind,
                };
                if let Some(met) = self.add(child, distance) {
                    return Some(met);
                }
            }
        }
        None
    }

    /// The solution that leads to `last_pushed`, takes one push to `last_pulled`, and undoes the pulls that led there.
    fn solution(&self, board: &Board, last_pushed: NodeId, last_pulled: NodeId) -> String {
        let ancestry = |last: NodeId| {
            let parent = |&id: &NodeId| Some(self.nodes[id as usize].parent).filter(|&parent| parent != id);
            std::iter::successors(Some(last), parent).map(|id| self.nodes[id as usize].boxes)
        };
        let mut path: Vec<_> = ancestry(last_pushed).collect();
        path.reverse();
        path.extend(ancestry(last_pulled));
        let cell = |cells: Bits<N>| cells.first().map_or(WALL, |place| self.grid.layout.cells[place]);
        let mut writer = LurdWriter::new(board);
        for (&before, &after) in path.iter().zip(&path[1..]) {
            let from = cell(before & !after);
            let to = cell(after & !before);
            let side = (0..4).find(|&side| board.next(to, side) == from);
            writer.push(from, side.expect("a push takes a box to the next cell"));
        }
        writer.lurd
    }
}

impl<const N: usize> BitboardSearch for Search<N> {
    fn step(&mut self, board: &Board, budget: &mut Budget, work: &mut u64) -> Option<Conclusion> {
        self.kind = self.kind.reversed();
        let kind = self.kind;
        for _ in 0..POSITIONS_PER_STEP {
            budget.expanded += 1;
            let Some((distance, node)) = self.frontiers[kind as usize].pop() else {
                return Some(Conclusion::Unsolvable);
            };
            if let Some(met) = self.expand(node, distance, work) {
                let (last_pushed, last_pulled) = if kind == MoveKind::Push {
                    (node, met)
                } else {
                    (met, node)
                };
                return Some(Conclusion::Solved(self.solution(board, last_pushed, last_pulled)));
            }
        }
        None
    }

    fn bytes(&self) -> usize {
        // A node was in one bucket, which may have twice the room that it needed.
        self.nodes.len() * (size_of::<Node<N>>() + 2 * size_of::<NodeId>()) + self.index.bytes()
    }
}
