//! A packing order: which goal to fill next, and where to park a box on the way.
//!
//! It comes from an easier puzzle, played in reverse: start with the goals filled, and let each box vanish when it
//! has been brought to a cell where some box began, a *sink*. Read backwards, that is an order in which no box shuts
//! another out.

use std::cmp::Reverse;

use super::class_queues::{Class, ClassQueues};
use crate::{
    board::{Board, MoveKind},
    cells::{Cell, CellMap, CellSet, WALL},
    distances::Distances,
    hash_index::NodeId,
    islands::Islands,
    macro_push::{MacroPushSearch, Placement},
    position_set::PositionSet,
    walk::{Regions, start_cells},
};

/// The work that the reverse search may do before it settles for the best that it has.
const MAX_WORK: u64 = 3_000_000;

/// A series of stages, from an empty board to one with every goal filled.
#[derive(Debug)]
pub(super) struct Plan {
    /// The cells that hold boxes at each stage.
    pub stages: Vec<CellSet>,
    /// How many stages a box on each cell can wait before no later step can use it.
    pub max_wait: CellMap<u16>,
}

/// A position of the reverse search, and the move that led to it.
struct Node {
    parent: Option<NodeId>,
    from: Cell,
    /// The starting cells that no box has vanished on yet.
    sinks: CellSet,
}

/// A move of the reverse search. The least is tried first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    /// How many boxes have been parked on the way here, by this move too.
    parkings: u16,
    /// The regions that the move leaves, and then a tie-break.
    rank: (u16, u32),
    parent: Option<NodeId>,
    from: Cell,
    /// Where the box is parked, or `WALL` if it vanishes.
    to: Cell,
    /// Where the box vanishes, or `WALL` if it is parked.
    sink: Cell,
    player: Cell,
}

/// The reverse search, which pulls the boxes off the goals.
pub(super) struct Planner<'a> {
    board: &'a Board,
    distances: Distances,
    /// How many goals each sink can be reached from.
    demand: CellMap<u16>,
    macro_pushes: MacroPushSearch,
    islands: Islands,
    /// The islands without the box that is being moved.
    other_islands: Islands,
    regions: Regions,
    positions: PositionSet<Node>,
    queues: ClassQueues<Task>,
    /// The first node with the fewest boxes left so far.
    best_node: NodeId,
    fewest_boxes: usize,
}

impl<'a> Planner<'a> {
    pub fn new(board: &'a Board) -> Self {
        let mut macro_pushes = MacroPushSearch::new(board);
        macro_pushes.blocks.analyse(board, &board.empty_set(), board.player);
        let mut demand = board.map(0);
        for goal in board.goals.iter() {
            macro_pushes.search_from_all(board, MoveKind::Pull, std::iter::once(goal));
            let reached = macro_pushes.placements().iter().map(|placement| placement.cell);
            for cell in CellSet::new(board.size(), reached).iter() {
                demand[cell] += 1;
            }
        }
        let root = |player| Task {
            parkings: 0,
            rank: (0, 0),
            parent: None,
            from: WALL,
            to: WALL,
            sink: WALL,
            player,
        };
        let mut queues = ClassQueues::new();
        queues.add(
            Class::default(),
            start_cells(board, MoveKind::Pull).into_iter().map(root),
        );
        Self {
            board,
            distances: Distances::new(board, MoveKind::Pull),
            demand,
            macro_pushes,
            islands: Islands::new(board),
            other_islands: Islands::new(board),
            regions: Regions::new(board),
            positions: PositionSet::new(&board.boxes),
            queues,
            best_node: 0,
            fewest_boxes: usize::MAX,
        }
    }

    pub fn bytes(&self) -> usize {
        self.positions.bytes() + self.queues.bytes()
    }

    /// Tries one more position, and adds the time that it took to `work`, which must count only this planner. Gives the
    /// plan once it is whole, or as good as it will get.
    pub fn step(&mut self, work: &mut u64) -> Option<Plan> {
        if self.fewest_boxes == 0 || *work >= MAX_WORK {
            return Some(self.plan());
        }
        let Some(task) = self.queues.pop() else {
            return Some(self.plan());
        };
        let board = self.board;
        let mut boxes = board.goals.clone();
        let mut sinks = board.boxes.clone();
        if let Some(parent) = task.parent {
            boxes.load(self.positions.boxes(parent));
            boxes.remove(task.from);
            if task.to != WALL {
                boxes.insert(task.to);
            }
            sinks.load(self.positions[parent].sinks.words());
            sinks.remove(task.sink);
        }
        *work += board.size() as u64;
        let player = self.regions.find_own(board, &boxes, task.player);
        let new_node = || Node {
            parent: task.parent,
            from: task.from,
            sinks,
        };
        let (node, is_new) = self.positions.intern(&boxes, boxes.zobrist(), player, new_node);
        if is_new {
            let box_count = boxes.iter().count();
            if box_count < self.fewest_boxes {
                self.fewest_boxes = box_count;
                self.best_node = node;
            }
            self.expand(node, boxes, &task, work);
        }
        None
    }

