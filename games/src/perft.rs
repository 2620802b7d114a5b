//! Counting move sequences, which checks an implementation of the rules against another.

use crate::game::Game;

/// The number of move sequences of exactly `depth` plies from `position`. A finished game is not extended, except that
/// chess goes on for as long as there is a move, as its published counts do.
pub fn perft<G: Game>(position: &G, depth: u32) -> u64 {
    if depth == 0 {
        return 1;
    }
    if let Some(count) = position.customary_perft(depth) {
        return count;
    }
    if position.is_over() || depth > position.plies_left() {
        return 0;
    }
    let mut count = 0;
    if depth == 1 {
        position.for_each_move(|_| count += 1);
    } else {
        position.for_each_move(|mv| {
            let mut next = position.clone();
            next.play_unchecked(mv);
            count += perft(&next, depth - 1);
        });
    }
    count
}
