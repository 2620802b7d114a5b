//! The ratings of a pool of bots, with terms for the seats and intervals clustered by set.

use fairply_protocol::Player;
use nalgebra::{DMatrix, DVector};

use super::{
    covariance::{Contrasts, Covariance},
    groups::{Link, Split, connectivity},
    likelihood::{Edge, curvature, optimum, sandwich_middle},
    method::Method,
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
    /// The diagonal of the curvature at `theta`.
    information: Vec<f64>,
    covariance: Covariance,
}

impl Fit {
    /// Fits `tables`, each given as `(a, b, table)`. `guess` gives a player's rating in log-odds to start from.
    pub fn of_pairs(
        players: &[Player],
        tables: impl Iterator<Item = (usize, usize, PairTable)>,
        guess: impl Fn(usize) -> f64,
    ) -> Self {
        Self::of_pairs_by(Method::for_pool, players, tables, guess)
    }

    pub(super) fn of_pairs_by(
        method: impl Fn(usize, usize) -> Method,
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
        let method = method(rated.len(), pairings.len());
        let theta = optimum(method, &pairings, start);
        let curvature = curvature(&pairings, &theta);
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
            information: curvature.diagonal.clone(),
            covariance: Covariance::new(method, curvature, |cells| sandwich_middle(&pairings, &theta, cells)),
            theta,
        }
    }

    /// Fits `tables`, each given as its players and their sums. `guess` is as in [`Self::of_pairs`].
    pub fn of_sets<'a>(
        scoring: Scoring,
        players: &[Player],
        tables: impl Iterator<Item = (&'a [usize], &'a SetSums)>,
        guess: impl Fn(usize) -> f64,
    ) -> Self {
        Self::of_sets_by(Method::for_pool, scoring, players, tables, guess)
    }

    pub(super) fn of_sets_by<'a>(
        method: impl Fn(usize, usize) -> Method,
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
        let model = SplitModel::new(scoring, &tables, &groups);
        let method = method(rated.len(), model.pairings());
        let start = rated.iter().map(|&player| guess(player));
        let (theta, curvature) = model.optimum(method, Vec::from_iter(start.chain(seat_rows.map(|_| 0.0))).into());
        Self {
            scoring,
            information: curvature.diagonal.clone(),
            covariance: Covariance::new(method, curvature, |cells| model.sandwich_middle(&theta, cells)),
            sets: tables.iter().map(|table| table.sums.sets).sum(),
            rows,
            pairs,
            groups,
            split,
            theta,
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

    /// The model's covariance of the strengths of `players`. An unrated player has the prior's variance.
    pub fn covariance(&self, players: &[usize]) -> DMatrix<f64> {
        let rated = players.iter().enumerate();
        let (places, rows): (Vec<_>, Vec<_>) = rated.filter_map(|(place, &it)| Some((place, self.row(it)?))).unzip();
        let mut among_rated = self.covariance.among(&rows);
        if self.scoring.is_by_score() {
            // The level of a group is as uncertain as it would be by place.
            let members = self.members();
            among_rated = among_rated.map_with_location(|a, b, cell| {
                let [a, b] = [a, b].map(|index| self.groups[rows[index]]);
                cell / LEVEL_INFORMATION + f64::from(a == b) / PRIOR_PRECISION / members[a].len() as f64
            });
        }
        let mut covariance = DMatrix::from_diagonal_element(players.len(), players.len(), 1.0 / PRIOR_PRECISION);
        for (column, &b) in among_rated.column_iter().zip(&places) {
            for (&cell, &a) in column.iter().zip(&places) {
                covariance[(a, b)] = cell;
            }
        }
        covariance
    }

    /// The product of [`Self::covariance`] and `vectors`, for players who are too many to have that matrix.
    pub fn covariance_times(&self, players: &[usize], vectors: &DMatrix<f64>) -> DMatrix<f64> {
        let rated = || {
            players
                .iter()
                .enumerate()
                .filter_map(|(place, &it)| Some((place, self.row(it)?)))
        };
        let members = self.members();
        let mut products = vectors / PRIOR_PRECISION;
        for (mut product, vector) in products.column_iter_mut().zip(vectors.column_iter()) {
            let mut by_row = DVector::zeros(self.theta.len());
            let mut levels = vec![0.0; members.len()];
            for (place, row) in rated() {
                by_row[row] = vector[place];
                levels[self.groups[row]] += product[place] / members[self.groups[row]].len() as f64;
            }
            let by_row = self.covariance.times(&by_row);
            for (place, row) in rated() {
                product[place] = match self.scoring.is_by_score() {
                    true => by_row[row] / LEVEL_INFORMATION + levels[self.groups[row]],
                    false => by_row[row],
                };
            }
        }
        products
    }

    pub fn is_exact(&self) -> bool {
        matches!(self.covariance, Covariance::Exact { .. })
    }

    /// The variance that the strength of `player` would have if all the others were known.
    pub fn own_variance(&self, player: usize) -> f64 {
        let unit = if self.scoring.is_by_score() {
            LEVEL_INFORMATION
        } else {
            1.0
        };
        1.0 / self
            .row(player)
            .map_or(PRIOR_PRECISION, |row| unit * self.information[row])
    }

    /// What moving first is worth, if any set was counted and sets have a pentanomial.
    pub fn seat_advantage(&self) -> Option<Interval> {
        let seat = self.groups.len();
        (seat > 0 && self.scoring.has_pentanomial()).then(|| self.seat_intervals(&[seat], &[])[0])
    }

    /// What each seat is worth, if any set was counted and sets have no pentanomial.
    pub fn seat_advantages(&self) -> Vec<SeatAdvantage> {
        if self.sets == 0 || self.scoring.has_pentanomial() {
            return Vec::new();
        }
        let rows = Vec::from_iter(self.groups.len()..self.theta.len());
        let of_seat = |(seat, Interval { value, low, high })| SeatAdvantage {
            seat,
            advantage: value,
            low,
            high,
        };
        self.seat_intervals(&rows, &rows)
            .into_iter()
            .enumerate()
            .map(of_seat)
            .collect()
    }

    /// The seats' terms in `rows`, less the mean of those in `origin`.
    fn seat_intervals(&self, rows: &[usize], origin: &[usize]) -> Vec<Interval> {
        let interval = |(_, gap, variance)| self.interval(0.0, gap, variance, self.sets);
        self.measure(&[Contrasts { rows, origin }]).map(interval).collect()
    }

    /// How far `a` is rated above `b`, if games link them.
    pub fn gap(&self, a: usize, b: usize) -> Option<Interval> {
        self.gaps(|player| player == a || player == b)(a, b)
    }

    /// The same as [`Self::gap`] for very many, among the players that are `wanted`. Its cost grows with the square of
    /// their number, and each gap then takes constant time.
    pub fn gaps(&self, wanted: impl Fn(usize) -> bool) -> impl Fn(usize, usize) -> Option<Interval> {
        let players = (0..self.rows.len()).filter(|&player| wanted(player));
        let rows = Vec::from_iter(players.filter_map(|player| self.row(player)));
        let mut indices = vec![0; self.groups.len()];
        for (index, &row) in rows.iter().enumerate() {
            indices[row] = index;
        }
        let cells = self.covariance.sandwich_among(&rows);
        move |a, b| {
            let sets = self.pairs[a].min(self.pairs[b]);
            let (a, b) = self.row(a).zip(self.row(b))?;
            let (i, j) = (indices[a], indices[b]);
            let variance = cells[(i, i)] + cells[(j, j)] - cells[(i, j)] - cells[(j, i)];
            let is_linked = self.groups[a] == self.groups[b];
            is_linked.then(|| self.interval(0.0, self.theta[a] - self.theta[b], variance, sets))
        }
    }

    /// Each player's rating. A group averages 0, except that of the `anchor`, a player with its rating.
    pub fn ratings(&self, anchor: Option<(usize, f64)>) -> Vec<Option<Interval>> {
        let members = self.members();
        // By row: the rating of its origin, its gap from that with the variance, and the origin's sets.
        let mut gaps = vec![(0.0, 0.0, 0.0, 0); self.groups.len()];
        let about_means = Vec::from_iter(members.iter().map(|rows| Contrasts { rows, origin: rows }));
        for (row, gap, variance) in self.measure(&about_means) {
            gaps[row] = (0.0, gap, variance, u64::MAX);
        }
        if let Some((player, rating)) = anchor
            && let Some(row) = self.row(player)
        {
            let (rows, origin) = (&members[self.groups[row]], &[row]);
            for (row, gap, variance) in self.measure(&[Contrasts { rows, origin }]) {
                gaps[row] = (rating, gap, variance, self.pairs[player]);
            }
        }
        let rating = |(&row, &sets): (&Option<usize>, &u64)| {
            let (base, gap, variance, sets_of_origin) = gaps[row?];
            Some(self.interval(base, gap, variance, sets.min(sets_of_origin)))
        };
        self.rows.iter().zip(&self.pairs).map(rating).collect()
    }

    /// By group, its rows.
    fn members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.group_count()];
        for (row, &group) in self.groups.iter().enumerate() {
            members[group].push(row);
        }
        members
    }

    fn row(&self, player: usize) -> Option<usize> {
        *self.rows.get(player)?
    }

    /// Each row of `contrasts`, with its gap from its origin and the variance of that.
    fn measure(&self, contrasts: &[Contrasts]) -> impl Iterator<Item = (usize, f64, f64)> {
        let gaps = contrasts.iter().flat_map(move |Contrasts { rows, origin }| {
            let weight = 1.0 / origin.len() as f64;
            let mean = origin.iter().fold(0.0, |sum, &row| sum + weight * self.theta[row]);
            rows.iter().map(move |&row| (row, self.theta[row] - mean))
        });
        let variances = self.covariance.variances(contrasts);
        gaps.zip(variances).map(|((row, gap), variance)| (row, gap, variance))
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