    /// Queues the moves of `node`, which `last` led to. A box that can vanish never hinders the others by doing so, so
    /// parking is tried only when none can.
    fn expand(&mut self, node: NodeId, mut boxes: CellSet, last: &Task, work: &mut u64) {
        let board = self.board;
        self.regions.find_others(board);
        self.islands.compute(&boxes);
        let box_cells: Vec<_> = boxes.iter().collect();
        let mut exits = Vec::new();
        let mut parkings = Vec::new();
        for &from in &box_cells {
            let reachable_sides = self.regions.reachable_sides(board, from);
            if reachable_sides == 0 {
                continue;
            }
            boxes.remove(from);
            self.other_islands.copy_without(&self.islands, &boxes, from);
            self.macro_pushes.search_with_islands(
                board,
                MoveKind::Pull,
                &self.other_islands,
                &boxes,
                (from, reachable_sides),
                |cell, side| self.distances.is_live(cell, side),
            );
            boxes.insert(from);
            *work += 60 + 8 * self.macro_pushes.placements().len() as u64;
            if let Some(exit) = self.best_exit(node, from, last) {
                exits.push(exit);
            } else if exits.is_empty() && from != last.to {
                for placement in &self.macro_pushes.placements()[1..] {
                    parkings.push(self.parking(node, from, placement, last));
                }
            }
        }
        let class = Class {
            progress: (board.goals.iter().count() - box_cells.len()) as u16,
            regions: self.regions.count(),
            ..Class::default()
        };
        match exits.into_iter().min() {
            Some(exit) => self.queues.add(class, [exit]),
            None => self.queues.add(class, parkings),
        }
    }

    /// The move that makes the box on `from` vanish, if one of its placements is on a sink.
    fn best_exit(&self, node: NodeId, from: Cell, last: &Task) -> Option<Task> {
        let sinks = &self.positions[node].sinks;
        let on_sinks = || {
            self.macro_pushes
                .placements()
                .iter()
                .filter(|placement| sinks.contains(placement.cell))
        };
        // The sink that the fewest boxes can use is filled first.
        let end = on_sinks().min_by_key(|end| (end.length == 0, self.demand[end.cell], Reverse(end.length)))?;
        // The box that is nearest to a sink goes first, and one that can only vanish where it stands goes last.
        let rank = match on_sinks().find(|end| end.length > 0) {
            Some(nearest) => (self.regions_without_box(from), nearest.length),
            None => (u16::MAX, 0),
        };
        Some(Task {
            parkings: last.parkings,
            rank,
            parent: Some(node),
            from,
            to: WALL,
            sink: end.cell,
            player: end.player(self.board),
        })
    }

    /// The move that parks the box on `from` at `placement`. The more room it leaves the player, the better.
    fn parking(&self, node: NodeId, from: Cell, placement: &Placement, last: &Task) -> Task {
        let regions = self.regions_without_box(from) + u16::from(placement.pieces) - 1;
        let area = self.regions.area_after(self.board, from, placement.pieces);
        Task {
            parkings: last.parkings + 1,
            rank: (regions, u32::from(u16::MAX - area)),
            parent: Some(node),
            from,
            to: placement.cell,
            sink: WALL,
            player: placement.player(self.board),
        }
    }

    fn regions_without_box(&self, cell: Cell) -> u16 {
        self.regions.count() + 1 - self.regions.count_touching(self.board, cell)
    }

    /// The way to the best node, read backwards.
    fn plan(&mut self) -> Plan {
        let board = self.board;
        let mut plan = Plan {
            stages: vec![board.empty_set()],
            max_wait: board.map(0),
        };
        // The boxes that never vanished are packed first, starting with the one that is furthest from a sink.
        let mut left_over: Vec<_> = self.boxes_of(self.best_node).iter().collect();
        left_over.sort_by_key(|&cell| Reverse(self.distances.best(cell)));
        let mut boxes = board.empty_set();
        for cell in left_over {
            boxes.insert(cell);
            self.add_stage(&mut plan, boxes.clone(), cell, self.positions.player(self.best_node));
        }
        let mut node = self.best_node;
        while let Some(parent) = self.positions[node].parent {
            let filled = self.positions[node].from;
            self.add_stage(&mut plan, self.boxes_of(parent), filled, self.positions.player(parent));
            node = parent;
        }
        plan
    }

    /// Adds the stage `boxes`, which a box completes by coming to `filled` and leaving the player on `player`.
    fn add_stage(&mut self, plan: &mut Plan, mut boxes: CellSet, filled: Cell, player: Cell) {
        let stage = plan.stages.len() as u16;
        plan.stages.push(boxes.clone());
        boxes.remove(filled);
        self.macro_pushes
            .search(self.board, MoveKind::Pull, &boxes, filled, player);
        for placement in self.macro_pushes.placements() {
            plan.max_wait[placement.cell] = stage;
        }
    }

    fn boxes_of(&self, node: NodeId) -> CellSet {
        let mut boxes = self.board.empty_set();
        boxes.load(self.positions.boxes(node));
        boxes
    }
}
