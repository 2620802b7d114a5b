//! The sweep: single pushes from the start and single pulls from the goals, until the two meet.
//!
//! In a small, crowded level no feature says much, and what counts is how many positions a second are seen. Here a set
//! of cells is a few words, and a position costs a small part of what it does in a feature-space search.

mod bits;
mod grid;

use self::{
    bits::Bits,
    grid::{Grid, Layout},
};
use super::{course::Course, member::Outcome};
use crate::sokoban::{
    board::{Board, Way},
    budget::Budget,
    cells::{WALL, opposite},
    index::{Index, NodeId},
    walk::Scribe,
};

/// How many positions a turn expands.
const TURN: usize = 32;

/// A sweep of a board of any size.
pub(super) trait Sweep {
    /// Expands some positions, and adds the time that they took to `work`.
    fn turn(&mut self, board: &Board, budget: &mut Budget, work: &mut u64) -> Option<Outcome>;

    fn bytes(&self) -> usize;
}

/// A sweep, if the board is small enough for one.
pub(super) fn start(board: &Board, courses: &[Course; 2]) -> Option<Box<dyn Sweep>> {
    let layout = Layout::new(board)?;
    Some(match layout.cells.len().div_ceil(64) {
        1 => Box::new(Sweeper::<1>::new(board, layout, courses)),
        2 => Box::new(Sweeper::<2>::new(board, layout, courses)),
        3 => Box::new(Sweeper::<3>::new(board, layout, courses)),
        4 => Box::new(Sweeper::<4>::new(board, layout, courses)),
        5 | 6 => Box::new(Sweeper::<6>::new(board, layout, courses)),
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
    way: Way,
}

/// The positions of one way that are still to be expanded, by the sum of their boxes' distances from the targets.
#[derive(Debug, Default)]
struct Frontier {
    buckets: Vec<Vec<NodeId>>,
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

struct Sweeper<const N: usize> {
    grid: Grid<N>,
    /// By way, the distance from each place to the nearest target.
    nearest: [Vec<u16>; 2],
    nodes: Vec<Node<N>>,
    index: Index,
    frontiers: [Frontier; 2],
    /// The way of the last turn.
    way: Way,
}

impl<const N: usize> Sweeper<N> {
    fn new(board: &Board, layout: Layout, courses: &[Course; 2]) -> Self {
        let nearest = courses.each_ref().map(|course| layout.cells.iter().map(|&cell| course.nearest[cell]).collect());
        let grid = Grid::new(board, layout, courses.each_ref().map(|course| &course.distances));
        let (nodes, frontiers) = Default::default();
        let mut sweep = Self { grid, nearest, nodes, index: Index::new(), frontiers, way: Way::Pull };
        for way in [Way::Push, Way::Pull] {
            let boxes = sweep.grid.targets[way.reversed() as usize];
            let distance = boxes.places().map(|place| usize::from(sweep.nearest[way as usize][place])).sum();
            for player in super::first_players(board, way) {
                let reach = sweep.grid.layout.select(|cell| cell == player);
                sweep.offer(Node { boxes, reach, parent: sweep.nodes.len() as NodeId, way }, distance);
            }
        }
        sweep
    }

    /// Adds `node`, whose `reach` is just the player's cell, unless it is known or lost. If the other way has been
    /// there, gives its node.
    #[inline]
    fn offer(&mut self, mut node: Node<N>, distance: usize) -> Option<NodeId> {
        let is_same = |id| {
            let other = &self.nodes[id as usize];
            other.boxes == node.boxes && (other.reach & node.reach).any()
        };
        match self.index.find(node.boxes.hash(), is_same) {
            Ok(id) => return Some(id).filter(|&id| self.nodes[id as usize].way != node.way),
            Err(_) if self.grid.is_frozen(node.way, node.boxes) => {}
            Err(vacancy) => {
                let id = self.nodes.len() as NodeId;
                node.reach = self.grid.flood(node.reach, self.grid.floor & !node.boxes);
                self.index.insert(vacancy, id);
                self.frontiers[node.way as usize].push(distance, id);
                self.nodes.push(node);
            }
        }
        None
    }

    /// Offers each child of `parent`, and gives the node of the other way that one of them is.
    fn expand(&mut self, parent: NodeId, distance: usize, work: &mut u64) -> Option<NodeId> {
        let Node { boxes, reach, way, .. } = self.nodes[parent as usize];
        let urgent = if way == Way::Push { self.grid.urgent_boxes(boxes, reach) } else { boxes };
        *work += 20 * N as u64;
        for side in 0..4 {
            for place in (urgent & self.grid.movable(way, side, self.grid.floor & !boxes, reach)).places() {
                let from = Bits::single(place);
                let to = self.grid.step(from, if way == Way::Push { opposite(side) } else { side });
                let nearest = |place: usize| usize::from(self.nearest[way as usize][place]);
                let distance = distance + to.first().map_or(0, nearest) - nearest(place);
                *work += 4 + 7 * N as u64;
                let child = Node { boxes: boxes ^ from ^ to, reach: self.grid.step(to, side), parent, way };
                if let Some(met) = self.offer(child, distance) {
                    return Some(met);
                }
            }
        }
        None
    }

    /// The solution that leads to `ahead`, takes one push to `behind`, and undoes the pulls that led there.
    fn solution(&self, board: &Board, ahead: NodeId, behind: NodeId) -> String {
        let ancestry = |last: NodeId| {
            let parent = |&id: &NodeId| Some(self.nodes[id as usize].parent).filter(|&parent| parent != id);
            std::iter::successors(Some(last), parent).map(|id| self.nodes[id as usize].boxes)
        };
        let mut path: Vec<_> = ancestry(ahead).collect();
        path.reverse();
        path.extend(ancestry(behind));
        let cell = |cells: Bits<N>| cells.first().map_or(WALL, |place| self.grid.layout.cells[place]);
        let mut scribe = Scribe::new(board);
        for (&before, &after) in path.iter().zip(&path[1..]) {
            let (from, to) = (cell(before & !after), cell(after & !before));
            let side = (0..4).find(|&side| board.next(to, side) == from);
            scribe.push(from, side.expect("a push takes a box to the next cell"));
        }
        scribe.lurd
    }
}

impl<const N: usize> Sweep for Sweeper<N> {
    fn turn(&mut self, board: &Board, budget: &mut Budget, work: &mut u64) -> Option<Outcome> {
        self.way = self.way.reversed();
        let way = self.way;
        for _ in 0..TURN {
            budget.expanded += 1;
            let Some((distance, node)) = self.frontiers[way as usize].pop() else { return Some(Outcome::Unsolvable) };
            if let Some(met) = self.expand(node, distance, work) {
                let (ahead, behind) = if way == Way::Push { (node, met) } else { (met, node) };
                return Some(Outcome::Solved(self.solution(board, ahead, behind)));
            }
        }
        None
    }

    fn bytes(&self) -> usize {
        // A node was in one bucket, which may have twice the room that it needed.
        self.nodes.len() * (size_of::<Node<N>>() + 2 * size_of::<NodeId>()) + self.index.bytes()
    }
}

#[cfg(test)]
mod tests {
    use fairply_games::{
        Metric, Rng,
        sokoban::{Level, generate},
    };

    use super::*;
    use crate::sokoban::{SolverSpec, distances::DEAD, quick::Techniques};

    /// `level` with one box moved at random, so that it may have no solution, and a shaft that lengthens its layout.
    fn disturbed(level: &Level, rng: &mut Rng) -> Option<Level> {
        let mut grid: Vec<Vec<_>> = level.rows().iter().map(|row| row.chars().collect()).collect();
        for (cells, symbol) in
            [(level.start().boxes().collect::<Vec<_>>(), ' '), (level.start().playable().collect(), '$')]
        {
            let (i, j) = cells[rng.below(cells.len())];
            grid[i][j] = symbol;
        }
        let (height, width) = (grid.len(), grid[0].len());
        let column = grid[height - 2].iter().position(|&symbol| symbol != '#')?;
        let shaft: Vec<_> = (0..width).map(|j| if j == column { ' ' } else { '#' }).collect();
        grid.splice(height - 1..height - 1, vec![shaft; rng.below(30)]);
        Level::from_rows("", &grid.iter().map(String::from_iter).collect::<Vec<_>>()).ok()
    }

    #[test]
    fn the_sweep_alone_agrees_with_a_search_that_prunes_nothing() {
        let oracle: SolverSpec = "astar:heuristic=manhattan,metric=pushes".parse().unwrap();
        let (mut rng, mut verdicts) = (Rng::new(1), [0, 0]);
        let levels: Vec<_> = (0..8).flat_map(|seed| generate(seed, 5)).collect();
        for level in levels.iter().cycle().take(400).filter_map(|level| disturbed(level, &mut rng)) {
            let (board, mut budget) = (Board::new(&level), Budget::new(None, usize::MAX));
            let courses =
                [Way::Push, Way::Pull].map(|way| Course::new(&board, way, Techniques::default(), &mut budget));
            let is_dead =
                |course: &Course| board.targets(course.way.reversed()).iter().any(|cell| course.nearest[cell] == DEAD);
            if courses.iter().any(is_dead) {
                continue;
            }
            let mut sweep = start(&board, &courses).unwrap();
            let solved = match std::iter::repeat_with(|| sweep.turn(&board, &mut budget, &mut 0)).flatten().next() {
                Some(Outcome::Solved(lurd)) => level.judge(&lurd).map(|_| true).unwrap(),
                _ => false,
            };
            let expected = oracle.solve(&level, Metric::Pushes, std::time::Duration::MAX).status;
            assert_eq!(expected.name(), if solved { "solved" } else { "unsolvable" }, "\n{level}");
            verdicts[usize::from(solved)] += 1;
        }
        assert!(verdicts.iter().all(|&count| count >= 20), "{verdicts:?}");
    }
}
