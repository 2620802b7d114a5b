//! Rounds paired by score.

use std::cmp::Reverse;

use super::{Ending, History, Meeting, Merit, Schedule, Stage};
use crate::{
    Rules,
    ledger::{Fixture, Ledger},
};

/// How long the search for a pairing goes on before it allows one more rematch.
const MOST_STEPS: u32 = 100_000;

pub(super) struct Swiss;

impl Schedule for Swiss {
    fn encounters(&self, rules: &Rules, entrants: usize) -> u64 {
        u64::from(rules.rounds) * (entrants / 2) as u64
    }

    fn stage(&self, ledger: &Ledger) -> Stage {
        let history = self.replay(ledger);
        let rounds_left = u64::from(ledger.rules.rounds) - history.rounds.len() as u64;
        history.stage(rounds_left * (ledger.entrants.iter().filter(|bot| bot.is_active()).count() / 2) as u64)
    }

    fn history(&self, ledger: &Ledger) -> Option<History> {
        Some(self.replay(ledger))
    }
}

/// One entrant's tournament so far.
#[derive(Debug, Clone, Default)]
struct Card {
    half_points: u64,
    byes: u64,
    /// Everyone it was paired with, once for each time.
    paired_with: Vec<usize>,
    /// The same, without those that withdrew from the match.
    opponents: Vec<usize>,
}

impl Swiss {
    /// Pairs the rounds again, up to the first one that has games to come.
    fn replay(&self, ledger: &Ledger) -> History {
        let pairs = ledger.rules.pairs.unwrap_or(1);
        let mut cards = vec![Card::default(); ledger.entrants.len()];
        let mut rounds: Vec<Vec<Meeting>> = Vec::new();
        for round in 1..=ledger.rules.rounds {
            let mut order: Vec<_> = (0..cards.len()).filter(|&bot| !ledger.entrants[bot].missed(round)).collect();
            if order.len() < 2 || rounds.last().is_some_and(|last| last.iter().any(Meeting::is_open)) {
                break;
            }
            order.sort_by_key(|&bot| Reverse(cards[bot].half_points));
            let bye = take_bye(&mut order, &cards);
            let matches = pair_up(&order, &cards).into_iter().map(|(one, other)| {
                let times_met = cards[one].paired_with.iter().filter(|&&bot| bot == other).count() as u64;
                let fixture = Fixture { first: times_met * pairs, ..Fixture::between(round, one, other) };
                Meeting::judge(ledger, fixture, self.end(ledger, &fixture))
            });
            let meetings: Vec<_> = matches.chain(bye.map(Meeting::Bye)).collect();
            meetings.iter().for_each(|meeting| score(meeting, ledger, 4 * pairs, &mut cards));
            rounds.push(meetings);
        }
        let merit = |card: &Card| Merit {
            half_points: card.half_points,
            buchholz: card.byes * card.half_points
                + card.opponents.iter().map(|&bot| cards[bot].half_points).sum::<u64>(),
            ..Merit::default()
        };
        History { rounds, merits: cards.iter().map(merit).collect() }
    }
}

/// Enters a meeting on its entrants' cards. A bye is worth `full` half-points.
fn score(meeting: &Meeting, ledger: &Ledger, full: u64, cards: &mut [Card]) {
    let bye = match *meeting {
        Meeting::Bye(bot) | Meeting::Match(_, Ending::Walkover(Some(bot))) => Some(bot),
        _ => None,
    };
    if let Some(bot) = bye {
        cards[bot].half_points += full;
        cards[bot].byes += 1;
    }
    if let Meeting::Match(fixture @ Fixture { a, b: Some(b), .. }, _) = *meeting {
        let [of_a, of_b] = ledger.progress(&fixture).map_or([0; 2], |progress| progress.half_points());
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
fn take_bye(order: &mut Vec<usize>, cards: &[Card]) -> Option<usize> {
    let place = (0..order.len()).rev().min_by_key(|&place| cards[order[place]].byes)?;
    (order.len() % 2 == 1).then(|| order.remove(place))
}

/// Pairs an even number of bots from the top down, with as few rematches as the search can find.
fn pair_up(order: &[usize], cards: &[Card]) -> Vec<(usize, usize)> {
    // A bot that has met all the others must have a rematch, so fewer than these need not be tried.
    let met_all = |&&bot: &&usize| order.iter().all(|other| *other == bot || cards[bot].paired_with.contains(other));
    let fewest = order.iter().filter(met_all).count().div_ceil(2);
    let attempt = |rematches| {
        let mut search = Search { cards, unpaired: order.to_vec(), pairs: Vec::new(), steps: 0 };
        search.complete(rematches).then_some(search.pairs)
    };
    (fewest..).find_map(attempt).expect("with enough rematches allowed, the first try succeeds")
}

struct Search<'a> {
    cards: &'a [Card],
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
                if usize::from(self.cards[top].paired_with.contains(&other)) != cost {
                    continue;
                }
                self.steps += 1;
                if self.steps > MOST_STEPS {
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
