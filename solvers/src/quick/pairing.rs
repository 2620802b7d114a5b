//! Giving each box a target of its own, so that together they have the least way to go.
//!
//! The distance to the nearest target misleads where targets are scattered: the box that takes the nearest one may
//! leave another box with none.

use crate::{
    assignment::Assignment,
    board::{Board, MoveKind},
    budget::Budget,
    cells::{Cell, CellMap, CellSet, WALL},
    macro_push::MacroPushSearch,
};

/// A pairing takes time by the cube of the boxes, and a table by the boxes times the cells.
const MAX_BOXES: usize = 256;
const MAX_TABLE_SIZE: usize = 250_000;
/// A longer distance counts as this, and so does having no way at all.
const FAR: u32 = 200;

/// The moves that take a lone box from each cell to each target.
#[derive(Debug)]
pub(super) struct TargetDistances {
    targets: usize,
    /// A row for each cell.
    distances: Vec<u32>,
}

impl TargetDistances {
    /// The table, unless the level is too large for it.
    pub fn new(board: &Board, kind: MoveKind, budget: &mut Budget) -> Option<Self> {
        let targets = board.targets(kind).iter().count();
        let size = board.size() * targets;
        if targets > MAX_BOXES || size > MAX_TABLE_SIZE || !budget.try_reserve(size * size_of::<u32>()) {
            return None;
        }
        let mut macro_pushes = MacroPushSearch::new(board);
        macro_pushes.blocks.analyse(board, &board.empty_set(), board.player);
        let mut distances = vec![FAR; size];
        for (column, target) in board.targets(kind).iter().enumerate() {
            macro_pushes.search_from_all(board, kind.reversed(), std::iter::once(target));
            for placement in macro_pushes.placements().iter().rev() {
                distances[usize::from(placement.cell) * targets + column] = placement.length.min(FAR);
            }
        }
        Some(Self { targets, distances })
    }

    fn row(&self, cell: Cell) -> &[u32] {
        &self.distances[usize::from(cell) * self.targets..][..self.targets]
    }
}

/// The cheapest pairing for one position after another. Only the boxes that have moved are paired again.
#[derive(Debug)]
pub(super) struct Pairing {
    assignment: Assignment,
    /// The box of each row of the assignment.
    cells: Vec<Cell>,
    boxes: CellSet,
    prices: Vec<i16>,
}

impl Pairing {
    pub fn new(board: &Board) -> Self {
        let count = board.boxes.iter().count();
        Self {
            assignment: Assignment::new(count),
            cells: vec![WALL; count],
            boxes: board.empty_set(),
            prices: Vec::new(),
        }
    }

    /// Pairs `boxes` with the targets, and gives their total distance. Sets `costs` so that moving a box adds at least
    /// the cost of its new cell, less that of its old one.
    pub fn update(&mut self, table: &TargetDistances, boxes: &CellSet, costs: &mut CellMap<i32>) -> i32 {
        let Self { assignment, cells, .. } = self;
        assignment.retain(|row| boxes.contains(cells[row]));
        let mut row = 0;
        for arrival in boxes.without(&self.boxes) {
            while boxes.contains(cells[row]) {
                row += 1;
            }
            cells[row] = arrival;
            assignment.add(row, |row| table.row(cells[row]));
        }
        self.boxes.load(boxes.words());
        self.prices.clear();
        self.prices.extend(assignment.column_prices().map(|price| price as i16));
        for (cost, row) in costs
            .values_mut()
            .iter_mut()
            .zip(table.distances.chunks_exact(table.targets))
        {
            let offers = row
                .iter()
                .zip(&self.prices)
                .map(|(&distance, price)| distance as i16 - price);
            *cost = offers.fold(i16::MAX, i16::min).into();
        }
        assignment.cost() as i32
    }
}
