//! How one more box would part the floor, found from the obstacles instead of the floor.
//!
//! Walls and boxes that touch, if only at a corner, form an island. A box parts two of its sides exactly if it closes
//! a ring between them: if it touches one island on both hands. That takes no search of the floor, unlike `Cuts`.

use super::{
    board::Board,
    cells::{Cell, CellMap, CellSet, Side},
};

/// The island of a free cell.
const NONE: u32 = 0;

/// The pairs of a cell's corners. Corner `n` lies between the sides `n` and `n + 1`.
const PAIRS: [(usize, usize); 6] = [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)];

/// For each set of pairs of corners that share an island: the sides joined to each side, and how many groups they form.
const PARTINGS: [([u8; 4], u8); 64] = {
    let mut table = [([0b1111; 4], 0); 64];
    let mut index = 0;
    while index < 64 * 4 {
        let (rings, side) = (index / 4, index % 4);
        let (joined, groups) = &mut table[rings];
        let mut pair = 0;
        while pair < PAIRS.len() {
            let between: u8 = (2 << PAIRS[pair].1) - (2 << PAIRS[pair].0);
            if rings >> pair & 1 != 0 {
                joined[side] &= if between >> side & 1 != 0 { between } else { !between };
            }
            pair += 1;
        }
        *groups += (joined[side].trailing_zeros() as usize == side) as u8;
        index += 1;
    }
    table
};

/// The islands of one position.
#[derive(Debug)]
pub(super) struct Islands {
    /// The eight places round each cell, clockwise from its left. A place is a cell, or after those a body of wall.
    around: CellMap<[u32; 8]>,
    /// Each place's island, named after one of its places.
    names: Vec<u32>,
}

impl Islands {
    pub fn new(board: &Board) -> Self {
        const STEPS: [(isize, isize); 8] = [(0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1)];
        let (height, width) = board.places.values().iter().fold((0, 0), |(h, w), &(i, j)| (h.max(i + 2), w.max(j + 2)));
        let ring =
            |(i, j): (usize, usize)| STEPS.map(|(di, dj)| (i.wrapping_add_signed(di), j.wrapping_add_signed(dj)));
        let mut grid = vec![NONE; height * width];
        board.cells().for_each(|cell| grid[board.places[cell].0 * width + board.places[cell].1] = cell.into());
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
        board.cells().for_each(|cell| around[cell] = ring(board.places[cell]).map(|(i, j)| grid[i * width + j]));
        Self { around, names: vec![NONE; count as usize] }
    }

    pub fn survey(&mut self, boxes: &CellSet) {
        let Self { around, names } = self;
        let walls = around.values().len()..names.len();
        names[..walls.start].fill(NONE);
        walls.clone().for_each(|wall| names[wall] = wall as u32);
        // A union-find in which the last place of an island is its root, so that most boxes hang straight off a wall.
        for cell in boxes.iter() {
            let mut own = u32::from(cell);
            names[usize::from(cell)] = own;
            for &place in &around[cell] {
                let name = names[place as usize];
                if name != NONE && name != own {
                    let other = root(names, name);
                    names[own.min(other) as usize] = own.max(other);
                    own = own.max(other);
                }
            }
        }
        walls.chain(boxes.iter().map(usize::from)).for_each(|place| names[place] = root(names, place as u32));
    }

    /// Becomes `whole` without its box on `cell`, which leaves the boxes `others`.
    pub fn lift(&mut self, whole: &Self, others: &CellSet, cell: Cell) {
        let corners = whole.corners(cell);
        let is_free = |side: usize| whole.names[whole.around[cell][2 * side] as usize] == NONE;
        let contacts = (0..4).filter(|&side| is_free(side) && corners[side] != NONE).count();
        if contacts > 1 {
            return self.survey(others);
        }
        // A box that touches its island in one stretch holds no two parts of it together.
        self.names.copy_from_slice(&whole.names);
        self.names[usize::from(cell)] = NONE;
    }

    /// The sides of a box on the free `cell` that the player can walk to from `side`, as a mask, and into how many
    /// pieces the box parts its region.
    #[inline(always)]
    pub fn parting(&self, cell: Cell, side: Side) -> (u8, u8) {
        let corners = self.corners(cell);
        let ring = |(a, b): (usize, usize)| usize::from((corners[a] == corners[b]) & (corners[a] != NONE));
        let (joined, groups) = &PARTINGS[(0..PAIRS.len()).fold(0, |rings, pair| rings | ring(PAIRS[pair]) << pair)];
        let is_blocked = |side: usize| u8::from(self.names[self.around[cell][2 * side] as usize] != NONE);
        (joined[side], groups - (0..4).map(is_blocked).sum::<u8>())
    }

    /// The island at each corner of `cell`. The three places of a corner all touch, so they hold at most one.
    #[inline(always)]
    fn corners(&self, cell: Cell) -> [u32; 4] {
        let name = |index: usize| self.names[self.around[cell][index % 8] as usize];
        let corner = |first: usize| name(first) | name(first + 1) | name(first + 2);
        [corner(0), corner(2), corner(4), corner(6)]
    }
}

fn root(names: &mut [u32], mut place: u32) -> u32 {
    while names[place as usize] != place {
        names[place as usize] = names[names[place as usize] as usize];
        place = names[place as usize];
    }
    place
}

#[cfg(test)]
mod tests {
    use fairply_games::{Rng, sokoban::generate};

    use super::{super::walk::Regions, *};

    #[test]
    fn a_parting_is_what_flooding_the_floor_finds() {
        let mut rng = Rng::new(1);
        for level in generate(1, 20) {
            let board = Board::new(&level);
            let (mut whole, mut islands, mut regions) =
                (Islands::new(&board), Islands::new(&board), Regions::new(&board));
            let all = CellSet::new(board.size(), board.cells().filter(|_| rng.below(4) == 0));
            whole.survey(&all);
            for (lifted, cell) in all.iter().flat_map(|lifted| board.cells().map(move |cell| (lifted, cell))) {
                let mut boxes = all.clone();
                boxes.remove(lifted);
                islands.lift(&whole, &boxes, lifted);
                if boxes.contains(cell) {
                    continue;
                }
                boxes.insert(cell);
                for side in (0..4).filter(|&side| boxes.leaves_free(board.next(cell, side))) {
                    regions.find_own(&board, &boxes, board.next(cell, side));
                    regions.find_others(&board);
                    let flooded = (regions.reached_sides(&board, cell), regions.around(&board, cell) as u8);
                    assert_eq!(islands.parting(cell, side), flooded, "{boxes:?}, cell {cell}, side {side}\n{level}");
                }
            }
        }
    }
}
