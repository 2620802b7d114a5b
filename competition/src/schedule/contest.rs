//! Every entrant plays every level or deal, alone.

use super::plan::{Schedule, Stage};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

pub(super) struct Contest;

impl Schedule for Contest {
    fn set_count(&self, _rules: &Rules, entrants: usize, sets: u64) -> u64 {
        entrants as u64 * sets
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        Stage::only((0..state.entrants.len()).map(|solver| Pairing::of(1, smallvec::smallvec![solver])))
    }

    fn end(&self, state: &TournamentState, _pairing: &Pairing) -> u64 {
        state.rules.pairs.unwrap_or(state.rules.book_size)
    }
}
