//! Deadlock patterns: sets of boxes that lose any position that has them all.

use crate::{
    board::Board,
    cells::{Cell, CellMap, CellSet},
};

/// The patterns known so far.
#[derive(Debug)]
pub struct Patterns {
    /// Each pattern is filed under one of its boxes, as the words of its boxes and then those of the player's region.
    by_cell: CellMap<Vec<u64>>,
    bytes: usize,
}

impl Patterns {
    pub fn new(board: &Board) -> Self {
        Self {
            by_cell: board.map(Vec::new()),
            bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Records that `boxes` are a deadlock while the player is in `region`.
    pub fn add(&mut self, boxes: &CellSet, region: &CellSet) {
        let emptiest = boxes.iter().min_by_key(|&cell| self.by_cell[cell].len());
        let list = &mut self.by_cell[emptiest.expect("a deadlock has a box")];
        list.extend(boxes.words());
        list.extend(region.words());
        // A vector may have twice the room that it needs.
        self.bytes += 4 * size_of_val(boxes.words());
    }

    /// Whether the position holds a pattern. Adds the time that it took to `work`.
    pub fn matches(&self, boxes: &CellSet, player: Cell, work: &mut u64) -> bool {
        let words = boxes.words();
        boxes.iter().any(|cell| {
            *work += self.by_cell[cell].len() as u64 / 16;
            self.by_cell[cell].chunks_exact(2 * words.len()).any(|pattern| {
                let (needed, region) = pattern.split_at(words.len());
                let missing = needed
                    .iter()
                    .zip(words)
                    .fold(0, |missing, (needed, word)| missing | needed & !word);
                missing == 0 && region[usize::from(player / 64)] >> (player % 64) & 1 != 0
            })
        })
    }
}
