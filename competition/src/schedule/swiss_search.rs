//! The search for a Swiss round's matches. Stored tournaments repeat it, so what it finds must never change.

use super::plan::Scorecard;

/// How long the search for a pairing goes on before it allows one more rematch. A step is one match that is tried.
const MAX_STEPS: u32 = 100_000;

/// Pairs an even number of bots from the top down, with as few rematches as the search can find.
pub(super) fn pair_up(order: &[usize], cards: &[Scorecard]) -> Vec<(usize, usize)> {
    let mut search = Search::new(order, cards);
    // A bot that has met all the others must have a rematch, so fewer than these need not be tried.
    let may_have_met_all = |&place: &usize| cards[order[place]].paired_with.len() + 1 >= order.len();
    let has_met_all = |&place: &usize| {
        let opponents = search.have_met[place * search.words..][..search.words].iter();
        opponents.map(|word| word.count_ones() as usize).sum::<usize>() + 1 == order.len()
    };
    let mut rematches = (0..order.len())
        .filter(may_have_met_all)
        .filter(has_met_all)
        .count()
        .div_ceil(2);
    while !search.complete(0, rematches) {
        search.steps = 0;
        rematches += 1;
    }
    let bots = |&(one, other): &(usize, usize)| (order[one], order[other]);
    search.matches.iter().rev().map(bots).collect()
}

/// Bots are known by their places in the order, and a set of them has a bit for each.
struct Search {
    /// The length of a set.
    words: usize,
    /// For each place in turn, the set that it has met.
    have_met: Vec<u64>,
    unpaired: Vec<u64>,
    steps: u32,
    /// Once it has succeeded, from the bottom up.
    matches: Vec<(usize, usize)>,
}

impl Search {
    fn new(order: &[usize], cards: &[Scorecard]) -> Self {
        let words = order.len().div_ceil(64);
        let mut places = vec![None; cards.len()];
        let mut unpaired = vec![0; words];
        for (place, &bot) in order.iter().enumerate() {
            places[bot] = Some(place);
            unpaired[place / 64] |= 1 << (place % 64);
        }
        let mut have_met = vec![0; order.len() * words];
        for (has_met, &bot) in have_met.chunks_mut(words).zip(order) {
            for place in cards[bot]
                .paired_with
                .iter()
                .filter_map(|&other| places[other as usize])
            {
                has_met[place / 64] |= 1 << (place % 64);
            }
        }
        Self {
            words,
            have_met,
            unpaired,
            steps: 0,
            matches: Vec::new(),
        }
    }

    /// Pairs the top unpaired bot, which is in `first_word` or later, and then the rest, with at most `rematches`.
    fn complete(&mut self, first_word: usize, rematches: usize) -> bool {
        let Some(word) = (first_word..self.words).find(|&word| self.unpaired[word] != 0) else {
            return true;
        };
        let top = 64 * word + self.unpaired[word].trailing_zeros() as usize;
        self.toggle(top);
        let is_complete = (0..=rematches.min(1)).any(|cost| self.find_opponent(top, cost == 1, rematches - cost));
        self.toggle(top);
        is_complete
    }

    /// Tries each opponent that `top` has met, or each that it has not, with at most `rematches` among the rest.
    fn find_opponent(&mut self, top: usize, is_rematch: bool, rematches: usize) -> bool {
        for word in top / 64..self.words {
            let has_met = self.have_met[top * self.words + word];
            let mut opponents = self.unpaired[word] & if is_rematch { has_met } else { !has_met };
            while opponents != 0 {
                let other = 64 * word + opponents.trailing_zeros() as usize;
                opponents &= opponents - 1;
                self.steps += 1;
                if self.steps > MAX_STEPS {
                    return false;
                }
                self.toggle(other);
                let is_complete = self.complete(top / 64, rematches);
                self.toggle(other);
                if is_complete {
                    self.matches.push((top, other));
                    return true;
                }
            }
        }
        false
    }

    fn toggle(&mut self, place: usize) {
        self.unpaired[place / 64] ^= 1 << (place % 64);
    }
}

#[cfg(test)]
mod tests {
    use fairply_games::Rng;

    use super::*;

    /// The search as the first release has it.
    fn released(
        unpaired: &mut Vec<usize>,
        have_met: &[Vec<bool>],
        rematches: usize,
        steps: &mut u32,
    ) -> Option<Vec<(usize, usize)>> {
        if unpaired.is_empty() {
            return Some(Vec::new());
        }
        let top = unpaired.remove(0);
        for cost in 0..=rematches.min(1) {
            for place in 0..unpaired.len() {
                let other = unpaired[place];
                if usize::from(have_met[top][other]) != cost {
                    continue;
                }
                *steps += 1;
                if *steps > 100_000 {
                    break;
                }
                unpaired.remove(place);
                if let Some(rest) = released(unpaired, have_met, rematches - cost, steps) {
                    return Some([vec![(top, other)], rest].concat());
                }
                unpaired.insert(place, other);
            }
        }
        unpaired.insert(0, top);
        None
    }

    #[test]
    fn it_finds_the_matches_of_the_released_search_even_where_that_runs_out_of_steps() {
        let mut rng = Rng::new(1);
        let mut given_up = 0;
        for (bots, rounds) in [(2, 3), (7, 12), (20, 24), (41, 42), (70, 66), (300, 12)] {
            let mut cards = vec![Scorecard::default(); bots];
            let mut have_met = vec![vec![false; bots]; bots];
            for round in 0..rounds {
                let mut order = Vec::from_iter(0..bots);
                order.sort_by_key(|&bot| cards[bot].half_points);
                order.truncate(bots / 2 * 2);
                let attempt = |rematches| {
                    let mut steps = 0;
                    let matches = released(&mut order.clone(), &have_met, rematches, &mut steps);
                    given_up += u32::from(steps > 100_000);
                    matches
                };
                let expected = (0..).find_map(attempt).unwrap();
                assert_eq!(pair_up(&order, &cards), expected, "{bots} bots, round {round}");
                for (one, other) in expected
                    .into_iter()
                    .flat_map(|(one, other)| [(one, other), (other, one)])
                {
                    cards[one].paired_with.push(other as u32);
                    cards[one].half_points += rng.below(5) as u64;
                    have_met[one][other] = true;
                }
            }
        }
        assert!(given_up >= 10, "{given_up}");
    }
}
