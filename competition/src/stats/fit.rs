//! The Bradley–Terry fit of a pool of bots, with a seat term and intervals clustered by pair.

use fairply_protocol::Player;
use nalgebra::{DMatrix, DVector};

use super::{ELO, Interval, PRIOR_PRECISION, PairTable, Z, inverse::inverse, sigmoid};

/// How far, in log-odds, a parameter may move before Newton's steps get a fresh inverse. An old one leads to the
/// same optimum in a few more steps, each of which is far cheaper than inverting.
const STALE_AFTER: f64 = 0.1;

/// The pairs of two rated bots, by their rows in the fit, with `a < b`.
struct Pairing {
    a: usize,
    b: usize,
    table: PairTable,
}

/// A symmetric 2×2 matrix over a pairing's two games.
#[derive(Clone, Copy, Default)]
struct Block {
    first: f64,
    both: f64,
    second: f64,
}

/// A fitted pool. Bots are known by their index in the list of players that was given.
///
/// Rated bots have rows in the order of their names, so the order of the input changes nothing. The seat term has
/// the last row.
pub(crate) struct Fit {
    rows: Vec<Option<usize>>,
    pairs: Vec<u64>,
    groups: Vec<usize>,
    separated: bool,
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
            .map(|(a, b, table)| Pairing { a, b, table })
            .collect();
        let mut pairs = vec![0; players.len()];
        for Pairing { a, b, table } in &pairings {
            pairs[*a] += table.pairs();
            pairs[*b] += table.pairs();
        }
        let mut rated: Vec<_> = (0..players.len()).filter(|&player| pairs[player] > 0).collect();
        rated.sort_by_key(|&player| players[player].as_str());
        let mut rows = vec![None; players.len()];
        rated.iter().enumerate().for_each(|(row, &player)| rows[player] = Some(row));
        for pairing in &mut pairings {
            let [a, b] = [pairing.a, pairing.b].map(|player| rows[player].expect("it has a pair"));
            *pairing = Pairing {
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
        let (groups, separated) = connectivity(rated.len(), &pairings);
        Self { rows, pairs, groups, separated, theta, covariance, scatter }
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

    /// Whether some group splits into two sets, one of which has taken no points from the other.
    pub fn separated(&self) -> bool {
        self.separated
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

    /// Each player's rating. A group averages 0, except that of the `anchor`, a player with its Elo.
    pub fn ratings(&self, anchor: Option<(usize, f64)>) -> Vec<Option<Interval>> {
        let anchor = anchor.and_then(|(player, elo)| Some((self.row(player)?, elo)));
        let mut members = vec![Vec::new(); self.group_count()];
        self.groups.iter().enumerate().for_each(|(row, &group)| members[group].push(row));
        let mut by_row = vec![None; self.groups.len()];
        for (group, rows) in members.iter().enumerate() {
            let (origin, elo) = match anchor {
                Some((row, elo)) if self.groups[row] == group => (self.mean_of(&[row]), elo),
                _ => (self.mean_of(rows), 0.0),
            };
            rows.iter().for_each(|&row| by_row[row] = Some(self.contrast(row, &origin, elo)));
        }
        self.rows.iter().map(|&row| by_row[row?]).collect()
    }

    fn row(&self, player: usize) -> Option<usize> {
        *self.rows.get(player)?
    }

    fn mean_of(&self, rows: &[usize]) -> Origin {
        let zeros = DVector::zeros(self.theta.len());
        let mut origin = Origin { theta: 0.0, covariance: zeros.clone(), scatter: zeros };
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
        let (elo, margin) = (elo + ELO * (self.theta[row] - origin.theta), Z * ELO * variance.max(0.0).sqrt());
        Interval { elo, low: elo - margin, high: elo + margin }
    }
}

/// A mean of parameters that others are measured from, with the same mean of the two matrices' columns.
struct Origin {
    theta: f64,
    covariance: DVector<f64>,
    scatter: DVector<f64>,
}

impl Pairing {
    /// The points that `a` is expected to take when it moves first, and when it moves second.
    fn expected(&self, theta: &[f64]) -> (f64, f64) {
        let (gap, seat) = (theta[self.a] - theta[self.b], theta[theta.len() - 1]);
        (sigmoid(gap + seat), sigmoid(gap - seat))
    }

    /// Each cell as its count and the points by which its two games exceed what is expected.
    fn for_each_residual(&self, theta: &[f64], mut visit: impl FnMut(f64, f64, f64)) {
        let (first, second) = self.expected(theta);
        for (cell, &count) in self.table.0.as_flattened().iter().enumerate() {
            if count > 0 {
                visit(f64::from(count), (cell / 3) as f64 / 2.0 - first, (cell % 3) as f64 / 2.0 - second);
            }
        }
    }

    /// The information that the model finds in these pairs.
    fn information(&self, theta: &[f64]) -> Block {
        let ((first, second), pairs) = (self.expected(theta), self.table.pairs() as f64);
        Block { first: pairs * first * (1.0 - first), both: 0.0, second: pairs * second * (1.0 - second) }
    }
}

/// The prior's precision plus every pairing's block, spread over its two bots and the seat term.
fn assemble(pairings: &[Pairing], size: usize, block_of: impl Fn(&Pairing) -> Block) -> DMatrix<f64> {
    let mut matrix = DMatrix::from_diagonal_element(size, size, PRIOR_PRECISION);
    let (cells, seat) = (matrix.as_mut_slice(), size - 1);
    for pairing in pairings {
        let (Block { first, both, second }, a, b) = (block_of(pairing), pairing.a, pairing.b);
        let (gap, mixed) = (first + 2.0 * both + second, first - second);
        cells[a * size + a] += gap;
        cells[b * size + b] += gap;
        cells[a * size + b] -= gap;
        cells[a * size + seat] += mixed;
        cells[b * size + seat] -= mixed;
        cells[seat * size + seat] += first - 2.0 * both + second;
    }
    matrix.fill_upper_triangle_with_lower_triangle();
    matrix
}

fn covariance(pairings: &[Pairing], theta: &DVector<f64>) -> DMatrix<f64> {
    inverse(assemble(pairings, theta.len(), |pairing| pairing.information(theta.as_slice())))
}

/// Newton's method, with long steps shortened so that it cannot overshoot.
fn optimum(pairings: &[Pairing], mut theta: DVector<f64>) -> DVector<f64> {
    let seat = theta.len() - 1;
    let (mut inverse, mut moved) = (covariance(pairings, &theta), 0.0);
    for _ in 0..200 {
        if moved > STALE_AFTER {
            (inverse, moved) = (covariance(pairings, &theta), 0.0);
        }
        let mut gradient = &theta * -PRIOR_PRECISION;
        let slopes = gradient.as_mut_slice();
        for pairing in pairings {
            let (mut by_gap, mut by_seat) = (0.0, 0.0);
            pairing.for_each_residual(theta.as_slice(), |count, first, second| {
                by_gap += count * (first + second);
                by_seat += count * (first - second);
            });
            slopes[pairing.a] += by_gap;
            slopes[pairing.b] -= by_gap;
            slopes[seat] += by_seat;
        }
        let step = &inverse * gradient;
        let longest = step.amax();
        if longest < 1e-7 {
            break;
        }
        let shortened = (3.0 * longest).ln_1p() / 3.0;
        theta.axpy(shortened / longest, &step, 1.0);
        moved += shortened;
    }
    theta
}

/// The scatter of whole pairs, giving way to the model's own variance where a gap is poorly measured.
fn sandwich_middle(pairings: &[Pairing], theta: &DVector<f64>, covariance: &DMatrix<f64>) -> DMatrix<f64> {
    assemble(pairings, theta.len(), |pairing| {
        let (a, b) = (pairing.a, pairing.b);
        let floor = (2.0 * (covariance[(a, a)] + covariance[(b, b)] - 2.0 * covariance[(b, a)])).min(1.0);
        let model = pairing.information(theta.as_slice());
        let mut block = Block { first: floor * model.first, both: 0.0, second: floor * model.second };
        pairing.for_each_residual(theta.as_slice(), |count, first, second| {
            let weight = (1.0 - floor) * count;
            block.first += weight * first * first;
            block.both += weight * first * second;
            block.second += weight * second * second;
        });
        block
    })
}

/// Each row's group, and whether the graph "has scored against" fails to be strongly connected in some group.
fn connectivity(bots: usize, pairings: &[Pairing]) -> (Vec<usize>, bool) {
    let (mut took_from, mut gave_to) = (vec![Vec::new(); bots], vec![Vec::new(); bots]);
    for &Pairing { a, b, table } in pairings {
        for (taker, giver, blanks) in [(a, b, table.0[0][0]), (b, a, table.0[2][2])] {
            if u64::from(blanks) < table.pairs() {
                took_from[taker].push(giver);
                gave_to[giver].push(taker);
            }
        }
    }
    // A group is strongly connected if its first bot reaches all of it along the edges, and also against them.
    let groups = flood(&[&took_from, &gave_to]);
    let separated = flood(&[&took_from]) != groups || flood(&[&gave_to]) != groups;
    (groups, separated)
}

/// Numbers the sets of nodes that `edges` reach from the first node not yet reached.
fn flood(edges: &[&Vec<Vec<usize>>]) -> Vec<usize> {
    let mut sets = vec![None; edges[0].len()];
    let mut count = 0;
    for first in 0..sets.len() {
        if sets[first].is_some() {
            continue;
        }
        sets[first] = Some(count);
        let mut stack = vec![first];
        while let Some(node) = stack.pop() {
            for &next in edges.iter().flat_map(|edges| &edges[node]) {
                if sets[next].is_none() {
                    sets[next] = Some(count);
                    stack.push(next);
                }
            }
        }
        count += 1;
    }
    sets.into_iter().flatten().collect()
}
