//! Where the player can walk without moving a box.

use super::{
    board::{Board, MoveKind},
    cells::{Cell, CellMap, CellSet, WALL},
};

const OBSTACLE: u16 = u16::MAX;
const UNSEEN: u16 = u16::MAX - 1;

/// The player's region in a [`Regions`].
pub(super) const OWN: u16 = 0;

/// The regions into which boxes split the floor.
#[derive(Debug)]
pub(super) struct Regions {
    labels: CellMap<u16>,
    /// The cells found so far, region by region, and one spare slot.
    order: Vec<Cell>,
    /// Where each region starts in `order`, and where the last one ends.
    bounds: Vec<usize>,
}

impl Regions {
    pub fn new(board: &Board) -> Self {
        Self {
            labels: board.map(UNSEEN),
            order: vec![WALL; board.size()],
            bounds: Vec::new(),
        }
    }

    /// Finds the player's region alone, and gives its first cell, which stands for all of them in a position.
    pub fn find_own(&mut self, board: &Board, boxes: &CellSet, player: Cell) -> Cell {
        self.labels.fill(UNSEEN);
        self.labels[WALL] = OBSTACLE;
        for cell in boxes.iter() {
            self.labels[cell] = OBSTACLE;
        }
        self.bounds.clear();
        self.bounds.push(0);
        self.flood(board, player);
        self.cells(OWN).iter().fold(player, |first, &cell| first.min(cell))
    }

    /// After [`Self::find_own`], finds the regions that the player cannot reach.
    pub fn find_others(&mut self, board: &Board) {
        for cell in board.cells() {
            if self.labels[cell] == UNSEEN {
                self.flood(board, cell);
            }
        }
    }

    fn flood(&mut self, board: &Board, seed: Cell) {
        let label = self.count();
        let mut done = self.bounds[usize::from(label)];
        let mut end = done + 1;
        self.order[done] = seed;
        self.labels[seed] = label;
        while done < end {
            // Without a branch, because whether a neighbour is new cannot be predicted.
            for next in board.neighbours[self.order[done]] {
                let old = self.labels[next];
                self.order[end] = next;
                end += usize::from(old == UNSEEN);
                self.labels[next] = if old == UNSEEN { label } else { old };
            }
            done += 1;
        }
        self.bounds.push(end);
    }

    pub fn count(&self) -> u16 {
        self.bounds.len() as u16 - 1
    }

    /// The region of `cell`, if it is free and has been found.
    pub fn of(&self, cell: Cell) -> Option<u16> {
        Some(self.labels[cell]).filter(|&label| label < UNSEEN)
    }

    pub fn reaches(&self, cell: Cell) -> bool {
        self.labels[cell] == OWN
    }

    pub fn cells(&self, region: u16) -> &[Cell] {
        &self.order[self.bounds[usize::from(region)]..self.bounds[usize::from(region) + 1]]
    }

    /// How many regions touch `cell`.
    pub fn count_touching(&self, board: &Board, cell: Cell) -> u16 {
        self.touching(board, cell).count() as u16
    }

    /// Each region that touches `cell`, once.
    pub fn touching(&self, board: &Board, cell: Cell) -> impl Iterator<Item = u16> + use<> {
        let [a, b, c, d] = board.neighbours[cell];
        let [a, b, c, d] = [self.labels[a], self.labels[b], self.labels[c], self.labels[d]];
        let unless = |is_repeat: bool, label: u16| if is_repeat { OBSTACLE } else { label };
        let labels = [
            a,
            unless(b == a, b),
            unless((c == a) | (c == b), c),
            unless((d == a) | (d == b) | (d == c), d),
        ];
        labels.into_iter().filter(|&label| label < UNSEEN)
    }

    /// The size of the player's region once the box on `from` has been moved to where it makes `pieces`. With several
    /// pieces this is a guess, which steers a search as well as the true figure does.
    pub fn area_after(&self, board: &Board, from: Cell, pieces: u8) -> u16 {
        let opened: usize = self.touching(board, from).map(|region| self.cells(region).len()).sum();
        if pieces == 1 {
            opened as u16
        } else {
            ((self.cells(OWN).len() + opened) / 2 - 1) as u16
        }
    }

    /// The sides of `cell` that the player can walk to, as a mask.
    pub fn reachable_sides(&self, board: &Board, cell: Cell) -> u8 {
        let mut mask = 0;
        for side in 0..4 {
            mask |= u8::from(self.reaches(board.next(cell, side))) << side;
        }
        mask
    }
}

/// Where the player may be before the first move of a search. One that pulls starts in any region round the goals.
pub(super) fn start_cells(board: &Board, kind: MoveKind) -> Vec<Cell> {
    if kind == MoveKind::Push {
        return vec![board.player];
    }
    let mut regions = Regions::new(board);
    let free = board
        .cells()
        .find(|&cell| !board.goals.contains(cell))
        .expect("the player's cell makes one more than the boxes");
    regions.find_own(board, &board.goals, free);
    regions.find_others(board);
    (0..regions.count()).map(|region| regions.cells(region)[0]).collect()
}

/// The lengths of the shortest walks from one cell.
#[derive(Debug)]
pub(super) struct WalkLengths {
    lengths: CellMap<u16>,
    queue: Vec<Cell>,
}

impl WalkLengths {
    pub fn new(board: &Board) -> Self {
        Self {
            lengths: board.map(UNSEEN),
            queue: Vec::new(),
        }
    }

    /// Measures the walks from `start`, nearest cell first, until `enough` holds for a cell.
    pub fn measure(&mut self, board: &Board, boxes: &CellSet, start: Cell, mut enough: impl FnMut(Cell) -> bool) {
        for cell in self.queue.drain(..) {
            self.lengths[cell] = UNSEEN;
        }
        self.queue.push(start);
        self.lengths[start] = 0;
        let mut done = 0;
        while let Some(&cell) = self.queue.get(done)
            && !enough(cell)
        {
            done += 1;
            for next in board.neighbours[cell] {
                if self.lengths[next] == UNSEEN && boxes.leaves_free(next) {
                    self.lengths[next] = self.lengths[cell] + 1;
                    self.queue.push(next);
                }
            }
        }
    }

    pub fn length(&self, cell: Cell) -> Option<u32> {
        match self.lengths[cell] {
            UNSEEN => None,
            length => Some(length.into()),
        }
    }
}
