//! Every entrant attempts every level, alone.

use super::plan::{Schedule, Stage};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

pub(super) struct Contest;

impl Schedule for Contest {
    fn pairing_count(&self, _rules: &Rules, entrants: usize) -> u64 {
        entrants as u64
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        Stage::only((0..state.entrants.len()).map(|solver| Pairing {
            round: 1,
            sides: smallvec::smallvec![solver],
            first: 0,
        }))
    }

    fn end(&self, state: &TournamentState, _pairing: &Pairing) -> u64 {
        state.rules.book_size
    }
}
