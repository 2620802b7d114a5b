//! One feature-space search: which of a position's moves to try, and when.

use super::{
    best_moves::{BestMoves, RankedMove},
    class_queues::{Class, ClassQueues},
    conclusion::Conclusion,
    features::{FeatureCounter, Features},
    graph::Move,
    plan::Plan,
    policy::Policy,
    shared::SharedState,
    visits::{Visit, Visits},
};
use crate::{
    board::{Board, MoveKind},
    box_moves::BoxMoves,
    budget::{Budget, LimitReached},
    cells::{Cell, CellSet, noise, zobrist_key},
    hash_index::NodeId,
    walk::{OWN, Regions},
};

/// How many of a position's moves are queued at first. Most are never needed, and can be found again if they are.
const FIRST_BATCH: u32 = 8;
/// Past this many cells times boxes, a move that packs a box is tried before the others are even listed.
const LARGE_POSITION: usize = 1_000;
/// The most that chance adds to the cost of a move, for one seed after another. Some levels need moves that look bad.
const MAX_NOISE: [i32; 3] = [8, 16, 40];

/// Something to do in a position. The least weight goes first, and of equal weights the best rank.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Task {
    /// The cost of the moves on the way. A position's cheapest move is free, and so is one that an advisor favours.
    weight: u32,
    rank: u64,
    action: Action,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Action {
    Play(Move),
    /// Queue the best `batch` moves of `node`. Costs may have changed since its moves were last listed, so none is left
    /// out for having been queued then.
    ListMoves {
        node: NodeId,
        batch: u32,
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

    fn list_moves(weight: u32, rank: u64, node: NodeId, batch: u32) -> Self {
        let action = Action::ListMoves { node, batch };
        Self { weight, rank, action }
    }
}

pub(super) struct FeatureSearch<'a> {
    board: &'a Board,
    kind: MoveKind,
    plan: Option<Plan>,
    seed: u64,
    queues: ClassQueues<Task>,
    visits: Visits,
    // The other fields describe the position being expanded, and are kept to reuse their memory.
    boxes: CellSet,
    regions: Regions,
    box_moves: BoxMoves,
    counter: FeatureCounter,
    movable: Vec<Cell>,
    best_moves: BestMoves,
}

impl<'a> FeatureSearch<'a> {
    pub fn new(shared: &SharedState<'a>, kind: MoveKind, plan: Option<Plan>, seed: u64) -> Self {
        let board = shared.board;
        let mut queues = ClassQueues::new();
        let mut visits = Visits::default();
        for &root in shared.graph.roots(kind) {
            let first = Visit {
                parent: root,
                ..Visit::default()
            };
            visits.insert(root, first);
            queues.add(Class::default(), [Task::list_moves(0, 0, root, FIRST_BATCH)]);
        }
        Self {
            board,
            kind,
            plan,
            seed,
            queues,
            visits,
            boxes: board.empty_set(),
            regions: Regions::new(board),
            box_moves: BoxMoves::new(board, kind),
            counter: FeatureCounter::new(board),
            movable: Vec::new(),
            best_moves: BestMoves::default(),
        }
    }

    pub fn bytes(&self) -> usize {
        let plan_bytes = self.plan.as_ref().map_or(0, Plan::bytes);
        self.queues.bytes() + self.visits.bytes() + self.best_moves.bytes() + plan_bytes
    }

    /// The most boxes packed in any position so far.
    pub fn most_packed(&self) -> u16 {
        self.queues.max_progress()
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
        let board = self.board;
        let SharedState { graph, deadlocks, .. } = shared;
        let deadlocks = &mut deadlocks[self.kind as usize];
        *work += board.size() as u64;
        match action {
            Action::Play(mv) => {
                self.boxes.load(graph.positions.boxes(mv.parent));
                self.boxes.move_cell(mv.from, mv.to);
                let player = self.regions.find_own(board, &self.boxes, mv.player);
                let node = graph.intern(self.kind, mv, &self.boxes, player);
                if graph.positions[node].kind != self.kind {
                    return Ok(Some(Conclusion::Solved(graph.solution(board, mv, node))));
                }
                if self.visits.contains(node) || graph.positions[node].is_lost {
                    return Ok(None);
                }
                if deadlocks.is_lost(board, &self.boxes, player, budget, work)? {
                    graph.positions[node].is_lost = true;
                    return Ok(None);
                }
                let visit = Visit {
                    parent: mv.parent,
                    from: mv.from,
                    to: mv.to,
                    weight,
                    most_packed: self.visits[mv.parent].most_packed,
                    ..Visit::default()
                };
                self.visits.insert(node, visit);
                budget.expanded += 1;
                self.expand(node, None, shared, budget, work)?;
            }
            Action::ListMoves { node, batch } => {
                self.boxes.load(graph.positions.boxes(node));
                let player = graph.positions.player(node);
                if !deadlocks.has_pattern(&self.boxes, player, work) {
                    self.regions.find_own(board, &self.boxes, player);
                    self.expand(node, Some(batch), shared, budget, work)?;
                }
            }
        }
        Ok(None)
    }

