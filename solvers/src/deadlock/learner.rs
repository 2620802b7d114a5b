//! Finding deadlock patterns, by searching with only some of a position's boxes.
//!
//! Taking boxes away never makes a level harder. So if the boxes that are left cannot all be brought to targets, every
//! position that has them is lost. The boxes that move most freely are taken away first, which keeps the search small.

use foldhash::HashSet;

use super::{freeze::FreezeTest, patterns::Patterns};
use crate::{
    board::{Board, MoveKind},
    box_moves::BoxMoves,
    budget::{Budget, LimitReached},
    cells::{Cell, CellSet, WALL, position_hash, sides, zobrist_key},
    distances::Distances,
    walk::{OWN, Regions},
};

/// In the shallowest search, a box with more placements than this is taken away.
const MAX_PLACEMENTS: usize = 3;
/// The shallowest search expands at most this many positions before it takes a box away.
const MAX_POSITIONS: usize = 8;
/// Each step of depth makes both limits four times as large, and is taken a quarter as often.
const MAX_DEPTH: u32 = 3;

/// What a search with some of the boxes has shown.
enum Outcome {
    Deadlock,
    Solvable,
    /// Nothing yet. These are the boxes that moved least.
    Narrowed(Vec<Cell>),
}

/// A position that the search has yet to expand.
#[derive(Clone, Copy)]
struct Child {
    /// Where the boxes of its parent start among those of the expanded positions.
    parent: usize,
    /// The index of the box that has moved, and its new cell.
    moved: Option<(usize, Cell)>,
    player: Cell,
    zobrist: u64,
}

/// Learns the deadlock patterns of one kind of move.
#[derive(Debug)]
pub struct Learner {
    kind: MoveKind,
    pub patterns: Patterns,
    /// The time that it has taken, in the scheduler's units.
    pub work: u64,
    attempts: u64,
    distances: Distances,
    regions: Regions,
    box_moves: BoxMoves,
    freeze: FreezeTest,
    seen: HashSet<u64>,
}

impl Learner {
    pub fn new(board: &Board, kind: MoveKind, distances: Distances) -> Self {
        Self {
            kind,
            patterns: Patterns::new(board),
            work: 0,
            attempts: 0,
            distances,
            regions: Regions::new(board),
            box_moves: BoxMoves::new(board, kind),
            freeze: FreezeTest::new(board, kind),
            seen: HashSet::default(),
        }
    }

    /// Looks for a deadlock in a position, and says whether it has learned one.
    pub fn examine(
        &mut self,
        board: &Board,
        boxes: &CellSet,
        player: Cell,
        budget: &Budget,
    ) -> Result<bool, LimitReached> {
        self.attempts += 1;
        let mut suspects: Vec<_> = boxes.iter().collect();
        loop {
            match self.search(board, &suspects, player, budget)? {
                Outcome::Deadlock => break,
                Outcome::Solvable => return Ok(false),
                Outcome::Narrowed(rest) => suspects = rest,
            }
        }
        // The fewer boxes a pattern has, the more positions it matches.
        for index in (0..suspects.len()).rev() {
            let mut fewer = suspects.clone();
            fewer.remove(index);
            if let Outcome::Deadlock = self.search(board, &fewer, player, budget)? {
                suspects = fewer;
            }
        }
        let pattern = CellSet::new(board.size(), suspects);
        self.regions.find_own(board, &pattern, player);
        let region = CellSet::new(board.size(), self.regions.cells(OWN).iter().copied());
        self.patterns.add(&pattern, &region);
        Ok(true)
    }

