//! Everywhere that one box can be taken while all the others stay put.

use super::{
    board::{Board, Way},
    cells::{Cell, CellMap, CellSet, Side, sides},
    cuts::Cuts,
};

/// A place that the box can be brought to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stop {
    pub cell: Cell,
    /// The side of the box on which the player arrives.
    pub side: u8,
    /// Every side that the player can then walk to.
    pub sides: u8,
    /// The fewest pushes, or pulls, that it takes.
    pub length: u32,
    previous: u32,
}

impl Stop {
    pub fn player(&self, board: &Board) -> Cell {
        board.next(self.cell, self.side.into())
    }
}

/// A breadth-first search over a box's cell and the player's side of it.
#[derive(Debug)]
pub(super) struct Hauler {
    pub cuts: Cuts,
    seen: CellMap<u8>,
    stops: Vec<Stop>,
}

impl Hauler {
    pub fn new(board: &Board) -> Self {
        Self { cuts: Cuts::new(board), seen: board.map(0), stops: Vec::new() }
    }

    /// Finds the stops of the box on `from`, the first of which is where it stands. `others` are the other boxes.
    pub fn haul(
        &mut self,
        board: &Board,
        way: Way,
        others: &CellSet,
        from: Cell,
        player: Cell,
        allowed: impl Fn(Cell, Side) -> bool,
    ) {
        self.cuts.analyse(board, others, player);
        let start = self.cuts.covers(from).then(|| (from, self.cuts.side_towards(board, from, player)));
        self.explore(board, way, start, allowed);
    }

    /// Finds the stops of a box that starts on any of `sources`, with the player on any side, in the analysed region.
    pub fn spread(&mut self, board: &Board, way: Way, sources: impl Iterator<Item = Cell>) {
        self.explore(board, way, sources.flat_map(|cell| (0..4).map(move |side| (cell, side))), |_, _| true);
    }

    fn explore(
        &mut self,
        board: &Board,
        way: Way,
        starts: impl IntoIterator<Item = (Cell, Side)>,
        allowed: impl Fn(Cell, Side) -> bool,
    ) {
        self.stops.drain(..).for_each(|stop| self.seen[stop.cell] = 0);
        starts.into_iter().for_each(|(cell, side)| self.visit(board, cell, side, 0, 0));
        let mut done = 0;
        while let Some(&stop) = self.stops.get(done) {
            for side in sides(stop.sides) {
                let (cell, _) = board.haul(way, stop.cell, side);
                if allowed(cell, side) {
                    self.visit(board, cell, side, stop.length + 1, done as u32);
                }
            }
            done += 1;
        }
    }

    fn visit(&mut self, board: &Board, cell: Cell, side: Side, length: u32, previous: u32) {
        if self.seen[cell] >> side & 1 == 0 && self.cuts.covers(cell) && self.cuts.covers(board.next(cell, side)) {
            let sides = self.cuts.joined(board, cell, side);
            self.seen[cell] |= sides;
            self.stops.push(Stop { cell, side: side as u8, sides, length, previous });
        }
    }

    /// The stops of the last search, nearest first.
    pub fn stops(&self) -> &[Stop] {
        &self.stops
    }

    /// The stops on the way to `last`, in order, without the one where the box started.
    pub fn route(&self, last: Stop) -> Vec<Stop> {
        let back = std::iter::successors(Some(last), |stop| Some(self.stops[stop.previous as usize]));
        let mut route: Vec<_> = back.take(last.length as usize).collect();
        route.reverse();
        route
    }
}
