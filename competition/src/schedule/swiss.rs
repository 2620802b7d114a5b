//! Rounds paired by score.

use std::cmp::Reverse;

use super::plan::{MatchStatus, Merit, RoundEntry, RoundHistory, Schedule, Stage};
use crate::{pairing::Pairing, rules::Rules, state::TournamentState};

/// How long the search for a pairing goes on before it allows one more rematch.
const MAX_STEPS: u32 = 100_000;

pub(super) struct Swiss;

impl Schedule for Swiss {
    fn set_count(&self, rules: &Rules, entrants: usize, sets: u64) -> u64 {
        u64::from(rules.rounds) * (entrants / 2) as u64 * sets
    }

    fn stage(&self, state: &TournamentState) -> Stage {
        let history = self.replay(state);
        let rounds_left = u64::from(state.rules.rounds) - history.rounds.len() as u64;
        history.stage(rounds_left * (state.entrants.iter().filter(|bot| bot.is_active()).count() / 2) as u64)
    }

    fn history(&self, state: &TournamentState) -> Option<RoundHistory> {
        Some(self.replay(state))
    }
}

/// One entrant's tournament so far.
#[derive(Debug, Clone, Default)]
struct Scorecard {
    half_points: u64,
    byes: u64,
    /// Everyone it was paired with, once for each time.
    paired_with: Vec<usize>,
    /// The same, without those that withdrew from the match.
    opponents: Vec<usize>,
}

impl Swiss {
    /// The rounds up to the first one that has games to come. Only a round whose matches have not all begun is searched
    /// for, since the others are stored with their games.
    fn replay(&self, state: &TournamentState) -> RoundHistory {
        let pairs = state.rules.pairs.unwrap_or(1);
        let mut cards = vec![Scorecard::default(); state.entrants.len()];
        let mut rounds: Vec<Vec<RoundEntry>> = Vec::new();
        let mut begun = vec![Vec::new(); state.rules.rounds as usize];
        for stats in state.all_stats() {
            begun[stats.round as usize - 1].push((stats.sides[0], stats.sides[1]));
        }
        for (round, begun) in (1..).zip(begun) {
            let mut order: Vec<_> = (0..cards.len())
                .filter(|&bot| !state.entrants[bot].missed(round))
                .collect();
            if order.len() < 2 || rounds.last().is_some_and(|last| last.iter().any(RoundEntry::is_open)) {
                break;
            }
            order.sort_by_key(|&bot| Reverse(cards[bot].half_points));
            let bye = take_bye(&mut order, &cards);
            let matches = in_order(&order, begun, cards.len()).unwrap_or_else(|| pair_up(&order, &cards));
            let matches = matches.into_iter().map(|(one, other)| {
                let times_met = cards[one].paired_with.iter().filter(|&&bot| bot == other).count() as u64;
                let pairing = Pairing {
                    first: times_met * pairs,
                    ..Pairing::between(round, one, other)
                };
                let end = self.end(state, &pairing);
                RoundEntry::judge(state, pairing, end)
            });
            let entries: Vec<_> = matches.chain(bye.map(RoundEntry::Bye)).collect();
            for entry in entries.iter() {
                score(entry, state, 4 * pairs, &mut cards);
            }
            rounds.push(entries);
        }
        let merit = |card: &Scorecard| Merit {
            half_points: card.half_points,
            buchholz: card.byes * card.half_points
                + card.opponents.iter().map(|&bot| cards[bot].half_points).sum::<u64>(),
            ..Merit::default()
        };
        RoundHistory {
            rounds,
            merits: cards.iter().map(merit).collect(),
        }
    }
}

/// Adds a line of a round to its entrants' scorecards. A bye is worth `full` half-points.
fn score(entry: &RoundEntry, state: &TournamentState, full: u64, cards: &mut [Scorecard]) {
    let bye = match *entry {
        RoundEntry::Bye(bot) | RoundEntry::Match(_, MatchStatus::Walkover(Some(bot))) => Some(bot),
        _ => None,
    };
    if let Some(bot) = bye {
        cards[bot].half_points += full;
        cards[bot].byes += 1;
    }
    if let RoundEntry::Match(pairing, _) = entry
        && let [a, b] = pairing.sides[..]
    {
        let [of_a, of_b] = state
            .counts(pairing)
            .map_or([0; 2], |counts| counts.half_points(state.rules.scoring()));
        for (bot, opponent, half_points) in [(a, b, of_a), (b, a, of_b)] {
            cards[bot].paired_with.push(opponent);
            if bye != Some(bot) {
                cards[bot].half_points += half_points;
                cards[bot].opponents.push(opponent);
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
fn in_order(order: &[usize], begun: Vec<(usize, usize)>, entrants: usize) -> Option<Vec<(usize, usize)>> {
    let mut opponents = vec![None; entrants];
    for &(one, other) in &begun {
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

/// Pairs an even number of bots from the top down, with as few rematches as the search can find.
fn pair_up(order: &[usize], cards: &[Scorecard]) -> Vec<(usize, usize)> {
    let mut have_met = vec![vec![false; cards.len()]; cards.len()];
    for (has_met, card) in have_met.iter_mut().zip(cards) {
        card.paired_with.iter().for_each(|&other| has_met[other] = true);
    }
    // A bot that has met all the others must have a rematch, so fewer than these need not be tried.
    let met_all = |&&bot: &&usize| order.iter().all(|&other| other == bot || have_met[bot][other]);
    let fewest = order.iter().filter(met_all).count().div_ceil(2);
    let attempt = |rematches| {
        let mut search = Search {
            have_met: &have_met,
            unpaired: order.to_vec(),
            pairs: Vec::new(),
            steps: 0,
        };
        search.complete(rematches).then_some(search.pairs)
    };
    (fewest..)
        .find_map(attempt)
        .expect("with enough rematches allowed, the first try succeeds")
}

struct Search<'a> {
    have_met: &'a [Vec<bool>],
    unpaired: Vec<usize>,
    pairs: Vec<(usize, usize)>,
    steps: u32,
}

impl Search<'_> {
    /// Pairs the top unpaired bot and then the rest, with at most `rematches` rematches.
    fn complete(&mut self, rematches: usize) -> bool {
        if self.unpaired.is_empty() {
            return true;
        }
        let top = self.unpaired.remove(0);
        for cost in 0..=rematches.min(1) {
            for place in 0..self.unpaired.len() {
                let other = self.unpaired[place];
                if usize::from(self.have_met[top][other]) != cost {
                    continue;
                }
                self.steps += 1;
                if self.steps > MAX_STEPS {
                    break;
                }
                self.unpaired.remove(place);
                self.pairs.push((top, other));
                if self.complete(rematches - cost) {
                    return true;
                }
                self.pairs.pop();
                self.unpaired.insert(place, other);
            }
        }
        self.unpaired.insert(0, top);
        false
    }
}
