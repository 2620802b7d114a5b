//! The cells of a factor's inverse that lie within its pattern, by Takahashi's equations.

use super::factor::Factor;

/// The diagonal of `(L D Lᵀ)⁻¹ − P`, and its other cells as the pattern lists them. `taken` gives a cell of `Lᵀ P`.
///
/// A column follows from the cells among its rows, and those outside the pattern are taken as 0. So the symmetric `P`
/// should hold whatever relates bots that are far apart.
pub(super) fn selected_inverse(factor: &Factor, taken: impl Fn(usize, usize) -> f64) -> (Vec<f64>, Vec<f64>) {
    let pattern = &factor.pattern;
    let mut diagonal = vec![0.0; factor.pivots.len()];
    let mut cells = vec![0.0; factor.cells.len()];
    // By row: the factor's cell in the column at hand, and the result times that column.
    let mut weights = vec![0.0; diagonal.len()];
    let mut sums = vec![0.0; diagonal.len()];
    for &column in pattern.order.iter().rev() {
        for (row, weight) in factor.column(column) {
            weights[row] = weight;
            sums[row] = weight * diagonal[row] + taken(column, row);
        }
        for (row, weight) in factor.column(column) {
            let known = pattern.cells_of(row);
            let mut sum = 0.0;
            for (&other, cell) in pattern.rows[known.clone()].iter().zip(&cells[known]) {
                sum += weights[other as usize] * cell;
                sums[other as usize] += weight * cell;
            }
            sums[row] += sum;
        }
        diagonal[column] = factor.pivots[column].recip() - taken(column, column);
        for ((row, weight), cell) in factor.column(column).zip(&mut cells[pattern.cells_of(column)]) {
            *cell = -sums[row];
            diagonal[column] += weight * sums[row];
            weights[row] = 0.0;
        }
    }
    (diagonal, cells)
}
