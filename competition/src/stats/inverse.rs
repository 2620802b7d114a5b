//! Inverting a large positive definite matrix quickly.

use nalgebra::DMatrix;

/// Below this size, halving costs more than it saves.
const SMALL: usize = 16;

/// The inverse of a symmetric positive definite matrix.
///
/// It is built from the inverses of a corner and of its Schur complement. Nearly all the work is then matrix
/// products, which nalgebra runs on vector units, while its own Cholesky inverse goes a column at a time.
pub(super) fn inverse(matrix: DMatrix<f64>) -> DMatrix<f64> {
    let size = matrix.nrows();
    if size <= SMALL {
        return matrix
            .cholesky()
            .expect("each caller keeps every eigenvalue positive")
            .inverse();
    }
    let top = size / 2;
    let rest = size - size / 2;
    let mut corner = inverse(matrix.view((0, 0), (top, top)).into_owned());
    let solved = &corner * matrix.view((0, top), (top, rest));
    let mut complement = matrix.view((top, top), (rest, rest)).into_owned();
    complement.gemm(-1.0, &matrix.view((top, 0), (rest, top)), &solved, 1.0);
    let complement = inverse(complement);
    let mut edge = DMatrix::zeros(top, rest);
    edge.gemm(-1.0, &solved, &complement, 0.0);
    corner.gemm(-1.0, &edge, &solved.transpose(), 1.0);

    let mut result = matrix;
    result.view_mut((0, 0), (top, top)).copy_from(&corner);
    result.view_mut((0, top), (top, rest)).copy_from(&edge);
    result.view_mut((top, 0), (rest, top)).tr_copy_from(&edge);
    result.view_mut((top, top), (rest, rest)).copy_from(&complement);
    result
}

#[cfg(test)]
mod tests {
    use fairply_games::Rng;

    use super::*;

    #[test]
    fn a_matrix_times_its_inverse_is_the_identity() {
        let mut rng = Rng::new(1);
        for size in [1, 16, 17, 33, 101] {
            let root = DMatrix::from_fn(size, size, |_, _| rng.below(100) as f64 - 50.0);
            let matrix = &root * root.transpose() + DMatrix::identity(size, size);
            let error = (inverse(matrix.clone()) * matrix - DMatrix::identity(size, size)).amax();
            assert!(error < 1e-8, "size {size}: off by {error}");
        }
    }
}
