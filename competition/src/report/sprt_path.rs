//! The course of a sequential test.

use crate::{rules::Rules, stats::pentanomial::Pentanomial};

/// The course of a test, for a plot: up to `at_most` evenly spaced points of (pairs, log-likelihood ratio).
///
/// `pair_points` gives the first bot's half-points in each complete pair, from 0 to 4, in the order of the pairs'
/// numbers. The path ends at the verdict.
pub fn sprt_path(rules: &Rules, pair_points: impl Iterator<Item = u8>, at_most: usize) -> Vec<(u64, f64)> {
    let Some(test) = rules.sprt else { return Vec::new() };
    let points: Vec<_> = pair_points.collect();
    let stride = points.len().div_ceil(at_most.saturating_sub(1).max(1)).max(1);
    let mut pairs = Pentanomial::default();
    let mut path = vec![(0, 0.0)];
    for stretch in points.chunks(stride) {
        // One pair moves the ratio little, so only the last stretch and any that ends beyond a bound are searched.
        let before = pairs;
        for &half_points in stretch.iter() {
            pairs.add(half_points.min(4));
        }
        if pairs.pairs() == points.len() as u64 || test.verdict(test.llr(pairs)).is_some() {
            pairs = before;
            for &half_points in stretch {
                pairs.add(half_points.min(4));
                if test.verdict(test.llr(pairs)).is_some() {
                    break;
                }
            }
        }
        let llr = test.llr(pairs);
        path.push((pairs.pairs(), llr));
        if test.verdict(llr).is_some() {
            break;
        }
    }
    path
}
