//! Ratings from the splits of games: their optimum, and the matrices that say how sure it is.
//!
//! `theta` holds a rating for each bot and then an advantage for each seat: in log-odds for places, and in the game's
//! units for scores.

use nalgebra::{DMatrix, DVector};

use super::{
    inverse::inverse,
    newton::{conjugate_gradients, take_step},
    scale::{PRIOR_PRECISION, sigmoid},
    scoring::Scoring,
    set_sums::{SetSums, Splits},
};

/// The information in a split between equals, by place. A split by score has 1.
pub(super) const LEVEL_INFORMATION: f64 = 0.25;
/// The share of a set that is left out. Without the rest, a bot's only set would leave nothing to invert.
const LEFT_OUT: f64 = 1.0 - 1e-6;

/// The counted sets of some bots.
pub(super) struct Table<'a> {
    /// Where each of its terms is in `theta`.
    pub rows: Vec<usize>,
    pub sums: &'a SetSums,
}

/// The tables of a pool, and the model that is fitted to them.
pub(super) struct SplitModel<'a> {
    pub scoring: Scoring,
    pub tables: &'a [Table<'a>],
    /// By bot, its set of bots linked by games.
    pub groups: &'a [usize],
}

/// The gradient and the information of all the sets of one table, over its own terms.
struct Slope {
    gradient: DVector<f64>,
    information: DMatrix<f64>,
}

impl SplitModel<'_> {
    fn size(&self) -> usize {
        self.groups.len() + self.scoring.seats
    }

    fn slope(&self, table: &Table, theta: &[f64]) -> Slope {
        const SIGNS: [f64; 4] = [1.0, 1.0, -1.0, -1.0];
        let size = table.rows.len();
        let mut gradient = table.sums.totals().to_vec();
        let mut information = vec![0.0; size * size];
        table
            .sums
            .for_each_split(size - self.scoring.seats, |Splits { terms, count }| {
                let of = |term: usize| theta[table.rows[terms[term]]];
                let gap = of(0) + of(1) - of(2) - of(3);
                let (expected, weight) = if self.scoring.is_by_score() {
                    (gap, count)
                } else {
                    let chance = sigmoid(gap);
                    (chance - 0.5, count * chance * (1.0 - chance))
                };
                for one in 0..4 {
                    gradient[terms[one]] -= SIGNS[one] * count * expected;
                    for other in 0..4 {
                        information[terms[one] * size + terms[other]] += SIGNS[one] * SIGNS[other] * weight;
                    }
                }
            });
        Slope {
            gradient: gradient.into(),
            information: DMatrix::from_vec(size, size, information),
        }
    }

    /// The prior's precision. Scores have no scale to set a prior on, so theirs fixes only the mean of each group and
    /// of the seats, which no game tells.
    fn prior(&self) -> DMatrix<f64> {
        let size = self.size();
        if !self.scoring.is_by_score() || self.tables.is_empty() {
            return DMatrix::from_diagonal_element(size, size, PRIOR_PRECISION);
        }
        let group = |row: usize| self.groups.get(row).map_or(0, |group| group + 1);
        let mut members = vec![0.0; size + 1];
        (0..size).for_each(|row| members[group(row)] += 1.0);
        DMatrix::from_fn(size, size, |row, column| {
            if group(row) == group(column) {
                PRIOR_PRECISION / LEVEL_INFORMATION / members[group(row)]
            } else {
                0.0
            }
        })
    }

    /// The gradient and the curvature of the whole pool at `theta`.
    fn whole_slope(&self, theta: &DVector<f64>) -> Slope {
        let mut information = self.prior();
        let mut gradient = -(&information * theta);
        for table in self.tables {
            let slope = self.slope(table, theta.as_slice());
            for (&row, part) in table.rows.iter().zip(slope.gradient.as_slice()) {
                gradient[row] += part;
            }
            add_block(&mut information, &table.rows, &slope.information);
        }
        Slope { gradient, information }
    }

    /// The optimum, and the inverse of the curvature there. For places it is found by Newton's method from `start`.
    pub fn optimum(&self, start: DVector<f64>) -> (DVector<f64>, DMatrix<f64>) {
        if self.scoring.is_by_score() {
            let Slope { gradient, information } = self.whole_slope(&DVector::zeros(self.size()));
            let covariance = inverse(information);
            return (&covariance * gradient, covariance);
        }
        let mut theta = start;
        let mut steps = 0;
        loop {
            let Slope { gradient, information } = self.whole_slope(&theta);
            let step = conjugate_gradients(&information.diagonal(), |vector| &information * vector, gradient);
            steps += 1;
            if !take_step(&mut theta, &step) || steps == 200 {
                return (theta, inverse(information));
            }
        }
    }

    /// The scatter of whole sets, each as it would be had the fit left it out. It gives way to the model's own variance
    /// where a gap is poorly measured.
    pub fn sandwich_middle(&self, theta: &DVector<f64>, covariance: &DMatrix<f64>) -> DMatrix<f64> {
        let mut middle = if self.scoring.is_by_score() {
            DMatrix::zeros(self.size(), self.size())
        } else {
            self.prior()
        };
        let mean_squares = self.tables.iter().map(|table| table.sums.mean_square());
        let smallest_mean_square = mean_squares.filter(|&it| it > 0.0).reduce(f64::min).unwrap_or(1.0);
        for table in self.tables {
            let size = table.rows.len();
            let sets = table.sums.sets as f64;
            let Slope { gradient, information } = self.slope(table, theta.as_slice());
            let own = DMatrix::from_fn(size, size, |a, b| covariance[(table.rows[a], table.rows[b])]);
            // By Woodbury's identity, (H − J)⁻¹ g is H⁻¹ (I − J H⁻¹)⁻¹ g, and the second factor is the table's own.
            let kept = DMatrix::identity(size, size) - &information * &own * (LEFT_OUT / sets);
            let stretch = kept.try_inverse().unwrap_or_else(|| DMatrix::identity(size, size));
            let observed = &stretch * gradient_products(table.sums, &gradient) * stretch.transpose();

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
            let modelled = information * (floor * dispersion * self.scoring.design_effect());
            add_block(&mut middle, &table.rows, &(observed * (1.0 - floor) + modelled));
        }
        middle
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

fn add_block(matrix: &mut DMatrix<f64>, rows: &[usize], block: &DMatrix<f64>) {
    let size = matrix.nrows();
    let cells = matrix.as_mut_slice();
    for (&column, parts) in rows.iter().zip(block.as_slice().chunks(rows.len())) {
        for (&row, part) in rows.iter().zip(parts) {
            cells[column * size + row] += part;
        }
    }
}

#[cfg(test)]
mod tests {
    use fairply_match::SeatResult;
    use fairply_protocol::RankBy;
    use serde::Deserialize;

    use super::*;
    use crate::stats::set_sums::SeatedGame;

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
            let model = SplitModel {
                scoring,
                tables: &tables,
                groups: &vec![0; bots],
            };
            let (theta, covariance) = model.optimum(DVector::zeros(bots + seats));
            let mut middle = DMatrix::zeros(bots + seats, bots + seats);
            for table in &tables {
                let gradient = model.slope(table, theta.as_slice()).gradient;
                add_block(&mut middle, &table.rows, &gradient_products(table.sums, &gradient));
            }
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
