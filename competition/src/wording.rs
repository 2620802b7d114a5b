//! Numbers and times as sentences and tables show them.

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

/// Names as a sentence lists them, such as `a, b and c`, or `a, b and 7 more` where they are more than `most`.
pub fn listed(names: &[impl AsRef<str>], most: usize) -> String {
    let mut items: Vec<_> = names.iter().take(most).map(|name| name.as_ref().to_owned()).collect();
    match &names[items.len()..] {
        [] => {}
        [last] => items.push(last.as_ref().to_owned()),
        rest => items.push(format!("{} more", grouped(rest.len() as u64))),
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// An RFC 3339 time, to the second.
pub fn short_time(time: &str) -> String {
    fairply_protocol::head(time, 19).replace('T', " ")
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

/// A figure from a pool's ratings, which is never clamped, with its interval.
pub fn rated_with_interval(elo: f64, low: f64, high: f64) -> String {
    format!("{} Elo ({} to {})", signed(elo), low.round() as i64, high.round() as i64)
}

/// The gap between two bots with its interval, such as `+34 Elo (12 to 56)`.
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
    fn a_long_list_is_cut_short_but_never_by_one() {
        let names = ["a", "b", "c", "d"];
        let lists = [0, 1, 2, 3, 4].map(|count| listed(&names[..count], 2));
        assert_eq!(lists, ["", "a", "a and b", "a, b and c", "a, b and 2 more"]);
    }

    #[test]
    fn clamped_gaps_are_shown_as_bounds() {
        assert_eq!(gap_with_interval(34.2, 11.8, 56.4), "+34 Elo (12 to 56)");
        assert_eq!(gap_with_interval(-0.2, -0.4, 9.6), "0 Elo (0 to 10)");
        assert_eq!(gap_with_interval(1199.8, 741.0, 1199.8), "> +1199 Elo (at least 741)");
        assert_eq!(gap_with_interval(-1199.8, -1199.8, -1199.8), "< -1199 Elo");
    }
}
