//! Everyone meets everyone.

use super::{
    plan::{Schedule, Stage},
    tables,
};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

pub(super) struct RoundRobin;

impl Schedule for RoundRobin {
    fn set_count(&self, rules: &Rules, entrants: usize, sets: u64) -> u64 {
        match rules.seats {
            2 => (entrants * entrants.saturating_sub(1) / 2) as u64 * sets,
            seats if entrants <= seats => sets,
            seats => entrants as u64 * turns(entrants, seats, sets),
        }
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        let entrants = state.entrants.len();
        match state.rules.seats {
            2 => Stage::only((0..entrants).flat_map(|a| (a + 1..entrants).map(move |b| Pairing::between(1, a, b)))),
            seats if entrants <= seats => Stage::only([Pairing::of(1, (0..entrants).collect())].into_iter()),
            seats => {
                let turns = turns(entrants, seats, state.rules.pairs.unwrap_or(1));
                Stage::only(
                    tables::deal(entrants, seats, turns, 1)
                        .into_iter()
                        .map(|(sides, sets)| Pairing {
                            sets: Some(sets),
                            ..Pairing::of(1, sides)
                        }),
                )
            }
        }
    }
}

/// In one turn of a pattern, a bot sits at `seats` tables and meets the rest of each.
fn turns(entrants: usize, seats: usize, sets: u64) -> u64 {
    tables::turns_for(sets * (entrants - 1) as u64, seats * (seats - 1))
}
