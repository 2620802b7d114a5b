//! The course of a sequential test.

use crate::{rules::Rules, stats::sprt::TestProgress};

/// The course of a test, for a plot: up to `at_most` evenly spaced points of (sets, log-likelihood ratio).
///
/// `advantages` has an item for each complete set, in the order of their numbers. It is the first bot's mean outcome
/// against the other's seats: from −½ to ½ by place, and otherwise a difference of scores. The path ends at the
/// verdict.
pub fn sprt_path(rules: &Rules, advantages: impl Iterator<Item = f64>, at_most: usize) -> Vec<(u64, f64)> {
    let Some(test) = rules.sprt else { return Vec::new() };
    let points: Vec<_> = advantages.collect();
    let stride = points.len().div_ceil(at_most.saturating_sub(1).max(1)).max(1);
    let mut sets = TestProgress::default();
    let mut path = vec![(0, 0.0)];
    for stretch in points.chunks(stride) {
        // One set moves the ratio little, so only the last stretch and any that ends beyond a bound are searched.
        let before = sets;
        for &advantage in stretch.iter() {
            sets.add(rules.scoring(), advantage);
        }
        if sets.sets() == points.len() as u64 || test.verdict(sets.llr(&test)).is_some() {
            sets = before;
            for &advantage in stretch {
                sets.add(rules.scoring(), advantage);
                if test.verdict(sets.llr(&test)).is_some() {
                    break;
                }
            }
        }
        let llr = sets.llr(&test);
        path.push((sets.sets(), llr));
        if test.verdict(llr).is_some() {
            break;
        }
    }
    path
}
