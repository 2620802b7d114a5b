//! A packing order: which target to fill next, and where to park a box on the way.
//!
//! It comes from an easier puzzle, played in reverse: start with the targets filled, and let each box vanish when it
//! has been brought to a cell where some box began. Read backwards, that is an order in which no box shuts another out.

use std::cmp::Reverse;

use super::agenda::Agenda;
use crate::sokoban::{
    board::{Board, Way},
    budget::{Budget, Exhausted},
    cells::{Cell, CellMap, CellSet, WALL},
    distances::Distances,
    haul::{Hauler, Stop},
    store::{NodeId, Store},
    walk::{OWN, Regions},
};

/// The cells that the reverse search may visit before it settles for the best that it has.
const MAX_WORK: usize = 3_000_000;

/// A series of stages, from an empty board to one with every target filled.
#[derive(Debug)]
pub(super) struct Plan {
    /// The cells that hold boxes at each stage.
    pub stages: Vec<CellSet>,
    /// How many stages a box on each cell can wait before no later step can use it.
    pub patience: CellMap<u16>,
}

/// A position of the reverse search, and the move that led to it.
struct Node {
    parent: Option<NodeId>,
    from: Cell,
    /// The starting cells that no box has vanished on yet.
    sinks: CellSet,
}

/// A move of the reverse search. The box vanishes if `sink` is a cell, and is parked on `to` if that is.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    parkings: u16,
    rank: (u16, u32),
    parent: Option<NodeId>,
    from: Cell,
    to: Cell,
    sink: Cell,
    player: Cell,
}

struct Planner<'a> {
    board: &'a Board,
    /// The way that the planner moves boxes: against the plan's.
    way: Way,
    distances: Distances,
    /// How many targets each sink can be reached from.
    demand: CellMap<u16>,
    hauler: Hauler,
    regions: Regions,
    store: Store<Node>,
    agenda: Agenda<Task>,
    work: usize,
}

impl Plan {
    /// A plan for moving the boxes `way`.
    pub fn new(board: &Board, way: Way, budget: &Budget) -> Result<Self, Exhausted> {
        let mut planner = Planner::new(board, way.reversed());
        let last = planner.search(budget)?;
        Ok(planner.plan(last))
    }
}

impl<'a> Planner<'a> {
    fn new(board: &'a Board, way: Way) -> Self {
        let mut hauler = Hauler::new(board);
        hauler.cuts.analyse(board, &board.empty_set(), board.player);
        let mut demand = board.map(0);
        for target in board.targets(way.reversed()).iter() {
            hauler.spread(board, way, std::iter::once(target));
            CellSet::new(board.size(), hauler.stops().iter().map(|stop| stop.cell))
                .iter()
                .for_each(|cell| demand[cell] += 1);
        }
        let distances = Distances::on_empty(board, way);
        let (regions, store) = (Regions::new(board), Store::new(&board.boxes));
        Self { board, way, distances, demand, hauler, regions, store, agenda: Agenda::new(), work: 0 }
    }

    /// The node with the fewest boxes left.
    fn search(&mut self, budget: &Budget) -> Result<NodeId, Exhausted> {
        let board = self.board;
        let root = |player| Task { parkings: 0, rank: (0, 0), parent: None, from: WALL, to: WALL, sink: WALL, player };
        self.agenda.add([0; 4], super::first_players(board, self.way).into_iter().map(root));
        let mut best = (usize::MAX, 0);
        while let Some(task) = self.agenda.take().filter(|_| best.0 > 0 && self.work < MAX_WORK) {
            budget.check(self.store.bytes() + self.agenda.bytes())?;
            let (mut boxes, mut sinks) = (board.targets(self.way.reversed()).clone(), board.targets(self.way).clone());
            if let Some(parent) = task.parent {
                boxes.load(self.store.boxes(parent));
                boxes.shift(task.from, task.to);
                boxes.remove(WALL);
                sinks.load(self.store[parent].sinks.words());
                sinks.remove(task.sink);
            }
            self.work += board.size();
            let player = self.regions.find_own(board, &boxes, task.player);
            let make = || Node { parent: task.parent, from: task.from, sinks };
            if let (node, true) = self.store.intern(&boxes, boxes.zobrist(), player, make) {
                best = best.min((boxes.iter().count(), node));
                self.expand(node, boxes, &task);
            }
        }
        Ok(best.1)
    }

