//! The rule by which a ladder picks its next set: first two bots, and then the rest of their table.

use std::time::{Duration, Instant};

use super::{Ladder, LadderEntry};
use crate::{
    entrant::Presence,
    pairing::{Pairing, Sides},
    state::TournamentState,
    stats::scale::{ELO, PRIOR_PRECISION, Z},
};

/// A bot is settled once its rating is known to this many Elo either way.
const SETTLED_WITHIN: f64 = 10.0;
/// Or once it has this many counted pairs, which is twice what that takes against equals. A bot far from all the
/// others never gets a narrow interval, and it widens everyone's, as they are measured from the mean.
const SETTLED_AFTER_PAIRS: u64 = 5000;
/// How long two bots with little to teach each other must both have rested before they meet.
const REST: Duration = Duration::from_secs(60);
/// The share of the best gain open to either bot that a pair must bring to start at once. In simulation a half keeps
/// bots busier, 95% of the time against 85%, but learns less from each game.
const WORTHWHILE: f64 = 0.75;
/// About the most gains that one choice works out, which is all of them for up to 64 bots. In a larger ladder the
/// free bots take turns at being weighed against all the others.
const MAX_GAINS: usize = 4096;
/// The rest of a table is filled from this many of the free bots, those with most to gain from its first.
const MAX_SHORTLIST: usize = 256;

/// A connected bot, as one choice sees it.
#[derive(Clone, Copy)]
struct Candidate {
    entrant: usize,
    /// Its index in the forecast.
    place: usize,
    free: bool,
    settled: bool,
    rested: bool,
    /// Whether it has had a free slot for as long as a pair usually takes.
    waited: bool,
}

impl Ladder {
    /// Who should meet now, if anyone.
    pub fn choose(&mut self, state: &TournamentState, now: Instant, presence: &[Presence]) -> Option<Pairing> {
        self.update_connected(state, now, presence);
        if self.awaits_first_fit
            || self
                .connected
                .iter()
                .filter(|&&bot| presence[bot] == Presence::Free)
                .nth(self.scoring.seats - 1)
                .is_none()
        {
            return None;
        }
        let all = self.candidates(now, presence);
        let free: Vec<_> = all.iter().copied().filter(|bot| bot.free).collect();
        if free.iter().all(|bot| bot.settled) && free.iter().filter(|bot| bot.rested).count() < 2 {
            return None;
        }
        let (a, b) = self
            .most_passed_over(state, &free)
            .or_else(|| self.most_informative(state, &all, &free))?;
        Some(Pairing::of(1, self.fill_table(state, &[a, b], &free)?))
    }

    /// A table for the free `entrant`, with those of the other free bots that it has most to learn from.
    pub(super) fn table_for(
        &self,
        state: &TournamentState,
        now: Instant,
        presence: &[Presence],
        entrant: usize,
    ) -> Option<Sides> {
        let mut free = self.candidates(now, presence);
        free.retain(|bot| bot.free);
        for bot in &mut free {
            bot.rested = true;
        }
        self.fill_table(state, &[entrant], &free)
    }

    /// Seats one free bot after another beside the `first`, each time the one with most to gain from those seated.
    fn fill_table(&self, state: &TournamentState, first: &[usize], free: &[Candidate]) -> Option<Sides> {
        let mut table = Vec::from_iter(free.iter().filter(|bot| first.contains(&bot.entrant)));
        let sides = |table: &[&Candidate], next: Option<&Candidate>| {
            let mut sides: Sides = table.iter().copied().chain(next).map(|bot| bot.entrant).collect();
            sides.sort_unstable();
            sides
        };
        // Each of the others with the sum of its gains against the first `weighed` of the table.
        let mut others = Vec::from_iter(
            free.iter()
                .filter(|_| table.len() < self.scoring.seats)
                .map(|bot| (0.0, bot)),
        );
        let mut weighed = 0;
        while table.len() < self.scoring.seats {
            for seated in &table[std::mem::replace(&mut weighed, table.len())..] {
                others.retain_mut(|(gain, bot)| {
                    *gain += self.forecast.gain(seated.place, bot.place);
                    !are_namesakes(state, seated, bot)
                });
            }
            if others.len() > MAX_SHORTLIST {
                others.select_nth_unstable_by(MAX_SHORTLIST, |x, y| y.0.total_cmp(&x.0));
                others.truncate(MAX_SHORTLIST);
            }
            let merit = |&(gain, bot): &(f64, &Candidate)| {
                let is_exhausted = !self.exhausted.is_empty() && self.exhausted.contains(&sides(&table, Some(bot)));
                if is_exhausted { 0.0 } else { gain }
            };
            let merits = others.iter().map(|other| (merit(other), other.1));
            let (_, best) = merits.max_by(|x, y| x.0.total_cmp(&y.0))?;
            table.push(best);
        }
        Some(sides(&table, None)).filter(|sides| !self.exhausted.contains(sides) || table.iter().all(|bot| bot.rested))
    }

