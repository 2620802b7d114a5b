//! One feature-space search: which of a position's moves to try, and when.

use super::{
    best_moves::{BestMoves, RankedMove},
    class_queues::{Class, ClassQueues},
    conclusion::Conclusion,
    features::{CLASS_BITS, FeatureCounter, Features, TIE_BITS},
    graph::{Move, ROOT},
    plan::Plan,
    shared::SharedState,
    tables::PushTables,
};
use crate::{
    board::{Board, MoveKind},
    budget::{Budget, LimitReached},
    cells::{Cell, CellSet, WALL, zobrist_key},
    hash_index::NodeId,
    islands::Islands,
    macro_push::MacroPushSearch,
    walk::{OWN, Regions},
};

/// How many of a position's moves are queued at first. Most are never needed, and can be found again if they are.
const FIRST_BATCH: u32 = 8;
/// Past this many cells times boxes, a move that packs a box is tried before the others are even listed.
const LARGE_POSITION: usize = 20_000;

/// Something to do in a position. The least weight goes first, and of equal weights the best rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    /// One for each move on the way here that no advisor favoured, or two if it also led to a worse class.
    weight: u32,
    rank: u64,
    action: Action,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Play(Move),
    /// Queue more of the moves of `node`, after the best `queued`.
    ListMoves {
        node: NodeId,
        last_moved: Cell,
        queued: u32,
    },
}

impl Task {
    fn play(weight: u32, ranked: RankedMove) -> Self {
        Self {
            weight,
            rank: ranked.rank,
            action: Action::Play(ranked.mv),
        }
    }

    /// The task that comes back to a position for its moves after the best `queued`.
    fn list_moves(visit: Visit, rank: u64, queued: u32) -> Self {
        let action = Action::ListMoves {
            node: visit.node,
            last_moved: visit.last_moved,
            queued,
        };
        Self {
            weight: visit.weight + 1,
            rank,
            action,
        }
    }
}

/// A position to expand, and how the search came to it.
#[derive(Debug, Clone, Copy)]
struct Visit {
    node: NodeId,
    /// The box that moved last.
    last_moved: Cell,
    weight: u32,
    /// How many of its moves are already queued.
    queued: u32,
    /// Whether the search has just played the move that leads here.
    is_first: bool,
}

pub(super) struct FeatureSearch<'a> {
    board: &'a Board,
    plan: Option<Plan>,
    /// This search's bit among a node's visitors.
    visitor_bit: u8,
    queues: ClassQueues<Task>,
    // The other fields describe the position being expanded, and are kept to reuse their memory.
    boxes: CellSet,
    regions: Regions,
    islands: Islands,
    /// The islands without the box that is being moved.
    other_islands: Islands,
    macro_pushes: MacroPushSearch,
    counter: FeatureCounter,
    movable: Vec<Cell>,
    best_moves: BestMoves,
}

