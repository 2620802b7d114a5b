//! Everyone meets everyone.

use super::{Schedule, Stage};
use crate::{
    Rules,
    ledger::{Fixture, Ledger},
};

pub(super) struct RoundRobin;

impl Schedule for RoundRobin {
    fn encounters(&self, _rules: &Rules, entrants: usize) -> u64 {
        (entrants * entrants.saturating_sub(1) / 2) as u64
    }

    fn stage(&self, ledger: &Ledger) -> Stage {
        let entrants = ledger.entrants.len();
        Stage::only((0..entrants).flat_map(|a| (a + 1..entrants).map(move |b| Fixture::between(1, a, b))))
    }
}
