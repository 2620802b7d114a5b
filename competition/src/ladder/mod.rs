//! The endless format: it pairs whoever is connected, by what their games are expected to teach.

mod choice;
mod final_choice;
mod final_sets;
mod forecast;
mod low_rank;
mod refit;

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

pub use final_sets::FinalSets;
use foldhash::{HashMap, HashSet};
use forecast::Forecast;
use refit::{Evidence, RatingModel};
pub use refit::{LadderRating, Refit, Refitted};

use crate::{
    pairing::{Pairing, PairingId, PairingStats, Sides},
    set::SetKey,
    state::TournamentState,
    stats::scoring::Scoring,
};

const REFIT_AFTER_PAIRS: usize = 8;
const REFIT_INTERVAL: Duration = Duration::from_millis(100);
/// With more players than this, the interval grows as a fit's cost does, which leaves most of a core to the bots.
const REFIT_SLOWS_FROM: f64 = 700.0;
/// So it does with more tables than this, in a game of more than two seats.
const REFIT_SLOWS_FROM_TABLES: f64 = 2000.0;
/// How many of the last pairs' durations give the usual one.
const DURATIONS: usize = 32;

/// What the ladder knows of an entrant that the tournament's state does not.
#[derive(Debug, Clone, Default)]
struct LadderEntry {
    rating: Option<LadderRating>,
    /// While it is connected: how many pairs the ladder had started at its last one, or when it connected.
    last_start: Option<u64>,
    free_since: Option<Instant>,
    last_played: Option<Instant>,
    /// The largest gain that it has against any connected bot, as last worked out.
    best_gain: f64,
    /// The sets that it has begun.
    sets: u64,
}

/// The scheduling state of a ladder. None of it is stored: a restored ladder has the same ratings after one fit.
#[derive(Debug, Default)]
pub(crate) struct Ladder {
    scoring: Scoring,
    /// By entrant.
    entries: Vec<LadderEntry>,
    /// The entrants that were connected and active at the last choice.
    connected: Vec<usize>,
    forecast: Forecast,
    /// The pairings that have used every opening.
    exhausted: HashSet<Sides>,
    starts: u64,
    /// Where a large ladder goes on in its round through the free bots.
    cursor: usize,
    running: HashMap<SetKey, (Sides, Instant)>,
    durations: VecDeque<Duration>,
    /// `None` while a refit has it.
    model: Option<RatingModel>,
    /// The pairing, and its counts, of every pair finished since the last refit began.
    unfitted: Vec<(PairingId, Sides)>,
    last_refit: Option<Instant>,
    /// Whether the bots have changed since the last refit began.
    outdated: bool,
    /// Whether the stored pairs have yet to be fitted. Until they are, every bot would look like a newcomer.
    awaits_first_fit: bool,
}

impl Ladder {
    pub fn new(state: &TournamentState) -> Self {
        let mut ladder = Self {
            scoring: state.rules.scoring(),
            model: Some(RatingModel::default()),
            entries: vec![LadderEntry::default(); state.entrants.len()],
            ..Self::default()
        };
        for stats in state.all_stats() {
            ladder.awaits_first_fit = true;
            ladder.outdated = true;
            for &entrant in &stats.sides {
                ladder.entries[entrant].sets += stats.counts.played_to;
            }
            if stats.counts.distinct_openings.is_some() {
                ladder.note_if_exhausted(state, stats);
            }
        }
        ladder
    }

    /// Copies the stored counts for the first refit, which would otherwise do that on the thread that referees.
    pub fn prepare_refit(&mut self, state: &TournamentState) {
        let model = self.model.get_or_insert_default();
        state.all_stats().for_each(|stats| model.update(Evidence::of(stats)));
    }

    fn note_if_exhausted(&mut self, state: &TournamentState, stats: &PairingStats) {
        let distinct = state.openings.distinct().filter(|_| !state.rules.count_repeats);
        if distinct.is_some_and(|distinct| state.unstarted(&Pairing::of(1, stats.sides.clone()), distinct) == 0) {
            self.exhausted.insert(stats.sides.clone());
        }
    }

