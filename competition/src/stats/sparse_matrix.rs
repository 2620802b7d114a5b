//! A symmetric matrix over the bots and seats of a pool, in which only bots that have met share a cell.

use nalgebra::{DMatrix, DVector};

/// The bots have the first rows, and the seats' terms the last.
pub(super) struct SparseMatrix {
    pub diagonal: Vec<f64>,
    /// By seat's term, its cells with all the rows before its own.
    pub with_seats: Vec<Vec<f64>>,
    /// Cells that are given more than once add up.
    pub between_bots: Vec<(usize, usize, f64)>,
}

impl SparseMatrix {
    /// A matrix with nothing but this `diagonal`, whose last rows are those of this many `seats`.
    pub fn new(diagonal: Vec<f64>, seats: usize) -> Self {
        let seat_rows = diagonal.len() - seats..diagonal.len();
        Self {
            with_seats: seat_rows.map(|row| vec![0.0; row]).collect(),
            between_bots: Vec::new(),
            diagonal,
        }
    }

    pub fn size(&self) -> usize {
        self.diagonal.len()
    }

    pub fn bots(&self) -> usize {
        self.size() - self.with_seats.len()
    }

    /// The cells on one side of the diagonal.
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let with_seats = self.with_seats.iter().flat_map(|cells| {
            let rows = cells.iter().enumerate();
            rows.map(|(row, &cell)| (row, cells.len(), cell))
        });
        self.between_bots.iter().copied().chain(with_seats)
    }

    /// Adds `factor` times `other`, which has the same cells in the same order.
    pub fn add(&mut self, factor: f64, other: &Self) {
        for (cell, more) in self.between_bots.iter_mut().zip(&other.between_bots) {
            cell.2 += factor * more.2;
        }
        let cells = self.diagonal.iter_mut().chain(self.with_seats.iter_mut().flatten());
        for (cell, more) in cells.zip(other.diagonal.iter().chain(other.with_seats.iter().flatten())) {
            *cell += factor * more;
        }
    }

    pub fn to_dense(&self) -> DMatrix<f64> {
        let mut matrix = DMatrix::from_diagonal(&DVector::from_column_slice(&self.diagonal));
        for (row, column, cell) in self.cells() {
            matrix[(row, column)] += cell;
            matrix[(column, row)] += cell;
        }
        matrix
    }

    pub fn times(&self, vector: &DVector<f64>) -> DVector<f64> {
        self.times_each::<1>(vector.as_slice().as_chunks().0)
            .into_flattened()
            .into()
    }

    /// Its products with `N` vectors, which are given row by row.
    pub fn times_each<const N: usize>(&self, vectors: &[[f64; N]]) -> Vec<[f64; N]> {
        let rows = vectors.iter().zip(&self.diagonal);
        let mut products = Vec::from_iter(rows.map(|(row, cell)| row.map(|factor| cell * factor)));
        for &(a, b, cell) in &self.between_bots {
            add_multiple(&mut products[a], cell, &vectors[b]);
            add_multiple(&mut products[b], cell, &vectors[a]);
        }
        for cells in &self.with_seats {
            let seat = cells.len();
            let mut sums = products[seat];
            for ((product, row), &cell) in products.iter_mut().zip(vectors).zip(cells) {
                add_multiple(product, cell, &vectors[seat]);
                add_multiple(&mut sums, cell, row);
            }
            products[seat] = sums;
        }
        products
    }
}

#[inline(always)]
pub(super) fn add_multiple<const N: usize>(sums: &mut [f64; N], factor: f64, terms: &[f64; N]) {
    *sums = std::array::from_fn(|index| sums[index] + factor * terms[index]);
}