    /// A breadth-first search by macro moves, with the boxes `start` alone on the board.
    fn search(
        &mut self,
        board: &Board,
        start: &[Cell],
        player: Cell,
        budget: &Budget,
    ) -> Result<Outcome, LimitReached> {
        let scale = 4usize.pow((self.attempts.trailing_zeros() / 2).min(MAX_DEPTH));
        let is_free = |mobility: usize| mobility > MAX_PLACEMENTS * scale;
        let targets = board.targets(self.kind);
        let mut boxes = CellSet::new(board.size(), start.iter().copied());
        let mut queue = vec![Child {
            parent: 0,
            moved: None,
            player,
            zobrist: boxes.zobrist(),
        }];
        // The boxes of each expanded position, in the order of `start`.
        let mut expanded = Vec::new();
        // The most placements that each box has had. One that can reach a target counts as having any number.
        let mut mobility = vec![0; start.len()];
        self.seen.clear();
        let mut done = 0;
        while let Some(&child) = queue.get(done) {
            done += 1;
            self.work += 4;
            if !self.seen.insert(position_hash(child.zobrist, child.player)) {
                continue;
            }
            let offset = expanded.len();
            if let Some((index, to)) = child.moved {
                expanded.extend_from_within(child.parent..child.parent + start.len());
                expanded[offset + index] = to;
            } else {
                expanded.extend_from_slice(start);
            }
            boxes.clear();
            expanded[offset..].iter().for_each(|&cell| boxes.insert(cell));
            if boxes.is_subset(targets) {
                return Ok(Outcome::Solvable);
            }
            let last_moved = child.moved.map_or(WALL, |(_, to)| to);
            if self.is_lost(board, &boxes, last_moved, child.player) {
                expanded.truncate(offset);
                continue;
            }
            budget.check_clock()?;
            self.work += board.size() as u64;
            self.regions.find_own(board, &boxes, child.player);
            self.box_moves.set_position(&boxes);
            let mut most = 0;
            for (index, &from) in expanded[offset..].iter().enumerate() {
                // A move leaves the player beside a box, so these stand for every way to come here again.
                for side in sides(self.regions.reachable_sides(board, from)) {
                    self.seen.insert(position_hash(child.zobrist, board.next(from, side)));
                }
                if from == last_moved {
                    continue;
                }
                let ends = self.box_moves.placements(board, &self.distances, &self.regions, from);
                self.work += 30 + 4 * ends.len() as u64;
                let reaches_target = ends.iter().any(|end| targets.contains(end.cell));
                mobility[index] = mobility[index].max(if reaches_target { usize::MAX } else { ends.len() });
                most = most.max(mobility[index]);
                if !is_free(most) {
                    queue.extend(ends.iter().map(|end| Child {
                        parent: offset,
                        moved: Some((index, end.cell)),
                        player: end.player(board),
                        zobrist: child.zobrist ^ zobrist_key(from) ^ zobrist_key(end.cell),
                    }));
                }
            }
            if is_free(most) || offset >= MAX_POSITIONS * scale * start.len() {
                let most = mobility.iter().copied().fold(0, usize::max);
                let rest = start
                    .iter()
                    .zip(mobility)
                    .filter(|&(_, own)| own < most && !is_free(own));
                return Ok(Outcome::Narrowed(rest.map(|(&cell, _)| cell).collect()));
            }
        }
        Ok(Outcome::Deadlock)
    }

    fn is_lost(&mut self, board: &Board, boxes: &CellSet, last_moved: Cell, player: Cell) -> bool {
        self.work += 20;
        (last_moved != WALL && self.freeze.is_deadlock(board, &self.distances, boxes, last_moved))
            || self.patterns.matches(boxes, player, &mut self.work)
    }
}

#[cfg(test)]
mod tests {
    use fairply_games::sokoban::Level;

    use super::*;

    #[test]
    fn a_pattern_is_the_boxes_that_lose_and_no_others() {
        // The two boxes in the corridor can each be pushed, but only against the other.
        let rows = [
            "###########",
            "#   ###   #",
            "#   $ $   #",
            "# @ ###   #",
            "#  $  ... #",
            "#         #",
            "###########",
        ];
        let board = Board::new(&Level::from_rows("", &rows).unwrap());
        let mut learner = Learner::new(&board, MoveKind::Push, Distances::new(&board, MoveKind::Push));
        let budget = Budget::new(None, usize::MAX);
        assert_eq!(learner.examine(&board, &board.boxes, board.player, &budget), Ok(true));

        let [left, right, free] = board.boxes.iter().collect::<Vec<_>>()[..] else {
            panic!("the level has three boxes");
        };
        let matches = |boxes: [Cell; 2], player| {
            let boxes = CellSet::new(board.size(), boxes);
            learner.patterns.matches(&boxes, player, &mut 0)
        };
        assert!(matches([left, right], board.player));
        assert!(!matches([left, free], board.player));
        assert!(!matches([right, free], board.player));
        let between = left + 1;
        assert!(!matches([left, right], between));
    }
}
