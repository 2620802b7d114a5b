//! Ratings from the splits of games: their optimum, and the matrices that say how sure it is.
//!
//! `theta` holds a rating for each bot and then an advantage for each seat: in log-odds for places, and in the game's
//! units for scores.

use foldhash::{HashMap, HashSet};
use nalgebra::{DMatrix, DVector};
use smallvec::SmallVec;

use super::{
    covariance::Cells,
    method::Method,
    newton::{StepSolver, take_step},
    scale::PRIOR_PRECISION,
    scoring::{Scoring, every_two},
    set_sums::{SetSums, Splits},
    sparse_matrix::SparseMatrix,
};

/// The information in a split between equals, by place. A split by score has 1.
pub(super) const LEVEL_INFORMATION: f64 = 0.25;
/// The share of a set that is left out. Without the rest, a bot's only set would leave nothing to invert.
const LEFT_OUT: f64 = 1.0 - 1e-6;
/// Scores take one of Newton's steps, and this many in all remove the error of solving for it.
const STEPS_FOR_SCORES: usize = 6;

/// The counted sets of some bots.
pub(super) struct Table<'a> {
    /// Where each of its terms is in `theta`.
    pub rows: Vec<usize>,
    pub sums: &'a SetSums,
}

/// The tables of a pool, and the model that is fitted to them.
pub(super) struct SplitModel<'a> {
    scoring: Scoring,
    tables: &'a [Table<'a>],
    /// By bot, its set of bots linked by games.
    groups: &'a [usize],
    /// Every two bots that have met.
    pairings: Vec<(usize, usize)>,
    /// For every two sides of each table in turn, their index in `pairings`.
    pairing_indices: Vec<u32>,
}

/// The gradient and the information of all the sets of one table, over its own terms.
struct Slope {
    gradient: DVector<f64>,
    information: DMatrix<f64>,
}

