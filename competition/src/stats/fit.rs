//! The ratings of a pool of bots, with terms for the seats and intervals clustered by set.

use fairply_protocol::Player;
use nalgebra::{DMatrix, DVector};

use super::{
    groups::{Link, Split, connectivity},
    likelihood::{Edge, covariance, optimum, sandwich_middle},
    scale::{ELO, Interval, PRIOR_PRECISION, SeatAdvantage, Z},
    scoring::Scoring,
    set_sums::SetSums,
    split_model::{LEVEL_INFORMATION, SplitModel, Table},
    student,
    table::PairTable,
};

/// With more sets than this, Student's t is as good as normal.
const MAX_DEGREES: u64 = 1000;

/// A fitted pool. Bots are known by their index in the list of players that was given.
///
/// Rated bots have rows in the order of their names, so the order of the input changes nothing. The seats' terms
/// have the last rows.
pub(crate) struct Fit {
    scoring: Scoring,
    rows: Vec<Option<usize>>,
    /// By player, its counted sets.
    pairs: Vec<u64>,
    /// All the counted sets.
    sets: u64,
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
    pub fn of_pairs(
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
        let (rated, rows) = rows_by_name(players, &pairs);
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
        let link = |&Edge { a, b, table }: &Edge| Link {
            a,
            b,
            has_scored: [table.0[0][0], table.0[2][2]].map(|blanks| u64::from(blanks) < table.pairs()),
        };
        let (groups, split) = connectivity(rated.len(), &Vec::from_iter(pairings.iter().map(link)));
        Self {
            scoring: Scoring::default(),
            sets: pairs.iter().sum::<u64>() / 2,
            rows,
            pairs,
            groups,
            split,
            theta,
            covariance,
            scatter,
        }
    }

