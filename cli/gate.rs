//! The gate that `--expect` sets for CI: the verdict must be the expected one, and must rest on played games.

use std::str::FromStr;

use anyhow::Result;
use fairply_competition::{
    TOLERATED_FORFEITS, Tournament, Verdict,
    wording::{counted, percent},
};

use crate::failure::{Failure, usage};

/// The flags of the gate.
#[derive(Debug, Clone, Copy, Default, clap::Args)]
pub struct GateArgs {
    /// Exit with status 3 unless the --sprt ends in this verdict: H0 or H1
    #[arg(long, value_name = "VERDICT")]
    expect: Option<Verdict>,
    /// With --expect, fail if more games than this were forfeited: a count, or a share such as 5% [default: 2%]
    #[arg(long, value_name = "N", requires = "expect")]
    max_forfeits: Option<MaxForfeits>,
}

impl GateArgs {
    /// Refuses an expectation of a tournament that has no test.
    pub fn check_tournament(&self, is_a_test: bool) -> Result<()> {
        if self.expect.is_some() && !is_a_test {
            return Err(usage(
                "--expect needs a sequential test to give a verdict; add one, such as --sprt 0,20",
            ));
        }
        Ok(())
    }

    /// Adds any excess of forfeits to the warnings, for a program to read. A person is told by [`Self::judge`].
    pub fn warn_in(&self, tournament: &mut Tournament) {
        let excess = self.excess_of_forfeits(tournament);
        tournament.warnings.extend(excess);
    }

    /// Fails unless the finished `tournament` ended as expected.
    pub fn judge(&self, tournament: &Tournament) -> Result<()> {
        let unexpected = self
            .expect
            .and_then(|expected| unexpected_verdict(tournament, expected));
        let faults = Vec::from_iter(unexpected.into_iter().chain(self.excess_of_forfeits(tournament)));
        if faults.is_empty() {
            Ok(())
        } else {
            Err(Failure::Unexpected(faults.join("\n")).into())
        }
    }

    fn excess_of_forfeits(&self, tournament: &Tournament) -> Option<String> {
        self.expect
            .and(self.max_forfeits.unwrap_or_default().exceeded_by(tournament))
    }
}

/// How many games may be forfeited in a test that passes.
#[derive(Debug, Clone, Copy, PartialEq)]
enum MaxForfeits {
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
    fn exceeded_by(self, tournament: &Tournament) -> Option<String> {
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
fn unexpected_verdict(tournament: &Tournament, expected: Verdict) -> Option<String> {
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
