//! Rounds paired by score.

use std::cmp::Reverse;

use super::{
    plan::{MatchStatus, Merit, RoundEntry, RoundHistory, Schedule, Scorecard, Stage},
    swiss_search::pair_up,
};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

pub(super) struct Swiss;

impl Schedule for Swiss {
    fn set_count(&self, rules: &Rules, entrants: usize, sets: u64) -> u64 {
        u64::from(rules.rounds) * (entrants / 2) as u64 * sets
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        self.replay(state, |_| {})
    }

    fn advance(&self, state: &TournamentState, mut stage: Stage) -> Stage {
        let entries = self.judge(state, &stage.pairings);
        if has_next_round(state, &stage, &entries) {
            score(state, &entries, &mut stage.scorecards);
            pair_next_round(state, &mut stage, &[]);
        }
        stage.later = later_pairings(state, stage.round);
        stage
    }

    fn has_rounds(&self) -> bool {
        true
    }

    fn history(&self, state: &TournamentState) -> Option<RoundHistory> {
        let mut rounds = Vec::new();
        let stage = self.replay(state, |entries| rounds.push(entries));
        let entries = self.judge(state, &stage.pairings);
        let mut cards = stage.scorecards;
        score(state, &entries, &mut cards);
        let merit = |card: &Scorecard| Merit {
            half_points: card.half_points,
            buchholz: card.byes * card.half_points
                + card
                    .opponents
                    .iter()
                    .map(|&bot| cards[bot as usize].half_points)
                    .sum::<u64>(),
            ..Merit::default()
        };
        Some(RoundHistory {
            rounds,
            merits: cards.iter().map(merit).collect(),
        })
    }
}

impl Swiss {
    /// Goes through the rounds up to the first one that has games to come, and shows each to `visit`. Only a round whose
    /// matches have not all begun is searched for, since the others are stored with their games.
    fn replay(&self, state: &TournamentState, mut visit: impl FnMut(Vec<RoundEntry>)) -> Stage {
        let mut begun = vec![Vec::new(); state.rules.rounds as usize];
        for stats in state.all_stats() {
            begun[stats.round as usize - 1].push((stats.sides[0], stats.sides[1]));
        }
        let mut stage = Stage {
            scorecards: vec![Scorecard::default(); state.entrants.len()],
            ..Stage::default()
        };
        let mut entries = Vec::new();
        while has_next_round(state, &stage, &entries) {
            score(state, &entries, &mut stage.scorecards);
            let begun = &begun[stage.round as usize];
            let bye = pair_next_round(state, &mut stage, begun);
            entries = self.judge(state, &stage.pairings);
            visit(entries.iter().cloned().chain(bye.map(RoundEntry::Bye)).collect());
        }
        stage.later = later_pairings(state, stage.round);
        stage
    }

    fn judge(&self, state: &TournamentState, pairings: &[Pairing]) -> Vec<RoundEntry> {
        let judge = |pairing: &Pairing| RoundEntry::judge(state, pairing.clone(), self.end(state, pairing));
        pairings.iter().map(judge).collect()
    }
}

/// The entrants that take part in `round`.
fn field(state: &TournamentState, round: u32) -> impl Iterator<Item = usize> {
    (0..state.entrants.len()).filter(move |&bot| !state.entrants[bot].missed(round))
}

/// Whether the round of `stage`, whose matches are `entries`, is over and another follows.
fn has_next_round(state: &TournamentState, stage: &Stage, entries: &[RoundEntry]) -> bool {
    stage.round < state.rules.rounds
        && !entries.iter().any(RoundEntry::is_open)
        && field(state, stage.round + 1).nth(1).is_some()
}

fn later_pairings(state: &TournamentState, round: u32) -> u64 {
    let active = state.entrants.iter().filter(|bot| bot.is_active()).count();
    u64::from(state.rules.rounds - round) * (active / 2) as u64
}

/// Moves `stage` on by a round, of which these matches have `begun`. Gives the bot that has the bye.
fn pair_next_round(state: &TournamentState, stage: &mut Stage, begun: &[(usize, usize)]) -> Option<usize> {
    stage.round += 1;
    let cards = &mut stage.scorecards;
    let mut order = Vec::from_iter(field(state, stage.round));
    order.sort_by_key(|&bot| Reverse(cards[bot].half_points));
    let bye = take_bye(&mut order, cards);
    let matches = in_order(&order, begun, cards.len()).unwrap_or_else(|| pair_up(&order, cards));
    let pairing = |(one, other): (usize, usize)| {
        let times_met = cards[one]
            .paired_with
            .iter()
            .filter(|&&bot| bot == other as u32)
            .count();
        Pairing {
            first: times_met as u64 * state.rules.pairs.unwrap_or(1),
            ..Pairing::between(stage.round, one, other)
        }
    };
    stage.pairings = matches.into_iter().map(pairing).collect();
    bye.inspect(|&bot| score_bye(state, &mut cards[bot]))
}

/// A bye is worth all the points of a match.
fn score_bye(state: &TournamentState, card: &mut Scorecard) {
    card.half_points += 4 * state.rules.pairs.unwrap_or(1);
    card.byes += 1;
}

/// Adds the matches of a round to their entrants' scorecards.
fn score(state: &TournamentState, entries: &[RoundEntry], cards: &mut [Scorecard]) {
    for entry in entries {
        if let RoundEntry::Match(pairing, status) = entry
            && let [a, b] = pairing.sides[..]
        {
            let [of_a, of_b] = state
                .counts(pairing)
                .map_or([0; 2], |counts| counts.half_points(state.rules.scoring()));
            for (bot, opponent, half_points) in [(a, b as u32, of_a), (b, a as u32, of_b)] {
                let card = &mut cards[bot];
                card.paired_with.push(opponent);
                if *status == MatchStatus::Walkover(Some(bot)) {
                    score_bye(state, card);
                } else {
                    card.half_points += half_points;
                    card.opponents.push(opponent);
                }
            }
        }
    }
}

/// From an odd number of bots, takes the lowest among those with the fewest byes.
fn take_bye(order: &mut Vec<usize>, cards: &[Scorecard]) -> Option<usize> {
    let place = (0..order.len()).rev().min_by_key(|&place| cards[order[place]].byes)?;
    (order.len() % 2 == 1).then(|| order.remove(place))
}

/// The `begun` matches of a round from the top down, if they leave no doubt about how `order` was paired.
fn in_order(order: &[usize], begun: &[(usize, usize)], entrants: usize) -> Option<Vec<(usize, usize)>> {
    let mut opponents = vec![None; entrants];
    for &(one, other) in begun {
        (opponents[one], opponents[other]) = (Some(other), Some(one));
    }
    // A match that was conceded before it began has no games. If there is just one, it is of the two who are left.
    match Vec::from_iter(order.iter().copied().filter(|&bot| opponents[bot].is_none()))[..] {
        [] => {}
        [one, other] => (opponents[one], opponents[other]) = (Some(other), Some(one)),
        _ => return None,
    }
    let with_opponent = |&bot: &usize| {
        let opponent = opponents[bot]?;
        opponents[opponent] = None;
        Some((bot, opponent))
    };
    Some(order.iter().filter_map(with_opponent).collect())
}
