//! How one more box would split the floor, found from the obstacles instead of the floor.
//!
//! Walls and boxes that touch, if only at a corner, form an island. A box separates two of its sides exactly if it
//! touches one island at two corners, and so closes a ring between them. Unlike `Blocks`, this does not search the
//! floor.

use super::{
    board::Board,
    cells::{Cell, CellMap, CellSet, Side},
};

/// The island of a free cell.
const NONE: u32 = 0;

/// The pairs of a cell's corners. Corner `n` lies between the sides `n` and `n + 1`.
const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

/// For each set of pairs of corners that share an island: the sides joined to each side, and how many groups they form.
const SPLITS: [([u8; 4], u8); 64] = {
    let mut table = [([0b1111; 4], 0); 64];
    let mut index = 0;
    while index < 64 * 4 {
        let rings = index / 4;
        let side = index % 4;
        let (connected_sides, groups) = &mut table[rings];
        let mut pair = 0;
        while pair < PAIRS.len() {
            let between: u8 = (2 << PAIRS[pair].1) - (2 << PAIRS[pair].0);
            if rings >> pair & 1 != 0 {
                connected_sides[side] &= if between >> side & 1 != 0 { between } else { !between };
            }
            pair += 1;
        }
        *groups += (connected_sides[side].trailing_zeros() as usize == side) as u8;
        index += 1;
    }
    table
};

/// The islands of one position.
#[derive(Debug, Clone)]
pub(super) struct Islands {
    /// The eight places round each cell, clockwise from its left. A place is a cell, or after those a body of wall.
    around: CellMap<[u32; 8]>,
    /// Each place's island, named after one of its places.
    labels: Vec<u32>,
}

impl Islands {
    pub fn new(board: &Board) -> Self {
        const STEPS: [(isize, isize); 8] = [(0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1)];
        let mut height = 0;
        let mut width = 0;
        for &(i, j) in board.coordinates.values() {
            height = height.max(i + 2);
            width = width.max(j + 2);
        }
        let ring =
            |(i, j): (usize, usize)| STEPS.map(|(di, dj)| (i.wrapping_add_signed(di), j.wrapping_add_signed(dj)));
        let mut grid = vec![NONE; height * width];
        for cell in board.cells() {
            grid[board.coordinates[cell].0 * width + board.coordinates[cell].1] = cell.into();
        }
        // Each connected body of wall gets a number, after those of the cells.
        let mut count = board.size() as u32;
        for start in 0..grid.len() {
            if grid[start] != NONE {
                continue;
            }
            let mut stack = vec![(start / width, start % width)];
            while let Some((i, j)) = stack.pop() {
                if i < height && j < width && grid[i * width + j] == NONE {
                    grid[i * width + j] = count;
                    stack.extend(ring((i, j)));
                }
            }
            count += 1;
        }
        let mut around = board.map([NONE; 8]);
        for cell in board.cells() {
            around[cell] = ring(board.coordinates[cell]).map(|(i, j)| grid[i * width + j]);
        }
        Self {
            around,
            labels: vec![NONE; count as usize],
        }
    }

    /// Finds the islands that the walls and `boxes` form.
    pub fn compute(&mut self, boxes: &CellSet) {
        let Self { around, labels } = self;
        let walls = around.values().len()..labels.len();
        labels[..walls.start].fill(NONE);
        for wall in walls.clone() {
            labels[wall] = wall as u32;
        }
        // A union-find in which the last place of an island is its root, so that most boxes hang straight off a wall.
        for cell in boxes.iter() {
            let mut own = u32::from(cell);
            labels[usize::from(cell)] = own;
            for &place in &around[cell] {
                let label = labels[place as usize];
                if label != NONE && label != own {
                    let other = root(labels, label);
                    labels[own.min(other) as usize] = own.max(other);
                    own = own.max(other);
                }
            }
        }
        for place in walls.chain(boxes.iter().map(usize::from)) {
            labels[place] = root(labels, place as u32);
        }
    }

    /// Becomes `whole` without its box on `cell`, which leaves the boxes `others`.
    pub fn copy_without(&mut self, whole: &Self, others: &CellSet, cell: Cell) {
        let corners = whole.corners(cell);
        let is_free = |side: usize| whole.labels[whole.around[cell][2 * side] as usize] == NONE;
        let contacts = (0..4).filter(|&side| is_free(side) && corners[side] != NONE).count();
        if contacts > 1 {
            self.compute(others);
            return;
        }
        // A box that touches its island in one stretch holds no two parts of it together.
        self.labels.copy_from_slice(&whole.labels);
        self.labels[usize::from(cell)] = NONE;
    }

    /// The sides of a box on the free `cell` that the player can walk to from `side`, as a mask, and into how many
    /// pieces the box splits its region.
    #[inline(always)]
    pub fn split(&self, cell: Cell, side: Side) -> (u8, u8) {
        let corners = self.corners(cell);
        let mut rings = 0;
        for (pair, &(a, b)) in PAIRS.iter().enumerate() {
            let closes_ring = (corners[a] == corners[b]) & (corners[a] != NONE);
            rings |= usize::from(closes_ring) << pair;
        }
        let (connected_sides, groups) = &SPLITS[rings];
        let is_blocked = |side: usize| u8::from(self.labels[self.around[cell][2 * side] as usize] != NONE);
        let blocked_sides: u8 = (0..4).map(is_blocked).sum();
        (connected_sides[side], groups - blocked_sides)
    }

    /// The island at each corner of `cell`. The three places of a corner all touch, so they hold at most one.
    #[inline(always)]
    fn corners(&self, cell: Cell) -> [u32; 4] {
        let label = |index: usize| self.labels[self.around[cell][index % 8] as usize];
        let corner = |first: usize| label(first) | label(first + 1) | label(first + 2);
        [corner(0), corner(2), corner(4), corner(6)]
    }
}

fn root(labels: &mut [u32], mut place: u32) -> u32 {
    while labels[place as usize] != place {
        labels[place as usize] = labels[labels[place as usize] as usize];
        place = labels[place as usize];
    }
    place
}

#[cfg(test)]
mod tests {
    use fairply_games::{Rng, sokoban::generate};

    use super::*;
    use crate::walk::Regions;

    #[test]
    fn a_split_is_what_flooding_the_floor_finds() {
        let mut rng = Rng::new(1);
        for level in generate(1, 20) {
            let board = Board::new(&level);
            let mut whole = Islands::new(&board);
            let mut islands = Islands::new(&board);
            let mut regions = Regions::new(&board);
            let all = CellSet::new(board.size(), board.cells().filter(|_| rng.below(4) == 0));
            whole.compute(&all);
            for (removed, cell) in all
                .iter()
                .flat_map(|removed| board.cells().map(move |cell| (removed, cell)))
            {
                let mut boxes = all.clone();
                boxes.remove(removed);
                islands.copy_without(&whole, &boxes, removed);
                if boxes.contains(cell) {
                    continue;
                }
                boxes.insert(cell);
                for side in (0..4).filter(|&side| boxes.leaves_free(board.next(cell, side))) {
                    regions.find_own(&board, &boxes, board.next(cell, side));
                    regions.find_others(&board);
                    let flooded = (
                        regions.reachable_sides(&board, cell),
                        regions.count_touching(&board, cell) as u8,
                    );
                    assert_eq!(
                        islands.split(cell, side),
                        flooded,
                        "{boxes:?}, cell {cell}, side {side}\n{level}"
                    );
                }
            }
        }
    }
}
