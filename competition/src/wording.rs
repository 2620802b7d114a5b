//! Numbers as sentences and tables show them.

use crate::Comparison;

/// A number with its noun, such as `1 pair` or `1,200 pairs`.
pub fn counted(number: u64, noun: &str) -> String {
    match (number, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "ply") => format!("{} plies", grouped(number)),
        _ => format!("{} {noun}s", grouped(number)),
    }
}

/// A number with commas between its thousands.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A whole number of Elo with its sign, such as `+34`, `0` or `-12`.
pub fn signed(elo: f64) -> String {
    match elo.round() as i64 {
        0 => "0".to_owned(),
        elo => format!("{elo:+}"),
    }
}

/// The gap between two bots. One that was clamped is shown as a bound, such as `> +1199`.
pub fn gap(elo: f64) -> String {
    match elo {
        elo if elo > Comparison::ELO_BOUND => format!("> {}", signed(Comparison::ELO_BOUND)),
        elo if elo < -Comparison::ELO_BOUND => format!("< {}", signed(-Comparison::ELO_BOUND)),
        elo => signed(elo),
    }
}

/// A gap with its interval, such as `+34 Elo (12 to 56)`.
pub fn gap_with_interval(elo: f64, low: f64, high: f64) -> String {
    let [from, to] = [low, high].map(|end| end.round() as i64);
    let interval = match (low < -Comparison::ELO_BOUND, high > Comparison::ELO_BOUND) {
        _ if low > Comparison::ELO_BOUND || high < -Comparison::ELO_BOUND => return format!("{} Elo", gap(elo)),
        (false, false) => format!("{from} to {to}"),
        (false, true) => format!("at least {from}"),
        (true, false) => format!("at most {to}"),
        (true, true) => "could be anything".to_owned(),
    };
    format!("{} Elo ({interval})", gap(elo))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_are_grouped_and_agree_with_their_nouns() {
        assert_eq!(counted(1, "ply"), "1 ply");
        assert_eq!(counted(0, "ply"), "0 plies");
        assert_eq!(counted(1_002_030, "pair"), "1,002,030 pairs");
    }

    #[test]
    fn clamped_gaps_are_shown_as_bounds() {
        assert_eq!(gap_with_interval(34.2, 11.8, 56.4), "+34 Elo (12 to 56)");
        assert_eq!(gap_with_interval(-0.2, -0.4, 9.6), "0 Elo (0 to 10)");
        assert_eq!(gap_with_interval(1199.8, 741.0, 1199.8), "> +1199 Elo (at least 741)");
        assert_eq!(gap_with_interval(-1199.8, -1199.8, -1199.8), "< -1199 Elo");
    }
}
