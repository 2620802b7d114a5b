//! The state of a tournament whatever its format: who has played what, and which sets are under way.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::{
    entrant::Entrant,
    openings::Openings,
    pairing::{Pairing, PairingCounts, PairingId, PairingStats, Sides},
    rules::{Rules, referee_number},
    set::{GameSet, RecordedGame, SetKey, seating},
    spsa::Spsa,
    stats::{
        scoring::bounded,
        set_sums::{SeatedGame, first_sides_advantage},
        sprt::TestProgress,
    },
};

/// What is stored about a tournament, short of its book and its settled games.
#[derive(Debug, Clone)]
pub struct SavedState {
    /// Its rules.
    pub rules: Rules,
    /// By starting rank.
    pub entrants: Vec<Entrant>,
    /// Each pairing as of its last recorded game.
    pub pairings: Vec<PairingStats>,
    /// The games whose set's number is at least its pairing's `settled`. The pairings have counted them already.
    pub unsettled_games: Vec<RecordedGame>,
}

/// By leg, each game that is recorded, with the hash of its moves if it was played out.
type Legs = Vec<Option<(SeatedGame, Option<u64>)>>;

/// The games of a set and their hashes, once it has them all.
fn complete(legs: &Legs) -> Option<(Vec<SeatedGame>, Vec<Option<u64>>)> {
    legs.iter().cloned().collect()
}

/// A set that was handed out and is not yet settled.
#[derive(Debug, Clone, PartialEq)]
enum OpenSet {
    /// Cut off before a game was stored. It is handed out again.
    Returned,
    Begun(Legs),
    /// Waiting for an earlier set, with the first side's advantage or the score of a lone seat, unless it was given up.
    Complete(Option<f64>),
}

impl OpenSet {
    /// The games that it lacks, if it is begun.
    fn owed(&self) -> u64 {
        match self {
            Self::Begun(legs) => legs.iter().filter(|leg| leg.is_none()).count() as u64,
            Self::Returned | Self::Complete(_) => 0,
        }
    }
}

/// A pairing's sets from `settled` up to the last one handed out.
#[derive(Debug, Default)]
struct OpenSets {
    by_number: BTreeMap<u64, OpenSet>,
    /// How many of them are returned.
    returned: usize,
    /// The games that they lack.
    owed: u64,
}

impl OpenSets {
    fn insert(&mut self, number: u64, set: OpenSet) {
        self.returned += usize::from(set == OpenSet::Returned);
        self.owed += set.owed();
        if let Some(before) = self.by_number.insert(number, set) {
            self.returned -= usize::from(before == OpenSet::Returned);
            self.owed -= before.owed();
        }
    }

    fn returned(&self) -> impl Iterator<Item = u64> {
        let returned = self.by_number.iter().filter(|(_, set)| **set == OpenSet::Returned);
        returned.map(|(&number, _)| number).take(self.returned)
    }
}

/// Each of `pairings` at the index of its id. A large ladder has too many to copy, so they are moved in place.
fn by_id(mut pairings: Vec<PairingStats>) -> Vec<Option<PairingStats>> {
    pairings.sort_unstable_by_key(|stats| stats.id);
    let indices = Vec::from_iter(pairings.iter().map(|stats| stats.id.index()));
    let mut places = Vec::from_iter(pairings.into_iter().map(Some));
    places.resize(indices.last().map_or(0, |last| last + 1), None);
    for (place, index) in indices.into_iter().enumerate().rev() {
        places.swap(place, index);
    }
    places
}

/// Everything that is stored about a tournament, and the sets under way.
pub(crate) struct TournamentState {
    pub rules: Rules,
    pub entrants: Vec<Entrant>,
    pub openings: Openings,
    /// By id. A pairing that was begun and never stored leaves a gap.
    pairings: Vec<Option<PairingStats>>,
    /// By round and sides.
    ids: HashMap<(u32, Sides), PairingId>,
    /// Only for pairings with an unsettled set.
    open_sets: HashMap<PairingId, OpenSets>,
    /// For each entrant, its pairings that have a begun set.
    in_play: Vec<Vec<PairingId>>,
    games: u64,
    /// The games that begun sets still lack.
    owed: u64,
}

