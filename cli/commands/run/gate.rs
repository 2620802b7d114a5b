//! The gate that `--expect` sets for CI: the verdict must be the expected one, and must rest on played games.

use std::str::FromStr;

use fairply_competition::{
    TOLERATED_FORFEITS, Tournament, Verdict,
    wording::{counted, percent},
};

/// How many games may be forfeited in a test that passes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum MaxForfeits {
    Count(u64),
    /// Of the games played, from 0 to 1.
    Share(f64),
}

impl Default for MaxForfeits {
    fn default() -> Self {
        Self::Share(TOLERATED_FORFEITS)
    }
}

impl FromStr for MaxForfeits {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        if let Ok(count) = text.parse() {
            return Ok(Self::Count(count));
        }
        let share = match text.strip_suffix('%') {
            Some(number) => number.trim().parse().ok().map(|percent: f64| percent / 100.0),
            // `1.0` could be one game or all of them.
            None => text.parse().ok().filter(|&share: &f64| share < 1.0),
        };
        let share = share.filter(|share| (0.0..=1.0).contains(share));
        share
            .map(Self::Share)
            .ok_or("write a number of games, such as 5, or a share of them, such as 2% or 0.02")
    }
}

impl MaxForfeits {
    /// Why `tournament` has too many forfeits for its verdict to be trusted, if it has.
    pub fn exceeded_by(self, tournament: &Tournament) -> Option<String> {
        let forfeits = tournament.forfeits();
        let games = tournament.games_played;
        let (is_exceeded, allowed) = match self {
            Self::Count(count) => (forfeits > count, count.to_string()),
            Self::Share(share) => (forfeits as f64 / games as f64 > share, percent(share)),
        };
        is_exceeded.then(|| {
            format!(
                "{} in {} are more than --max-forfeits allows ({allowed}), so the verdict may measure crashes and not \
                 strength; mend the bot that forfeits, or raise that flag",
                counted(forfeits, "forfeit"),
                counted(games, "game")
            )
        })
    }
}

/// Why the test of `tournament` did not end in `expected`, if it did not.
pub fn unexpected_verdict(tournament: &Tournament, expected: Verdict) -> Option<String> {
    let found = match tournament.sprt.and_then(|sprt| sprt.verdict) {
        Some(verdict) if verdict == expected => return None,
        Some(verdict) => format!("in {verdict}"),
        None => "without a verdict".to_owned(),
    };
    Some(format!("the test ended {found}, and --expect asked for {expected}"))
}

#[cfg(test)]
mod tests {
    use super::MaxForfeits::{self, Count, Share};

    #[test]
    fn a_whole_number_is_a_count_and_a_percentage_or_a_fraction_is_a_share() {
        for (text, limit) in [
            ("0", Count(0)),
            ("1", Count(1)),
            ("5 %", Share(0.05)),
            ("0.02", Share(0.02)),
        ] {
            assert_eq!(text.parse(), Ok(limit));
        }
        for text in ["", "-1", "1.0", "2.5", "101%", "nan", "few"] {
            assert!(text.parse::<MaxForfeits>().is_err(), "{text}");
        }
    }
}