    /// Fits `tables`, each given as its players and their sums. `guess` is as in [`Self::of_pairs`].
    pub fn of_sets<'a>(
        scoring: Scoring,
        players: &[Player],
        tables: impl Iterator<Item = (&'a [usize], &'a SetSums)>,
        guess: impl Fn(usize) -> f64,
    ) -> Self {
        let mut tables = Vec::from_iter(tables);
        tables.sort_by_key(|&(sides, _)| sides);
        let mut pairs = vec![0; players.len()];
        for (sides, sums) in &tables {
            sides.iter().for_each(|&player| pairs[player] += sums.sets);
        }
        let (rated, rows) = rows_by_name(players, &pairs);
        let seat_rows = rated.len()..rated.len() + scoring.seats;
        let tables = Vec::from_iter(tables.into_iter().map(|(sides, sums)| {
            let bot_rows = sides.iter().map(|&player| rows[player].expect("it has a set"));
            Table {
                rows: bot_rows.chain(seat_rows.clone()).collect(),
                sums,
            }
        }));
        let links = tables.iter().flat_map(|Table { rows, sums }| {
            let meetings = sums.meetings(rows.len() - scoring.seats);
            meetings.map(|(a, b, splits, advantage)| Link {
                a: rows[a],
                b: rows[b],
                has_scored: [advantage, -advantage].map(|own| scoring.is_by_score() || own > -splits / 2.0),
            })
        });
        let (groups, split) = connectivity(rated.len(), &Vec::from_iter(links));
        let model = SplitModel {
            scoring,
            tables: &tables,
            groups: &groups,
        };
        let start = rated.iter().map(|&player| guess(player));
        let (theta, covariance) = model.optimum(Vec::from_iter(start.chain(seat_rows.map(|_| 0.0))).into());
        Self {
            scoring,
            scatter: model.sandwich_middle(&theta, &covariance) * &covariance,
            sets: tables.iter().map(|table| table.sums.sets).sum(),
            rows,
            pairs,
            groups,
            split,
            theta,
            covariance,
        }
    }

    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// All the counted sets.
    pub fn sets(&self) -> u64 {
        self.sets
    }

    /// The counted sets of `player`.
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

    /// A rating in log-odds, as fitted. It is 0 for an unrated player, and for scores, since a game then teaches as
    /// much whatever the gap.
    pub fn strength(&self, player: usize) -> f64 {
        let row = self.row(player).filter(|_| !self.scoring.is_by_score());
        row.map_or(0.0, |row| self.theta[row])
    }

    /// The model's covariance of two strengths. An unrated player has the prior's variance.
    pub fn covariance(&self, a: usize, b: usize) -> f64 {
        match self.row(a).zip(self.row(b)) {
            Some(cell) if self.scoring.is_by_score() => self.covariance[cell] / LEVEL_INFORMATION,
            Some(cell) => self.covariance[cell],
            None if a == b => 1.0 / PRIOR_PRECISION,
            None => 0.0,
        }
    }

    /// What moving first is worth, if any set was counted and sets have a pentanomial.
    pub fn seat_advantage(&self) -> Option<Interval> {
        let seat = self.groups.len();
        (seat > 0 && self.scoring.has_pentanomial()).then(|| self.contrast(seat, &self.mean_of(&[]), 0.0, self.sets))
    }

    /// What each seat is worth, if any set was counted and sets have no pentanomial.
    pub fn seat_advantages(&self) -> Vec<SeatAdvantage> {
        if self.sets == 0 || self.scoring.has_pentanomial() {
            return Vec::new();
        }
        let rows = Vec::from_iter(self.groups.len()..self.theta.len());
        let origin = self.mean_of(&rows);
        let of_seat = |(seat, &row): (usize, &usize)| {
            let Interval { value, low, high } = self.contrast(row, &origin, 0.0, self.sets);
            SeatAdvantage {
                seat,
                advantage: value,
                low,
                high,
            }
        };
        rows.iter().enumerate().map(of_seat).collect()
    }

    /// How far `a` is rated above `b`, if games link them.
    pub fn gap(&self, a: usize, b: usize) -> Option<Interval> {
        let sets = self.pairs[a].min(self.pairs[b]);
        let (a, b) = self.linked_rows(a, b)?;
        Some(self.contrast(a, &self.mean_of(&[b]), 0.0, sets))
    }

    /// The same as [`Self::gap`] for very many, as each then takes constant time.
    pub fn gaps(&self) -> impl Fn(usize, usize) -> Option<Interval> {
        let variances = &self.covariance * &self.scatter;
        move |a, b| {
            let sets = self.pairs[a].min(self.pairs[b]);
            let (a, b) = self.linked_rows(a, b)?;
            let variance = variances[(a, a)] + variances[(b, b)] - variances[(a, b)] - variances[(b, a)];
            Some(self.interval(0.0, self.theta[a] - self.theta[b], variance, sets))
        }
    }

    fn linked_rows(&self, a: usize, b: usize) -> Option<(usize, usize)> {
        let rows = self.row(a).zip(self.row(b));
        rows.filter(|&(a, b)| self.groups[a] == self.groups[b])
    }

    /// Each player's rating. A group averages 0, except that of the `anchor`, a player with its rating.
    pub fn ratings(&self, anchor: Option<(usize, f64)>) -> Vec<Option<Interval>> {
        let anchor = anchor.and_then(|(player, rating)| Some((self.row(player)?, rating, self.pairs[player])));
        let mut members = vec![Vec::new(); self.group_count()];
        for (row, &group) in self.groups.iter().enumerate() {
            members[group].push(row);
        }
        let origin = |(group, rows): (usize, &Vec<usize>)| match anchor {
            Some((row, rating, sets)) if self.groups[row] == group => (self.mean_of(&[row]), rating, sets),
            _ => (self.mean_of(rows), 0.0, u64::MAX),
        };
        let origins = Vec::from_iter(members.iter().enumerate().map(origin));
        let rating = |(&row, &sets): (&Option<usize>, &u64)| {
            let (origin, base, sets_of_origin) = &origins[self.groups[row?]];
            Some(self.contrast(row?, origin, *base, sets.min(*sets_of_origin)))
        };
        self.rows.iter().zip(&self.pairs).map(rating).collect()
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

    /// The parameter in `row` less `origin`, on a scale where the origin is `base`. It rests on this many `sets`.
    fn contrast(&self, row: usize, origin: &Origin, base: f64, sets: u64) -> Interval {
        let variance =
            (self.covariance.column(row) - &origin.covariance).dot(&(self.scatter.column(row) - &origin.scatter));
        self.interval(base, self.theta[row] - origin.theta, variance, sets)
    }

    fn interval(&self, base: f64, gap: f64, variance: f64, sets: u64) -> Interval {
        let unit = if self.scoring.is_by_score() { 1.0 } else { ELO };
        let errors = if self.scoring.has_pentanomial() {
            Z
        } else {
            // For a plain mean, this makes the variance from leaving sets out into Student's interval exactly.
            let degrees = sets.saturating_sub(1).clamp(1, MAX_DEGREES);
            student::critical_value(degrees) * (degrees as f64 / (degrees + 1) as f64).sqrt()
        };
        Interval::around(base + unit * gap, errors * unit * variance.max(0.0).sqrt())
    }
}

/// The players that have `sets`, in the order of their names, and each player's place among them.
fn rows_by_name(players: &[Player], sets: &[u64]) -> (Vec<usize>, Vec<Option<usize>>) {
    let mut rated: Vec<_> = (0..players.len()).filter(|&player| sets[player] > 0).collect();
    rated.sort_by_key(|&player| players[player].as_str());
    let mut rows = vec![None; players.len()];
    for (row, &player) in rated.iter().enumerate() {
        rows[player] = Some(row);
    }
    (rated, rows)
}

/// A mean of parameters that others are measured from, with the same mean of the two matrices' columns.
struct Origin {
    theta: f64,
    covariance: DVector<f64>,
    scatter: DVector<f64>,
}
