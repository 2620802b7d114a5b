//! The first few entrants, the challengers, meet each of the others.

use super::plan::{Schedule, Stage};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

pub(super) struct Gauntlet;

impl Schedule for Gauntlet {
    fn pairing_count(&self, rules: &Rules, entrants: usize) -> u64 {
        (rules.challengers * entrants.saturating_sub(rules.challengers)) as u64
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        let challengers = state.rules.challengers;
        let entrants = state.entrants.len();
        Stage::only((0..challengers).flat_map(|a| (challengers..entrants).map(move |b| Pairing::between(1, a, b))))
    }
}