    /// Ranks the moves of `node`, which is in `boxes` and `regions`, and queues the best. `batch` is none if the search
    /// has only just come there.
    fn expand(
        &mut self,
        node: NodeId,
        batch: Option<u32>,
        shared: &mut SharedState,
        budget: &Budget,
        work: &mut u64,
    ) -> Result<(), LimitReached> {
        let board = self.board;
        let tables = &shared.tables[self.kind as usize];
        self.regions.find_others(board);
        *work += board.size() as u64;
        let features = Features {
            regions: self.regions.count(),
            area: self.regions.cells(OWN).len() as u16,
            ..self.counter.measure(tables, self.plan.as_ref(), &self.boxes)
        };
        let visit = &mut self.visits[node];
        // Progress forgives half the cost so far. Otherwise a position that was hard to reach would never get a turn.
        if features.packed > visit.most_packed {
            visit.most_packed = features.packed;
            visit.weight /= 2;
        }
        let (weight, last_moved) = (visit.weight, visit.to);
        shared.deadlocks[self.kind as usize].list_movable(board, &self.boxes, &self.regions, &mut self.movable);
        self.box_moves.set_position(&self.boxes);
        let may_stop_early = batch.is_none() && board.size() * self.movable.len() > LARGE_POSITION;
        let batch = batch.unwrap_or(FIRST_BATCH);
        self.best_moves.reset(batch as usize);
        let zobrist = self.boxes.zobrist();
        for index in 0..self.movable.len() {
            let from = self.movable[index];
            // Moving the last box again leads only where the position before could go at once.
            if from == last_moved {
                continue;
            }
            budget.check_clock()?;
            self.boxes.remove(from);
            *work += 60 + 8 * self.rank_moves_of_box(from, node, &features, zobrist, shared) as u64;
            self.boxes.insert(from);
            if may_stop_early && self.best_moves.has_packing_move() {
                let advised = self.best_moves.advised().map(|ranked| Task::play(weight, ranked));
                let list_all = Task::list_moves(weight + 4, features.rank(), node, batch);
                self.queues.add(features.class(), advised.chain([list_all]));
                return Ok(());
            }
            self.best_moves.prune();
        }
        self.queue_batch(node, batch, weight, features.class());
        Ok(())
    }

    /// Offers each macro move of the box on `from` to `best_moves`, and says how many there are. `boxes` must be
    /// without that box, while `features` and `zobrist` are those of the whole position `parent`.
    fn rank_moves_of_box(
        &mut self,
        from: Cell,
        parent: NodeId,
        features: &Features,
        zobrist: u64,
        shared: &SharedState,
    ) -> usize {
        let board = self.board;
        let plan = self.plan.as_ref();
        let tables = &shared.tables[self.kind as usize];
        let ends = self.box_moves.placements(board, &tables.distances, &self.regions, from);
        self.counter.remove_box(tables, plan, &self.boxes, from);
        let untouched_regions = self.regions.count() - self.regions.count_touching(board, from);
        let area_if_whole = self.regions.area_after(board, from, 1);
        let area_if_split = self.regions.area_after(board, from, 2);
        let visit = &self.visits[parent];
        let old_moves = &self.visits[visit.parent].moves;
        let mut moves = visit.moves;
        let policy = Policy {
            board,
            tables,
            has_plan: plan.is_some(),
            regions: &self.regions,
            features,
            emptied: visit.from,
        };
        let box_cost = policy.cost_of_box(&self.boxes, from);
        let max_noise = MAX_NOISE[(self.seed % 3) as usize];
        for end in ends {
            let to = end.cell;
            let mv = Move {
                parent,
                from,
                to,
                player: end.player(board),
            };
            let zobrist = zobrist ^ zobrist_key(from) ^ zobrist_key(to);
            if shared.graph.has_reached(self.kind.reversed(), zobrist) {
                let action = Action::Play(mv);
                self.queues.add(
                    features.class(),
                    [Task {
                        weight: 0,
                        rank: 0,
                        action,
                    }],
                );
            }
            let after = Features {
                regions: untouched_regions + u16::from(end.pieces),
                area: if end.pieces > 1 { area_if_split } else { area_if_whole },
                ..self.counter.with_box_on(tables, plan, to)
            };
            let move_cost = policy.cost_of_move(&self.boxes, end, ends.len(), &after, old_moves.contains(from, to));
            let ranked = RankedMove {
                cost: box_cost + move_cost + i32::from(noise(zobrist, self.seed)) * max_noise / 256,
                rank: after.rank(),
                mv,
            };
            self.best_moves.offer(ranked, after.advisors(features));
            moves.insert(from, to);
        }
        self.visits[parent].moves = moves;
        ends.len()
    }

    /// Queues the advised moves of `node` and its best `batch`, with a task to list more if there are any.
    fn queue_batch(&mut self, node: NodeId, batch: u32, weight: u32, class: Class) {
        let advised = self.best_moves.advised().map(|ranked| Task::play(weight, ranked));
        self.queues.add(class, advised);
        let (best, next_best) = self.best_moves.sorted();
        let weight_at =
            |index: usize, ranked: &RankedMove| weight + ranked.cost.abs_diff(best[0].cost) + (index / 2 + 1).ilog2();
        let plays = best.iter().enumerate();
        let plays = plays.map(|(index, ranked)| Task::play(weight_at(index, ranked), *ranked));
        let list_more =
            next_best.map(|next| Task::list_moves(weight_at(best.len(), &next), next.rank, node, 5 * batch));
        self.queues.add(class, plays.chain(list_more));
    }
}