    /// Takes note that the pair which was just chosen has started.
    pub fn started(&mut self, state: &TournamentState, now: Instant, key: SetKey) {
        let stats = state.stats(key.pairing);
        if !self.exhausted.contains(&stats.sides) {
            self.forecast.book_sets(self.scoring, &stats.sides, 1);
            self.note_if_exhausted(state, stats);
        }
        self.running.insert(key, (stats.sides.clone(), now));
        self.starts += 1;
        for &entrant in &stats.sides {
            self.entries[entrant].sets += 1;
            self.entries[entrant].last_start = Some(self.starts);
            self.entries[entrant].last_played = Some(now);
        }
    }

    pub fn finished(&mut self, stats: &PairingStats, now: Instant, key: SetKey) {
        if let Some((_, began)) = self.running.remove(&key) {
            if self.durations.len() == DURATIONS {
                self.durations.pop_front();
            }
            self.durations.push_back(now.saturating_duration_since(began));
        }
        self.unfitted.push((stats.id, stats.sides.clone()));
        for &entrant in &stats.sides {
            if let Some(entry) = self.entries.get_mut(entrant) {
                entry.free_since = None;
                entry.last_played = Some(now);
            }
        }
    }

    /// Asks for a refit, as a bot has joined, left or come back.
    pub fn outdate(&mut self) {
        self.outdated = true;
    }

    pub fn refit_due(&mut self, state: &TournamentState, now: Instant) -> Option<Refit> {
        let tables = self
            .model
            .as_ref()
            .filter(|_| self.scoring.seats > 2)
            .map_or(0, |model| model.counts.len());
        // An exact fit costs the cube of the number of players, and a sparse one grows in step with it.
        let size = state.entrants.len() as f64 / REFIT_SLOWS_FROM;
        let slowdown = size.powi(3).min(2.0 * size);
        let interval = REFIT_INTERVAL.mul_f64(slowdown.max(tables as f64 / REFIT_SLOWS_FROM_TABLES).max(1.0));
        let too_soon = self
            .last_refit
            .is_some_and(|last| now.saturating_duration_since(last) < interval);
        if too_soon || !(self.outdated || self.unfitted.len() >= REFIT_AFTER_PAIRS) {
            return None;
        }
        let model = self.model.take()?;
        let changes = if model.counts.is_empty() {
            state.all_stats().map(Evidence::of).collect()
        } else {
            self.unfitted
                .iter()
                .map(|&(id, _)| Evidence::of(state.stats(id)))
                .collect()
        };
        self.last_refit = Some(now);
        self.unfitted.clear();
        self.outdated = false;
        Some(Refit {
            model,
            scoring: self.scoring,
            changes,
            players: state.entrants.iter().map(|entrant| entrant.player.clone()).collect(),
            active: state.entrants.iter().map(|entrant| entrant.is_active()).collect(),
            connected: self.connected.clone(),
        })
    }

    /// The model was lost with its refit. The next is not asked for at once, as it would most likely fail the same way.
    pub fn refit_failed(&mut self) {
        self.model = Some(RatingModel::default());
        self.awaits_first_fit = false;
    }

    pub fn apply(
        &mut self,
        Refitted {
            model,
            forecast,
            ratings,
        }: Refitted,
    ) {
        self.model = Some(model);
        self.forecast = forecast;
        self.awaits_first_fit = false;
        let known = ratings.last().map_or(0, |last| last.entrant + 1);
        self.entries
            .resize(self.entries.len().max(known), LadderEntry::default());
        for entry in &mut self.entries {
            entry.rating = None;
        }
        for rating in ratings {
            self.entries[rating.entrant].rating = Some(rating);
        }

        // The fit saw neither the running pairs nor those that have finished since it began.
        let mut unseen: BTreeMap<&Sides, u32> = BTreeMap::new();
        let running = self.running.values().map(|(opponents, _)| opponents);
        for opponents in running.chain(self.unfitted.iter().map(|(_, opponents)| opponents)) {
            *unseen.entry(opponents).or_default() += 1;
        }
        for (sides, sets) in unseen {
            self.forecast.book_sets(self.scoring, sides, sets);
        }
    }
}
