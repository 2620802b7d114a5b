//! Everywhere that one box can be taken while all the others stay put.

use super::{
    board::{Board, Way},
    cells::{Cell, CellMap, CellSet, Side, sides},
    cuts::Cuts,
    distances::Distances,
    islands::Islands,
};

/// A place that the box can be brought to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stop {
    pub cell: Cell,
    /// The side of the box on which the player arrives.
    pub side: u8,
    /// Every side that the player can then walk to.
    pub sides: u8,
    /// Into how many pieces the box parts the floor round it. Only [`Hauler::haul_among`] counts them.
    pub pieces: u8,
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
    trail: Trail,
}

#[derive(Debug)]
struct Trail {
    seen: CellMap<u8>,
    stops: Vec<Stop>,
}

impl Hauler {
    pub fn new(board: &Board) -> Self {
        Self { cuts: Cuts::new(board), trail: Trail { seen: board.map(0), stops: Vec::new() } }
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

    /// Like [`Self::haul`], but faster, given the `islands` of the `others` and the sides of the box that are
    /// `reached`. It avoids the cells that `distances` knows to be dead.
    pub fn haul_among(
        &mut self,
        board: &Board,
        way: Way,
        islands: &Islands,
        others: &CellSet,
        (from, reached): (Cell, u8),
        distances: &Distances,
    ) {
        let start = sides(reached).next().map(|side| (from, side));
        let parting = |cell, side| Some(islands.parting(cell, side));
        // A push needs room for the box, and a pull for the player.
        let can_push = |cell, side| distances.is_live(cell, side) & !others.contains(cell);
        let can_pull = |cell, side| distances.is_live(cell, side) & !others.contains(board.next(cell, side));
        match way {
            Way::Push => self.trail.explore(board, Way::Push, start, can_push, parting),
            Way::Pull => self.trail.explore(board, Way::Pull, start, can_pull, parting),
        }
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
        let Self { cuts, trail } = self;
        trail.explore(board, way, starts, allowed, |cell, side| {
            (cuts.covers(cell) && cuts.covers(board.next(cell, side))).then(|| (cuts.joined(board, cell, side), 0))
        });
    }

    /// The stops of the last search, nearest first.
    pub fn stops(&self) -> &[Stop] {
        &self.trail.stops
    }

    /// The stops on the way to `last`, in order, without the one where the box started.
    pub fn route(&self, last: Stop) -> Vec<Stop> {
        let back = std::iter::successors(Some(last), |stop| Some(self.stops()[stop.previous as usize]));
        let mut route: Vec<_> = back.take(last.length as usize).collect();
        route.reverse();
        route
    }
}

impl Trail {
    /// `parting` gives a stop's `sides` and `pieces`, or none if there is no room for it.
    #[inline]
    fn explore(
        &mut self,
        board: &Board,
        way: Way,
        starts: impl IntoIterator<Item = (Cell, Side)>,
        allowed: impl Fn(Cell, Side) -> bool,
        parting: impl Fn(Cell, Side) -> Option<(u8, u8)>,
    ) {
        let Self { seen, stops } = self;
        stops.drain(..).for_each(|stop| seen[stop.cell] = 0);
        let visit = |seen: &mut CellMap<u8>, cell, side, length, previous| {
            let (sides, pieces) = parting(cell, side)?;
            seen[cell] |= sides;
            Some(Stop { cell, side: side as u8, sides, pieces, length, previous })
        };
        for (cell, side) in starts {
            if seen[cell] >> side & 1 == 0 {
                stops.extend(visit(seen, cell, side, 0, 0));
            }
        }
        let mut done = 0;
        while let Some(&stop) = stops.get(done) {
            // Which moves are open cannot be predicted, so they are gathered without a branch.
            let is_open = |side| {
                let (cell, _) = board.haul(way, stop.cell, side);
                u8::from((seen[cell] >> side & 1 == 0) & allowed(cell, side)) << side
            };
            for side in sides(stop.sides & (is_open(0) | is_open(1) | is_open(2) | is_open(3))) {
                let (cell, _) = board.haul(way, stop.cell, side);
                if let Some(next) = visit(seen, cell, side, stop.length + 1, done as u32) {
                    stops.push(next);
                }
            }
            done += 1;
        }
    }
}
