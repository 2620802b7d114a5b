//! The Bradley–Terry fit of a pool of bots, with a seat term and intervals clustered by pair.

use fairply_protocol::Player;
use nalgebra::{DMatrix, DVector};

use super::{
    groups::{Split, connectivity},
    likelihood::{Edge, covariance, optimum, sandwich_middle},
    scale::{ELO, Interval, PRIOR_PRECISION, Z},
    table::PairTable,
};

/// A fitted pool. Bots are known by their index in the list of players that was given.
///
/// Rated bots have rows in the order of their names, so the order of the input changes nothing. The seat term has
/// the last row.
pub(crate) struct Fit {
    rows: Vec<Option<usize>>,
    pairs: Vec<u64>,
    groups: Vec<usize>,
    split: Option<Split>,
    theta: DVector<f64>,
    /// The inverse of the curvature at `theta`.
    covariance: DMatrix<f64>,
    /// The middle of the sandwich, times `covariance`.
    scatter: DMatrix<f64>,
}

impl Fit {
    /// Fits `tables`, each given as `(a, b, table)`. `guess` gives a player's rating in log-odds to start from.
    pub fn new(
        players: &[Player],
        tables: impl Iterator<Item = (usize, usize, PairTable)>,
        guess: impl Fn(usize) -> f64,
    ) -> Self {
        let mut pairings: Vec<_> = tables
            .filter(|(a, b, table)| a != b && table.pairs() > 0)
            .map(|(a, b, table)| Edge { a, b, table })
            .collect();
        let mut pairs = vec![0; players.len()];
        for Edge { a, b, table } in &pairings {
            pairs[*a] += table.pairs();
            pairs[*b] += table.pairs();
        }
        let mut rated: Vec<_> = (0..players.len()).filter(|&player| pairs[player] > 0).collect();
        rated.sort_by_key(|&player| players[player].as_str());
        let mut rows = vec![None; players.len()];
        for (row, &player) in rated.iter().enumerate() {
            rows[player] = Some(row);
        }
        for pairing in &mut pairings {
            let [a, b] = [pairing.a, pairing.b].map(|player| rows[player].expect("it has a pair"));
            *pairing = Edge {
                a: a.min(b),
                b: a.max(b),
                table: if a < b { pairing.table } else { pairing.table.reversed() },
            };
        }
        pairings.sort_unstable_by_key(|pairing| (pairing.a, pairing.b));

        let start = DVector::from_iterator(rated.len() + 1, rated.iter().map(|&player| guess(player)).chain([0.0]));
        let theta = optimum(&pairings, start);
        let covariance = covariance(&pairings, &theta);
        let scatter = sandwich_middle(&pairings, &theta, &covariance) * &covariance;
        let (groups, split) = connectivity(rated.len(), &pairings);
        Self {
            rows,
            pairs,
            groups,
            split,
            theta,
            covariance,
            scatter,
        }
    }

    /// The counted pairs of `player`.
    pub fn pairs(&self, player: usize) -> u64 {
        self.pairs[player]
    }

    /// Which connected part of the who-met-whom graph `player` is in, if it is rated.
    pub fn group(&self, player: usize) -> Option<usize> {
        self.row(player).map(|row| self.groups[row])
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().max().map_or(0, |last| last + 1)
    }

