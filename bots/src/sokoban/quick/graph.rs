//! The positions of all the searches, in one graph. A solution is found where a forward and a backward one meet.

use crate::sokoban::{
    board::{Board, Way},
    cells::{Cell, CellSet, WALL},
    haul::Hauler,
    store::{NodeId, Store},
    walk::{Regions, Scribe},
};

/// The size of the filter, which should stay in the processor's cache.
const FILTER_WORDS: usize = 1 << 15;
/// With more positions than this in it, the filter would let too many through to save time.
const FILTER_CAPACITY: usize = 8 * FILTER_WORDS;

/// Taking one box from `from` to `to` in the position `parent`, by any number of pushes or pulls.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Move {
    pub parent: NodeId,
    pub from: Cell,
    pub to: Cell,
    /// Where it leaves the player.
    pub player: Cell,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    /// The move that first led here. A root's is from `WALL`.
    parent: NodeId,
    from: Cell,
    to: Cell,
    pub way: Way,
    /// A bit for each search that has been here. A lost position has them all.
    pub visitors: u8,
}

/// A move into a position that a search of the other way has reached.
#[derive(Debug, Clone, Copy)]
pub(super) struct Meeting {
    pub by: Move,
    pub at: NodeId,
}

pub(super) struct Graph {
    pub store: Store<Node>,
    /// For each way, a Bloom filter of its positions' boxes, and how many it holds.
    filters: [(Vec<u64>, usize); 2],
}

impl Graph {
    pub const FIXED_BYTES: usize = 2 * FILTER_WORDS * size_of::<u64>();

    pub fn new(board: &Board) -> Self {
        Self { store: Store::new(&board.boxes), filters: [(); 2].map(|()| (vec![0; FILTER_WORDS], 0)) }
    }

    /// Finds or adds the position that `by` leads to. `player` is the first cell of the player's region.
    pub fn intern(&mut self, way: Way, by: Move, boxes: &CellSet, player: Cell) -> NodeId {
        let zobrist = boxes.zobrist();
        let make = || Node { parent: by.parent, from: by.from, to: by.to, way, visitors: 0 };
        let (node, is_new) = self.store.intern(boxes, zobrist, player, make);
        let (filter, held) = &mut self.filters[way as usize];
        if is_new && *held < FILTER_CAPACITY {
            let (word, mask) = probe(zobrist);
            filter[word] |= mask;
            *held += 1;
        }
        node
    }

    /// A quick guess at whether a search of `way` has had boxes with this hash. It only serves to meet sooner.
    pub fn may_hold(&self, way: Way, zobrist: u64) -> bool {
        let (word, mask) = probe(zobrist);
        self.filters[way as usize].0[word] & mask == mask
    }

    pub fn solution(&self, board: &Board, Meeting { by, at }: Meeting) -> String {
        let ancestry = |node| {
            std::iter::successors(Some(node), |&node| Some(self.store[node].parent))
                .take_while(|&node| self.store[node].from != WALL)
        };
        // Each hop is a box's cell before and after, and the position that results.
        let (ahead, bridge, behind) = match self.store[at].way {
            Way::Pull => (by.parent, (by.from, by.to, at), at),
            Way::Push => (at, (by.to, by.from, by.parent), by.parent),
        };
        let mut hops: Vec<_> = ancestry(ahead).map(|node| (self.store[node].from, self.store[node].to, node)).collect();
        hops.reverse();
        hops.push(bridge);
        hops.extend(ancestry(behind).map(|node| self.store[node]).map(|pull| (pull.to, pull.from, pull.parent)));

        let (mut scribe, mut hauler, mut regions) = (Scribe::new(board), Hauler::new(board), Regions::new(board));
        for (from, to, result) in hops {
            let mut boxes = scribe.boxes.clone();
            boxes.remove(from);
            hauler.haul(board, Way::Push, &boxes, from, scribe.player, |_, _| true);
            boxes.insert(to);
            regions.find_own(board, &boxes, self.store.player(result));
            let last = hauler.stops().iter().find(|stop| stop.cell == to && regions.reaches(stop.player(board)));
            for stop in hauler.route(*last.expect("a move is a series of pushes, or of pulls that pushes undo")) {
                scribe.push(stop.player(board), stop.side.into());
            }
        }
        scribe.lurd
    }
}

fn probe(zobrist: u64) -> (usize, u64) {
    let bit = |shift: u32| 1 << (zobrist >> shift & 63);
    (zobrist as usize % FILTER_WORDS, bit(32) | bit(38) | bit(44) | bit(50))
}