    pub(super) fn update_connected(&mut self, state: &TournamentState, now: Instant, presence: &[Presence]) {
        self.entries.resize(state.entrants.len(), LadderEntry::default());
        let is_here = |entrant: usize| presence[entrant] != Presence::Absent && state.entrants[entrant].is_active();
        for gone in self.connected.drain(..).filter(|&entrant| !is_here(entrant)) {
            self.entries[gone].last_start = None;
            self.entries[gone].free_since = None;
        }
        self.connected
            .extend((0..self.entries.len()).filter(|&entrant| is_here(entrant)));
        for &entrant in &self.connected {
            let entry = &mut self.entries[entrant];
            entry.last_start.get_or_insert(self.starts);
            entry.free_since = (presence[entrant] == Presence::Free).then(|| entry.free_since.unwrap_or(now));
            if self.forecast.place(entrant).is_none() {
                let elo = entry.rating.filter(|_| !self.scoring.is_by_score());
                let (strength, variance) = elo.map_or((0.0, 1.0 / PRIOR_PRECISION), |rating| {
                    (rating.elo / ELO, ((rating.high - rating.elo) / (Z * ELO)).powi(2))
                });
                self.forecast.admit(entrant, strength, variance);
                self.outdated = true;
            }
        }
    }

    fn candidates(&self, now: Instant, presence: &[Presence]) -> Vec<Candidate> {
        let mut durations: Vec<_> = self.durations.iter().copied().collect();
        durations.sort_unstable();
        let usual = durations.get(durations.len() / 2).copied().unwrap_or_default();
        let candidate = |&entrant: &usize| {
            let LadderEntry {
                rating,
                free_since,
                last_played,
                ..
            } = self.entries[entrant];
            Some(Candidate {
                entrant,
                place: self.forecast.place(entrant)?,
                free: presence[entrant] == Presence::Free,
                settled: rating.is_some_and(|it| {
                    (!self.scoring.is_by_score() && it.high - it.elo <= SETTLED_WITHIN)
                        || it.pairs >= SETTLED_AFTER_PAIRS
                }),
                rested: last_played.is_none_or(|then| now.saturating_duration_since(then) >= REST),
                waited: free_since.is_some_and(|since| now.saturating_duration_since(since) >= usual),
            })
        };
        self.connected.iter().filter_map(candidate).collect()
    }

    /// The gain of a pair between two bots, or `None` if they may not meet now because there is little to learn.
    fn gain(&self, a: &Candidate, b: &Candidate) -> Option<f64> {
        let exhausted = || {
            !self.exhausted.is_empty()
                && self
                    .exhausted
                    .contains(&[a.entrant.min(b.entrant), a.entrant.max(b.entrant)][..])
        };
        let rested = a.rested && b.rested;
        if a.entrant == b.entrant || (a.settled && b.settled && !rested) {
            None
        } else if exhausted() {
            rested.then_some(0.0)
        } else {
            Some(self.forecast.gain(a.place, b.place))
        }
    }

    /// A pair for the free bot that has been passed over longest, if that is for twice as many pairs as there are bots.
    fn most_passed_over(&self, state: &TournamentState, free: &[Candidate]) -> Option<(usize, usize)> {
        let passed_over = |bot: &Candidate| self.starts - self.entries[bot.entrant].last_start.unwrap_or(self.starts);
        let starved = free
            .iter()
            .filter(|bot| !bot.settled || bot.rested)
            .max_by_key(|bot| passed_over(bot))?;
        if passed_over(starved) < 2 * self.connected.len() as u64 {
            return None;
        }
        largest(
            state,
            free.iter()
                .filter_map(|other| Some((self.gain(starved, other)?, starved, other))),
        )
    }

    /// The pair of largest gain, among those that are not much worse than what either bot could wait for.
    fn most_informative(
        &mut self,
        state: &TournamentState,
        all: &[Candidate],
        free: &[Candidate],
    ) -> Option<(usize, usize)> {
        let leads = (MAX_GAINS / all.len()).clamp(1, free.len());
        self.cursor = (self.cursor + leads) % free.len();
        let mut options = Vec::with_capacity(leads * free.len());
        for lead in free.iter().cycle().skip(self.cursor).take(leads) {
            let mut best: f64 = 0.0;
            for (gain, other) in all.iter().filter_map(|other| Some((self.gain(lead, other)?, other))) {
                best = best.max(gain);
                if other.free {
                    options.push((gain, lead, other));
                }
            }
            self.entries[lead.entrant].best_gain = best;
        }
        // Without this test, two bots that finish together are the only free ones, and meet again and again.
        let worthwhile = |&(gain, a, b): &(f64, &Candidate, &Candidate)| {
            let best = self.entries[a.entrant].best_gain.max(self.entries[b.entrant].best_gain);
            (a.waited && b.waited) || gain >= WORTHWHILE * best
        };
        largest(state, options.into_iter().filter(worthwhile))
    }
}

/// Whether two bots are versions of one name, or the same bot.
fn are_namesakes(state: &TournamentState, a: &Candidate, b: &Candidate) -> bool {
    state.entrants[a.entrant]
        .player
        .same_name(&state.entrants[b.entrant].player)
}

/// The two entrants of the option with the largest gain. Ties go by name.
fn largest<'a>(
    state: &TournamentState,
    options: impl Iterator<Item = (f64, &'a Candidate, &'a Candidate)>,
) -> Option<(usize, usize)> {
    let names = |a: &Candidate, b: &Candidate| {
        let [a, b] = [a, b].map(|bot| state.entrants[bot.entrant].player.as_str());
        (a.min(b), a.max(b))
    };
    let mut best: Option<(f64, &Candidate, &Candidate)> = None;
    for (gain, a, b) in options {
        let is_better = best.is_none_or(|(most, x, y)| {
            gain.total_cmp(&most)
                .then_with(|| names(x, y).cmp(&names(a, b)))
                .is_ge()
        });
        if is_better && !are_namesakes(state, a, b) {
            best = Some((gain, a, b));
        }
    }
    let (_, a, b) = best?;
    Some((a.entrant, b.entrant))
}