    /// By group, its place when the largest comes first.
    pub fn group_places(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.group_count()];
        for &group in &self.groups {
            sizes[group] += 1;
        }
        let mut order = Vec::from_iter(0..sizes.len());
        order.sort_by_key(|&group| std::cmp::Reverse(sizes[group]));
        let mut places = vec![0; sizes.len()];
        for (place, group) in order.into_iter().enumerate() {
            places[group] = place;
        }
        places
    }

    /// Whether some group splits into two sets, one of which has taken no points from the other.
    pub fn separated(&self) -> bool {
        self.split.is_some()
    }

    /// If the pool is separated, some players and those whom they have met and taken no points from.
    pub fn split(&self) -> Option<[Vec<usize>; 2]> {
        let Split { above, below } = self.split.as_ref()?;
        Some([below, above].map(|rows| {
            let is_in = |player: &usize| self.row(*player).is_some_and(|row| rows.contains(&row));
            (0..self.rows.len()).filter(is_in).collect()
        }))
    }

    /// A rating in log-odds, as fitted. It is 0 for an unrated player.
    pub fn strength(&self, player: usize) -> f64 {
        self.row(player).map_or(0.0, |row| self.theta[row])
    }

    /// The model's covariance of two strengths. An unrated player has the prior's variance.
    pub fn covariance(&self, a: usize, b: usize) -> f64 {
        match self.row(a).zip(self.row(b)) {
            Some(cell) => self.covariance[cell],
            None if a == b => 1.0 / PRIOR_PRECISION,
            None => 0.0,
        }
    }

    /// What moving first is worth, if any pair was counted.
    pub fn seat_advantage(&self) -> Option<Interval> {
        let seat = self.groups.len();
        (seat > 0).then(|| self.contrast(seat, &self.mean_of(&[]), 0.0))
    }

    /// How far `a` is rated above `b`, if games link them.
    pub fn gap(&self, a: usize, b: usize) -> Option<Interval> {
        let (a, b) = self
            .row(a)
            .zip(self.row(b))
            .filter(|&(a, b)| self.groups[a] == self.groups[b])?;
        Some(self.contrast(a, &self.mean_of(&[b]), 0.0))
    }

    /// Each player's rating. A group averages 0, except that of the `anchor`, a player with its Elo.
    pub fn ratings(&self, anchor: Option<(usize, f64)>) -> Vec<Option<Interval>> {
        let anchor = anchor.and_then(|(player, elo)| Some((self.row(player)?, elo)));
        let mut members = vec![Vec::new(); self.group_count()];
        for (row, &group) in self.groups.iter().enumerate() {
            members[group].push(row);
        }
        let mut by_row = vec![None; self.groups.len()];
        for (group, rows) in members.iter().enumerate() {
            let (origin, elo) = match anchor {
                Some((row, elo)) if self.groups[row] == group => (self.mean_of(&[row]), elo),
                _ => (self.mean_of(rows), 0.0),
            };
            for &row in rows.iter() {
                by_row[row] = Some(self.contrast(row, &origin, elo));
            }
        }
        self.rows.iter().map(|&row| by_row[row?]).collect()
    }

    fn row(&self, player: usize) -> Option<usize> {
        *self.rows.get(player)?
    }

    fn mean_of(&self, rows: &[usize]) -> Origin {
        let zeros = DVector::zeros(self.theta.len());
        let mut origin = Origin {
            theta: 0.0,
            covariance: zeros.clone(),
            scatter: zeros,
        };
        let weight = 1.0 / rows.len() as f64;
        for &row in rows {
            origin.theta += weight * self.theta[row];
            origin.covariance.axpy(weight, &self.covariance.column(row), 1.0);
            origin.scatter.axpy(weight, &self.scatter.column(row), 1.0);
        }
        origin
    }

    /// The parameter in `row` less `origin`, on a scale where the origin is `elo`.
    fn contrast(&self, row: usize, origin: &Origin, elo: f64) -> Interval {
        let variance =
            (self.covariance.column(row) - &origin.covariance).dot(&(self.scatter.column(row) - &origin.scatter));
        let elo = elo + ELO * (self.theta[row] - origin.theta);
        let margin = Z * ELO * variance.max(0.0).sqrt();
        Interval {
            elo,
            low: elo - margin,
            high: elo + margin,
        }
    }
}

/// A mean of parameters that others are measured from, with the same mean of the two matrices' columns.
struct Origin {
    theta: f64,
    covariance: DVector<f64>,
    scatter: DVector<f64>,
}
