//! The first few entrants, the challengers, meet each of the others.

use super::{Schedule, Stage};
use crate::{
    Rules,
    ledger::{Fixture, Ledger},
};

pub(super) struct Gauntlet;

impl Schedule for Gauntlet {
    fn encounters(&self, rules: &Rules, entrants: usize) -> u64 {
        (rules.challengers * entrants.saturating_sub(rules.challengers)) as u64
    }

    fn stage(&self, ledger: &Ledger) -> Stage {
        let (challengers, entrants) = (ledger.rules.challengers, ledger.entrants.len());
        Stage::only((0..challengers).flat_map(|a| (challengers..entrants).map(move |b| Fixture::between(1, a, b))))
    }
}
