//! Every entrant plays every level or deal, alone.

use super::plan::{Schedule, Stage};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

/// In a test, how many deals an entrant may start beyond those that both have settled.
const MAX_LEAD: u64 = 256;

pub(super) struct Contest;

impl Schedule for Contest {
    fn set_count(&self, _rules: &Rules, entrants: usize, sets: u64) -> u64 {
        entrants as u64 * sets
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        Stage::only((0..state.entrants.len()).map(|solver| Pairing::of(1, smallvec::smallvec![solver])))
    }

    fn end(&self, state: &TournamentState, _pairing: &Pairing) -> u64 {
        let rules = &state.rules;
        if rules.sprt.is_none() {
            return rules.pairs.unwrap_or(rules.book_size);
        }
        let test = state.test();
        if test.verdict.is_some() {
            return 0;
        }
        let openings = state.openings.distinct().filter(|_| !rules.count_repeats);
        rules
            .pairs
            .into_iter()
            .chain(openings)
            .fold(test.sets() + MAX_LEAD, u64::min)
    }
}
