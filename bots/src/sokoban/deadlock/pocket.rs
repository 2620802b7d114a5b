//! Corral deadlocks: a pocket of floor whose fence cannot be opened, even with every other box taken away.

use foldhash::{HashMap, HashSet};

use super::Freeze;
use crate::sokoban::{
    board::{Board, Way},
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

/// Searches small subproblems, and remembers their verdicts.
#[derive(Debug)]
pub struct Pockets {
    verdicts: HashMap<u64, bool>,
    capacity: usize,
    regions: Regions,
    freeze: Freeze,
    /// The pocket's free cells and its fence.
    area: CellSet,
    fence: CellSet,
    seen: HashSet<u64>,
    /// Cells visited so far, as a measure of time.
    pub work: u64,
}

impl Pockets {
    pub fn new(board: &Board, budget: &mut Budget) -> Option<Self> {
        let bytes = MAX_CACHE_BYTES.min(budget.memory / 16);
        budget.afford(bytes).then(|| Self {
            verdicts: HashMap::default(),
            capacity: bytes / ENTRY_BYTES,
            regions: Regions::new(board),
            freeze: Freeze::new(board, Way::Push),
            area: board.empty_set(),
            fence: board.empty_set(),
            seen: HashSet::default(),
            work: 0,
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
        regions.touching(board, moved).filter(|&region| region != OWN).any(|region| {
            if !self.enclose(board, boxes, regions, region) {
                return false;
            }
            let seed = regions.cells(region)[0];
            // Any cell of the player's will do. One by the fence depends least on the boxes elsewhere.
            let beside = self.fence.iter().flat_map(|cell| board.neighbours[cell]).find(|&cell| regions.reaches(cell));
            let player = beside.unwrap_or(regions.cells(OWN)[0]);
            let hash = position_hash(self.fence.zobrist(), player);
            if self.verdicts.len() >= self.capacity {
                self.verdicts.clear();
            }
            let verdict =
                self.verdicts.get(&hash).copied().unwrap_or_else(|| self.stays_shut(board, distances, player, seed));
            self.verdicts.insert(hash, verdict);
            verdict
        })
    }

    /// Gathers `region`, the boxes round it, and the boxes and pockets that touch those. Says whether to search.
    fn enclose(&mut self, board: &Board, boxes: &CellSet, regions: &Regions, region: u16) -> bool {
        self.area.clear();
        self.fence.clear();
        let seed = regions.cells(region)[0];
        self.area.insert(seed);
        let mut queue = vec![seed];
        let (mut done, mut size) = (0, 0);
        while let Some(&cell) = queue.get(done) {
            done += 1;
            if boxes.contains(cell) {
                self.fence.insert(cell);
                size += 1;
                if size == MAX_FENCE {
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
        !self.fence.is_subset(&board.goals)
    }

    /// Whether no pushes let the player reach `seed` or put the fence on goals. A box that leaves the area vanishes.
    fn stays_shut(&mut self, board: &Board, distances: &Distances, player: Cell, seed: Cell) -> bool {
        self.seen.clear();
        let mut stack = vec![(self.fence.clone(), player)];
        while let Some((boxes, player)) = stack.pop() {
            let player = self.regions.find_own(board, &boxes, player);
            self.work += board.size() as u64;
            if self.regions.reaches(seed) || boxes.is_subset(&board.goals) || self.seen.len() == MAX_POSITIONS {
                return false;
            }
            if !self.seen.insert(position_hash(boxes.zobrist(), player)) {
                continue;
            }
            let first_child = stack.len();
            for (cell, side) in boxes.iter().flat_map(|cell| (0..4).map(move |side| (cell, side))) {
                let (to, _) = board.haul(Way::Push, cell, side);
                if !self.regions.reaches(board.next(cell, side)) || boxes.contains(to) || !distances.is_live(to, side) {
                    continue;
                }
                let mut next = boxes.clone();
                next.shift(cell, to);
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
