//! An incomplete Cholesky factorisation, `L D Lᵀ`.
//!
//! Eliminating a bot links all its opponents. Only the largest of those new cells are kept, so the cost follows the
//! number of pairings whatever the shape of the field.

use std::{ops::Range, sync::Arc};

use nalgebra::DVector;

use super::{
    elimination_order::elimination_order,
    sparse_matrix::{SparseMatrix, add_multiple},
};

/// How many new cells a column keeps.
#[derive(Clone, Copy)]
pub(super) struct Fill {
    /// A column with no more cells than this keeps them all.
    pub complete_up_to: usize,
    /// Any other keeps this many of the new ones, the largest.
    pub largest: usize,
}

/// Where `L` has cells. Rows and columns keep the numbers that they have in the matrix.
pub(super) struct Pattern {
    /// The columns, in the order of their elimination.
    pub order: Vec<usize>,
    /// By column, its place in `order`.
    ranks: Vec<u32>,
    /// By column, its part of `rows`.
    columns: Vec<Range<usize>>,
    /// The row of each cell. Within a column they are in the order of elimination.
    pub rows: Vec<u32>,
}

impl Pattern {
    fn empty(order: Vec<usize>) -> Self {
        let mut ranks = vec![0; order.len()];
        for (&column, rank) in order.iter().zip(0..) {
            ranks[column] = rank;
        }
        Self {
            columns: vec![0..0; order.len()],
            rows: Vec::new(),
            order,
            ranks,
        }
    }

    pub fn cells_of(&self, column: usize) -> Range<usize> {
        self.columns[column].clone()
    }

    /// Where the cell of two different rows is, if there is one.
    pub fn find(&self, a: usize, b: usize) -> Option<usize> {
        let (column, row) = self.earlier_and_later(a, b);
        let rows = &self.rows[self.cells_of(column)];
        let found = rows.binary_search_by_key(&self.ranks[row], |&row| self.ranks[row as usize]);
        Some(self.columns[column].start + found.ok()?)
    }

    fn earlier_and_later(&self, a: usize, b: usize) -> (usize, usize) {
        if self.ranks[a] < self.ranks[b] { (a, b) } else { (b, a) }
    }
}

/// A factorised matrix. `L` has ones on its diagonal.
pub(super) struct Factor {
    pub pattern: Arc<Pattern>,
    /// The cells of `L`, as the pattern lists them.
    pub cells: Vec<f64>,
    /// The diagonal of `D`.
    pub pivots: Vec<f64>,
}

impl Factor {
    /// Keeps the cells of `matrix`, and the new ones that `fill` allows.
    pub fn new(matrix: &SparseMatrix, fill: Fill) -> Self {
        Self::eliminate(matrix, &Pattern::empty(elimination_order(matrix)), Some(fill))
    }

    /// The factor, with the same pattern, of a `matrix` that differs only in the values of its cells.
    pub fn with_values_of(&self, matrix: &SparseMatrix) -> Self {
        Self {
            pattern: self.pattern.clone(),
            ..Self::eliminate(matrix, &self.pattern, None)
        }
    }

    /// Works out one column after another, keeping the cells of `given` and of `matrix`, and any `fill`.
    fn eliminate(matrix: &SparseMatrix, given: &Pattern, fill: Option<Fill>) -> Self {
        let mut own_cells = vec![Vec::new(); matrix.size()];
        for (a, b, cell) in matrix.cells() {
            let (column, row) = given.earlier_and_later(a, b);
            own_cells[column].push((row as u32, cell));
        }
        let mut pattern = Pattern::empty(given.order.clone());
        let mut cells: Vec<f64> = Vec::with_capacity(given.rows.len());
        let mut pivots = matrix.diagonal.clone();
        // By row, the columns whose next cell is in it, each with that cell.
        let mut waiting: Vec<Vec<(usize, usize)>> = vec![Vec::new(); matrix.size()];
        let mut sums = ColumnSums::new(matrix.size());
        for &column in &given.order {
            sums.add(given.rows[given.cells_of(column)].iter().map(|&row| (row, 0.0)));
            sums.add(std::mem::take(&mut own_cells[column]).into_iter());
            let kept = sums.count;
            for (earlier, first) in std::mem::take(&mut waiting[column]) {
                let rest = first + 1..pattern.columns[earlier].end;
                let factor = -cells[first] * pivots[earlier];
                let rows = &pattern.rows[rest.clone()];
                sums.add(rows.iter().zip(&cells[rest]).map(|(&row, cell)| (row, factor * cell)));
                if let Some(&row) = rows.first() {
                    waiting[row as usize].push((earlier, first + 1));
                }
            }
            let mut chosen = sums.take(kept, fill);
            chosen.sort_unstable_by_key(|&(row, _)| given.ranks[row as usize]);
            if let Some(&(row, _)) = chosen.first() {
                waiting[row as usize].push((column, cells.len()));
            }
            pattern.columns[column] = cells.len()..cells.len() + chosen.len();
            for (row, sum) in chosen {
                let cell = sum / pivots[column];
                pivots[row as usize] -= cell * sum;
                pattern.rows.push(row);
                cells.push(cell);
            }
        }
        Self {
            pattern: Arc::new(pattern),
            cells,
            pivots,
        }
    }

