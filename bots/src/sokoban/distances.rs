//! How far a lone box is from its targets.

use super::{
    board::{Board, Way},
    cells::{Cell, CellMap, Side, sides},
    haul::Hauler,
};

/// The distance from a cell with no way to a target.
pub(super) const DEAD: u16 = u16::MAX;

/// The fewest pushes, or pulls, to the nearest target, by the box's cell and the player's side of it.
#[derive(Debug, Clone)]
pub(super) struct Distances(CellMap<[u16; 4]>);

impl Distances {
    /// The distances to `targets` within the region that `hauler` has analysed.
    pub fn new(board: &Board, hauler: &mut Hauler, way: Way, targets: impl Iterator<Item = Cell>) -> Self {
        let mut distances = board.map([DEAD; 4]);
        hauler.spread(board, way.reversed(), targets);
        for stop in hauler.stops() {
            sides(stop.sides).for_each(|side| distances[stop.cell][side] = stop.length.min(u32::from(DEAD) - 1) as u16);
        }
        Self(distances)
    }

    /// The distances to all the targets, with no other box on the board.
    pub fn on_empty(board: &Board, way: Way) -> Self {
        let mut hauler = Hauler::new(board);
        hauler.cuts.analyse(board, &board.empty_set(), board.player);
        Self::new(board, &mut hauler, way, board.targets(way).iter())
    }

    pub fn from(&self, cell: Cell, side: Side) -> u16 {
        self.0[cell][side]
    }

    /// The distance with the player on the best side.
    pub fn best(&self, cell: Cell) -> u16 {
        self.0[cell].into_iter().fold(DEAD, u16::min)
    }

    pub fn is_live(&self, cell: Cell, side: Side) -> bool {
        self.from(cell, side) != DEAD
    }
}
