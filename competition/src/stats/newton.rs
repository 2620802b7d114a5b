//! The steps of Newton's method, for any of the rating models.

use nalgebra::DVector;

use super::{
    factor::{Factor, Fill},
    method::Method,
    sparse_matrix::SparseMatrix,
};

/// The preconditioner can be rough.
const FILL: Fill = Fill {
    complete_up_to: 0,
    largest: 4,
};

/// Finds the steps of one fit.
pub(super) struct StepSolver {
    method: Method,
    /// In the sparse method, that of the first curvature. Without it, the iterations grow with the length of a band.
    factor: Option<Factor>,
}

impl StepSolver {
    pub fn new(method: Method) -> Self {
        Self { method, factor: None }
    }

    /// The vector that `curvature` turns into `gradient`, nearly. The next step corrects what is left.
    pub fn step(&mut self, curvature: &SparseMatrix, gradient: DVector<f64>) -> DVector<f64> {
        if self.method == Method::Exact {
            let diagonal = DVector::from_column_slice(&curvature.diagonal);
            return conjugate_gradients(curvature, |residual| residual.component_div(&diagonal), gradient, 1e-10);
        }
        let factor = self.factor.get_or_insert_with(|| Factor::new(curvature, FILL));
        conjugate_gradients(curvature, |residual| factor.solved(residual), gradient, 1e-4)
    }
}

/// The vector that a positive definite `matrix` turns into `target`. `precondition` is a rough and quick solution, and
/// `tolerance` the share of the squared error that may be left.
fn conjugate_gradients(
    matrix: &SparseMatrix,
    precondition: impl Fn(&DVector<f64>) -> DVector<f64>,
    target: DVector<f64>,
    tolerance: f64,
) -> DVector<f64> {
    let mut solution = DVector::zeros(target.len());
    let mut residual = target;
    let mut direction = precondition(&residual);
    let mut error = residual.dot(&direction);
    let tolerance = tolerance * error;
    for _ in 0..10 * solution.len() {
        if error <= tolerance {
            break;
        }
        let effect = matrix.times(&direction);
        let length = error / direction.dot(&effect);
        solution.axpy(length, &direction, 1.0);
        residual.axpy(-length, &effect, 1.0);
        let scaled = precondition(&residual);
        let before = std::mem::replace(&mut error, residual.dot(&scaled));
        direction.axpy(1.0, &scaled, error / before);
    }
    solution
}

/// Moves `theta` by `step`, shortened if it is long so that it cannot overshoot. Says whether it was worth taking.
pub(super) fn take_step(theta: &mut DVector<f64>, step: &DVector<f64>) -> bool {
    let longest = step.amax();
    if longest >= 1e-7 {
        theta.axpy((3.0 * longest).ln_1p() / (3.0 * longest), step, 1.0);
    }
    longest >= 1e-7
}
