//! Writing a series of pushes as a solution.

use fairply_games::sokoban::Direction;

use crate::{
    board::Board,
    cells::{Cell, CellSet, Side, opposite},
    walk::WalkLengths,
};

/// Replays pushes from the start, and writes each in LURD text after the shortest walk to it.
pub(super) struct LurdWriter<'a> {
    board: &'a Board,
    walks: WalkLengths,
    pub boxes: CellSet,
    pub player: Cell,
    pub lurd: String,
}

impl<'a> LurdWriter<'a> {
    pub fn new(board: &'a Board) -> Self {
        Self {
            board,
            walks: WalkLengths::new(board),
            boxes: board.boxes.clone(),
            player: board.player,
            lurd: String::new(),
        }
    }

    /// Walks to `side` of the box on `cell`, and pushes it.
    pub fn push(&mut self, cell: Cell, side: Side) {
        self.walk_to(self.board.next(cell, side));
        self.lurd
            .push(Direction::ALL[opposite(side)].letter().to_ascii_uppercase());
        self.boxes.move_cell(cell, self.board.after_push(cell, side));
        self.player = cell;
    }

    fn walk_to(&mut self, destination: Cell) {
        let board = self.board;
        self.walks
            .measure(board, &self.boxes, destination, |reached| reached == self.player);
        let length = self
            .walks
            .length(self.player)
            .expect("a search only makes pushes that the player can reach");
        for steps_left in (0..length).rev() {
            let side = (0..4)
                .find(|&side| self.walks.length(board.next(self.player, side)) == Some(steps_left))
                .expect("a shortest walk goes on from each of its cells");
            self.lurd.push(Direction::ALL[side].letter());
            self.player = board.next(self.player, side);
        }
    }
}