impl<'a> SplitModel<'a> {
    pub fn new(scoring: Scoring, tables: &'a [Table<'a>], groups: &'a [usize]) -> Self {
        let mut pairings = Vec::new();
        let mut indices = HashMap::default();
        let twos = tables.iter().flat_map(|Table { rows, .. }| {
            every_two(rows.len() - scoring.seats).map(|(a, b)| (rows[a].min(rows[b]), rows[a].max(rows[b])))
        });
        let index_of = |two| {
            *indices.entry(two).or_insert_with(|| {
                pairings.push(two);
                pairings.len() as u32 - 1
            })
        };
        Self {
            scoring,
            tables,
            groups,
            pairing_indices: twos.map(index_of).collect(),
            pairings,
        }
    }

    /// How many twos of bots have met.
    pub fn pairings(&self) -> usize {
        self.pairings.len()
    }

    fn size(&self) -> usize {
        self.groups.len() + self.scoring.seats
    }

    fn slope(&self, table: &Table, theta: &[f64]) -> Slope {
        let size = table.rows.len();
        let is_by_score = self.scoring.is_by_score();
        // By place, each term is turned into odds once, and not for every split.
        let value = |&row: &usize| if is_by_score { theta[row] } else { theta[row].exp() };
        let values = SmallVec::<[f64; 32]>::from_iter(table.rows.iter().map(value));
        let mut gradient = table.sums.totals().to_vec();
        let mut information = vec![0.0; size * size];
        table
            .sums
            .for_each_split(size - self.scoring.seats, |Splits { terms, count }| {
                let [a, i, b, j] = terms;
                let (expected, weight) = if is_by_score {
                    (values[a] + values[i] - values[b] - values[j], count)
                } else {
                    let odds = values[a] * values[i];
                    let chance = odds / (odds + values[b] * values[j]);
                    (chance - 0.5, count * chance * (1.0 - chance))
                };
                for (term, sign) in [(a, 1.0), (i, 1.0), (b, -1.0), (j, -1.0)] {
                    gradient[term] -= sign * count * expected;
                    let (column, weight) = (&mut information[term * size..][..size], sign * weight);
                    column[a] += weight;
                    column[i] += weight;
                    column[b] -= weight;
                    column[j] -= weight;
                }
            });
        Slope {
            gradient: gradient.into(),
            information: DMatrix::from_vec(size, size, information),
        }
    }

    /// The prior's precision, which scores do not have, plus a block over the terms of each table.
    fn spread(&self, mut block_of: impl FnMut(&Table) -> DMatrix<f64>) -> SparseMatrix {
        let mut matrix = SparseMatrix::new(vec![self.prior_precision(); self.size()], self.scoring.seats);
        matrix.between_bots = self.pairings.iter().map(|&(a, b)| (a, b, 0.0)).collect();
        let mut indices = self.pairing_indices.iter();
        for table @ Table { rows, .. } in self.tables {
            let block = block_of(table);
            let sides = rows.len() - self.scoring.seats;
            for (term, &row) in rows.iter().enumerate() {
                matrix.diagonal[row] += block[(term, term)];
            }
            for (two, &index) in every_two(sides).zip(&mut indices) {
                matrix.between_bots[index as usize].2 += block[two];
            }
            for (cells, seat) in matrix.with_seats.iter_mut().zip(sides..) {
                for (term, &row) in rows[..seat].iter().enumerate() {
                    cells[row] += block[(term, seat)];
                }
            }
        }
        matrix
    }

    /// Scores have no scale to set a prior on.
    fn prior_precision(&self) -> f64 {
        if self.scoring.is_by_score() && !self.tables.is_empty() {
            0.0
        } else {
            PRIOR_PRECISION
        }
    }

    /// The gradient and the curvature of the whole pool at `theta`.
    fn whole_slope(&self, theta: &DVector<f64>) -> (DVector<f64>, SparseMatrix) {
        let mut gradient = theta * -self.prior_precision();
        let mut curvature = self.spread(|table| {
            let slope = self.slope(table, theta.as_slice());
            for (&row, part) in table.rows.iter().zip(slope.gradient.as_slice()) {
                gradient[row] += part;
            }
            slope.information
        });
        if self.scoring.is_by_score() {
            // No game tells the level of a group or of the seats, so the first of each is held at 0. No gap depends on it.
            let mut levels = HashSet::default();
            for row in (0..self.size()).filter(|&row| levels.insert(self.groups.get(row))) {
                gradient[row] -= curvature.diagonal[row] * theta[row];
                curvature.diagonal[row] *= 2.0;
            }
        }
        (gradient, curvature)
    }

    /// The optimum, found by Newton's method from `theta`, and the curvature there.
    pub fn optimum(&self, method: Method, mut theta: DVector<f64>) -> (DVector<f64>, SparseMatrix) {
        let mut solver = StepSolver::new(method);
        if self.scoring.is_by_score() {
            let (gradient, curvature) = self.whole_slope(&theta);
            let mut change = DVector::zeros(self.size());
            for _ in 0..STEPS_FOR_SCORES {
                change += solver.step(&curvature, &gradient - curvature.times(&change));
            }
            return (theta + change, curvature);
        }
        let mut steps = 0;
        loop {
            let (gradient, curvature) = self.whole_slope(&theta);
            let step = solver.step(&curvature, gradient);
            steps += 1;
            if !take_step(&mut theta, &step) || steps == 200 {
                return (theta, curvature);
            }
        }
    }

    /// The scatter of whole sets, each as it would be had the fit left it out. It gives way to the model's own variance
    /// where a gap is poorly measured.
    pub fn sandwich_middle(&self, theta: &DVector<f64>, covariance: Cells) -> SparseMatrix {
        let mean_squares = self.tables.iter().map(|table| table.sums.mean_square());
        let smallest_mean_square = mean_squares.filter(|&it| it > 0.0).reduce(f64::min).unwrap_or(1.0);
        self.spread(|table| {
            let size = table.rows.len();
            let sets = table.sums.sets as f64;
            let Slope { gradient, information } = self.slope(table, theta.as_slice());
            let lower = |a: usize, b: usize| {
                if a < b {
                    0.0
                } else {
                    covariance(table.rows[a], table.rows[b])
                }
            };
            let mut own = DMatrix::from_fn(size, size, lower);
            own.fill_upper_triangle_with_lower_triangle();
            // By Woodbury's identity, (H − J)⁻¹ g is H⁻¹ (I − J H⁻¹)⁻¹ g, and the second factor is the table's own.
            let observed = || {
                let kept = DMatrix::identity(size, size) - &information * &own * (LEFT_OUT / sets);
                let stretch = kept.try_inverse().unwrap_or_else(|| DMatrix::identity(size, size));
                &stretch * gradient_products(table.sums, &gradient) * stretch.transpose()
            };

            let doubts = table.sums.meetings(size - self.scoring.seats).map(|(a, b, splits, _)| {
                let variance = own[(a, a)] + own[(b, b)] - 2.0 * own[(a, b)];
                variance * if self.scoring.is_by_score() { splits / sets } else { 2.0 }
            });
            let floor = doubts.fold(0.0, f64::max).min(1.0);
            let dispersion = if self.scoring.is_by_score() {
                table.sums.mean_square().max(smallest_mean_square)
            } else {
                1.0
            };
            let modelled = &information * (floor * dispersion * self.scoring.design_effect());
            if floor < 1.0 {
                observed() * (1.0 - floor) + modelled
            } else {
                modelled
            }
        })
    }
}

