//! What a ladder owes the last versions after its deadline.

use crate::{pairing::Pairing, state::TournamentState};

/// The share of a finalist's sets that it plays against each house bot: one in this many.
const SHARE_OF_A_HOUSE_BOT: u64 = 4;

/// Who must have had how many sets before a ladder closes.
#[derive(Debug, Clone)]
pub struct FinalSets {
    /// The last versions that were handed in. All are there, and active.
    pub finalists: Vec<usize>,
    /// The house bots that are there, and active.
    pub house: Vec<usize>,
    /// The sets that each finalist is to have had.
    pub sets: u64,
}

impl FinalSets {
    /// The house bots that `finalist` has yet to meet often enough. With more than two seats none is singled out.
    pub(super) fn owed_house_bots(&self, state: &TournamentState, finalist: usize) -> impl Iterator<Item = usize> {
        let sets = self.sets.div_ceil(SHARE_OF_A_HOUSE_BOT);
        let is_owed = move |&house: &usize| state.unstarted(&Pairing::between(1, finalist, house), sets) > 0;
        self.house
            .iter()
            .copied()
            .filter(|_| state.rules.seats == 2)
            .filter(is_owed)
    }
}
