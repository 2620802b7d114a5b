//! Dealing bots to tables, where they are more than a table seats.
//!
//! The bots stand in a circle. A *pattern* picks some of them, and is turned through every position, so that all play
//! equally often. Two bots then share a table once for each time that the patterns hold the distance between them, and
//! each pattern is chosen to even those counts out. The cost follows the number of tables.

use crate::pairing::Sides;

/// With more tables than this, or more patterns, they are played several times each and no more are dealt.
const MAX_TABLES: usize = 250_000;
const MAX_PATTERNS: usize = 2000;

/// How many turns of a pattern give each bot about `wanted` of something, of which one turn gives it `per_turn`.
pub(super) fn turns_for(wanted: u64, per_turn: usize) -> u64 {
    ((wanted + per_turn as u64 / 2) / per_turn as u64).max(1)
}

/// The tables of `size` that `turns` patterns make of `bots`, in order, each with its number of sets. The caller
/// makes this many `copies` of each.
pub(super) fn deal(bots: usize, size: usize, turns: u64, copies: usize) -> Vec<(Sides, u64)> {
    let to_meet_all_twice = (2 * bots / (size * (size - 1) * copies)).max(1);
    let patterns = turns.min((MAX_TABLES / (bots * copies)).max(to_meet_all_twice).min(MAX_PATTERNS) as u64);
    let mut shared = vec![0; bots];
    let mut tables = Vec::new();
    for index in 0..patterns {
        let sets = turns / patterns + u64::from(index < turns % patterns);
        let pattern = next_pattern(&mut shared, size, sets);
        for turn in 0..bots {
            let mut sides: Sides = pattern.iter().map(|place| (place + turn) % bots).collect();
            sides.sort_unstable();
            tables.push((sides, sets));
        }
    }
    tables.sort_unstable();
    tables.dedup_by(|again, table| {
        let same = again.0 == table.0;
        table.1 += if same { again.1 } else { 0 };
        same
    });
    tables
}

/// The pattern that best evens out `shared`, which is by distance round the circle. Its `sets` are added to that.
fn next_pattern(shared: &mut [u64], size: usize, sets: u64) -> Vec<usize> {
    let mut pattern = vec![0];
    while pattern.len() < size {
        let place = best_place(shared, &pattern, sets);
        count(shared, &pattern, place, sets as i64);
        pattern.push(place);
    }
    // The first places were chosen without knowing the later ones, so each is chosen once more.
    for _ in 0..size {
        let old = pattern.remove(0);
        count(shared, &pattern, old, -(sets as i64));
        let place = best_place(shared, &pattern, sets);
        count(shared, &pattern, place, sets as i64);
        pattern.push(place);
    }
    pattern
}

/// The place to add to `pattern` that raises the sum of the squares of `shared` least.
fn best_place(shared: &mut [u64], pattern: &[usize], sets: u64) -> usize {
    let places = (0..shared.len()).filter(|place| !pattern.contains(place));
    let cost = |&place: &usize| {
        let cost = count(shared, pattern, place, sets as i64);
        count(shared, pattern, place, -(sets as i64));
        cost
    };
    places.min_by_key(cost).expect("there are more bots than a table seats")
}

/// Adds `sets` for the distances between `place` and `pattern`, and gives the sum of the counts that it added to.
fn count(shared: &mut [u64], pattern: &[usize], place: usize, sets: i64) -> u64 {
    let bots = shared.len();
    let mut before = 0;
    for &other in pattern {
        let distance = place.abs_diff(other);
        for distance in [distance, bots - distance] {
            before += shared[distance];
            shared[distance] = shared[distance].wrapping_add_signed(sets);
        }
    }
    before
}
