//! Signs that a tournament's games teach little, which are worth knowing long before it ends.

use super::tournament::{HeadToHead, Tournament};
use crate::{
    format::Format,
    stats::scale::Z,
    wording::{counted, listed},
};

/// Two bots that differ can play this many pairs alike only in a very small game.
const MIN_IDENTICAL_PAIRS: u64 = 5;
/// Fewer pairs than this say little about a tournament's openings.
const MIN_PAIRS_FOR_OPENINGS: u64 = 10;

impl HeadToHead {
    fn is_all_identical(&self) -> bool {
        self.pairs >= MIN_IDENTICAL_PAIRS && self.identical_pairs == self.pairs
    }
}

impl Tournament {
    /// The warning that two bots have only played pairs whose games have the same moves.
    pub fn one_build_warning(&self) -> Option<String> {
        let alike = self.head_to_head.iter().filter(|record| record.is_all_identical());
        let names = Vec::from_iter(alike.map(|record| format!("{} and {}", record.a, record.b)));
        let (first, others) = names.split_first().filter(|_| self.tuning.is_none())?;
        let others = match others {
            [] => String::new(),
            others => format!(" (as may {})", listed(others, 3)),
        };
        Some(format!(
            "{first} may be one build{others}: the games of every {} have the same moves; check that the change was \
             built, and that the two commands differ",
            self.scoring().set_noun()
        ))
    }

    /// The warning that one seat takes both games of most pairs. Between equal bots, that happens in half of the pairs
    /// by chance alone, so the share must be clearly above that.
    pub fn one_sided_openings_warning(&self) -> Option<String> {
        let records = || self.head_to_head.iter().filter(|record| !record.is_all_identical());
        let pairs: u64 = records().map(|record| record.pairs).sum();
        let decided: u64 = records().map(|record| record.same_seat_pairs).sum();
        let is_clear = 2.0 * decided as f64 - pairs as f64 > Z * (pairs as f64).sqrt();
        if !is_clear || pairs < MIN_PAIRS_FOR_OPENINGS || self.format == Format::Ladder || self.has_chance {
            return None;
        }
        let remedy = match self.book_openings {
            None => "use --openings balanced",
            Some(_) => "make a book for these bots with `fairply lab book --bot BOT --bot BOT`, or shorten the clock",
        };
        Some(format!(
            "the openings decide most pairs: one seat won both games in {:.0}% of {}, which say nothing about the \
             bots; {remedy}",
            100.0 * decided as f64 / pairs as f64,
            counted(pairs, "pair")
        ))
    }
}
