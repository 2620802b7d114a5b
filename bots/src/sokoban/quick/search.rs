//! One feature-space search: which of a position's moves to try, and when.

use super::{
    Technique, Techniques,
    agenda::Agenda,
    course::Course,
    features::{ADVISORS, CLASS_BITS, Features, Gauge, TIE_BITS},
    graph::{Graph, Meeting, Move},
    plan::Plan,
};
use crate::sokoban::{
    board::Board,
    budget::{Budget, Exhausted},
    cells::{Cell, CellSet, WALL, bits, key},
    haul::Hauler,
    islands::Islands,
    store::NodeId,
    walk::{OWN, Regions},
};

/// How many of a position's moves are queued at first. Most are never needed, and can be found again if they are.
const FIRST_BATCH: u32 = 8;
/// Past this many cells times boxes, a move that packs a box is tried before the others are even listed.
const HASTY_SIZE: usize = 20_000;

/// Something to do in a position. The lightest goes first, and of those the one with the best result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    /// One for each move on the way here that no advisor favoured, or two if it also led to a worse class.
    weight: u32,
    rank: u64,
    job: Job,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Job {
    Play(Move),
    /// Queue more of the moves of `node`, after the best `done`.
    List {
        node: NodeId,
        moved: Cell,
        done: u32,
    },
}

/// What a turn of a search came to.
pub(super) enum Turn {
    Continue,
    Met(Meeting),
    /// Every position that could lead to a solution has been tried.
    Unsolvable,
}

pub(super) struct Search<'a> {
    board: &'a Board,
    plan: Option<Plan>,
    techniques: Techniques,
    /// This search's bit among a node's visitors.
    mark: u8,
    agenda: Agenda<Task>,
    /// The work done in this turn.
    work: u64,
    boxes: CellSet,
    regions: Regions,
    probe: Regions,
    hauler: Hauler,
    /// The islands of the position, and of the position without the box being moved.
    islands: [Islands; 2],
    gauge: Gauge,
    movable: Vec<Cell>,
    ranked: Vec<(u64, Move)>,
}

