//! The endless format: it pairs whoever is connected, by what their games are expected to teach.

mod choice;
mod forecast;
mod refit;

use std::{
    collections::{BTreeMap, VecDeque},
    time::{Duration, Instant},
};

use foldhash::{HashMap, HashSet};
use forecast::Forecast;
use refit::Model;
pub use refit::{LadderRating, Refit, Refitted};

use crate::{
    Encounter, PairKey,
    ledger::{Fixture, Ledger},
};

const REFIT_AFTER_PAIRS: usize = 8;
const REFIT_INTERVAL: Duration = Duration::from_millis(100);
/// With more players than this, the interval grows as a fit's cost does, which leaves most of a core to the bots.
const REFIT_SLOWS_FROM: f64 = 700.0;
/// How many of the last pairs' durations give the usual one.
const DURATIONS: usize = 32;

/// Two entrants, the lower index first.
type Pairing = (usize, usize);

/// What the ladder knows of an entrant that the ledger does not.
#[derive(Debug, Clone, Default)]
struct Rung {
    rating: Option<LadderRating>,
    /// While it is connected: how many pairs the ladder had started at its last one, or when it connected.
    last_start: Option<u64>,
    free_since: Option<Instant>,
    last_played: Option<Instant>,
    /// The largest gain that it has against any connected bot, as last worked out.
    best_gain: f64,
}

/// The scheduling state of a ladder. None of it is stored: a restored ladder has the same ratings after one fit.
#[derive(Debug, Default)]
pub(crate) struct Ladder {
    /// By entrant.
    rungs: Vec<Rung>,
    /// The entrants that were connected and active at the last choice.
    connected: Vec<usize>,
    forecast: Forecast,
    /// The pairings that have used every opening.
    spent: HashSet<Pairing>,
    starts: u64,
    /// Where a large ladder goes on in its round through the free bots.
    cursor: usize,
    running: HashMap<PairKey, (Pairing, Instant)>,
    durations: VecDeque<Duration>,
    /// `None` while a refit has it.
    model: Option<Model>,
    /// The encounter and pairing of every pair finished since the last refit began.
    unfitted: Vec<(u32, Pairing)>,
    last_refit: Option<Instant>,
    /// Whether the bots have changed since the last refit began.
    outdated: bool,
    /// Whether the stored pairs have yet to be fitted. Until they are, every bot would look like a newcomer.
    unaware: bool,
}

fn pairing(encounter: &Encounter) -> Pairing {
    (encounter.a, encounter.b.unwrap_or(encounter.a))
}

impl Ladder {
    pub fn new(ledger: &Ledger) -> Self {
        let mut ladder = Self { model: Some(Model::default()), ..Self::default() };
        for encounter in ledger.encounters() {
            (ladder.unaware, ladder.outdated) = (true, true);
            if encounter.progress.distinct_openings.is_some() {
                ladder.note_if_spent(ledger, encounter);
            }
        }
        ladder
    }

    fn note_if_spent(&mut self, ledger: &Ledger, encounter: &Encounter) {
        let (a, b) = pairing(encounter);
        let distinct = ledger.openings.distinct().filter(|_| !ledger.rules.count_repeats);
        if distinct.is_some_and(|distinct| ledger.unstarted(&Fixture::between(1, a, b), distinct) == 0) {
            self.spent.insert((a, b));
        }
    }

    /// Takes note that the pair which was just chosen has started.
    pub fn started(&mut self, ledger: &Ledger, now: Instant, key: PairKey) {
        let encounter = ledger.encounter(key.encounter);
        let (a, b) = pairing(encounter);
        if !self.spent.contains(&(a, b)) {
            self.forecast.book(a, b, 1);
            self.note_if_spent(ledger, encounter);
        }
        self.running.insert(key, ((a, b), now));
        self.starts += 1;
        for entrant in [a, b] {
            (self.rungs[entrant].last_start, self.rungs[entrant].last_played) = (Some(self.starts), Some(now));
        }
    }

    pub fn finished(&mut self, encounter: &Encounter, now: Instant, key: PairKey) {
        let (a, b) = pairing(encounter);
        if let Some((_, began)) = self.running.remove(&key) {
            if self.durations.len() == DURATIONS {
                self.durations.pop_front();
            }
            self.durations.push_back(now.saturating_duration_since(began));
        }
        self.unfitted.push((encounter.id, (a, b)));
        for entrant in [a, b] {
            if let Some(rung) = self.rungs.get_mut(entrant) {
                (rung.free_since, rung.last_played) = (None, Some(now));
            }
        }
    }

    pub fn abandoned(&mut self, encounter: &Encounter, key: PairKey) {
        self.running.remove(&key);
        if encounter.progress.distinct_openings.is_none_or(|distinct| key.number < distinct) {
            self.spent.remove(&pairing(encounter));
        }
    }

    /// Asks for a refit, as a bot has joined, left or come back.
    pub fn outdate(&mut self) {
        self.outdated = true;
    }

    pub fn refit_due(&mut self, ledger: &Ledger, now: Instant) -> Option<Refit> {
        let interval = REFIT_INTERVAL.mul_f64((ledger.entrants.len() as f64 / REFIT_SLOWS_FROM).powi(3).max(1.0));
        let too_soon = self.last_refit.is_some_and(|last| now.saturating_duration_since(last) < interval);
        if too_soon || !(self.outdated || self.unfitted.len() >= REFIT_AFTER_PAIRS) {
            return None;
        }
        let model = self.model.take()?;
        let counts = |encounter: &Encounter| {
            let (a, b) = pairing(encounter);
            (encounter.id, (a, b, encounter.progress.table))
        };
        let changes = if model.counts.is_empty() {
            ledger.encounters().map(counts).collect()
        } else {
            self.unfitted.iter().map(|&(id, _)| counts(ledger.encounter(id))).collect()
        };
        self.last_refit = Some(now);
        self.unfitted.clear();
        self.outdated = false;
        Some(Refit {
            model,
            changes,
            players: ledger.entrants.iter().map(|entrant| entrant.player.clone()).collect(),
            active: ledger.entrants.iter().map(|entrant| entrant.is_active()).collect(),
            connected: self.connected.clone(),
        })
    }

    /// The model was lost with its refit. The next is not asked for at once, as it would most likely fail the same way.
    pub fn refit_failed(&mut self) {
        self.model = Some(Model::default());
        self.unaware = false;
    }

    pub fn apply(&mut self, Refitted { model, forecast, ratings }: Refitted) {
        (self.model, self.forecast, self.unaware) = (Some(model), forecast, false);
        let known = ratings.last().map_or(0, |last| last.entrant + 1);
        self.rungs.resize(self.rungs.len().max(known), Rung::default());
        self.rungs.iter_mut().for_each(|rung| rung.rating = None);
        ratings.into_iter().for_each(|rating| self.rungs[rating.entrant].rating = Some(rating));

        // The fit saw neither the running pairs nor those that have finished since it began.
        let mut unseen: BTreeMap<Pairing, u32> = BTreeMap::new();
        let running = self.running.values().map(|(pairing, _)| pairing);
        for pairing in running.chain(self.unfitted.iter().map(|(_, pairing)| pairing)) {
            *unseen.entry(*pairing).or_default() += 1;
        }
        unseen.into_iter().for_each(|((a, b), pairs)| self.forecast.book(a, b, pairs));
    }
}