impl TournamentState {
    pub fn restore(saved: SavedState) -> Self {
        let SavedState {
            rules,
            entrants,
            pairings,
            unsettled_games,
        } = saved;
        let distinct = pairings.iter().find_map(|stats| stats.counts.distinct_openings);
        let mut state = Self {
            openings: Openings::new(&rules, distinct),
            rules,
            in_play: vec![Vec::new(); entrants.len()],
            entrants,
            ids: pairings
                .iter()
                .map(|stats| ((stats.round, stats.sides.clone()), stats.id))
                .collect(),
            open_sets: HashMap::default(),
            games: pairings.iter().map(|stats| stats.counts.games()).sum(),
            owed: 0,
            pairings: by_id(pairings),
        };
        let unsettled = state.all_stats().flat_map(|&PairingStats { id, ref counts, .. }| {
            (counts.settled..counts.played_to).map(move |number| SetKey { pairing: id, number })
        });
        for key in Vec::from_iter(unsettled) {
            state.update(key, OpenSet::Returned);
        }
        for game in unsettled_games {
            if state.open_set(game.key) == Some(&OpenSet::Returned) {
                state.begin(game.key);
            }
            state.fill_leg(&game);
        }
        state
    }

    pub fn add_entrant(&mut self, entrant: Entrant) -> usize {
        self.entrants.push(entrant);
        self.in_play.push(Vec::new());
        self.entrants.len() - 1
    }

    pub fn all_stats(&self) -> impl Iterator<Item = &PairingStats> {
        self.pairings.iter().flatten()
    }

    pub fn stats(&self, id: PairingId) -> &PairingStats {
        self.pairings[id.index()]
            .as_ref()
            .expect("ids come from sets that were handed out or stored")
    }

    fn id_of(&self, pairing: &Pairing) -> Option<PairingId> {
        self.ids
            .get(&(pairing.round, Sides::from_slice(&pairing.sides)))
            .copied()
    }