    /// The rows and the cells of a column of `L`.
    pub fn column(&self, column: usize) -> impl Iterator<Item = (usize, f64)> {
        let cells = self.pattern.cells_of(column);
        let rows = self.pattern.rows[cells.clone()].iter().map(|&row| row as usize);
        rows.zip(self.cells[cells].iter().copied())
    }

    /// The inverse of `L D Lᵀ` times `vector`.
    pub fn solved(&self, vector: &DVector<f64>) -> DVector<f64> {
        let mut solution = vector.clone();
        self.solve::<1>(solution.as_mut_slice().as_chunks_mut().0);
        solution
    }

    /// Multiplies `N` vectors, which are given row by row, by the inverse of `L D Lᵀ`.
    pub fn solve<const N: usize>(&self, vectors: &mut [[f64; N]]) {
        self.solve_lower(vectors);
        self.solve_upper(vectors);
    }

    /// Multiplies them by the inverse of `L √D`.
    pub fn solve_lower<const N: usize>(&self, vectors: &mut [[f64; N]]) {
        for &column in &self.pattern.order {
            let known = vectors[column];
            for (row, cell) in self.column(column) {
                add_multiple(&mut vectors[row], -cell, &known);
            }
            let scale = self.pivots[column].sqrt().recip();
            vectors[column] = known.map(|it| it * scale);
        }
    }

    /// Multiplies them by the inverse of `√D Lᵀ`.
    pub fn solve_upper<const N: usize>(&self, vectors: &mut [[f64; N]]) {
        for &column in self.pattern.order.iter().rev() {
            let scale = self.pivots[column].sqrt().recip();
            let mut sums = vectors[column].map(|it| it * scale);
            for (row, cell) in self.column(column) {
                add_multiple(&mut sums, -cell, &vectors[row]);
            }
            vectors[column] = sums;
        }
    }

    /// Their products with `√D Lᵀ`.
    pub fn upper_times<const N: usize>(&self, vectors: &[[f64; N]]) -> Vec<[f64; N]> {
        let product = |column: usize| {
            let mut sums = vectors[column];
            for (row, cell) in self.column(column) {
                add_multiple(&mut sums, cell, &vectors[row]);
            }
            let scale = self.pivots[column].sqrt();
            sums.map(|it| it * scale)
        };
        (0..vectors.len()).map(product).collect()
    }
}

/// The cells of one column while they are being added up.
struct ColumnSums {
    /// By row.
    sums: Vec<f64>,
    /// By row, whether it is among the first `count` of `rows`.
    is_used: Vec<bool>,
    rows: Vec<u32>,
    count: usize,
}

impl ColumnSums {
    fn new(size: usize) -> Self {
        Self {
            sums: vec![0.0; size],
            is_used: vec![false; size],
            rows: vec![0; size],
            count: 0,
        }
    }

    fn add(&mut self, terms: impl Iterator<Item = (u32, f64)>) {
        let (sums, is_used, rows) = (&mut self.sums[..], &mut self.is_used[..], &mut self.rows[..]);
        // Whether a row is new cannot be predicted, so nothing branches on it.
        self.count = terms.fold(self.count, |count, (row, term)| {
            sums[row as usize] += term;
            rows[count] = row;
            count + usize::from(!std::mem::replace(&mut is_used[row as usize], true))
        });
    }

    /// Clears the column, and gives the first `kept` of its cells and any `fill` among the rest.
    fn take(&mut self, kept: usize, fill: Option<Fill>) -> Vec<(u32, f64)> {
        let mut cells = Vec::with_capacity(self.count);
        for (index, &row) in self.rows[..std::mem::take(&mut self.count)].iter().enumerate() {
            self.is_used[row as usize] = false;
            let sum = std::mem::take(&mut self.sums[row as usize]);
            if index < kept || fill.is_some() {
                cells.push((row, sum));
            }
        }
        if let Some(Fill {
            complete_up_to,
            largest,
        }) = fill
            && cells.len() > complete_up_to.max(kept + largest)
        {
            cells[kept..].select_nth_unstable_by_key(largest, |(_, sum)| !sum.abs().to_bits());
            cells.truncate(kept + largest);
        }
        cells
    }
}
