//! The cheapest pairing of boxes with goals, by the Hungarian method.
//!
//! A push changes the costs of one box, and the method can repair its answer for that in O(n²) rather than O(n³).

const NONE: usize = usize::MAX;

/// A partial pairing of rows with columns that is the cheapest for the rows it holds, with the prices that prove it.
#[derive(Debug)]
pub(super) struct Assignment {
    row_prices: Vec<i64>,
    column_prices: Vec<i64>,
    /// The row of each column.
    owners: Vec<usize>,
    slack: Vec<i64>,
    /// The column before each on its cheapest alternating path.
    previous: Vec<usize>,
    in_tree: Vec<bool>,
}

impl Assignment {
    pub fn new(size: usize) -> Self {
        Self {
            row_prices: vec![0; size],
            column_prices: vec![0; size],
            owners: vec![NONE; size],
            slack: vec![0; size],
            previous: vec![NONE; size],
            in_tree: vec![false; size],
        }
    }

    pub fn clear(&mut self) {
        self.column_prices.fill(0);
        self.owners.fill(NONE);
    }

    /// Becomes the full pairing `other`, but with `row` left out.
    pub fn copy_without(&mut self, other: &Self, row: usize) {
        self.row_prices.copy_from_slice(&other.row_prices);
        self.column_prices.copy_from_slice(&other.column_prices);
        for (own, &owner) in self.owners.iter_mut().zip(&other.owners) {
            *own = if owner == row { NONE } else { owner };
        }
    }

    /// Leaves out the rows for which `is_kept` fails.
    pub fn retain(&mut self, is_kept: impl Fn(usize) -> bool) {
        for owner in &mut self.owners {
            if *owner != NONE && !is_kept(*owner) {
                *owner = NONE;
            }
        }
    }

    /// The price of each column in a full pairing, less that of the dearest.
    pub fn column_prices(&self) -> impl Iterator<Item = i64> {
        let dearest = self.column_prices.iter().copied().max().unwrap_or(0);
        self.column_prices.iter().map(move |price| price - dearest)
    }

    /// Adds `row`, by the cheapest alternating path to a free column. `costs` gives a row's cost for each column.
    pub fn add<'a>(&mut self, row: usize, costs: impl Fn(usize) -> &'a [u32]) {
        self.row_prices[row] = 0;
        self.slack.fill(i64::MAX);
        self.in_tree.fill(false);
        let mut current_row = row;
        let mut column = NONE;
        while current_row != NONE {
            let mut least = i64::MAX;
            let mut nearest = NONE;
            for (other, &cost) in costs(current_row).iter().enumerate() {
                if self.in_tree[other] {
                    continue;
                }
                let reduced = i64::from(cost) - self.row_prices[current_row] - self.column_prices[other];
                if reduced < self.slack[other] {
                    self.slack[other] = reduced;
                    self.previous[other] = column;
                }
                if self.slack[other] < least || (self.slack[other] == least && self.owners[other] == NONE) {
                    least = self.slack[other];
                    nearest = other;
                }
            }
            self.row_prices[row] += least;
            for other in 0..self.owners.len() {
                if self.in_tree[other] {
                    self.row_prices[self.owners[other]] += least;
                    self.column_prices[other] -= least;
                } else {
                    self.slack[other] -= least;
                }
            }
            self.in_tree[nearest] = true;
            current_row = self.owners[nearest];
            column = nearest;
        }
        while column != NONE {
            let before = self.previous[column];
            self.owners[column] = if before == NONE { row } else { self.owners[before] };
            column = before;
        }
    }

    /// The cost of a full pairing.
    pub fn cost(&self) -> i64 {
        self.row_prices.iter().chain(&self.column_prices).sum()
    }
}