/// The sum of each set's gradient times itself, given their sum. Every set is expected to do as the table's mean
/// seating would, which is what lets running sums stand for the sets.
fn gradient_products(sums: &SetSums, gradient: &DVector<f64>) -> DMatrix<f64> {
    let size = gradient.len();
    DMatrix::from_fn(size, size, |a, b| {
        sums.scatter(a, b) + gradient[a] * gradient[b] / sums.sets as f64
    })
}

#[cfg(test)]
mod tests {
    use fairply_match::SeatResult;
    use fairply_protocol::RankBy;
    use serde::Deserialize;

    use super::*;
    use crate::stats::{inverse::inverse, set_sums::SeatedGame};

    /// A pool that statsmodels has fitted. Its figures are the gaps to bot 0, and then those to seat 0.
    #[derive(Deserialize)]
    struct Case {
        bots: usize,
        seats: usize,
        rank_by: RankBy,
        /// By set, game and seat: the bot and its score.
        sets: Vec<Vec<Vec<(usize, f64)>>>,
        gaps: Vec<f64>,
        clustered_errors: Vec<f64>,
    }

    #[test]
    fn the_optimum_and_the_plain_clustered_errors_are_those_of_statsmodels() {
        let cases: Vec<Case> = serde_json::from_str(include_str!("../../tests/vectors/splits.json")).unwrap();
        for case in cases {
            let Case {
                bots, seats, rank_by, ..
            } = case;
            let scoring = Scoring { seats, rank_by };
            let mut sums = std::collections::BTreeMap::<Vec<usize>, SetSums>::new();
            for set in &case.sets {
                let sides = Vec::from_iter((0..bots).filter(|&bot| set[0].iter().any(|seat| seat.0 == bot)));
                let seated = |game: &Vec<(usize, f64)>| -> SeatedGame {
                    let seat = |&(bot, score): &(usize, f64)| {
                        let result = SeatResult {
                            place: 1 + game.iter().filter(|other| other.1 > score).count() as u8,
                            score,
                            fault: None,
                            truncated: false,
                        };
                        (sides.binary_search(&bot).unwrap(), result)
                    };
                    game.iter().map(seat).collect()
                };
                let games = Vec::from_iter(set.iter().map(seated));
                sums.entry(sides.clone()).or_default().add(scoring, sides.len(), &games);
            }
            let tables = Vec::from_iter(sums.iter().map(|(sides, sums)| Table {
                rows: sides.iter().copied().chain(bots..bots + seats).collect(),
                sums,
            }));
            let groups = vec![0; bots];
            let model = SplitModel::new(scoring, &tables, &groups);
            let (theta, curvature) = model.optimum(Method::Exact, DVector::zeros(bots + seats));
            let covariance = inverse(curvature.to_dense());
            let middle =
                model.spread(|table| gradient_products(table.sums, &model.slope(table, theta.as_slice()).gradient));
            let middle = middle.to_dense() - DMatrix::identity(bots + seats, bots + seats) * model.prior_precision();
            let variance = &covariance * middle * &covariance;
            // statsmodels has no prior, and knows the seating of each set.
            let tolerance = if scoring.is_by_score() { 1e-8 } else { 0.002 };
            let contrasts = (1..bots)
                .map(|bot| (bot, 0))
                .chain((1..seats).map(|seat| (bots + seat, bots)));
            for (index, (a, b)) in contrasts.enumerate() {
                let error = (variance[(a, a)] + variance[(b, b)] - 2.0 * variance[(a, b)]).sqrt();
                let off = [
                    theta[a] - theta[b] - case.gaps[index],
                    error / case.clustered_errors[index] - 1.0,
                ];
                println!("{scoring:?}, term {a}: off by {off:?}");
                assert!(
                    off.iter().all(|off| off.abs() < tolerance),
                    "{scoring:?}, term {a}: {off:?}"
                );
            }
        }
    }
}
