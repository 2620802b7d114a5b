//! How every two entrants have done against each other.

use std::collections::HashMap;

use super::tournament::HeadToHead;
use crate::{
    pairing::PairingStats,
    state::TournamentState,
    stats::{
        fit::Fit,
        pentanomial::{Comparison, Pentanomial},
        scale::Interval,
        scoring::every_two,
        table::PairTable,
    },
};

/// All the pairings that two entrants have shared, added up, from the side of the better starting rank.
#[derive(Debug, Clone, Copy)]
struct Meetings {
    a: usize,
    b: usize,
    table: PairTable,
    results: [u64; 3],
    sets: u64,
    repeats: u64,
    identical: u64,
}

/// The record of every two listed entrants that have met, in the order of their starting ranks.
pub(super) fn records(state: &TournamentState, fit: &Fit, is_listed: impl Fn(usize) -> bool) -> Vec<HeadToHead> {
    let mut all = Vec::new();
    let has_listed_games =
        |stats: &&PairingStats| stats.counts.games() > 0 && stats.sides.iter().any(|&it| is_listed(it));
    for PairingStats { sides, counts, .. } in state.all_stats().filter(has_listed_games) {
        let totals = counts.totals();
        let twos = every_two(sides.len()).zip(&totals.meetings);
        let meetings = twos.map(|((a, b), &results)| Meetings {
            a: sides[a],
            b: sides[b],
            table: counts.table,
            results,
            sets: counts.counted_sets(),
            repeats: counts.repeats,
            identical: counts.identical,
        });
        all.extend(meetings.filter(|it| is_listed(it.a) && is_listed(it.b)));
    }
    all.sort_unstable_by_key(|it| (it.a, it.b));
    all.dedup_by(|more, it| {
        let same = (more.a, more.b) == (it.a, it.b);
        if same {
            it.table += more.table;
            it.sets += more.sets;
            it.repeats += more.repeats;
            it.identical += more.identical;
            for (total, games) in it.results.iter_mut().zip(more.results) {
                *total += games;
            }
        }
        same
    });
    let gaps = (!fit.scoring().has_pentanomial()).then(|| fit.gaps(&is_listed));
    let record = |it: &Meetings| it.record(state, gaps.as_ref().and_then(|gaps| gaps(it.a, it.b)));
    all.iter().map(record).collect()
}

pub(super) fn shares_against(
    state: &TournamentState,
    is_wanted: impl Fn(usize) -> bool,
) -> HashMap<(usize, usize), f64> {
    let mut points_and_games = HashMap::<_, (f64, u64)>::new();
    for PairingStats { sides, counts, .. } in state.all_stats().filter(|stats| stats.counts.games() > 0) {
        for ((a, b), &[losses, draws, wins]) in every_two(sides.len()).zip(&counts.totals().meetings) {
            for (entrant, opponent, won) in [(sides[a], sides[b], wins), (sides[b], sides[a], losses)] {
                if is_wanted(opponent) {
                    let (points, games) = points_and_games.entry((entrant, opponent)).or_default();
                    *points += won as f64 + draws as f64 / 2.0;
                    *games += losses + draws + wins;
                }
            }
        }
    }
    let share = |(both, (points, games))| (both, points / games as f64);
    points_and_games.into_iter().map(share).collect()
}

fn elo_gap(comparison: Comparison) -> Interval {
    Interval {
        value: comparison.elo,
        low: comparison.elo_low,
        high: comparison.elo_high,
    }
}

impl Meetings {
    /// Where one bot was always placed above the other, the prior sets the `fitted` gap, and its interval can reach
    /// past 0 however many sets were won. As many pairs that were all won then give the better bound.
    fn bound_of_sweep(&self, fitted: Interval) -> Option<Interval> {
        let sweep = match self.results {
            [0, 0, _] => Pentanomial([0, 0, 0, 0, self.sets]),
            [_, 0, 0] => Pentanomial([self.sets, 0, 0, 0, 0]),
            _ => return None,
        };
        let is_clear = |gap: &Interval| gap.low > 0.0 || gap.high < 0.0;
        sweep
            .compare()
            .map(elo_gap)
            .filter(|bound| is_clear(bound) && !is_clear(&fitted))
    }

    /// `fitted_gap` stands in where sets have no pentanomial.
    fn record(&self, state: &TournamentState, fitted_gap: Option<Interval>) -> HeadToHead {
        let [losses, draws, wins] = self.results;
        let [a, b] = [self.a, self.b].map(|entrant| state.entrants[entrant].player.to_string());
        let pentanomial = self.table.pentanomial();
        let comparison = pentanomial.compare();
        let scoring = state.rules.scoring();
        let fitted_gap = fitted_gap.map(|gap| {
            self.bound_of_sweep(gap)
                .filter(|_| !scoring.is_by_score())
                .unwrap_or(gap)
        });
        let ([elo, elo_low, elo_high], [rating, rating_low, rating_high]) =
            scoring.fields(comparison.map(elo_gap).or(fitted_gap));
        HeadToHead {
            a,
            b,
            wins,
            draws,
            losses,
            pairs: self.sets,
            pentanomial,
            repeats: self.repeats,
            same_seat_pairs: self.table.same_seat_pairs(),
            identical_pairs: self.identical,
            score: comparison.map(|it| it.score),
            score_low: comparison.map(|it| it.score_low),
            score_high: comparison.map(|it| it.score_high),
            elo,
            elo_low,
            elo_high,
            rating,
            rating_low,
            rating_high,
            nelo: comparison.map(|it| it.nelo),
            los: comparison.map(|it| it.los),
        }
    }
}