impl<'a> Search<'a> {
    pub fn new(board: &'a Board, plan: Option<Plan>, techniques: Techniques, index: usize, roots: &[NodeId]) -> Self {
        let mut agenda = Agenda::new(techniques.has(Technique::Favourites));
        let start = |&node| Task { weight: 1, rank: 0, job: Job::List { node, moved: WALL, done: 0 } };
        agenda.add([0; 4], roots.iter().map(start));
        Self {
            board,
            plan,
            techniques,
            mark: 1 << index,
            agenda,
            work: 0,
            boxes: board.empty_set(),
            regions: Regions::new(board),
            probe: Regions::new(board),
            hauler: Hauler::new(board),
            islands: [Islands::new(board), Islands::new(board)],
            gauge: Gauge::new(board),
            movable: Vec::new(),
            ranked: Vec::new(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.agenda.bytes() + self.ranked.capacity() * size_of::<(u64, Move)>()
    }

    /// Does the next task, and adds the time that it took to `work`.
    pub fn turn(
        &mut self,
        course: &mut Course,
        graph: &mut Graph,
        budget: &mut Budget,
        work: &mut u64,
    ) -> Result<Turn, Exhausted> {
        let turn = self.do_task(course, graph, budget);
        *work += std::mem::take(&mut self.work)
            + course.pockets.as_mut().map_or(0, |pockets| std::mem::take(&mut pockets.work));
        turn
    }

    fn do_task(&mut self, course: &mut Course, graph: &mut Graph, budget: &mut Budget) -> Result<Turn, Exhausted> {
        let board = self.board;
        let Some(Task { weight, job, .. }) = self.agenda.take() else { return Ok(Turn::Unsolvable) };
        self.work += board.size() as u64;
        let by = match job {
            Job::Play(by) => by,
            Job::List { node, moved, done } => {
                self.boxes.load(graph.store.boxes(node));
                self.regions.find_own(board, &self.boxes, graph.store.player(node));
                self.regions.find_others(board);
                return self.expand(course, graph, budget, Visit { node, moved, weight: weight - 1, done: Some(done) });
            }
        };
        self.boxes.load(graph.store.boxes(by.parent));
        self.boxes.shift(by.from, by.to);
        let player = self.regions.find_own(board, &self.boxes, by.player);
        let node = graph.intern(course.way, by, &self.boxes, player);
        let entry = &mut graph.store[node];
        if entry.way != course.way {
            return Ok(Turn::Met(Meeting { by, at: node }));
        }
        if entry.visitors & self.mark != 0 {
            return Ok(Turn::Continue);
        }
        self.regions.find_others(board);
        self.work += board.size() as u64;
        if entry.visitors == 0 && course.is_deadlock(board, &self.boxes, &self.regions, by.to) {
            entry.visitors = u8::MAX;
            return Ok(Turn::Continue);
        }
        entry.visitors |= self.mark;
        budget.expanded += 1;
        self.expand(course, graph, budget, Visit { node, moved: by.to, weight, done: None })
    }

    /// Ranks the moves of the position in `boxes` and `regions`, and queues the next batch of them.
    fn expand(&mut self, course: &mut Course, graph: &Graph, budget: &Budget, visit: Visit) -> Result<Turn, Exhausted> {
        let Self { board, boxes, regions, hauler, islands: [whole, islands], gauge, ranked, .. } = self;
        let plan = self.plan.as_ref();
        let area = regions.cells(OWN).len() as u16;
        let here = Features { regions: regions.count(), area, ..gauge.measure(course, plan, boxes) };
        let done = visit.done.unwrap_or(0);
        let wanted = (FIRST_BATCH + 4 * done) as usize;
        let zobrist = boxes.zobrist();
        let mut advised: [Option<(u64, Move)>; ADVISORS] = [None; ADVISORS];
        course.list_movable(board, boxes, regions, &mut self.movable);
        let is_hasty = visit.done.is_none() && board.size() * self.movable.len() > HASTY_SIZE;
        ranked.clear();
        whole.survey(boxes);
        // No move that ranks after this can be among those wanted.
        let mut cutoff = u64::MAX;
        // Following a plan, the nearest place for a box is no better than another, and always choosing it makes the
        // same mistake in every position. The hash is as good as chance, and the same when the moves are listed again.
        let shuffled = if plan.is_some() && self.techniques.has(Technique::Shuffle) { TIE_BITS } else { 0 };
        // Moving the last box again leads only where the position before could go at once.
        let macros = self.techniques.has(Technique::Macros);
        for &from in self.movable.iter().filter(|&&cell| cell != visit.moved || !macros) {
            budget.check_clock()?;
            boxes.remove(from);
            islands.lift(whole, boxes, from);
            hauler.haul_among(
                board,
                course.way,
                islands,
                boxes,
                (from, regions.reached_sides(board, from)),
                &course.distances,
            );
            let areas = [1, 2].map(|pieces| regions.area_after(board, from, pieces));
            gauge.lift(course, plan, boxes, from);
            self.work += (60 + 6 * hauler.stops().len()) as u64;
            let other_regions = regions.count() - regions.around(board, from);
            for stop in hauler.stops()[1..].iter().take_while(|stop| macros || stop.length == 1) {
                let by = Move { parent: visit.node, from, to: stop.cell, player: stop.player(board) };
                let zobrist = zobrist ^ key(from) ^ key(by.to);
                if graph.may_hold(course.way.reversed(), zobrist) {
                    boxes.insert(by.to);
                    let found = graph.store.find(boxes, zobrist, self.probe.find_own(board, boxes, by.player));
                    if let Some(at) = found.filter(|&at| graph.store[at].way != course.way) {
                        return Ok(Turn::Met(Meeting { by, at }));
                    }
                    boxes.remove(by.to);
                }
                let pieces = u16::from(stop.pieces);
                let area = areas[usize::from(pieces > 1)];
                let there = Features { regions: other_regions + pieces, area, ..gauge.place(course, plan, by.to) };
                let candidate = (there.rank() & !shuffled | zobrist & shuffled, by);
                for advisor in bits(there.advice(&here).into()) {
                    if advised[advisor].is_none_or(|(rank, _)| candidate.0 < rank) {
                        advised[advisor] = Some(candidate);
                    }
                }
                if candidate.0 <= cutoff {
                    ranked.push(candidate);
                }
            }
            boxes.insert(from);
            if is_hasty && advised[0].is_some() {
                break;
            }
            if ranked.len() > 3 * wanted {
                keep_best(ranked, wanted + 1);
                cutoff = ranked.iter().fold(0, |worst, &(rank, _)| worst.max(rank));
            }
        }

        let play = |weight, (rank, by)| Task { weight, rank, job: Job::Play(by) };
        let list = |rank, done| Task {
            weight: visit.weight + 1,
            rank,
            job: Job::List { node: visit.node, moved: visit.moved, done },
        };
        let class = here.class();
        if done == 0 && self.techniques.has(Technique::Advisors) {
            let distinct = (0..ADVISORS).filter(|&index| !advised[..index].contains(&advised[index]));
            self.agenda.add(class, distinct.filter_map(|index| advised[index]).map(|best| play(visit.weight, best)));
        }
        if is_hasty && advised[0].is_some() {
            self.agenda.add(class, [list(here.rank(), 0)]);
            return Ok(Turn::Continue);
        }
        keep_best(ranked, wanted + 1);
        ranked.sort_unstable();
        let cost = |rank: u64| 1 + u32::from(rank & CLASS_BITS > here.rank() & CLASS_BITS);
        let batch = ranked.iter().take(wanted).skip(done as usize).map(|&next| play(visit.weight + cost(next.0), next));
        self.agenda.add(class, batch.chain(ranked.get(wanted).map(|&(rank, _)| list(rank, wanted as u32))));
        Ok(Turn::Continue)
    }
}

/// A position to expand, and how the search came to it.
#[derive(Debug, Clone, Copy)]
struct Visit {
    node: NodeId,
    /// The box that moved last.
    moved: Cell,
    weight: u32,
    /// How many moves are already queued, unless this is the first visit.
    done: Option<u32>,
}

fn keep_best(ranked: &mut Vec<(u64, Move)>, count: usize) {
    if ranked.len() > count {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
}
