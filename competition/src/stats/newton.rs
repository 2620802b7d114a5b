//! The steps of Newton's method, for any of the rating models.

use nalgebra::DVector;

/// The vector that a positive definite matrix turns into `target`. The matrix is known by its `diagonal`, which scales
/// the search, and by what it `times` a vector gives.
///
/// The cost follows that of the product, where a factorisation's is the cube of the number of bots.
pub(super) fn conjugate_gradients(
    diagonal: &DVector<f64>,
    times: impl Fn(&DVector<f64>) -> DVector<f64>,
    target: DVector<f64>,
) -> DVector<f64> {
    let mut solution = DVector::zeros(target.len());
    let mut residual = target;
    let mut direction = residual.component_div(diagonal);
    let mut error = residual.dot(&direction);
    let tolerance = 1e-10 * error;
    for _ in 0..10 * solution.len() {
        if error <= tolerance {
            break;
        }
        let effect = times(&direction);
        let length = error / direction.dot(&effect);
        solution.axpy(length, &direction, 1.0);
        residual.axpy(-length, &effect, 1.0);
        let scaled = residual.component_div(diagonal);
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
