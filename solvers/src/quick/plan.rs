//! A packing order: which goal to fill next, and where to park a box on the way.
//!
//! It comes from an easier puzzle, played in reverse: start with the goals filled, and let each box vanish when it
//! has been brought to a cell where some box began, a *sink*. Read backwards, that is an order in which no box shuts
//! another out. A search by pulls gets its order in the same way, with the start and the goals exchanged.

use std::cmp::Reverse;

use super::class_queues::{Class, ClassQueues};
use crate::{
    board::{Board, MoveKind},
    box_moves::BoxMoves,
    cells::{Cell, CellMap, CellSet, WALL, noise, zobrist_key},
    distances::Distances,
    hash_index::NodeId,
    macro_push::{MacroPushSearch, Placement},
    position_set::PositionSet,
    walk::{Regions, start_cells},
};

/// A series of stages, from an empty board to one with every target filled.
#[derive(Debug)]
pub(super) struct Plan {
    /// The cells that hold boxes at each stage.
    pub stages: Vec<CellSet>,
    /// How many stages a box on each cell can wait before no later step can use it.
    pub max_wait: CellMap<u16>,
}

impl Plan {
    pub fn bytes(&self) -> usize {
        self.stages.len() * (size_of::<CellSet>() + size_of_val(self.stages[0].words()))
    }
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
    /// The cost of the boxes parked on the way here, by this move too.
    weight: u32,
    /// The regions that the move leaves, the room that it leaves the player, and its length.
    rank: (u16, Reverse<u16>, Reverse<u32>),
    parent: Option<NodeId>,
    from: Cell,
    /// Where the box is parked, or `WALL` if it vanishes.
    to: Cell,
    /// Where the box vanishes, or `WALL` if it is parked.
    sink: Cell,
    player: Cell,
}

/// The reverse search, which takes the boxes off the plan's targets.
pub(super) struct Planner<'a> {
    board: &'a Board,
    /// The planner's own kind of move, which is the reverse of the plan's.
    kind: MoveKind,
    seed: u64,
    distances: Distances,
    /// How many goals each sink can be reached from.
    demand: CellMap<u16>,
    macro_pushes: MacroPushSearch,
    box_moves: BoxMoves,
    regions: Regions,
    positions: PositionSet<Node>,
    queues: ClassQueues<Task>,
    /// The first node with the fewest boxes left so far.
    best_node: NodeId,
    fewest_boxes: usize,
}

