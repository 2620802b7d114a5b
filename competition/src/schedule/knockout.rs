//! A bracket, seeded by starting rank.

use super::plan::{MatchStatus, Merit, RoundEntry, RoundHistory, Schedule, Stage};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

/// After this many extra pairs, a level match goes to the better starting rank.
pub(crate) const MAX_EXTRA_PAIRS: u64 = 10;

pub(super) struct Knockout;

impl Schedule for Knockout {
    fn set_count(&self, _rules: &Rules, entrants: usize, sets: u64) -> u64 {
        entrants.saturating_sub(1) as u64 * sets
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        let history = self.replay(state);
        let goes_on =
            |entry: &&RoundEntry| entry.is_open() || entry.winner().is_some_and(|bot| state.entrants[bot].is_active());
        let survivors = history
            .rounds
            .last()
            .map_or(0, |round| round.iter().filter(goes_on).count());
        history.stage(survivors.saturating_sub(1) as u64)
    }

    fn has_rounds(&self) -> bool {
        true
    }

    fn end(&self, state: &TournamentState, pairing: &Pairing) -> u64 {
        let pairs = state.rules.pairs.unwrap_or(1);
        let Some(counts) = state.counts(pairing) else {
            return pairs;
        };
        let end = pairs.max(counts.played_to);
        let [a, b] = counts.half_points(state.rules.scoring());
        end + u64::from(counts.settled == end && a == b && end < pairs + MAX_EXTRA_PAIRS)
    }

    fn history(&self, state: &TournamentState) -> Option<RoundHistory> {
        Some(self.replay(state))
    }
}

impl Knockout {
    /// Goes through the bracket up to the first round that has games to come.
    fn replay(&self, state: &TournamentState) -> RoundHistory {
        let entrants = state.entrants.len();
        let mut history = RoundHistory {
            rounds: Vec::new(),
            merits: vec![Merit::default(); entrants],
        };
        let seeded = seeded(state);
        let mut places = Vec::from_iter(seeding(seeded.len()).into_iter().map(|rank| seeded.get(rank).copied()));
        for round in 1.. {
            for &bot in places.iter().flatten() {
                history.merits[bot].reached = round;
            }
            if places.len() < 2
                || history
                    .rounds
                    .last()
                    .is_some_and(|last| last.iter().any(RoundEntry::is_open))
            {
                break;
            }
            let entries: Vec<_> = places
                .chunks(2)
                .map(|two| self.entry(state, round, [two[0], two[1]]))
                .collect();
            places = entries.iter().map(RoundEntry::winner).collect();
            history.rounds.push(entries);
        }
        history
    }

    fn entry(&self, state: &TournamentState, round: u32, places: [Option<usize>; 2]) -> RoundEntry {
        match places.map(|place| place.filter(|&bot| !state.entrants[bot].missed(round))) {
            [None, None] => RoundEntry::Vacant,
            [Some(bot), None] | [None, Some(bot)] => RoundEntry::Bye(bot),
            [Some(one), Some(other)] => {
                let pairing = Pairing::between(round, one, other);
                let end = self.end(state, &pairing);
                match RoundEntry::judge(state, pairing, end) {
                    RoundEntry::Match(pairing, MatchStatus::Points(None)) => {
                        RoundEntry::Match(pairing, MatchStatus::StartingRank(one.min(other)))
                    }
                    entry => entry,
                }
            }
        }
    }
}

/// The entrants that have a place in the bracket: all but those who were dropped before it was drawn.
pub(crate) fn seeded(state: &TournamentState) -> Vec<usize> {
    Vec::from_iter((0..state.entrants.len()).filter(|&entrant| !state.entrants[entrant].missed(1)))
}

/// Starting ranks from the top of a bracket to its bottom: best against worst, and the best two in opposite halves.
fn seeding(entrants: usize) -> Vec<usize> {
    let mut ranks = vec![0];
    while ranks.len() < entrants {
        let worst = 2 * ranks.len() - 1;
        ranks = ranks.into_iter().flat_map(|rank| [rank, worst - rank]).collect();
    }
    ranks
}
