//! Every entrant attempts every level, alone.

use super::{Schedule, Stage};
use crate::{
    Rules,
    ledger::{Fixture, Ledger},
};

pub(super) struct Contest;

impl Schedule for Contest {
    fn encounters(&self, _rules: &Rules, entrants: usize) -> u64 {
        entrants as u64
    }

    fn stage(&self, ledger: &Ledger) -> Stage {
        Stage::only((0..ledger.entrants.len()).map(|a| Fixture { round: 1, a, b: None, first: 0 }))
    }

    fn end(&self, ledger: &Ledger, _fixture: &Fixture) -> u64 {
        ledger.rules.levels.len() as u64
    }
}
