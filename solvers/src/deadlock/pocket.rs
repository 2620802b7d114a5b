//! Corral deadlocks: a pocket of floor whose fence cannot be opened, even with every other box taken away.

use foldhash::{HashMap, HashSet};

use super::freeze::FreezeTest;
use crate::{
    board::{Board, MoveKind},
    budget::Budget,
    cells::{Cell, CellSet, position_hash},
    distances::Distances,
    walk::{OWN, Regions},
};

/// A search that has not opened the pocket after this many positions proves nothing.
const MAX_POSITIONS: usize = 32;
/// Larger fences are rarely met twice, and are slow to search.
const MAX_FENCE: usize = 12;
const MAX_CACHE_BYTES: usize = 16 << 20;
/// The size of a cache entry, with the table's spare room and its copy while it grows.
const ENTRY_BYTES: usize = 64;

/// Searches small subproblems, and remembers which are deadlocks.
#[derive(Debug)]
pub struct PocketTest {
    cache: HashMap<u64, bool>,
    capacity: usize,
    regions: Regions,
    freeze: FreezeTest,
    /// The pocket's free cells and its fence.
    area: CellSet,
    fence: CellSet,
    seen: HashSet<u64>,
}

impl PocketTest {
    /// The test, unless there is too little memory for its cache.
    pub fn new(board: &Board, budget: &mut Budget) -> Option<Self> {
        let bytes = MAX_CACHE_BYTES.min(budget.memory / 16);
        budget.try_reserve(bytes).then(|| Self {
            cache: HashMap::default(),
            capacity: bytes / ENTRY_BYTES,
            regions: Regions::new(board),
            freeze: FreezeTest::new(board, MoveKind::Push),
            area: board.empty_set(),
            fence: board.empty_set(),
            seen: HashSet::default(),
        })
    }

    /// Whether a pocket beside the box on `moved` is a deadlock. All of `regions` must have been found.
    pub fn is_deadlock(
        &mut self,
        board: &Board,
        distances: &Distances,
        boxes: &CellSet,
        regions: &Regions,
        moved: Cell,
    ) -> bool {
        regions
            .touching(board, moved)
            .any(|region| region != OWN && self.is_closed(board, distances, boxes, regions, region))
    }

    /// Whether the pocket that holds `region` can be shown never to open.
    fn is_closed(
        &mut self,
        board: &Board,
        distances: &Distances,
        boxes: &CellSet,
        regions: &Regions,
        region: u16,
    ) -> bool {
        self.enclose(board, boxes, regions, region);
        if self.fence.is_subset(&board.goals) {
            return false;
        }
        // Any cell of the player's will do. One by the fence depends least on the boxes elsewhere.
        let by_fence = self
            .fence
            .iter()
            .flat_map(|cell| board.neighbours[cell])
            .find(|&cell| regions.reaches(cell));
        let player = by_fence.unwrap_or(regions.cells(OWN)[0]);
        let hash = position_hash(self.fence.zobrist(), player);
        if self.cache.len() >= self.capacity {
            self.cache.clear();
        }
        if let Some(&known) = self.cache.get(&hash) {
            return known;
        }
        let is_closed = self.stays_closed(board, distances, player, regions.cells(region)[0]);
        self.cache.insert(hash, is_closed);
        is_closed
    }

    /// Gathers `region`, the boxes round it, and the boxes and pockets that touch those, in `area` and `fence`.
    fn enclose(&mut self, board: &Board, boxes: &CellSet, regions: &Regions, region: u16) {
        self.area.clear();
        self.fence.clear();
        let seed = regions.cells(region)[0];
        self.area.insert(seed);
        let mut queue = vec![seed];
        let mut done = 0;
        let mut fence_size = 0;
        while let Some(&cell) = queue.get(done) {
            done += 1;
            if boxes.contains(cell) {
                self.fence.insert(cell);
                fence_size += 1;
                if fence_size == MAX_FENCE {
                    break;
                }
            }
            for next in board.neighbours[cell] {
                if self.area.leaves_free(next) && !regions.reaches(next) {
                    self.area.insert(next);
                    queue.push(next);
                }
            }
        }
    }

    /// Whether no pushes let the player reach `seed` or put the fence on goals. A box that leaves the area vanishes.
    fn stays_closed(&mut self, board: &Board, distances: &Distances, player: Cell, seed: Cell) -> bool {
        self.seen.clear();
        let mut stack = vec![(self.fence.clone(), player)];
        while let Some((boxes, player)) = stack.pop() {
            let player = self.regions.find_own(board, &boxes, player);
            if self.regions.reaches(seed) || boxes.is_subset(&board.goals) || self.seen.len() == MAX_POSITIONS {
                return false;
            }
            if !self.seen.insert(position_hash(boxes.zobrist(), player)) {
                continue;
            }
            let first_child = stack.len();
            for (cell, side) in boxes.iter().flat_map(|cell| (0..4).map(move |side| (cell, side))) {
                let to = board.after_push(cell, side);
                if !self.regions.reaches(board.next(cell, side)) || boxes.contains(to) || !distances.is_live(to, side) {
                    continue;
                }
                let mut next = boxes.clone();
                next.move_cell(cell, to);
                if self.freeze.is_deadlock(board, distances, &next, to) {
                    continue;
                }
                if !self.area.contains(to) {
                    // Losing a box can only help, so this push is as good as any other.
                    next.remove(to);
                    stack.truncate(first_child);
                    stack.push((next, cell));
                    break;
                }
                stack.push((next, cell));
            }
        }
        true
    }
}
