//! The few directions in which an incomplete factor is far from its matrix.
//!
//! A cell that the factor drops holds two bots in place instead of tying them together. That hardly changes the
//! uncertainty of one bot, but hides that of a whole cluster, or of one end of a long band against the other.

use fairply_games::Rng;
use nalgebra::DMatrix;

use super::{factor::Factor, sparse_matrix::SparseMatrix};

/// How many vectors are worked on at once.
pub(super) const BLOCK: usize = 8;
/// The steps of iterative refinement that a random vector goes through. What is left of it is the slow modes.
const STEPS: usize = 4;
/// A vector that has no more than this left, beside the modes that are known, is not a new one.
const NEGLIGIBLE: f64 = 0.003;
const MAX_MODES: usize = 256;

/// So many vectors, row by row.
pub(super) type Block = Vec<[f64; BLOCK]>;

/// Vectors that span the slow modes. They are orthonormal as the factor measures them.
pub(super) fn slow_modes(matrix: &SparseMatrix, factor: &Factor) -> Vec<Block> {
    let mut rng = Rng::new(0);
    // With a vector in each row, in the coordinates in which the factor is the identity.
    let mut found: Vec<DMatrix<f64>> = Vec::new();
    while BLOCK * found.len() < MAX_MODES.min(matrix.size() - BLOCK) {
        let mut block = vec![[0.0; BLOCK]; matrix.size()];
        block.as_flattened_mut().fill_with(|| rng.below(2) as f64 * 2.0 - 1.0);
        factor.solve_upper(&mut block);
        let block = (0..STEPS).fold(block, |block, _| refined(matrix, factor, &block));
        let mut block = DMatrix::from_vec(BLOCK, matrix.size(), factor.upper_times(&block).into_flattened());
        let lengths = orthonormalise(&mut block, &found);
        // Where little was left, so much of it is rounding that one pass is not enough.
        orthonormalise(&mut block, &found);
        let new = lengths.iter().filter(|&&length| length > NEGLIGIBLE).count();
        // The slowest modes are kept in any case, as they also hold what far bots have in common.
        if new > 0 || found.is_empty() {
            found.push(block);
        }
        if new < BLOCK {
            break;
        }
    }
    let as_ratings = |block: DMatrix<f64>| {
        let mut block = block.as_slice().as_chunks().0.to_vec();
        factor.solve_upper(&mut block);
        block
    };
    found.into_iter().map(as_ratings).collect()
}

/// What is left of `errors` after one step of iterative refinement.
pub(super) fn refined(matrix: &SparseMatrix, factor: &Factor, errors: &Block) -> Block {
    let mut left = matrix.times_each(errors);
    factor.solve(&mut left);
    for (left, error) in left.as_flattened_mut().iter_mut().zip(errors.as_flattened()) {
        *left = error - *left;
    }
    left
}

/// Makes the rows of `block` orthonormal, also to those of the `earlier` blocks, and gives the length that each had beside
/// those before it. A row with next to nothing left becomes 0.
fn orthonormalise(block: &mut DMatrix<f64>, earlier: &[DMatrix<f64>]) -> [f64; BLOCK] {
    for known in earlier {
        let shared = &*block * known.transpose();
        block.gemm(-1.0, &shared, known, 1.0);
    }
    let mut vectors = block.transpose();
    let lengths = std::array::from_fn(|index| {
        let (known, mut vector) = vectors.columns_range_pair_mut(..index, index);
        let shared = known.tr_mul(&vector);
        vector.gemv(-1.0, &known, &shared, 1.0);
        let length = vector.norm();
        vector *= if length > 1e-7 { length.recip() } else { 0.0 };
        length
    });
    *block = vectors.transpose();
    lengths
}
