//! The two verdicts of a balance study.

use super::results::Share;

/// Whether seat 0's share between equal players shows a fair game.
pub fn seat_verdict(first_seat: Share, draw_rate: f64) -> String {
    let verdict = match first_seat {
        Share { low, high, .. } if low >= 0.40 && high <= 0.60 => "balanced",
        Share { low, .. } if low > 0.55 => "favours seat 0",
        Share { high, .. } if high < 0.45 => "favours seat 1",
        _ => "undecided",
    };
    if draw_rate >= 0.8 {
        format!("{verdict}, drawish")
    } else {
        verdict.to_owned()
    }
}

/// Whether the stronger player's share in each seat shows that skill matters more than the seat.
pub fn skill_verdict(by_seat: [Share; 2]) -> String {
    let verdict = match by_seat.map(|share| share.low > 0.5) {
        [true, true] => "skill wins from either seat",
        _ if by_seat.iter().any(|share| share.high < 0.5) => "seat beats skill",
        [false, true] => "unclear in seat 0",
        [true, false] => "unclear in seat 1",
        [false, false] => "unclear in seats 0 and 1",
    };
    verdict.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn between(low: f64, high: f64) -> Share {
        Share {
            score: f64::midpoint(low, high),
            low,
            high,
        }
    }

    #[test]
    fn the_seat_verdict_turns_at_its_thresholds() {
        for (low, high, draw_rate, verdict) in [
            (0.40, 0.60, 0.79, "balanced"),
            (0.56, 0.59, 0.0, "balanced"),
            (0.49, 0.51, 0.80, "balanced, drawish"),
            (0.551, 0.7, 0.0, "favours seat 0"),
            (0.55, 0.7, 0.0, "undecided"),
            (0.3, 0.449, 0.0, "favours seat 1"),
            (0.39, 0.45, 0.9, "undecided, drawish"),
        ] {
            assert_eq!(seat_verdict(between(low, high), draw_rate), verdict);
        }
    }

    #[test]
    fn the_skill_verdict_names_the_seats_in_doubt() {
        let above = between(0.51, 0.7);
        let across = between(0.5, 0.6);
        let below = between(0.2, 0.49);
        for (by_seat, verdict) in [
            ([above, above], "skill wins from either seat"),
            ([above, below], "seat beats skill"),
            ([below, across], "seat beats skill"),
            ([across, above], "unclear in seat 0"),
            ([above, across], "unclear in seat 1"),
            ([across, across], "unclear in seats 0 and 1"),
        ] {
            assert_eq!(skill_verdict(by_seat), verdict);
        }
    }
}