    /// The counts of a pairing, if a set of it ever started.
    pub fn counts(&self, pairing: &Pairing) -> Option<&PairingCounts> {
        self.id_of(pairing).map(|id| &self.stats(id).counts)
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    /// The games that begun sets still lack.
    pub fn owed(&self) -> u64 {
        self.owed
    }

    /// The pairings in which `entrant` has a begun set.
    pub fn pairings_in_play(&self, entrant: usize) -> impl Iterator<Item = &PairingStats> {
        self.in_play[entrant].iter().map(|&id| self.stats(id))
    }

    /// Whether none of `sides` is withdrawn.
    pub fn are_active(&self, sides: &[usize]) -> bool {
        sides.iter().all(|&entrant| self.entrants[entrant].is_active())
    }

    /// How many of a pairing's sets numbered below `end` are yet to start.
    pub fn unstarted(&self, pairing: &Pairing, end: u64) -> u64 {
        let Some(id) = self.id_of(pairing) else {
            return end.saturating_sub(pairing.first);
        };
        let returned = self
            .open_sets
            .get(&id)
            .map_or(0, |sets| sets.returned().filter(|&number| number < end).count());
        returned as u64 + end.saturating_sub(self.next_number(id))
    }

    /// One more than the highest set number that a pairing has handed out.
    fn next_number(&self, id: PairingId) -> u64 {
        let last = self.open_sets.get(&id).and_then(|sets| sets.by_number.last_key_value());
        last.map_or(self.stats(id).counts.settled, |(number, _)| number + 1)
    }

    /// Starts a pairing's lowest set that is yet to start.
    pub fn start(&mut self, pairing: &Pairing) -> GameSet {
        let id = *self
            .ids
            .entry((pairing.round, pairing.sides.clone()))
            .or_insert_with(|| {
                let id = PairingId(self.pairings.len() as u32);
                let counts = PairingCounts::starting_at(pairing.first);
                self.pairings.push(Some(PairingStats {
                    id,
                    round: pairing.round,
                    sides: pairing.sides.clone(),
                    counts,
                }));
                id
            });
        let returned = self.open_sets.get(&id).and_then(|sets| sets.returned().next());
        let key = SetKey {
            pairing: id,
            number: returned.unwrap_or_else(|| self.next_number(id)),
        };
        self.begin(key);
        self.game_set(key)
    }

    fn begin(&mut self, key: SetKey) {
        let legs = self.rules.scoring().games_in_a_set();
        self.update(key, OpenSet::Begun(vec![None; legs]));
    }

    /// The begun sets, each with the first leg that it lacks.
    pub fn begun_sets(&mut self) -> Vec<(GameSet, u8)> {
        let mut begun = Vec::new();
        for (&pairing, sets) in &self.open_sets {
            for (&number, set) in &sets.by_number {
                if let OpenSet::Begun(legs) = set {
                    let leg = legs.iter().take_while(|leg| leg.is_some()).count();
                    begun.push((SetKey { pairing, number }, leg as u8));
                }
            }
        }
        begun.sort_unstable();
        begun.into_iter().map(|(key, leg)| (self.game_set(key), leg)).collect()
    }

    fn game_set(&mut self, key: SetKey) -> GameSet {
        let sides = self.stats(key.pairing).sides.clone();
        // Most dealt tables play only their set 0, so each starts at its own place among the openings.
        let offset = match self.rules.deals_tables(self.entrants.len()) {
            true => referee_number(self.rules.seed, format_args!("table {sides:?}")),
            false => 0,
        };
        let draw = offset + key.number;
        GameSet {
            key,
            sides: seating(&self.rules, &sides, key.number)
                .iter()
                .map(|&side| sides[side])
                .collect(),
            draw,
            opening: self.openings.get(draw),
            repeat: self.openings.is_repeat(key.number),
            options: Spsa::of(&self.rules).map_or_else(Vec::new, |spsa| spsa.options(&self.tuned(spsa), key.number)),
        }
    }

    /// Counts a game, and says whether that completed its set. A game that no begun set lacks gives `None`.
    pub fn record(&mut self, game: &RecordedGame) -> Option<bool> {
        let legs = self.fill_leg(game)?;
        self.games += 1;
        let SetKey { pairing, number } = game.key;
        let repeat = self.openings.is_repeat(number);
        let PairingStats { sides, counts, .. } = self.pairings[pairing.index()].as_mut().expect("it has a begun set");
        counts.played_to = counts.played_to.max(number + 1);
        counts.distinct_openings = self
            .openings
            .distinct()
            .filter(|&distinct| counts.played_to >= distinct);
        let (seated, _) = legs[usize::from(game.leg)].as_ref()?;
        counts.add_game(sides.len(), seated, self.rules.referee.is_some());
        let Some((games, hashes)) = complete(&legs) else {
            return Some(false);
        };
        counts.repeats += u64::from(repeat);
        if !repeat || self.rules.count_repeats {
            counts.add_set(self.rules.scoring(), sides.len(), &games);
            let is_identical = sides.len() > 1 && hashes.iter().all(|hash| hash.is_some() && *hash == hashes[0]);
            counts.identical += u64::from(is_identical);
        }
        self.settle(pairing);
        Some(true)
    }

    /// Counts a stored game again, and begins its set if it is the first.
    pub fn recount(&mut self, game: &RecordedGame) {
        if self.open_set(game.key).is_none() {
            self.begin(game.key);
        }
        self.record(game);
    }

    /// Ends a begun set that will never be complete.
    pub fn drop_set(&mut self, key: SetKey) {
        if let Some(OpenSet::Begun(_)) = self.open_set(key) {
            self.update(key, OpenSet::Complete(None));
            self.settle(key.pairing);
        }
    }

    /// Notes a game in its begun set, and gives the set's legs if the game was lacking.
    fn fill_leg(&mut self, game: &RecordedGame) -> Option<Legs> {
        let OpenSet::Begun(legs) = self.open_set(game.key)? else {
            return None;
        };
        let mut legs = legs.clone();
        let leg = legs.get_mut(usize::from(game.leg)).filter(|leg| leg.is_none())?;
        let seating = seating(&self.rules, &self.stats(game.key.pairing).sides, game.key.number);
        let is_played_out = game.seats.iter().all(|seat| seat.fault.is_none());
        *leg = Some((game.seated(&seating), game.moves_hash.filter(|_| is_played_out)));
        let set = match complete(&legs) {
            Some(_) if self.rules.seats == 1 => OpenSet::Complete(Some(bounded(game.seats[0].score))),
            Some((games, _)) => {
                OpenSet::Complete(Some(first_sides_advantage(self.rules.scoring_of_advantages(), &games)))
            }
            None => OpenSet::Begun(legs.clone()),
        };
        self.update(game.key, set);
        Some(legs)
    }

    /// Moves `settled` past complete sets. They enter the test here, so in the order in which they were scheduled.
    fn settle(&mut self, id: PairingId) {
        let counts = &mut self.pairings[id.index()]
            .as_mut()
            .expect("it has a complete set")
            .counts;
        let Some(sets) = self.open_sets.get_mut(&id) else {
            return;
        };
        while let Some((_, &OpenSet::Complete(advantage))) = sets.by_number.first_key_value() {
            sets.by_number.pop_first();
            if let Some((spsa, advantage)) = Spsa::of(&self.rules).zip(advantage) {
                let values = counts.tuned.get_or_insert_with(|| spsa.start().into());
                spsa.update(values, counts.settled, advantage);
            }
            counts.settled += 1;
            match self.rules.sprt.zip(advantage) {
                Some((_, score)) if self.rules.seats == 1 => counts.unmatched.push_back(score),
                Some((sprt, advantage)) => counts.add_to_test(&sprt, self.rules.scoring(), advantage),
                None => {}
            }
        }
        if sets.by_number.is_empty() {
            self.open_sets.remove(&id);
        }
        self.match_scores();
    }

    /// With one seat, a deal enters the test once both entrants have settled it. The first pairing holds the test.
    fn match_scores(&mut self) {
        let (Some(sprt), [Some(one), Some(other)]) = (self.rules.sprt, &mut self.pairings[..]) else {
            return;
        };
        let sign = if one.sides < other.sides { 1.0 } else { -1.0 };
        let matched = one.counts.unmatched.len().min(other.counts.unmatched.len());
        let scores = Vec::from_iter(
            one.counts
                .unmatched
                .drain(..matched)
                .zip(other.counts.unmatched.drain(..matched)),
        );
        for (own, others) in scores {
            one.counts
                .add_to_test(&sprt, self.rules.scoring(), sign * (own - others));
        }
    }

    /// The values of a tuning run so far.
    pub fn tuned(&self, spsa: Spsa<'_>) -> Vec<f64> {
        let values = self.all_stats().find_map(|stats| stats.counts.tuned.as_deref());
        values.map_or_else(|| spsa.start(), Vec::from)
    }

    /// The sequential test so far.
    pub fn test(&self) -> TestProgress {
        let test = self.all_stats().find_map(|stats| stats.counts.test.as_deref());
        test.copied().unwrap_or_default()
    }

    fn open_set(&self, key: SetKey) -> Option<&OpenSet> {
        self.open_sets.get(&key.pairing)?.by_number.get(&key.number)
    }

    /// Changes the state of a set, and with it which pairings are in play and how many games are owed.
    fn update(&mut self, key: SetKey, set: OpenSet) {
        let sides = self.stats(key.pairing).sides.clone();
        let sets = self.open_sets.entry(key.pairing).or_default();
        let owed_before = sets.owed;
        sets.insert(key.number, set);
        self.owed = self.owed + sets.owed - owed_before;
        for entrant in sides {
            match (owed_before > 0, sets.owed > 0) {
                (false, true) => self.in_play[entrant].push(key.pairing),
                (true, false) => self.in_play[entrant].retain(|&id| id != key.pairing),
                _ => {}
            }
        }
    }
}
