//! Macro pushes: everywhere that one box can be pushed, or pulled, while all the others stay put.

use super::{
    blocks::Blocks,
    board::{Board, MoveKind},
    cells::{Cell, CellMap, CellSet, Side, sides},
    islands::Islands,
};

/// A place that the box can be brought to.
#[derive(Debug, Clone, Copy)]
pub(super) struct Placement {
    pub cell: Cell,
    /// The side of the box on which the player arrives.
    pub side: u8,
    /// Every side that the player can then walk to.
    pub sides: u8,
    /// Into how many pieces the box splits the floor round it. Only [`MacroPushSearch::search_with_islands`] counts
    /// them.
    pub pieces: u8,
    /// The fewest pushes, or pulls, that it takes.
    pub length: u32,
    /// The index of the placement before this one.
    previous: u32,
}

impl Placement {
    pub fn player(&self, board: &Board) -> Cell {
        board.next(self.cell, self.side.into())
    }
}

/// A breadth-first search over a box's cell and the player's side of it.
#[derive(Debug)]
pub(super) struct MacroPushSearch {
    pub blocks: Blocks,
    queue: Queue,
}

#[derive(Debug)]
struct Queue {
    /// For each cell, a mask of the sides with which it has been reached.
    seen: CellMap<u8>,
    placements: Vec<Placement>,
}

impl MacroPushSearch {
    pub fn new(board: &Board) -> Self {
        Self {
            blocks: Blocks::new(board),
            queue: Queue {
                seen: board.map(0),
                placements: Vec::new(),
            },
        }
    }

    /// Finds the placements of the box on `from`, starting with where it stands. `others` are the other boxes.
    pub fn search(&mut self, board: &Board, kind: MoveKind, others: &CellSet, from: Cell, player: Cell) {
        self.blocks.analyse(board, others, player);
        let start = self
            .blocks
            .covers(from)
            .then(|| (from, self.blocks.side_towards(board, from, player)));
        self.explore(board, kind, start);
    }

    /// Like [`Self::search`], but faster, given the `islands` of the `others` and the sides of the box that are
    /// `reached`. It leaves out the placements that are not live.
    pub fn search_with_islands(
        &mut self,
        board: &Board,
        kind: MoveKind,
        islands: &Islands,
        others: &CellSet,
        (from, reached): (Cell, u8),
        is_live: impl Fn(Cell, Side) -> bool,
    ) {
        let start = sides(reached).next().map(|side| (from, side));
        let split = |cell, side| Some(islands.split(cell, side));
        // A push needs room for the box, and a pull for the player.
        let can_push = |cell, side| is_live(cell, side) & !others.contains(cell);
        let can_pull = |cell, side| is_live(cell, side) & !others.contains(board.next(cell, side));
        match kind {
            MoveKind::Push => self.queue.explore(board, MoveKind::Push, start, can_push, split),
            MoveKind::Pull => self.queue.explore(board, MoveKind::Pull, start, can_pull, split),
        }
    }

    /// Finds the placements of a box that starts on any of `sources`, with the player on any side. It stays in the
    /// region that `blocks` has analysed.
    pub fn search_from_all(&mut self, board: &Board, kind: MoveKind, sources: impl Iterator<Item = Cell>) {
        let starts = sources.flat_map(|cell| (0..4).map(move |side| (cell, side)));
        self.explore(board, kind, starts);
    }

    fn explore(&mut self, board: &Board, kind: MoveKind, starts: impl IntoIterator<Item = (Cell, Side)>) {
        let Self { blocks, queue } = self;
        let split = |cell, side| {
            let has_room = blocks.covers(cell) && blocks.covers(board.next(cell, side));
            has_room.then(|| (blocks.connected_sides(board, cell, side), 0))
        };
        queue.explore(board, kind, starts, |_, _| true, split);
    }

    /// The placements of the last search, nearest first.
    pub fn placements(&self) -> &[Placement] {
        &self.queue.placements
    }

    /// The placements on the way to `last`, in order, without the one where the box started.
    pub fn route(&self, last: Placement) -> Vec<Placement> {
        let back = std::iter::successors(Some(last), |placement| {
            Some(self.placements()[placement.previous as usize])
        });
        let mut route: Vec<_> = back.take(last.length as usize).collect();
        route.reverse();
        route
    }
}

impl Queue {
    /// `split` gives a placement's `sides` and `pieces`, or none if there is no room for it.
    #[inline]
    fn explore(
        &mut self,
        board: &Board,
        kind: MoveKind,
        starts: impl IntoIterator<Item = (Cell, Side)>,
        allowed: impl Fn(Cell, Side) -> bool,
        split: impl Fn(Cell, Side) -> Option<(u8, u8)>,
    ) {
        let Self { seen, placements } = self;
        for placement in placements.drain(..) {
            seen[placement.cell] = 0;
        }
        let visit = |seen: &mut CellMap<u8>, cell, side, length, previous| {
            let (sides, pieces) = split(cell, side)?;
            seen[cell] |= sides;
            Some(Placement {
                cell,
                side: side as u8,
                sides,
                pieces,
                length,
                previous,
            })
        };
        for (cell, side) in starts {
            if seen[cell] >> side & 1 == 0 {
                placements.extend(visit(seen, cell, side, 0, 0));
            }
        }
        let mut done = 0;
        while let Some(&placement) = placements.get(done) {
            // Which moves are open cannot be predicted, so they are gathered without a branch.
            let is_open = |side| {
                let (cell, _) = board.after_move(kind, placement.cell, side);
                u8::from((seen[cell] >> side & 1 == 0) & allowed(cell, side)) << side
            };
            for side in sides(placement.sides & (is_open(0) | is_open(1) | is_open(2) | is_open(3))) {
                let (cell, _) = board.after_move(kind, placement.cell, side);
                if let Some(next) = visit(seen, cell, side, placement.length + 1, done as u32) {
                    placements.push(next);
                }
            }
            done += 1;
        }
    }
}
