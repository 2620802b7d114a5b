//! Every box needs a goal of its own that it can still reach, with frozen boxes counted as walls. For pulls, the goals
//! are the cells where the boxes start.

use foldhash::HashMap;

use crate::{
    blocks::Blocks,
    board::{Board, MoveKind},
    budget::Budget,
    cells::{Cell, CellMap, CellSet, bits, sides},
    macro_push::MacroPushSearch,
};

/// A set of goals is one word, so a level with more goes without this test.
const MAX_GOALS: usize = 64;
const MAX_CACHE_BYTES: usize = 16 << 20;
/// The size of a [`Reach`], for each cell.
const REACH_BYTES: usize = 48;

/// The goals that a box can reach, by its cell and the player's side, for one set of frozen boxes.
#[derive(Debug)]
struct Reach {
    blocks: Blocks,
    goals: CellMap<[u64; 4]>,
}

/// Tests whether boxes and goals can be paired off.
#[derive(Debug)]
pub struct MatchingTest {
    kind: MoveKind,
    macro_pushes: MacroPushSearch,
    cache: HashMap<CellSet, Reach>,
    capacity: usize,
    /// For each box, the set of goals that it can reach.
    choices: Vec<u64>,
}

impl MatchingTest {
    /// The test, unless the level is too large for it.
    pub fn new(board: &Board, kind: MoveKind, budget: &mut Budget) -> Option<Self> {
        let entry_bytes = REACH_BYTES * board.size() + 256;
        let capacity = MAX_CACHE_BYTES.min(budget.memory / 16) / entry_bytes;
        if board.goals.iter().count() > MAX_GOALS || capacity == 0 || !budget.try_reserve(capacity * entry_bytes) {
            return None;
        }
        Some(Self {
            kind,
            macro_pushes: MacroPushSearch::new(board),
            cache: HashMap::default(),
            capacity,
            choices: Vec::new(),
        })
    }

    /// `frozen` are boxes on goals that can never move.
    pub fn is_deadlock(&mut self, board: &Board, boxes: &CellSet, frozen: &CellSet, player: Cell) -> bool {
        if !self.cache.get(frozen).is_some_and(|reach| reach.blocks.covers(player)) {
            if self.cache.len() >= self.capacity {
                self.cache.clear();
            }
            let reach = self.reach(board, frozen, player);
            self.cache.insert(frozen.clone(), reach);
        }
        let reach = &self.cache[frozen];
        self.choices.clear();
        for cell in boxes.iter() {
            if reach.blocks.covers(cell) {
                let side = reach.blocks.side_towards(board, cell, player);
                self.choices.push(reach.goals[cell][side]);
            } else if !board.targets(self.kind).contains(cell) {
                return true;
            }
        }
        let mut pairing = Pairing {
            choices: &self.choices,
            owners: [0; MAX_GOALS],
            taken: 0,
            tried: 0,
        };
        for index in 0..self.choices.len() {
            pairing.tried = 0;
            if !pairing.assign(index) {
                return true;
            }
        }
        false
    }

    fn reach(&mut self, board: &Board, frozen: &CellSet, player: Cell) -> Reach {
        self.macro_pushes.blocks.analyse(board, frozen, player);
        let mut goals = board.map([0; 4]);
        for (index, goal) in board.targets(self.kind).without(frozen).enumerate() {
            self.macro_pushes
                .search_from_all(board, self.kind.reversed(), std::iter::once(goal));
            for placement in self.macro_pushes.placements() {
                for side in sides(placement.sides) {
                    goals[placement.cell][side] |= 1 << index;
                }
            }
        }
        Reach {
            blocks: self.macro_pushes.blocks.clone(),
            goals,
        }
    }
}

/// A bipartite matching, grown by augmenting paths.
struct Pairing<'a> {
    choices: &'a [u64],
    /// The box that has each goal in `taken`.
    owners: [u8; MAX_GOALS],
    taken: u64,
    tried: u64,
}

impl Pairing<'_> {
    /// Gives box `index` a goal, moving earlier boxes to others if it must.
    fn assign(&mut self, index: usize) -> bool {
        let untried = self.choices[index] & !self.tried;
        self.tried |= untried;
        let free = bits(untried & !self.taken).next();
        let Some(goal) = free.or_else(|| bits(untried).find(|&goal| self.assign(self.owners[goal].into()))) else {
            return false;
        };
        self.taken |= 1 << goal;
        self.owners[goal] = index as u8;
        true
    }
}
