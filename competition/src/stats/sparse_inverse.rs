//! The inverse of a large sparse matrix, approximately: that of an incomplete factor, corrected in its slow modes.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};

use super::{
    factor::{Factor, Fill},
    inverse::inverse,
    selected_inverse::selected_inverse,
    slow_modes::{BLOCK, Block, refined, slow_modes},
    sparse_matrix::SparseMatrix,
};

/// The two numbers are far apart, so that a cluster is either factorised exactly or loses enough to show as a slow mode.
const FILL: Fill = Fill {
    complete_up_to: 128,
    largest: 32,
};

pub(super) struct SparseInverse {
    factor: Factor,
    diagonal: Vec<f64>,
    /// The cells that the factor's pattern has, without their part in the slow modes.
    cells: Vec<f64>,
    /// The slow modes before they are refined for this very matrix.
    rough_modes: Arc<Vec<Block>>,
    /// A slow mode in each row.
    modes: DMatrix<f64>,
    /// The transpose of `modes` times this is the part of the inverse that lies in them.
    of_matrix: DMatrix<f64>,
    /// By how much that exceeds the same part of the factor's inverse, from mode to mode.
    excess: DMatrix<f64>,
}

impl SparseInverse {
    pub fn new(matrix: &SparseMatrix) -> Self {
        let factor = Factor::new(matrix, FILL);
        let modes = slow_modes(matrix, &factor);
        Self::from_parts(matrix, factor, Arc::new(modes))
    }

    /// The inverse of a `matrix` that is nearly the same. It is worked out in the same way, so that the difference
    /// between the two is smooth.
    pub fn with_values_of(&self, matrix: &SparseMatrix) -> Self {
        let factor = self.factor.with_values_of(matrix);
        Self::from_parts(matrix, factor, self.rough_modes.clone())
    }

    fn from_parts(matrix: &SparseMatrix, factor: Factor, rough_modes: Arc<Vec<Block>>) -> Self {
        let size = matrix.size();
        let blocks = Vec::from_iter(rough_modes.iter().map(|block| refined(matrix, &factor, block)));
        let modes = as_columns(&blocks, size, Block::clone).transpose();
        // With the modes as the columns of X, a matrix A has the part X (Xᵀ A X)⁻¹ Xᵀ of its inverse in them.
        let by_matrix = inverse_over_modes(&modes * as_columns(&blocks, size, |block| matrix.times_each(block)));
        let upper = as_columns(&blocks, size, |block| factor.upper_times(block));
        drop(blocks);
        let by_factor = inverse_over_modes(upper.transpose() * &upper);
        let mut taken = &by_factor * upper.transpose();
        drop(upper);
        for (mut column, pivot) in taken.column_iter_mut().zip(&factor.pivots) {
            column /= pivot.sqrt();
        }
        let (mut diagonal, cells) = selected_inverse(&factor, |a, b| dot(&taken, a, &modes, b));
        drop(taken);
        let of_matrix = &by_matrix * &modes;
        for (row, cell) in diagonal.iter_mut().enumerate() {
            *cell += dot(&modes, row, &of_matrix, row);
        }
        Self {
            factor,
            diagonal,
            cells,
            rough_modes,
            modes,
            of_matrix,
            excess: by_matrix - by_factor,
        }
    }

    pub fn size(&self) -> usize {
        self.diagonal.len()
    }

    /// A cell that the matrix has itself.
    pub fn cell(&self, a: usize, b: usize) -> f64 {
        if a == b {
            return self.diagonal[a];
        }
        let index = self
            .factor
            .pattern
            .find(a, b)
            .expect("the factor keeps every cell of its matrix");
        self.cells[index] + dot(&self.modes, a, &self.of_matrix, b)
    }

    pub fn times(&self, vector: &DVector<f64>) -> DVector<f64> {
        self.factor.solved(vector) + self.modes.tr_mul(&(&self.excess * (&self.modes * vector)))
    }

    /// All the cells among `rows`.
    pub fn among(&self, rows: &[usize]) -> DMatrix<f64> {
        let modes = self.modes.select_columns(rows);
        let mut cells = modes.transpose() * &self.excess * modes;
        for (columns, first) in rows.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
            let mut solved = vec![[0.0; BLOCK]; self.diagonal.len()];
            for (index, &column) in columns.iter().enumerate() {
                solved[column][index] = 1.0;
            }
            self.factor.solve(&mut solved);
            for (index, mut column) in cells.columns_mut(first, columns.len()).column_iter_mut().enumerate() {
                for (cell, &row) in column.iter_mut().zip(rows) {
                    *cell += solved[row][index];
                }
            }
        }
        cells
    }
}

/// What `map` makes of each of `blocks`, with a vector of `size` in each column.
fn as_columns(blocks: &[Block], size: usize, map: impl Fn(&Block) -> Block) -> DMatrix<f64> {
    let mut columns = DMatrix::zeros(size, BLOCK * blocks.len());
    for (block, first) in blocks.iter().zip((0..).step_by(BLOCK)) {
        let rows = DMatrix::from_vec(BLOCK, size, map(block).into_flattened());
        columns.columns_mut(first, BLOCK).tr_copy_from(&rows);
    }
    columns
}

/// The inverse of a matrix over the modes. A little is added to its diagonal, as some modes may be 0.
fn inverse_over_modes(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let modes = matrix.nrows();
    inverse(matrix + DMatrix::from_diagonal_element(modes, modes, 1e-10))
}

/// Column `a` of `one` times column `b` of `other`.
fn dot(one: &DMatrix<f64>, a: usize, other: &DMatrix<f64>, b: usize) -> f64 {
    let modes = one.nrows();
    let [one, other] = [(one, a), (other, b)].map(|(matrix, column)| &matrix.as_slice()[column * modes..][..modes]);
    let mut sums = [0.0; BLOCK];
    for (one, other) in one.as_chunks::<BLOCK>().0.iter().zip(other.as_chunks::<BLOCK>().0) {
        sums = std::array::from_fn(|index| sums[index] + one[index] * other[index]);
    }
    sums.iter().sum()
}