impl<'a> Planner<'a> {
    pub fn new(board: &'a Board, kind: MoveKind, seed: u64) -> Self {
        let mut macro_pushes = MacroPushSearch::new(board);
        macro_pushes.blocks.analyse(board, &board.empty_set(), board.player);
        let mut demand = board.map(0);
        for goal in board.sources(kind).iter() {
            macro_pushes.search_from_all(board, kind, std::iter::once(goal));
            let reached = macro_pushes.placements().iter().map(|placement| placement.cell);
            for cell in CellSet::new(board.size(), reached).iter() {
                demand[cell] += 1;
            }
        }
        let root = |player| Task {
            weight: 0,
            rank: Default::default(),
            parent: None,
            from: WALL,
            to: WALL,
            sink: WALL,
            player,
        };
        let mut queues = ClassQueues::new();
        queues.add(Class::default(), start_cells(board, kind).into_iter().map(root));
        Self {
            board,
            kind,
            seed,
            distances: Distances::new(board, kind),
            demand,
            macro_pushes,
            box_moves: BoxMoves::new(board, kind),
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

    /// Tries one more position, and adds the time that it took to `work`. Says whether the plan is as good as it will
    /// get.
    pub fn step(&mut self, work: &mut u64) -> bool {
        let Some(task) = self.queues.pop() else {
            return true;
        };
        let board = self.board;
        let mut boxes = board.sources(self.kind).clone();
        let mut sinks = board.targets(self.kind).clone();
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
            self.expand(node, &boxes, &task, work);
        }
        self.fewest_boxes == 0
    }

    /// Queues the moves of `node`, which `last` led to. A box that can vanish never hinders the others by doing so, so
    /// parking is tried only when none can.
    fn expand(&mut self, node: NodeId, boxes: &CellSet, last: &Task, work: &mut u64) {
        let board = self.board;
        self.regions.find_others(board);
        self.box_moves.set_position(boxes);
        let mut box_cells: Vec<_> = boxes.iter().collect();
        box_cells.sort_by_cached_key(|&cell| self.exit_order(boxes, cell));
        *work += 20 * box_cells.len() as u64;
        let sinks = &self.positions[node].sinks;
        let task = |from, to, sink, player| Task {
            weight: last.weight,
            rank: Default::default(),
            parent: Some(node),
            from,
            to,
            sink,
            player,
        };
        let mut exit = None;
        let mut parkings = Vec::new();
        for &from in &box_cells {
            let ends = self.box_moves.placements(board, &self.distances, &self.regions, from);
            *work += 40 + 8 * ends.len() as u64;
            // The sink that the fewest boxes can use is filled first.
            let on_sinks = ends.iter().filter(|end| sinks.contains(end.cell));
            if let Some(end) = on_sinks.min_by_key(|end| (self.demand[end.cell], Reverse(end.length))) {
                exit = Some(task(from, WALL, end.cell, end.player(board)));
                break;
            }
            // A box vanishes where it stands only if no other can leave.
            if exit.is_none() && sinks.contains(from) && self.regions.reachable_sides(board, from) != 0 {
                exit = Some(task(from, WALL, from, last.player));
            }
            if exit.is_none() && from != last.to {
                let first = parkings.len();
                parkings.extend(ends.iter().map(|end| Task {
                    rank: parking_rank(board, &self.regions, from, end),
                    ..task(from, end.cell, WALL, end.player(board))
                }));
                // Every box's best place is tried before any box's worst.
                parkings[first..].sort_unstable();
                for (parking, place) in parkings[first..].iter_mut().zip(1u32..) {
                    parking.weight += 1 + place.ilog2();
                }
            }
        }
        let filled = board.sources(self.kind);
        let class = Class {
            progress: filled.without(boxes).count() as u16,
            regions: self.regions.count(),
            stranded: boxes.without(filled).count() as u16,
            in_doorways: 0,
        };
        match exit {
            Some(exit) => self.queues.add(class, [exit]),
            None => self.queues.add(class, parkings),
        }
    }

    /// Of the boxes that can vanish, the least by this key does: one that joins regions, is near a sink, and, for every
    /// other seed, has room round it.
    fn exit_order(&self, boxes: &CellSet, cell: Cell) -> (Reverse<u16>, u32) {
        let neighbours = self.board.neighbours[cell].into_iter();
        let obstacles = neighbours.filter(|&next| !boxes.leaves_free(next)).count() as u32;
        let distance = u32::from(self.distances.best(cell));
        let obstacle_cost = if self.seed.is_multiple_of(2) { 512 } else { 0 };
        let chance = u32::from(noise(zobrist_key(cell), self.seed));
        (
            Reverse(self.regions.count_touching(self.board, cell)),
            obstacle_cost * obstacles + 128 * distance + chance,
        )
    }

    /// The way to the best node, read backwards.
    pub fn plan(&mut self) -> Plan {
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
        self.macro_pushes.search(self.board, self.kind, &boxes, filled, player);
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

/// The rank of parking the box on `from` at `end`.
fn parking_rank(board: &Board, regions: &Regions, from: Cell, end: &Placement) -> (u16, Reverse<u16>, Reverse<u32>) {
    let count = regions.count() + u16::from(end.pieces) - regions.count_touching(board, from);
    (
        count,
        Reverse(regions.area_after(board, from, end.pieces)),
        Reverse(end.length),
    )
}
