//! Choosing the sets that a ladder still plays after its deadline, so that every last version can be graded.

use std::time::Instant;

use foldhash::HashSet;

use super::{Ladder, final_sets::FinalSets};
use crate::{entrant::Presence, pairing::Pairing, state::TournamentState};

impl Ladder {
    fn sets_of(&self, entrant: usize) -> u64 {
        self.entries.get(entrant).map_or(0, |entry| entry.sets)
    }

    /// Who should meet now: the finalist with the fewest sets, and a house bot that it owes one, or else anyone.
    pub fn choose_final(
        &mut self,
        state: &TournamentState,
        now: Instant,
        presence: &[Presence],
        finals: &FinalSets,
    ) -> Option<Pairing> {
        self.update_connected(state, now, presence);
        let is_free = |entrant: &usize| presence[*entrant] == Presence::Free;
        let mut finalists = Vec::from_iter(finals.finalists.iter().copied().filter(is_free));
        finalists.sort_by_key(|&finalist| self.sets_of(finalist));
        let against_house = finalists.iter().find_map(|&finalist| {
            let house = finals.owed_house_bots(state, finalist).find(is_free)?;
            Some(Pairing::between(1, finalist, house))
        });
        against_house.or_else(|| {
            let &neediest = finalists.first().filter(|&&it| self.sets_of(it) < finals.sets)?;
            Some(Pairing::of(1, self.table_for(state, now, presence, neediest)?))
        })
    }

    /// Whether a finalist lacks a set, and enough bots are there to play it.
    pub fn owes_final_sets(&self, state: &TournamentState, presence: &[Presence], finals: &FinalSets) -> bool {
        let entrants = state.entrants.iter().zip(presence);
        let there = entrants.filter(|&(entrant, &presence)| entrant.is_active() && presence != Presence::Absent);
        let names = HashSet::from_iter(there.map(|(entrant, _)| entrant.player.name().to_ascii_lowercase()));
        let lacks_sets = |&finalist: &usize| {
            self.sets_of(finalist) < finals.sets || finals.owed_house_bots(state, finalist).next().is_some()
        };
        names.len() >= state.rules.seats && finals.finalists.iter().any(lacks_sets)
    }
}
