//! The running sums that ratings are fitted to where a set has no pentanomial.
//!
//! A game is *split* into every two of its seats that different bots hold. A split's outcome counts for the bot and
//! the seat on one side of it, and against those on the other.

use fairply_match::SeatResult;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::scoring::{Scoring, every_two, index_of_two};

/// One game: by seat, the side of its table that sat there and how it did.
pub(crate) type SeatedGame = SmallVec<[(usize, SeatResult); 2]>;

/// What the counted sets of one table add up to. Its size does not grow with them.
///
/// The table's *terms* are its sides and then its seats. The stored names are short, as a ladder loads very many.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SetSums {
    #[serde(rename = "n")]
    pub sets: u64,
    /// For every two sides, and each number of seats that the second can sit after the first, their splits. The sides
    /// move round the table, so these are spread evenly over its seats.
    #[serde(rename = "d")]
    by_distance: Vec<u64>,
    /// For every two sides, the sum of the first one's outcomes.
    #[serde(rename = "a")]
    advantages: Vec<f64>,
    /// By term, the sum of its outcomes.
    #[serde(rename = "t")]
    totals: Vec<f64>,
    /// The lower triangle of the sum of each set's totals times themselves. It is empty until there are two sets.
    #[serde(rename = "p", skip_serializing_if = "Vec::is_empty")]
    products: Vec<f64>,
    /// The sum of every split's squared outcome.
    #[serde(rename = "q")]
    squares: f64,
}

/// Splits that have the same prediction.
pub(super) struct Splits {
    /// The terms of the side and the seat that the outcome counts for, and then of those that it counts against.
    pub terms: [usize; 4],
    pub count: f64,
}

impl SetSums {
    /// Counts a complete set of a table of `sides`.
    pub fn add(&mut self, scoring: Scoring, sides: usize, games: &[SeatedGame]) {
        let seats = scoring.seats;
        let twos = every_two(sides).count();
        self.by_distance.resize(twos * (seats - 1), 0);
        self.advantages.resize(twos, 0.0);
        self.totals.resize(sides + seats, 0.0);
        let mut totals = vec![0.0; sides + seats];
        for (i, j, game) in splits_of(games) {
            let ((a, of_a), (b, of_b)) = (game[i], game[j]);
            let outcome = scoring.advantage(&of_a, &of_b);
            let two = index_of_two(a, b);
            self.by_distance[two * (seats - 1) + (j + seats - i) % seats - 1] += 1;
            self.advantages[two] += outcome;
            self.squares += outcome * outcome;
            totals[a] += outcome;
            totals[sides + i] += outcome;
            totals[b] -= outcome;
            totals[sides + j] -= outcome;
        }
        if self.sets == 1 {
            self.products = lower_products(&self.totals).collect();
        }
        for (sum, product) in self.products.iter_mut().zip(lower_products(&totals)) {
            *sum += product;
        }
        for (sum, total) in self.totals.iter_mut().zip(totals) {
            *sum += total;
        }
        self.sets += 1;
    }

    /// By term, the sum of its outcomes.
    pub(super) fn totals(&self) -> &[f64] {
        &self.totals
    }

    /// The sum over the sets of one term's total times another's, each measured from its mean.
    pub(super) fn scatter(&self, one: usize, other: usize) -> f64 {
        let (row, column) = (one.max(other), one.min(other));
        let product = self.products.get(row * (row + 1) / 2 + column);
        product.map_or(0.0, |sum| {
            sum - self.totals[row] * self.totals[column] / self.sets as f64
        })
    }

    /// The mean squared outcome of a split.
    pub(super) fn mean_square(&self) -> f64 {
        self.squares / self.by_distance.iter().sum::<u64>().max(1) as f64
    }

    /// For every two of its `sides`: which they are, how many splits they have, and the sum of the first one's
    /// outcomes.
    pub(super) fn meetings(&self, sides: usize) -> impl Iterator<Item = (usize, usize, f64, f64)> {
        let seats = self.totals.len() - sides;
        let counts = self.by_distance.chunks(seats - 1).zip(&self.advantages);
        every_two(sides)
            .zip(counts)
            .map(|((a, b), (counts, &advantage))| (a, b, counts.iter().sum::<u64>() as f64, advantage))
    }

    /// Visits all its splits, for a table of `sides`.
    pub(super) fn for_each_split(&self, sides: usize, mut visit: impl FnMut(Splits)) {
        let seats = self.totals.len() - sides;
        for ((a, b), counts) in every_two(sides).zip(self.by_distance.chunks(seats - 1)) {
            for (&count, distance) in counts.iter().zip(1..).filter(|&(&count, _)| count > 0) {
                for seat in 0..seats {
                    visit(Splits {
                        terms: [a, sides + seat, b, sides + (seat + distance) % seats],
                        count: count as f64 / seats as f64,
                    });
                }
            }
        }
    }
}

/// Each split of `games`: the seat of the lower side, the seat of the higher, and the game.
pub(crate) fn splits_of(games: &[SeatedGame]) -> impl Iterator<Item = (usize, usize, &SeatedGame)> {
    games.iter().flat_map(|game| {
        let between_sides = every_two(game.len()).filter(|&(i, j)| game[i].0 != game[j].0);
        between_sides.map(move |(i, j)| {
            if game[i].0 < game[j].0 {
                (i, j, game)
            } else {
                (j, i, game)
            }
        })
    })
}

/// The mean outcome of the first side's splits in `games`, at a table of two sides.
pub(crate) fn first_sides_advantage(scoring: Scoring, games: &[SeatedGame]) -> f64 {
    let outcomes = splits_of(games).map(|(i, j, game)| scoring.advantage(&game[i].1, &game[j].1));
    let (count, sum) = outcomes.fold((0_u32, 0.0), |(count, sum), outcome| (count + 1, sum + outcome));
    sum / f64::from(count.max(1))
}

fn lower_products(totals: &[f64]) -> impl Iterator<Item = f64> {
    (0..totals.len()).flat_map(move |row| (0..=row).map(move |column| totals[row] * totals[column]))
}
