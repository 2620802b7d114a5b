//! The covariance of very many ratings, as a part of each bot's own and a few directions that they share.

use fairply_games::Rng;
use nalgebra::{DMatrix, SVector};

use crate::stats::fit::Fit;

/// How many shared directions there are. Without them, nothing would call for games between distant bots.
const RANK: usize = 16;
/// How often random directions are multiplied by the covariance, which turns them to the most uncertain ones.
const ITERATIONS: usize = 2;

/// One bot's row of such a covariance.
#[derive(Debug, Clone, Copy)]
pub(super) struct LowRankRow {
    /// Its place in each direction.
    directions: SVector<f64, RANK>,
    /// The same times the covariance among the directions.
    loadings: SVector<f64, RANK>,
    /// Its cell with itself, in the covariance and in its square.
    pub own: (f64, f64),
}

impl LowRankRow {
    /// The row of a bot whose rating says nothing of any other.
    pub fn independent(variance: f64) -> Self {
        Self {
            directions: SVector::zeros(),
            loadings: SVector::zeros(),
            own: (variance, variance * variance),
        }
    }

    /// The rows of `members`, who are more than the directions, for their strengths about their mean.
    pub fn all(fit: &Fit, members: &[usize]) -> Vec<Self> {
        let times_covariance =
            |vectors: &DMatrix<f64>| centred(fit.covariance_times(members, &centred(vectors.clone())));
        let mut rng = Rng::new(0);
        let mut directions = DMatrix::from_fn(members.len(), RANK, |_, _| rng.below(2) as f64 - 0.5);
        for _ in 0..ITERATIONS {
            directions = times_covariance(&directions).qr().q();
        }
        let loadings = &directions * directions.tr_mul(&times_covariance(&directions));
        let row = |(place, &member): (usize, &usize)| {
            let [directions, loadings] =
                [&directions, &loadings].map(|it| SVector::<f64, RANK>::from_fn(|rank, _| it[(place, rank)]));
            let variance = fit.own_variance(member);
            Self {
                own: (
                    variance + loadings.dot(&directions),
                    variance * variance + loadings.dot(&loadings),
                ),
                directions,
                loadings,
            }
        };
        members.iter().enumerate().map(row).collect()
    }

    /// Its cell with another bot, in the covariance and in its square.
    pub fn shared(&self, other: &Self) -> (f64, f64) {
        (self.loadings.dot(&other.directions), self.loadings.dot(&other.loadings))
    }
}

fn centred(mut vectors: DMatrix<f64>) -> DMatrix<f64> {
    for mut vector in vectors.column_iter_mut() {
        let mean = vector.mean();
        vector.add_scalar_mut(-mean);
    }
    vectors
}