    /// A box that can vanish never hinders the others by doing so, so parking is tried only when none can.
    fn expand(&mut self, node: NodeId, mut boxes: CellSet, last: &Task) {
        let Self { board, way, distances, demand, hauler, regions, .. } = self;
        regions.find_others(board);
        let sinks = &self.store[node].sinks;
        let player = regions.cells(OWN)[0];
        let listed: Vec<_> = boxes.iter().collect();
        let (mut exits, mut parkings) = (Vec::new(), Vec::new());
        for &from in listed.iter().filter(|&&cell| board.neighbours[cell].iter().any(|&next| regions.reaches(next))) {
            boxes.remove(from);
            hauler.haul(board, *way, &boxes, from, player, |cell, side| distances.is_live(cell, side));
            boxes.insert(from);
            self.work += board.size();
            let parts = regions.count() + 1 - regions.around(board, from);
            let task = |stop: &Stop, rank, to, sink| {
                let parkings = last.parkings + u16::from(to != WALL);
                Task { parkings, rank, parent: Some(node), from, to, sink, player: stop.player(board) }
            };
            let ends = || hauler.stops().iter().filter(|stop| sinks.contains(stop.cell));
            // The sink that is hardest to use goes first, and the box nearest the way out.
            if let Some(end) = ends().min_by_key(|stop| (stop.length == 0, demand[stop.cell], Reverse(stop.length))) {
                let nearest = ends().map(|stop| stop.length).find(|&length| length > 0);
                let rank = nearest.map_or((u16::MAX, 0), |length| (parts, length));
                exits.push(task(end, rank, WALL, end.cell));
            } else if exits.is_empty() && from != last.to {
                parkings.extend(hauler.stops()[1..].iter().map(|stop| {
                    let (pieces, area) = hauler.cuts.pieces(board, stop.cell, stop.side.into());
                    task(stop, (parts + pieces - 1, u32::from(u16::MAX - area)), stop.cell, WALL)
                }));
            }
        }
        let class = [listed.len() as u16, regions.count(), 0, 0];
        self.agenda.add(class, exits.into_iter().min().map_or(parkings, |exit| vec![exit]));
    }

    fn plan(mut self, last: NodeId) -> Plan {
        let board = self.board;
        let boxes_of = |node| {
            let mut boxes = board.empty_set();
            boxes.load(self.store.boxes(node));
            boxes
        };
        // Each step is the stage after it, the cell that it fills and where the player is.
        let mut steps = Vec::new();
        let mut left_over: Vec<_> = boxes_of(last).iter().collect();
        left_over.sort_by_key(|&cell| Reverse(self.distances.best(cell)));
        for (index, &cell) in left_over.iter().enumerate() {
            steps.push((
                CellSet::new(board.size(), left_over[..=index].iter().copied()),
                cell,
                self.store.player(last),
            ));
        }
        let mut node = last;
        while let Some(parent) = self.store[node].parent {
            steps.push((boxes_of(parent), self.store[node].from, self.store.player(parent)));
            node = parent;
        }
        let mut plan = Plan { stages: vec![board.empty_set()], patience: board.map(0) };
        for (mut boxes, cell, player) in steps {
            plan.stages.push(boxes.clone());
            boxes.remove(cell);
            self.hauler.haul(board, self.way, &boxes, cell, player, |_, _| true);
            self.hauler.stops().iter().for_each(|stop| plan.patience[stop.cell] = plan.stages.len() as u16 - 1);
        }
        plan
    }
}
