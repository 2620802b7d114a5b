//! How long to think about a move.

use std::time::Duration;

use fairply_sdk::Clock;

/// A bank is spread over at most this many moves, as early moves matter most and few games run their full length.
const MAX_MOVES_PLANNED: u32 = 20;

/// The time to think when the move may take `allowed`, in a game that can last `plies_left` more plies.
/// A search of a `fixed` size may take more of a bank, since cutting it short makes the game unrepeatable.
pub fn thinking_time(clock: Clock, allowed: Duration, plies_left: u32, fixed: bool) -> Duration {
    // Kept back for the way to the arbiter, and for a busy machine that is slow to run this thread.
    let reserve = (Duration::from_millis(2) + allowed / 8)
        .min(allowed / 2)
        .min(Duration::from_millis(250));
    let usable = allowed - reserve;
    let Some(increment) = clock.increment() else {
        return usable;
    };
    let moves = plies_left.div_ceil(2).clamp(1, MAX_MOVES_PLANNED);
    let share = usable / moves + increment * 3 / 4;
    let wanted = if fixed { share * 4 } else { share };
    wanted.min(usable / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_clock_leaves_time_until_the_end_of_a_long_game() {
        for text in [
            "1ms",
            "10ms",
            "150ms",
            "24h",
            "1ms+0ms",
            "1s+0ms",
            "10s+100ms",
            "5ms+1s",
            "24h+24h",
        ] {
            for fixed in [false, true] {
                let clock: Clock = text.parse().unwrap();
                let mut allowed = clock.initial();
                for plies_left in (1..=400).rev().step_by(2) {
                    let spent = thinking_time(clock, allowed, plies_left, fixed);
                    assert!(
                        spent < allowed || allowed < Duration::from_micros(1),
                        "{text}: {spent:?} of {allowed:?}"
                    );
                    allowed = clock.after_move(allowed, spent);
                }
            }
        }
    }

    #[test]
    fn a_limit_for_each_move_is_mostly_used_and_a_bank_is_spread() {
        let first_move = |text: &str| {
            let clock: Clock = text.parse().unwrap();
            thinking_time(clock, clock.initial(), 49, false).as_millis()
        };
        assert_eq!(first_move("150ms"), 129);
        assert_eq!(first_move("10s+100ms"), 562);
    }
}
