//! Everyone meets everyone.

use super::plan::{Schedule, Stage};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

pub(super) struct RoundRobin;

impl Schedule for RoundRobin {
    fn pairing_count(&self, _rules: &Rules, entrants: usize) -> u64 {
        (entrants * entrants.saturating_sub(1) / 2) as u64
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        let entrants = state.entrants.len();
        Stage::only((0..entrants).flat_map(|a| (a + 1..entrants).map(move |b| Pairing::between(1, a, b))))
    }
}
