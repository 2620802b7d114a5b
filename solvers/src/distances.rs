//! How far a lone box is from its targets.

use super::{
    board::{Board, MoveKind},
    cells::{Cell, CellMap, CellSet, Side, sides},
    macro_push::MacroPushSearch,
};

/// The distance from a cell with no way to a target.
pub(super) const DEAD: u16 = u16::MAX;

/// The fewest pushes, or pulls, to the nearest target, by the box's cell and the player's side of it.
#[derive(Debug, Clone)]
pub(super) struct Distances(CellMap<[u16; 4]>);

impl Distances {
    /// The distances to the targets of `kind`, with no other box on the board.
    pub fn new(board: &Board, kind: MoveKind) -> Self {
        let mut macro_pushes = MacroPushSearch::new(board);
        macro_pushes.blocks.analyse(board, &board.empty_set(), board.player);
        macro_pushes.search_from_all(board, kind.reversed(), board.targets(kind).iter());
        let mut distances = board.map([DEAD; 4]);
        for placement in macro_pushes.placements() {
            for side in sides(placement.sides) {
                distances[placement.cell][side] = placement.length.min(u32::from(DEAD) - 1) as u16;
            }
        }
        Self(distances)
    }

    /// The distance with the player on the best side.
    pub fn best(&self, cell: Cell) -> u16 {
        self.0[cell].into_iter().fold(DEAD, u16::min)
    }

    /// Whether a box on `cell`, with the player on `side`, can still reach a target.
    pub fn is_live(&self, cell: Cell, side: Side) -> bool {
        self.0[cell][side] != DEAD
    }

    /// Whether a move from `side` has room among the `obstacles`, and leaves the box on `cell` live.
    #[inline]
    pub fn allows(&self, board: &Board, kind: MoveKind, obstacles: &CellSet, cell: Cell, side: Side) -> bool {
        let (to, player) = board.after_move(kind, cell, side);
        let other = if kind == MoveKind::Push {
            board.next(cell, side)
        } else {
            player
        };
        self.is_live(to, side) && obstacles.leaves_free(to) && obstacles.leaves_free(other)
    }
}
