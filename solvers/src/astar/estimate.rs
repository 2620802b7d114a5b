//! A*'s heuristics: estimates of what a position still costs.

use crate::{
    assignment::Assignment,
    blocks::Blocks,
    board::{Board, MoveKind},
    budget::{Budget, LimitReached},
    cells::{Cell, CellMap, CellSet, Side, sides},
    distances::{DEAD, Distances},
    heatmap::steps,
    macro_push::MacroPushSearch,
};

/// What guides A*.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Heuristic {
    /// Each box's pushes to a goal of its own, in the cheapest pairing. Admissible.
    Matching,
    /// Each box's Manhattan distance to its nearest goal. Admissible, and blind to walls.
    Manhattan,
    /// The sum of steps(i,j). Not admissible, since one move can serve several boxes.
    Steps,
}

/// With more boxes a pairing takes longer than it saves, and each box counts its nearest goal instead.
const MAX_MATCHED_BOXES: usize = 128;
/// The cost of a goal that a box cannot reach: more than any pairing without one.
const UNREACHABLE: u32 = 1 << 30;

/// Estimates a position, and then each of its children.
pub(super) enum Estimator {
    /// The sum of a cost for the cell of each box. `total` is that of the last parent.
    Sum { costs: CellMap<Option<u32>>, total: u64 },
    /// The cheapest pairing of boxes with goals.
    Matching(Box<MatchingEstimator>),
}

pub(super) struct MatchingEstimator {
    blocks: Blocks,
    /// The pushes to each goal, in a row for each cell and side.
    pushes: Vec<u32>,
    /// Where each box's row starts in `pushes`.
    rows: Vec<usize>,
    parent: Assignment,
    child: Assignment,
}

impl Estimator {
    pub fn new(
        board: &Board,
        heuristic: Heuristic,
        distances: &Distances,
        budget: &mut Budget,
    ) -> Result<Self, LimitReached> {
        let goals = board.goals.iter().count();
        let costs = match heuristic {
            Heuristic::Matching
                if goals <= MAX_MATCHED_BOXES && budget.try_reserve(board.size() * goals * size_of::<[u32; 4]>()) =>
            {
                return Ok(Self::Matching(Box::new(MatchingEstimator::new(board, goals, budget)?)));
            }
            Heuristic::Matching => {
                let mut costs = board.map(None);
                for cell in board.cells() {
                    let pushes = distances.best(cell);
                    costs[cell] = (pushes != DEAD).then_some(pushes.into());
                }
                costs
            }
            Heuristic::Manhattan => manhattan(board, budget)?,
            Heuristic::Steps => steps(board, budget)?,
        };
        Ok(Self::Sum { costs, total: 0 })
    }

    /// The estimate of a position, and none if it is lost.
    pub fn parent(&mut self, board: &Board, boxes: &CellSet, player: Cell) -> Option<u32> {
        match self {
            Self::Sum { costs, total } => {
                *total = boxes.iter().map(|cell| costs[cell].map(u64::from)).sum::<Option<_>>()?;
                Some(capped(*total))
            }
            Self::Matching(matching) => matching.parent(board, boxes, player),
        }
    }

    /// The estimate after the last parent's box number `index` is pushed from `from` to `to`, from its `side`.
    pub fn child(&mut self, index: usize, from: Cell, to: Cell, side: Side) -> Option<u32> {
        match self {
            Self::Sum { costs, total } => Some(capped(*total + u64::from(costs[to]?) - u64::from(costs[from]?))),
            Self::Matching(matching) => matching.child(index, to, side),
        }
    }
}

fn capped(total: u64) -> u32 {
    total.min(UNREACHABLE.into()) as u32
}

fn manhattan(board: &Board, budget: &Budget) -> Result<CellMap<Option<u32>>, LimitReached> {
    let goals: Vec<_> = board.goals.iter().map(|goal| board.coordinates[goal]).collect();
    let mut costs = board.map(None);
    for cell in board.cells() {
        budget.check_clock()?;
        let (i, j) = board.coordinates[cell];
        costs[cell] = goals
            .iter()
            .map(|goal| (goal.0.abs_diff(i) + goal.1.abs_diff(j)) as u32)
            .min();
    }
    Ok(costs)
}

impl MatchingEstimator {
    fn new(board: &Board, goals: usize, budget: &Budget) -> Result<Self, LimitReached> {
        let mut macro_pushes = MacroPushSearch::new(board);
        macro_pushes.blocks.analyse(board, &board.empty_set(), board.player);
        let mut pushes = vec![UNREACHABLE; board.size() * 4 * goals];
        for (column, goal) in board.goals.iter().enumerate() {
            budget.check_clock()?;
            macro_pushes.search_from_all(board, MoveKind::Pull, std::iter::once(goal));
            for placement in macro_pushes.placements() {
                for side in sides(placement.sides) {
                    pushes[row_start(placement.cell, side, goals) + column] = placement.length;
                }
            }
        }
        let parent = Assignment::new(goals);
        let child = Assignment::new(goals);
        Ok(Self {
            blocks: macro_pushes.blocks,
            pushes,
            rows: vec![0; goals],
            parent,
            child,
        })
    }

    fn parent(&mut self, board: &Board, boxes: &CellSet, player: Cell) -> Option<u32> {
        let Self {
            blocks,
            pushes,
            rows,
            parent,
            ..
        } = self;
        let goals = rows.len();
        // The player cannot get to another side of a box that cuts the floor in two without pushing it.
        for (start, cell) in rows.iter_mut().zip(boxes.iter()) {
            *start = row_start(cell, blocks.side_towards(board, cell, player), goals);
        }
        parent.clear();
        for index in 0..goals {
            parent.add(index, |index| &pushes[rows[index]..][..goals]);
        }
        reachable(parent)
    }

    fn child(&mut self, moved: usize, to: Cell, side: Side) -> Option<u32> {
        let Self {
            pushes,
            rows,
            parent,
            child,
            ..
        } = self;
        let goals = rows.len();
        child.copy_without(parent, moved);
        child.add(moved, |index| {
            let start = if index == moved {
                row_start(to, side, goals)
            } else {
                rows[index]
            };
            &pushes[start..][..goals]
        });
        reachable(child)
    }
}

fn row_start(cell: Cell, side: Side, goals: usize) -> usize {
    (usize::from(cell) * 4 + side) * goals
}

fn reachable(assignment: &Assignment) -> Option<u32> {
    u32::try_from(assignment.cost()).ok().filter(|&cost| cost < UNREACHABLE)
}
