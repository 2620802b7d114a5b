//! The first few entrants, the challengers, meet each of the others. Every table has one challenger.

use super::{
    plan::{Schedule, Stage},
    tables,
};
use crate::{
    pairing::{Pairing, Sides},
    rules::Rules,
    state::TournamentState,
};

pub(super) struct Gauntlet;

impl Schedule for Gauntlet {
    fn set_count(&self, rules: &Rules, entrants: usize, sets: u64) -> u64 {
        let opponents = entrants.saturating_sub(rules.challengers);
        let of_one = match rules.seats - 1 {
            other_seats if opponents <= other_seats => sets,
            other_seats => opponents as u64 * tables::turns_for(sets, other_seats),
        };
        rules.challengers as u64 * of_one
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        let challengers = state.rules.challengers;
        let opponents = state.entrants.len() - challengers;
        let tables: Vec<(Sides, Option<u64>)> = match state.rules.seats - 1 {
            1 => (0..opponents)
                .map(|opponent| (smallvec::smallvec![opponent], None))
                .collect(),
            other_seats if opponents <= other_seats => vec![((0..opponents).collect(), None)],
            other_seats => {
                let turns = tables::turns_for(state.rules.pairs.unwrap_or(1), other_seats);
                let dealt = tables::deal(opponents, other_seats, turns, challengers).into_iter();
                dealt.map(|(sides, sets)| (sides, Some(sets))).collect()
            }
        };
        Stage::only((0..challengers).flat_map(|challenger| {
            tables.iter().map(move |(others, sets)| {
                let others = others.iter().map(|opponent| challengers + opponent);
                Pairing {
                    sets: *sets,
                    ..Pairing::of(1, [challenger].into_iter().chain(others).collect())
                }
            })
        }))
    }
}
