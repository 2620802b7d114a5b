//! The rules and the deadlock tests, on sets of cells that fit in a few words.

use super::bits::Bits;
use crate::sokoban::{
    board::{Board, Way},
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
        let places = &board.places.values()[1..];
        let (top, left) = (places.first()?.0, places.iter().map(|place| place.1).min()?);
        let stride = places.iter().map(|place| place.1 - left + 2).max().filter(|&stride| stride < 64)?;
        let mut cells = Vec::new();
        for (&(i, j), cell) in places.iter().zip(1..) {
            cells.resize((i - top) * stride + j - left, WALL);
            cells.push(cell);
        }
        Some(Self { stride: stride as u32, cells })
    }

    pub fn select<const N: usize>(&self, is_in: impl Fn(Cell) -> bool) -> Bits<N> {
        let chosen = self.cells.iter().enumerate().filter(|&(_, &cell)| cell != WALL && is_in(cell));
        chosen.fold(Bits::EMPTY, |set, (place, _)| set | Bits::single(place))
    }
}

#[derive(Debug)]
pub(super) struct Grid<const N: usize> {
    pub layout: Layout,
    pub floor: Bits<N>,
    /// By way, where the boxes must end up.
    pub targets: [Bits<N>; 2],
    /// By way and the player's side, the cells from which a box can still reach a target.
    live: [[Bits<N>; 4]; 2],
}

impl<const N: usize> Grid<N> {
    pub fn new(board: &Board, layout: Layout, distances: [&Distances; 2]) -> Self {
        Self {
            floor: layout.select(|_| true),
            targets: [Way::Push, Way::Pull].map(|way| layout.select(|cell| board.targets(way).contains(cell))),
            live: distances.map(|table| [0, 1, 2, 3].map(|side| layout.select(|cell| table.is_live(cell, side)))),
            layout,
        }
    }

    #[inline(always)]
    pub fn step(&self, cells: Bits<N>, side: Side) -> Bits<N> {
        cells.step(side, self.layout.stride)
    }

    #[inline(always)]
    fn beside(&self, cells: Bits<N>) -> Bits<N> {
        self.step(cells, 0) | self.step(cells, 1) | self.step(cells, 2) | self.step(cells, 3)
    }

    /// The cells of `free` that can be walked to from `seeds`.
    pub fn flood(&self, mut seeds: Bits<N>, free: Bits<N>) -> Bits<N> {
        loop {
            let wider = seeds | self.beside(seeds) & free;
            if wider == seeds {
                return seeds;
            }
            seeds = wider | self.beside(wider) & free;
        }
    }

    /// The cells from which a box can be moved from `side`, if `free` has no obstacle and the player is on `reach`.
    #[inline(always)]
    pub fn movable(&self, way: Way, side: Side, free: Bits<N>, reach: Bits<N>) -> Bits<N> {
        let (open, back) = (free & self.live[way as usize][side], opposite(side));
        match way {
            Way::Push => self.step(reach, back) & self.step(open, side),
            Way::Pull => self.step(open & self.step(reach, back), back),
        }
    }

    /// Whether a box off its targets can never move again. `Freeze` is the same test for any board.
    pub fn is_frozen(&self, way: Way, mut boxes: Bits<N>) -> bool {
        while (boxes & !self.targets[way as usize]).any() {
            let free = self.floor & !boxes;
            let loose = boxes & (0..4).fold(Bits::EMPTY, |cells, side| cells | self.movable(way, side, free, free));
            if !loose.any() {
                return true;
            }
            boxes = boxes ^ loose;
        }
        false
    }

    /// The boxes worth pushing: the fence of a PI-corral, as `Corrals` defines it, or else all.
    pub fn urgent_boxes(&self, boxes: Bits<N>, reach: Bits<N>) -> Bits<N> {
        let shut = self.floor & !boxes & !reach;
        let mut untried = shut;
        while let Some(seed) = untried.first() {
            let region = self.flood(Bits::single(seed), shut);
            if let Some(fence) = self.grow_corral(region, boxes, reach) {
                return fence;
            }
            untried = untried ^ region;
        }
        boxes
    }

    /// Takes in whatever would break P or I, and gives the fence if that ends in a PI-corral.
    fn grow_corral(&self, mut inside: Bits<N>, boxes: Bits<N>, reach: Bits<N>) -> Option<Bits<N>> {
        loop {
            inside |= self.beside(inside & !boxes) & boxes;
            let (fence, outside) = (inside & boxes, self.floor & !inside);
            let mut wanted = Bits::EMPTY;
            for side in 0..4 {
                let pushed = fence & self.movable(Way::Push, side, self.floor & !fence, outside);
                let now = pushed & self.step(reach, opposite(side));
                wanted |= self.step(now, opposite(side)) & outside | self.step(pushed ^ now, side);
            }
            if (wanted & reach).any() {
                return None;
            }
            if !wanted.any() {
                return (inside & self.targets[Way::Push as usize] != fence).then_some(fence);
            }
            inside |= wanted | self.flood(wanted & !boxes, self.floor & !boxes);
        }
    }
}
