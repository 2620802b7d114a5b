//! Perfect Nim, by the nim-sum.

use fairply_games::{Game, Nim, Rng, Take};

use crate::search::Decision;

/// A random winning move if there is one. Otherwise it takes one object, which leaves the most room for a mistake.
pub fn decide(position: &Nim, rng: &mut Rng) -> Decision<Take> {
    let heaps = position.heaps();
    let nim_sum = heaps.iter().fold(0, |sum, size| sum ^ size);
    let large_heaps = heaps.iter().filter(|&&size| size > 1).count();
    let wins = |take: &Take| {
        let before = heaps[take.heap()];
        let after = before - take.count();
        let only_ones = large_heaps - usize::from(before > 1) + usize::from(after > 1) == 0;
        // Misère differs only once no heap is larger than 1: then the one to leave is an odd number of heaps.
        let wanted_nim_sum = u16::from(position.is_misere() && only_ones);
        nim_sum ^ before ^ after == wanted_nim_sum
    };
    let legal = position.legal_moves();
    let won = legal.iter().any(wins);
    let choices: Vec<_> = legal
        .iter()
        .filter(|take| if won { wins(take) } else { take.count() == 1 })
        .collect();
    // The nim-sum knows nothing of a ply limit that could end the game first.
    let is_proven = position.plies_left() == position.plies_left_by_rules();
    let value = is_proven.then_some(if won { 1 } else { -1 });
    Decision {
        value,
        score: value.map(f64::from),
        ..Decision::unsearched(*choices[rng.below(choices.len())])
    }
}
