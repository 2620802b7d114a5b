//! The Bradley–Terry model's optimum, and the matrices that say how sure it is.
//!
//! `theta` holds a rating for each bot and, last, the seat term, all in log-odds.

use nalgebra::DVector;

use super::{
    covariance::Cells,
    method::Method,
    newton::{StepSolver, take_step},
    scale::{PRIOR_PRECISION, sigmoid},
    sparse_matrix::SparseMatrix,
    table::PairTable,
};

/// The pairs of two rated bots, by their places in `theta`, with `a < b`.
pub(super) struct Edge {
    pub a: usize,
    pub b: usize,
    pub table: PairTable,
}

/// A symmetric 2×2 matrix over a pairing's two games.
#[derive(Clone, Copy)]
struct Block {
    first: f64,
    both: f64,
    second: f64,
}

impl Edge {
    /// The points that `a` is expected to take when it moves first, and when it moves second.
    fn expected(&self, theta: &[f64]) -> [f64; 2] {
        let gap = theta[self.a] - theta[self.b];
        let seat = theta[theta.len() - 1];
        [sigmoid(gap + seat), sigmoid(gap - seat)]
    }

    /// Each cell as its count and the points by which its two games exceed what is expected.
    fn for_each_residual(&self, [first, second]: [f64; 2], mut visit: impl FnMut(f64, f64, f64)) {
        for (x, row) in self.table.0.iter().enumerate() {
            for (y, &count) in row.iter().enumerate() {
                visit(f64::from(count), x as f64 / 2.0 - first, y as f64 / 2.0 - second);
            }
        }
    }

    /// The information that the model finds in these pairs.
    fn information(&self, [first, second]: [f64; 2]) -> Block {
        let pairs = self.table.pairs() as f64;
        Block {
            first: pairs * first * (1.0 - first),
            both: 0.0,
            second: pairs * second * (1.0 - second),
        }
    }
}

/// The prior's precision plus a block for each pairing, spread over its two bots and the seat term.
fn spread(pairings: &[Edge], size: usize, mut block_of: impl FnMut(&Edge) -> Block) -> SparseMatrix {
    let mut matrix = SparseMatrix::new(vec![PRIOR_PRECISION; size], 1);
    let between_bots = pairings.iter().map(|pairing| {
        let Block { first, both, second } = block_of(pairing);
        let a = pairing.a;
        let b = pairing.b;
        let gap = first + 2.0 * both + second;
        matrix.diagonal[a] += gap;
        matrix.diagonal[b] += gap;
        matrix.diagonal[size - 1] += first - 2.0 * both + second;
        matrix.with_seats[0][a] += first - second;
        matrix.with_seats[0][b] -= first - second;
        (a, b, -gap)
    });
    matrix.between_bots = between_bots.collect();
    matrix
}

/// Newton's method from `theta`, with long steps shortened so that it cannot overshoot.
pub(super) fn optimum(method: Method, pairings: &[Edge], mut theta: DVector<f64>) -> DVector<f64> {
    let seat = theta.len() - 1;
    let mut solver = StepSolver::new(method);
    for _ in 0..200 {
        let mut gradient: Vec<_> = theta.iter().map(|parameter| -PRIOR_PRECISION * parameter).collect();
        let curvature = spread(pairings, theta.len(), |pairing| {
            let expected = pairing.expected(theta.as_slice());
            let mut by_gap = 0.0;
            let mut by_seat = 0.0;
            pairing.for_each_residual(expected, |count, first, second| {
                by_gap += count * (first + second);
                by_seat += count * (first - second);
            });
            gradient[pairing.a] += by_gap;
            gradient[pairing.b] -= by_gap;
            gradient[seat] += by_seat;
            pairing.information(expected)
        });
        let step = solver.step(&curvature, gradient.into());
        if !take_step(&mut theta, &step) {
            break;
        }
    }
    theta
}

/// The curvature at `theta`.
pub(super) fn curvature(pairings: &[Edge], theta: &DVector<f64>) -> SparseMatrix {
    let information = |pairing: &Edge| pairing.information(pairing.expected(theta.as_slice()));
    spread(pairings, theta.len(), information)
}

/// The scatter of whole pairs, giving way to the model's own variance where a gap is poorly measured.
pub(super) fn sandwich_middle(pairings: &[Edge], theta: &DVector<f64>, covariance: Cells) -> SparseMatrix {
    let scatter = |pairing: &Edge| {
        let a = pairing.a;
        let b = pairing.b;
        let expected = pairing.expected(theta.as_slice());
        let floor = (2.0 * (covariance(a, a) + covariance(b, b) - 2.0 * covariance(b, a))).min(1.0);
        let model = pairing.information(expected);
        let mut block = Block {
            first: floor * model.first,
            both: 0.0,
            second: floor * model.second,
        };
        pairing.for_each_residual(expected, |count, first, second| {
            let weight = (1.0 - floor) * count;
            block.first += weight * first * first;
            block.both += weight * first * second;
            block.second += weight * second * second;
        });
        block
    };
    spread(pairings, theta.len(), scatter)
}
