//! The gaps between a gauntlet's challengers, from the openings that they played against the same opponents.
//!
//! An opening that is hard against some opponent is hard for every challenger, so it drops out of their difference.

use std::collections::BTreeMap;

use super::tournament::ChallengerGap;
use crate::{
    format::Format,
    pairing::PairingId,
    rules::Rules,
    state::TournamentState,
    stats::{
        fit::Fit,
        moments::Moments,
        pentanomial::Comparison,
        scale::{ELO, Interval, sigmoid},
        scoring::bounded,
    },
};

/// Up to this many challengers, every two are compared. Beyond it, each is compared with the best.
const MAX_ALL_COMPARED: usize = 10;
/// With fewer shared openings than this, their scatter is too uncertain to improve on the ratings.
const MIN_OPENINGS: u64 = 5;

/// How the first side of a pairing did in one counted pair.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PairScore {
    /// The pairing.
    pub pairing: PairingId,
    /// The number of the pair, and so of its opening.
    pub number: u64,
    /// The mean of its two outcomes: from -½ to ½, or the difference of the scores where those count.
    pub advantage: f64,
}

impl Rules {
    /// Whether its report needs each [`PairScore`]. With more seats, tables do not share their openings.
    pub fn compares_challengers(&self) -> bool {
        self.format == Format::Gauntlet && self.challengers > 1 && self.seats == 2
    }
}

/// One challenger's advantages, by opening and opponent.
type Advantages = BTreeMap<(u64, usize), f64>;

/// The gaps between the `ranked` challengers, which are given with the best first.
pub(super) fn gaps(state: &TournamentState, fit: &Fit, scores: &[PairScore], ranked: &[usize]) -> Vec<ChallengerGap> {
    let mut advantages = vec![Advantages::new(); state.rules.challengers];
    for score in scores {
        let sides = &state.stats(score.pairing).sides;
        advantages[sides[0]].insert((score.number, sides[1]), bounded(score.advantage));
    }
    let compared = if ranked.len() > MAX_ALL_COMPARED {
        1
    } else {
        ranked.len()
    };
    let firsts = ranked.iter().enumerate().take(compared);
    let twos = firsts.flat_map(|(place, &a)| ranked[place + 1..].iter().map(move |&b| [a, b]));
    twos.filter_map(|two| gap(state, fit, two, &advantages)).collect()
}

fn gap(state: &TournamentState, fit: &Fit, [a, b]: [usize; 2], advantages: &[Advantages]) -> Option<ChallengerGap> {
    // The pairs on one opening are not independent, as a challenger may start them all alike.
    let mut by_opening = BTreeMap::<u64, Moments>::new();
    let mut opponents = BTreeMap::<usize, u64>::new();
    for (&(opening, opponent), own) in &advantages[a] {
        if let Some(other) = advantages[b].get(&(opening, opponent)) {
            by_opening.entry(opening).or_default().add(own - other);
            *opponents.entry(opponent).or_default() += 1;
        }
    }
    let leads: Moments = by_opening.values().map(|leads| leads.mean()).collect();
    let lead = leads.interval().filter(|_| leads.count >= MIN_OPENINGS)?;
    let scoring = state.rules.scoring();
    let gap = if scoring.is_by_score() {
        lead
    } else {
        let middle = fit.strength(a).midpoint(fit.strength(b));
        let [value, low, high] = [lead.value, lead.low, lead.high].map(|lead| elo_for(lead, middle, &opponents, fit));
        Interval { value, low, high }
    };
    let ([elo, elo_low, elo_high], [rating, rating_low, rating_high]) = scoring.fields(Some(gap));
    let [a, b] = [a, b].map(|entrant| state.entrants[entrant].player.to_string());
    Some(ChallengerGap {
        a,
        b,
        pairs: opponents.values().sum(),
        elo,
        elo_low,
        elo_high,
        rating,
        rating_low,
        rating_high,
    })
}

/// The gap between two strengths round `middle` at which one takes `lead` more of the points from `opponents`, each of
/// which is given with its number of pairs.
fn elo_for(lead: f64, middle: f64, opponents: &BTreeMap<usize, u64>, fit: &Fit) -> f64 {
    let seat = fit.seat_advantage().map_or(0.0, |advantage| advantage.value / ELO);
    let pairs = opponents.values().sum::<u64>() as f64;
    let share = |strength: f64| {
        let points = opponents.iter().map(|(&opponent, &pairs)| {
            let gap = strength - fit.strength(opponent);
            pairs as f64 * sigmoid(gap + seat).midpoint(sigmoid(gap - seat))
        });
        points.sum::<f64>() / pairs
    };
    let (mut low, mut high) = (-Comparison::ELO_BOUND, Comparison::ELO_BOUND);
    while high - low > 1e-3 {
        let elo = low.midpoint(high);
        let half = elo / ELO / 2.0;
        if share(middle + half) - share(middle - half) < lead {
            low = elo;
        } else {
            high = elo;
        }
    }
    low.midpoint(high)
}
