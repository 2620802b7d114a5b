//! Every box needs a target of its own that it can still reach, with frozen boxes counted as walls.

use foldhash::HashMap;

use crate::sokoban::{
    board::{Board, Way},
    budget::Budget,
    cells::{Cell, CellMap, CellSet, bits, sides},
    cuts::Cuts,
    haul::Hauler,
};

/// A set of targets is one word, so a level with more goes without this test.
const MAX_TARGETS: usize = 64;
const MAX_CACHE_BYTES: usize = 16 << 20;
/// The size of a [`Reach`], for each cell.
const REACH_BYTES: usize = 48;

/// The targets that a box can reach, by its cell and the player's side, for one set of frozen boxes.
#[derive(Debug)]
struct Reach {
    cuts: Cuts,
    targets: CellMap<[u64; 4]>,
}

/// Tests whether boxes and targets can be paired off.
#[derive(Debug)]
pub struct Matching {
    way: Way,
    hauler: Hauler,
    cache: HashMap<CellSet, Reach>,
    capacity: usize,
    choices: Vec<u64>,
}

impl Matching {
    /// The test, unless the level is too large for it.
    pub fn new(board: &Board, way: Way, budget: &mut Budget) -> Option<Self> {
        let each = REACH_BYTES * board.size() + 256;
        let capacity = MAX_CACHE_BYTES.min(budget.memory / 16) / each;
        (board.goals.iter().count() <= MAX_TARGETS && capacity > 0 && budget.afford(capacity * each)).then(|| Self {
            way,
            hauler: Hauler::new(board),
            cache: HashMap::default(),
            capacity,
            choices: Vec::new(),
        })
    }

    /// `frozen` are boxes on targets that can never move.
    pub fn is_deadlock(&mut self, board: &Board, boxes: &CellSet, frozen: &CellSet, player: Cell) -> bool {
        if !self.cache.get(frozen).is_some_and(|reach| reach.cuts.covers(player)) {
            if self.cache.len() >= self.capacity {
                self.cache.clear();
            }
            let reach = self.reach(board, frozen, player);
            self.cache.insert(frozen.clone(), reach);
        }
        let reach = &self.cache[frozen];
        self.choices.clear();
        for cell in boxes.iter() {
            if reach.cuts.covers(cell) {
                self.choices.push(reach.targets[cell][reach.cuts.side_towards(board, cell, player)]);
            } else if !board.targets(self.way).contains(cell) {
                return true;
            }
        }
        let mut pairing = Pairing { choices: &self.choices, owners: [0; MAX_TARGETS], taken: 0, tried: 0 };
        !(0..self.choices.len()).all(|index| {
            pairing.tried = 0;
            pairing.place(index)
        })
    }

    fn reach(&mut self, board: &Board, frozen: &CellSet, player: Cell) -> Reach {
        self.hauler.cuts.analyse(board, frozen, player);
        let mut targets = board.map([0; 4]);
        for (index, target) in board.targets(self.way).without(frozen).enumerate() {
            self.hauler.spread(board, self.way.reversed(), std::iter::once(target));
            for stop in self.hauler.stops() {
                sides(stop.sides).for_each(|side| targets[stop.cell][side] |= 1 << index);
            }
        }
        Reach { cuts: self.hauler.cuts.clone(), targets }
    }
}

/// A bipartite matching, grown by augmenting paths.
struct Pairing<'a> {
    choices: &'a [u64],
    owners: [u8; MAX_TARGETS],
    taken: u64,
    tried: u64,
}

impl Pairing<'_> {
    /// Gives box `index` a target, moving earlier boxes to others if it must.
    fn place(&mut self, index: usize) -> bool {
        let untried = self.choices[index] & !self.tried;
        self.tried |= untried;
        let free = bits(untried & !self.taken).next();
        let Some(target) = free.or_else(|| bits(untried).find(|&target| self.place(self.owners[target].into()))) else {
            return false;
        };
        self.taken |= 1 << target;
        self.owners[target] = index as u8;
        true
    }
}
