//! How sure a fit is: the inverse `C` of its curvature, and the sandwich `C M C`.

use nalgebra::{DMatrix, DVector};

use super::{inverse::inverse, method::Method, sparse_inverse::SparseInverse, sparse_matrix::SparseMatrix};

/// The largest share by which a step changes a cell of the curvature's diagonal.
const RELATIVE_STEP: f64 = 1e-4;
/// The gaps from an anchor to this many rows, the best measured, are solved for. Each is a small difference of large
/// cells, which would magnify the error of a sparse inverse's diagonal.
const NEAR_AN_ANCHOR: usize = 63;

/// A cell of `C`: of a row with itself, with a seat's term, or with a bot that it has met.
pub(super) type Cells<'a> = &'a dyn Fn(usize, usize) -> f64;

/// Rows that are each measured from the mean of the rows `origin`.
pub(super) struct Contrasts<'a> {
    pub rows: &'a [usize],
    pub origin: &'a [usize],
}

pub(super) enum Covariance {
    Exact {
        inverse: DMatrix<f64>,
        /// `M C`.
        scatter: DMatrix<f64>,
    },
    /// The sandwich is the rate at which `C` falls as `M` is added to the curvature, so two inverses give it.
    Sparse {
        inverse: Box<SparseInverse>,
        /// The inverse of the curvature plus `step` times `M`.
        stepped: Box<SparseInverse>,
        step: f64,
    },
}

impl Covariance {
    /// `middle` gives `M`, with the cells that `curvature` has.
    pub fn new(method: Method, mut curvature: SparseMatrix, middle: impl FnOnce(Cells) -> SparseMatrix) -> Self {
        if method == Method::Exact {
            let inverse = inverse(curvature.to_dense());
            drop(curvature);
            let scatter = middle(&|a, b| inverse[(a, b)]).to_dense() * &inverse;
            return Self::Exact { inverse, scatter };
        }
        let inverse = Box::new(SparseInverse::new(&curvature));
        let middle = middle(&|a, b| inverse.cell(a, b));
        let ratios = middle.diagonal.iter().zip(&curvature.diagonal).map(|(m, h)| m / h);
        let step = RELATIVE_STEP / ratios.fold(f64::MIN_POSITIVE, f64::max);
        curvature.add(step, &middle);
        drop(middle);
        Self::Sparse {
            stepped: Box::new(inverse.with_values_of(&curvature)),
            inverse,
            step,
        }
    }

    /// The cells of `C` among `rows`.
    pub fn among(&self, rows: &[usize]) -> DMatrix<f64> {
        match self {
            Self::Exact { inverse, .. } => DMatrix::from_fn(rows.len(), rows.len(), |a, b| inverse[(rows[a], rows[b])]),
            Self::Sparse { inverse, .. } => inverse.among(rows),
        }
    }

    /// `C` times `vector`.
    pub fn times(&self, vector: &DVector<f64>) -> DVector<f64> {
        match self {
            Self::Exact { inverse, .. } => inverse * vector,
            Self::Sparse { inverse, .. } => inverse.times(vector),
        }
    }

    /// The sandwich's variance of each row of each of `contrasts`, in their order. If there are several, each is of a
    /// whole group about its mean. Those means are independent, so one product serves them all.
    pub fn variances(&self, contrasts: &[Contrasts]) -> Vec<f64> {
        let mut variances = Vec::new();
        match self {
            Self::Exact { inverse, scatter } => {
                for Contrasts { rows, origin } in contrasts {
                    let [of_inverse, of_scatter] = [inverse, scatter].map(|matrix| mean_column(matrix, origin));
                    let variance = |&row| (inverse.column(row) - &of_inverse).dot(&(scatter.column(row) - &of_scatter));
                    variances.extend(rows.iter().map(variance));
                }
            }
            Self::Sparse { inverse, stepped, step } => {
                let mut weights = DVector::zeros(inverse.size());
                for Contrasts { origin, .. } in contrasts {
                    origin.iter().for_each(|&row| weights[row] = 1.0 / origin.len() as f64);
                }
                let with_origin = (inverse.times(&weights) - stepped.times(&weights)) / *step;
                for Contrasts { rows, origin } in contrasts {
                    let of_origin: f64 = origin.iter().map(|&row| weights[row] * with_origin[row]).sum();
                    variances.extend(rows.iter().map(|&row| match origin {
                        &&[only] if only == row => 0.0,
                        _ => {
                            (inverse.cell(row, row) - stepped.cell(row, row)) / step - 2.0 * with_origin[row]
                                + of_origin
                        }
                    }));
                }
                if let &[
                    Contrasts {
                        rows,
                        origin: &[anchor],
                    },
                ] = contrasts
                {
                    self.solve_near_anchor(anchor, rows, &mut variances);
                }
            }
        }
        variances
    }

    /// Works out the smallest of the `variances`, which are of the gaps from `anchor` to `rows`, again.
    fn solve_near_anchor(&self, anchor: usize, rows: &[usize], variances: &mut [f64]) {
        let mut nearest = Vec::from_iter((0..rows.len()).filter(|&index| rows[index] != anchor));
        nearest.sort_by(|&a, &b| variances[a].total_cmp(&variances[b]));
        nearest.truncate(NEAR_AN_ANCHOR);
        let solved = [anchor].into_iter().chain(nearest.iter().map(|&index| rows[index]));
        let cells = self.sandwich_among(&Vec::from_iter(solved));
        for (index, place) in nearest.into_iter().zip(1..) {
            variances[index] = cells[(0, 0)] + cells[(place, place)] - cells[(0, place)] - cells[(place, 0)];
        }
    }

    /// The cells of the sandwich among `rows`.
    pub fn sandwich_among(&self, rows: &[usize]) -> DMatrix<f64> {
        match self {
            Self::Exact { inverse, scatter } => inverse.select_rows(rows) * scatter.select_columns(rows),
            Self::Sparse { inverse, stepped, step } => (inverse.among(rows) - stepped.among(rows)) / *step,
        }
    }
}

fn mean_column(matrix: &DMatrix<f64>, columns: &[usize]) -> DVector<f64> {
    let mut mean = DVector::zeros(matrix.nrows());
    for &column in columns {
        mean.axpy(1.0 / columns.len() as f64, &matrix.column(column), 1.0);
    }
    mean
}
