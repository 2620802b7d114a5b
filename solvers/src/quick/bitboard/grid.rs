//! The rules and the deadlock tests, on sets of cells that fit in a few words.

use super::bits::Bits;
use crate::{
    board::{Board, MoveKind},
    cells::{Cell, Side, WALL, opposite},
    distances::Distances,
};

/// Where a board's cells lie among the bits: row after row, with one unused place between rows.
#[derive(Debug)]
pub(super) struct Layout {
    stride: u32,
    /// The cell at each place, or `WALL`.
    pub cells: Vec<Cell>,
}

impl Layout {
    /// None if the board is too wide.
    pub fn new(board: &Board) -> Option<Self> {
        let places = &board.coordinates.values()[1..];
        let (top, _) = *places.first()?;
        let left = places.iter().map(|&(_, j)| j).min()?;
        let right = places.iter().map(|&(_, j)| j).max()?;
        let stride = right - left + 2;
        if stride >= 64 {
            return None;
        }
        let mut cells = Vec::new();
        for (&(i, j), cell) in places.iter().zip(1..) {
            cells.resize((i - top) * stride + j - left, WALL);
            cells.push(cell);
        }
        Some(Self {
            stride: stride as u32,
            cells,
        })
    }

    pub fn select<const N: usize>(&self, is_in: impl Fn(Cell) -> bool) -> Bits<N> {
        let mut set = Bits::EMPTY;
        for (place, &cell) in self.cells.iter().enumerate() {
            if cell != WALL && is_in(cell) {
                set |= Bits::single(place);
            }
        }
        set
    }
}

#[derive(Debug)]
pub(super) struct Grid<const N: usize> {
    pub layout: Layout,
    pub floor: Bits<N>,
    /// By kind of move, where the boxes must end up.
    pub targets: [Bits<N>; 2],
    /// By kind of move and the player's side, the cells from which a box can still reach a target.
    live: [[Bits<N>; 4]; 2],
}

impl<const N: usize> Grid<N> {
    pub fn new(board: &Board, layout: Layout, distances: [&Distances; 2]) -> Self {
        Self {
            floor: layout.select(|_| true),
            targets: [MoveKind::Push, MoveKind::Pull]
                .map(|kind| layout.select(|cell| board.targets(kind).contains(cell))),
            live: distances.map(|table| [0, 1, 2, 3].map(|side| layout.select(|cell| table.is_live(cell, side)))),
            layout,
        }
    }

    #[inline(always)]
    pub fn step(&self, cells: Bits<N>, side: Side) -> Bits<N> {
        cells.step(side, self.layout.stride)
    }

    #[inline(always)]
    fn neighbours(&self, cells: Bits<N>) -> Bits<N> {
        self.step(cells, 0) | self.step(cells, 1) | self.step(cells, 2) | self.step(cells, 3)
    }

    /// The cells of `free` that can be walked to from `seeds`.
    pub fn flood(&self, mut seeds: Bits<N>, free: Bits<N>) -> Bits<N> {
        loop {
            let wider = seeds | (self.neighbours(seeds) & free);
            if wider == seeds {
                return seeds;
            }
            seeds = wider | (self.neighbours(wider) & free);
        }
    }

    /// The cells from which a box can be moved from `side`, if `free` has no obstacle and the player is on `reach`.
    #[inline(always)]
    pub fn movable(&self, kind: MoveKind, side: Side, free: Bits<N>, reach: Bits<N>) -> Bits<N> {
        let open = free & self.live[kind as usize][side];
        let back = opposite(side);
        match kind {
            MoveKind::Push => self.step(reach, back) & self.step(open, side),
            MoveKind::Pull => self.step(open & self.step(reach, back), back),
        }
    }

    /// Whether a box off its targets can never move again. `FreezeTest` is the same test for any board.
    pub fn is_frozen(&self, kind: MoveKind, mut boxes: Bits<N>) -> bool {
        while (boxes & !self.targets[kind as usize]).any() {
            let free = self.floor & !boxes;
            let mut loose = Bits::EMPTY;
            for side in 0..4 {
                loose |= boxes & self.movable(kind, side, free, free);
            }
            if !loose.any() {
                return true;
            }
            boxes = boxes ^ loose;
        }
        false
    }

    /// The boxes worth pushing: the fence of a PI-corral, as `CorralFinder` defines it, or else all.
    pub fn boxes_to_push(&self, boxes: Bits<N>, reach: Bits<N>) -> Bits<N> {
        let unreachable = self.floor & !boxes & !reach;
        let mut untried = unreachable;
        while let Some(seed) = untried.first() {
            let region = self.flood(Bits::single(seed), unreachable);
            if let Some(fence) = self.grow_corral(region, boxes, reach) {
                return fence;
            }
            untried = untried ^ region;
        }
        boxes
    }

    /// Includes whatever would break P or I, and gives the fence if that ends in a PI-corral.
    fn grow_corral(&self, mut inside: Bits<N>, boxes: Bits<N>, reach: Bits<N>) -> Option<Bits<N>> {
        loop {
            inside |= self.neighbours(inside & !boxes) & boxes;
            let fence = inside & boxes;
            let outside = self.floor & !inside;
            let mut to_include = Bits::EMPTY;
            for side in 0..4 {
                let pushed = fence & self.movable(MoveKind::Push, side, self.floor & !fence, outside);
                let pushable_now = pushed & self.step(reach, opposite(side));
                // Where the pushes that can be made now lead, and where the player would stand for the others.
                to_include |= self.step(pushable_now, opposite(side)) & outside;
                to_include |= self.step(pushed ^ pushable_now, side);
            }
            if (to_include & reach).any() {
                return None;
            }
            if !to_include.any() {
                let is_solved_inside = inside & self.targets[MoveKind::Push as usize] == fence;
                return (!is_solved_inside).then_some(fence);
            }
            inside |= to_include | self.flood(to_include & !boxes, self.floor & !boxes);
        }
    }
}