impl<'a> FeatureSearch<'a> {
    /// A level has at most one search with a plan, and one without.
    pub fn new(board: &'a Board, plan: Option<Plan>) -> Self {
        let action = Action::ListMoves {
            node: ROOT,
            last_moved: WALL,
            queued: 0,
        };
        let first_task = Task {
            weight: 1,
            rank: 0,
            action,
        };
        let mut queues = ClassQueues::new();
        queues.add(Class::default(), [first_task]);
        Self {
            board,
            visitor_bit: if plan.is_some() { 0b01 } else { 0b10 },
            plan,
            queues,
            boxes: board.empty_set(),
            regions: Regions::new(board),
            islands: Islands::new(board),
            other_islands: Islands::new(board),
            macro_pushes: MacroPushSearch::new(board),
            counter: FeatureCounter::new(board),
            movable: Vec::new(),
            best_moves: BestMoves::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.queues.bytes() + self.best_moves.bytes()
    }

    /// Does the next task, and adds the time that it took to `work`.
    pub fn step(
        &mut self,
        shared: &mut SharedState,
        budget: &mut Budget,
        work: &mut u64,
    ) -> Result<Option<Conclusion>, LimitReached> {
        let Some(Task { weight, action, .. }) = self.queues.pop() else {
            return Ok(Some(Conclusion::Unsolvable));
        };
        *work += self.board.size() as u64;
        let visit = match action {
            Action::Play(mv) => {
                let Some(node) = self.play(mv, shared, work) else {
                    return Ok(None);
                };
                budget.expanded += 1;
                Visit {
                    node,
                    last_moved: mv.to,
                    weight,
                    queued: 0,
                    is_first: true,
                }
            }
            Action::ListMoves {
                node,
                last_moved,
                queued,
            } => {
                let positions = &shared.graph.positions;
                self.boxes.load(positions.boxes(node));
                self.regions.find_own(self.board, &self.boxes, positions.player(node));
                self.regions.find_others(self.board);
                Visit {
                    node,
                    last_moved,
                    weight: weight - 1,
                    queued,
                    is_first: false,
                }
            }
        };
        let winning_move = self.expand(visit, &mut shared.tables, budget, work)?;
        Ok(winning_move.map(|mv| Conclusion::Solved(shared.graph.solution(self.board, mv))))
    }

    /// Sets `boxes` and `regions` to the position after `mv`. Gives its node, unless it is lost or this search has been
    /// there.
    fn play(&mut self, mv: Move, shared: &mut SharedState, work: &mut u64) -> Option<NodeId> {
        let board = self.board;
        self.boxes.load(shared.graph.positions.boxes(mv.parent));
        self.boxes.move_cell(mv.from, mv.to);
        let player = self.regions.find_own(board, &self.boxes, mv.player);
        let node = shared.graph.intern(mv, &self.boxes, player);
        let visitors = &mut shared.graph.positions[node].visitors;
        if *visitors & self.visitor_bit != 0 {
            return None;
        }
        self.regions.find_others(board);
        *work += board.size() as u64;
        if *visitors == 0 && shared.tables.is_deadlock(board, &self.boxes, &self.regions) {
            *visitors = u8::MAX;
            return None;
        }
        *visitors |= self.visitor_bit;
        Some(node)
    }

    /// Ranks the moves of the position in `boxes` and `regions`, and queues the next batch of them. Gives a move that
    /// solves the level, if it finds one.
    fn expand(
        &mut self,
        visit: Visit,
        tables: &mut PushTables,
        budget: &Budget,
        work: &mut u64,
    ) -> Result<Option<Move>, LimitReached> {
        let features = Features {
            regions: self.regions.count(),
            area: self.regions.cells(OWN).len() as u16,
            ..self.counter.measure(tables, self.plan.as_ref(), &self.boxes)
        };
        let zobrist = self.boxes.zobrist();
        tables.list_movable(self.board, &self.boxes, &self.regions, &mut self.movable);
        self.islands.compute(&self.boxes);
        self.best_moves.reset((FIRST_BATCH + 4 * visit.queued) as usize);
        let may_stop_early = visit.is_first && self.board.size() * self.movable.len() > LARGE_POSITION;
        for index in 0..self.movable.len() {
            let from = self.movable[index];
            // Moving the last box again leads only where the position before could go at once.
            if from == visit.last_moved {
                continue;
            }
            budget.check_clock()?;
            self.boxes.remove(from);
            let winning_move = self.rank_moves_of_box(from, visit.node, &features, zobrist, tables);
            self.boxes.insert(from);
            *work += 60 + 6 * self.macro_pushes.placements().len() as u64;
            if winning_move.is_some() {
                return Ok(winning_move);
            }
            if may_stop_early && self.best_moves.has_packing_move() {
                self.queue_advised_moves(visit, &features);
                self.queues
                    .add(features.class(), [Task::list_moves(visit, features.rank(), 0)]);
                return Ok(None);
            }
            self.best_moves.prune();
        }
        if visit.queued == 0 {
            self.queue_advised_moves(visit, &features);
        }
        self.queue_next_batch(visit, &features);
        Ok(None)
    }

    /// Offers each macro push of the box on `from` to `best_moves`, and stops at one that solves the level. `boxes`
    /// must be without that box, while `features` and `zobrist` are those of the whole position `parent`.
    fn rank_moves_of_box(
        &mut self,
        from: Cell,
        parent: NodeId,
        features: &Features,
        zobrist: u64,
        tables: &PushTables,
    ) -> Option<Move> {
        let board = self.board;
        let plan = self.plan.as_ref();
        self.other_islands.copy_without(&self.islands, &self.boxes, from);
        self.macro_pushes.search_with_islands(
            board,
            MoveKind::Push,
            &self.other_islands,
            &self.boxes,
            (from, self.regions.reachable_sides(board, from)),
            |cell, side| tables.distances.is_live(cell, side),
        );
        self.counter.remove_box(tables, plan, &self.boxes, from);
        let untouched_regions = self.regions.count() - self.regions.count_touching(board, from);
        let area_if_whole = self.regions.area_after(board, from, 1);
        let area_if_split = self.regions.area_after(board, from, 2);
        // Following a plan, the nearest place for a box is no better than another, and always choosing it makes the
        // same mistake in every position. The hash is as good as chance, and the same when the moves are listed again.
        let bits_from_hash = if plan.is_some() { TIE_BITS } else { 0 };
        for placement in &self.macro_pushes.placements()[1..] {
            let to = placement.cell;
            let mv = Move {
                parent,
                from,
                to,
                player: placement.player(board),
            };
            let zobrist = zobrist ^ zobrist_key(from) ^ zobrist_key(to);
            if zobrist == tables.goals_zobrist && tables.goals.contains(to) && self.boxes.is_subset(&tables.goals) {
                return Some(mv);
            }
            let after = Features {
                regions: untouched_regions + u16::from(placement.pieces),
                area: if placement.pieces > 1 {
                    area_if_split
                } else {
                    area_if_whole
                },
                ..self.counter.with_box_on(tables, plan, to)
            };
            let rank = (after.rank() & !bits_from_hash) | (zobrist & bits_from_hash);
            self.best_moves.offer(RankedMove { rank, mv }, after.advisors(features));
        }
        None
    }

    fn queue_advised_moves(&mut self, visit: Visit, features: &Features) {
        let tasks = self.best_moves.advised().map(|ranked| Task::play(visit.weight, ranked));
        self.queues.add(features.class(), tasks);
    }

    /// Queues the best moves that are not queued yet, and a task to list more if there are any.
    fn queue_next_batch(&mut self, visit: Visit, features: &Features) {
        let class_rank = features.rank() & CLASS_BITS;
        let (best, next_best) = self.best_moves.sorted();
        let plays = best.iter().skip(visit.queued as usize).map(|&ranked| {
            let cost = if ranked.rank & CLASS_BITS > class_rank { 2 } else { 1 };
            Task::play(visit.weight + cost, ranked)
        });
        let list_more = next_best.map(|next| Task::list_moves(visit, next.rank, best.len() as u32));
        self.queues.add(features.class(), plays.chain(list_more));
    }
}
