//! A packing order: which target to fill next, and where to park a box on the way.
//!
//! It comes from an easier puzzle, played in reverse: start with the targets filled, and let each box vanish when it
//! has been brought to a cell where some box began. Read backwards, that is an order in which no box shuts another out.

use std::cmp::Reverse;

use super::agenda::Agenda;
use crate::sokoban::{
    board::{Board, Way},
    cells::{Cell, CellMap, CellSet, WALL},
    distances::Distances,
    haul::{Hauler, Stop},
    islands::Islands,
    store::{NodeId, Store},
    walk::Regions,
};

/// The work that the reverse search may do before it settles for the best that it has.
const MAX_WORK: u64 = 3_000_000;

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

/// The reverse search.
pub(super) struct Planner<'a> {
    board: &'a Board,
    /// The way that the planner moves boxes: against the plan's.
    way: Way,
    distances: Distances,
    /// How many targets each sink can be reached from.
    demand: CellMap<u16>,
    hauler: Hauler,
    islands: [Islands; 2],
    regions: Regions,
    store: Store<Node>,
    agenda: Agenda<Task>,
    /// The fewest boxes left so far, and the node that has them.
    best: (usize, NodeId),
    work: u64,
}

impl<'a> Planner<'a> {
    /// A search for a plan that moves the boxes `way`.
    pub fn new(board: &'a Board, way: Way) -> Self {
        let way = way.reversed();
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
        let root = |player| Task { parkings: 0, rank: (0, 0), parent: None, from: WALL, to: WALL, sink: WALL, player };
        let mut agenda = Agenda::new(true);
        agenda.add([0; 4], super::first_players(board, way).into_iter().map(root));
        let (regions, store) = (Regions::new(board), Store::new(&board.boxes));
        Self {
            board,
            way,
            distances,
            demand,
            hauler,
            islands: [Islands::new(board), Islands::new(board)],
            regions,
            store,
            agenda,
            best: (usize::MAX, 0),
            work: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes() + self.agenda.bytes()
    }

    /// Tries one more position. Gives the plan once it is whole, or as good as it will get.
    pub fn turn(&mut self, work: &mut u64) -> Option<Plan> {
        let board = self.board;
        let Some(task) = self.agenda.take().filter(|_| self.best.0 > 0 && self.work < MAX_WORK) else {
            return Some(self.plan());
        };
        let (mut boxes, mut sinks) = (board.targets(self.way.reversed()).clone(), board.targets(self.way).clone());
        if let Some(parent) = task.parent {
            boxes.load(self.store.boxes(parent));
            boxes.shift(task.from, task.to);
            boxes.remove(WALL);
            sinks.load(self.store[parent].sinks.words());
            sinks.remove(task.sink);
        }
        self.work += board.size() as u64;
        let player = self.regions.find_own(board, &boxes, task.player);
        let make = || Node { parent: task.parent, from: task.from, sinks };
        if let (node, true) = self.store.intern(&boxes, boxes.zobrist(), player, make) {
            self.best = self.best.min((boxes.iter().count(), node));
            self.expand(node, boxes, &task);
        }
        *work = self.work;
        None
    }

    /// A box that can vanish never hinders the others by doing so, so parking is tried only when none can.
    fn expand(&mut self, node: NodeId, mut boxes: CellSet, last: &Task) {
        let Self { board, way, distances, demand, hauler, islands: [whole, islands], regions, .. } = self;
        regions.find_others(board);
        let sinks = &self.store[node].sinks;
        whole.survey(&boxes);
        let listed: Vec<_> = boxes.iter().collect();
        let (mut exits, mut parkings) = (Vec::new(), Vec::new());
        for &from in listed.iter().filter(|&&cell| board.neighbours[cell].iter().any(|&next| regions.reaches(next))) {
            boxes.remove(from);
            islands.lift(whole, &boxes, from);
            hauler.haul_among(board, *way, islands, &boxes, (from, regions.reached_sides(board, from)), distances);
            boxes.insert(from);
            self.work += 60 + 8 * hauler.stops().len() as u64;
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
                    let area = regions.area_after(board, from, stop.pieces);
                    task(stop, (parts + u16::from(stop.pieces) - 1, u32::from(u16::MAX - area)), stop.cell, WALL)
                }));
            }
        }
        let class = [(board.goals.iter().count() - listed.len()) as u16, regions.count(), 0, 0];
        self.agenda.add(class, exits.into_iter().min().map_or(parkings, |exit| vec![exit]));
    }

    fn plan(&mut self) -> Plan {
        let (board, (_, last)) = (self.board, self.best);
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
