//! The state of a tournament whatever its format: who has played what, and which pairs are under way.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::{
    Encounter, Entrant, Pair, PairKey, Played, Progress, Rules, Seats, openings::Openings, stats::half_points,
};

/// Who meets in which round, whether or not a pair of theirs has started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fixture {
    pub round: u32,
    pub a: usize,
    pub b: Option<usize>,
    /// The number of its first pair.
    pub first: u64,
}

impl Fixture {
    /// The first meeting of two entrants, given in either order.
    pub fn between(round: u32, one: usize, other: usize) -> Self {
        Self { round, a: one.min(other), b: Some(one.max(other)), first: 0 }
    }

    pub fn seats(&self) -> Seats {
        Seats::new(self.a, self.b)
    }

    fn key(&self) -> FixtureKey {
        fixture_key(self.round, self.a, self.b)
    }
}

type FixtureKey = (u32, u32, u32);

fn fixture_key(round: u32, a: usize, b: Option<usize>) -> FixtureKey {
    (round, a as u32, b.unwrap_or(a) as u32)
}

/// A pair that was handed out and is not yet settled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Unsettled {
    /// Taken back, or cut off before a game was stored. It is handed out again.
    Returned,
    /// Under way, with a's half-points in each recorded game.
    Begun([Option<u8>; 2]),
    /// Waiting for an earlier pair, with a's half-points over both games.
    Complete(u8),
}

/// An encounter's pairs from `settled` up to the last one handed out.
#[derive(Debug, Default)]
struct Window {
    pairs: BTreeMap<u64, Unsettled>,
    /// How many of them are returned, and how many begun.
    returned: u64,
    begun: u64,
}

impl Window {
    fn set(&mut self, number: u64, state: Unsettled) {
        let before = self.pairs.insert(number, state);
        self.returned =
            self.returned + u64::from(state == Unsettled::Returned) - u64::from(before == Some(Unsettled::Returned));
        let is_begun = |state| u64::from(matches!(state, Some(Unsettled::Begun(_))));
        self.begun = self.begun + is_begun(Some(state)) - is_begun(before);
    }

    fn returned(&self) -> impl Iterator<Item = u64> {
        let returned = self.pairs.iter().filter(|(_, state)| **state == Unsettled::Returned);
        returned.map(|(&number, _)| number).take(self.returned as usize)
    }
}

/// Everything that is stored about a tournament, and the pairs under way.
pub(crate) struct Ledger {
    pub rules: Rules,
    pub entrants: Vec<Entrant>,
    pub openings: Openings,
    /// By id. An encounter that was begun and never stored leaves a gap.
    encounters: Vec<Option<Encounter>>,
    ids: HashMap<FixtureKey, u32>,
    /// Only for encounters with an unsettled pair.
    windows: HashMap<u32, Window>,
    /// For each entrant, its encounters that have a begun pair.
    engaged: Vec<Vec<u32>>,
    games: u64,
    /// The games that begun pairs still lack.
    owed: u64,
}

impl Ledger {
    /// `recent` holds the games of unsettled pairs, which the encounters have already counted.
    pub fn restore(rules: Rules, entrants: Vec<Entrant>, stored: Vec<Encounter>, recent: Vec<Played>) -> Self {
        let distinct = stored.iter().find_map(|encounter| encounter.progress.distinct_openings);
        let mut ledger = Self {
            openings: Openings::new(&rules, distinct),
            rules,
            engaged: vec![Vec::new(); entrants.len()],
            entrants,
            encounters: vec![None; stored.iter().map(|encounter| encounter.id as usize + 1).max().unwrap_or(0)],
            ids: stored.iter().map(|stored| (fixture_key(stored.round, stored.a, stored.b), stored.id)).collect(),
            windows: HashMap::default(),
            games: stored.iter().map(|encounter| encounter.progress.games()).sum(),
            owed: 0,
        };
        for encounter in stored {
            let (id, unsettled) = (encounter.id, encounter.progress.settled..encounter.progress.played_to);
            ledger.encounters[id as usize] = Some(encounter);
            unsettled.for_each(|number| ledger.set(PairKey { encounter: id, number }, Unsettled::Returned));
        }
        for played in recent {
            if ledger.state(played.key) == Some(Unsettled::Returned) {
                ledger.set(played.key, Unsettled::Begun([None; 2]));
            }
            ledger.fill_leg(&played);
        }
        ledger
    }

    pub fn add_entrant(&mut self, entrant: Entrant) -> usize {
        self.entrants.push(entrant);
        self.engaged.push(Vec::new());
        self.entrants.len() - 1
    }

    pub fn encounters(&self) -> impl Iterator<Item = &Encounter> {
        self.encounters.iter().flatten()
    }

    pub fn encounter(&self, id: u32) -> &Encounter {
        self.encounters[id as usize].as_ref().expect("ids come from pairs that were handed out or stored")
    }

    /// What a fixture has given, if a pair of it ever started.
    pub fn progress(&self, fixture: &Fixture) -> Option<&Progress> {
        self.ids.get(&fixture.key()).map(|&id| &self.encounter(id).progress)
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    /// The games that begun pairs still lack.
    pub fn owed(&self) -> u64 {
        self.owed
    }

    /// The encounters in which `entrant` has a begun pair.
    pub fn engagements(&self, entrant: usize) -> impl Iterator<Item = &Encounter> {
        self.engaged[entrant].iter().map(|&id| self.encounter(id))
    }

    /// How many of a fixture's pairs numbered below `end` are yet to start.
    pub fn unstarted(&self, fixture: &Fixture, end: u64) -> u64 {
        let Some(&id) = self.ids.get(&fixture.key()) else { return end.saturating_sub(fixture.first) };
        let returned = self.windows.get(&id).map_or(0, |window| window.returned().filter(|&n| n < end).count());
        returned as u64 + end.saturating_sub(self.frontier(id))
    }

    /// One more than the highest pair number that an encounter has handed out.
    fn frontier(&self, id: u32) -> u64 {
        let last = self.windows.get(&id).and_then(|window| window.pairs.last_key_value());
        last.map_or(self.encounter(id).progress.settled, |(number, _)| number + 1)
    }

    /// Starts a fixture's lowest pair that is yet to start.
    pub fn start(&mut self, fixture: &Fixture) -> Pair {
        let id = *self.ids.entry(fixture.key()).or_insert_with(|| {
            let id = self.encounters.len() as u32;
            let progress = Progress { settled: fixture.first, played_to: fixture.first, ..Progress::default() };
            self.encounters.push(Some(Encounter { id, round: fixture.round, a: fixture.a, b: fixture.b, progress }));
            id
        });
        let returned = self.windows.get(&id).and_then(|window| window.returned().next());
        let key = PairKey { encounter: id, number: returned.unwrap_or_else(|| self.frontier(id)) };
        self.set(key, Unsettled::Begun([None; 2]));
        self.pair(key)
    }

    /// Takes back a begun pair, unless it has a recorded game.
    pub fn abandon(&mut self, key: PairKey) -> bool {
        let untouched = self.state(key) == Some(Unsettled::Begun([None; 2]));
        if untouched {
            self.set(key, Unsettled::Returned);
        }
        untouched
    }

    /// The pairs with one game recorded.
    pub fn half_played(&mut self) -> Vec<Pair> {
        let mut keys = Vec::new();
        for (&encounter, window) in &self.windows {
            let halves =
                window.pairs.iter().filter(|(_, state)| matches!(state, Unsettled::Begun(legs) if *legs != [None; 2]));
            keys.extend(halves.map(|(&number, _)| PairKey { encounter, number }));
        }
        keys.sort_unstable();
        keys.into_iter().map(|key| self.pair(key)).collect()
    }

    fn pair(&mut self, key: PairKey) -> Pair {
        let &Encounter { a, b, .. } = self.encounter(key.encounter);
        let opening = self.openings.get(key.number);
        Pair { key, seats: Seats::new(a, b), opening, repeat: self.openings.is_repeat(key.number) }
    }

    /// Counts a game, and says whether that completed its pair. One that no begun pair lacks gives `None`.
    pub fn record(&mut self, played: &Played) -> Option<bool> {
        let legs = self.fill_leg(played)?;
        self.games += 1;
        let PairKey { encounter: id, number } = played.key;
        let repeat = self.openings.is_repeat(number);
        let progress = &mut self.encounters[id as usize].as_mut().expect("it has a begun pair").progress;
        progress.played_to = progress.played_to.max(number + 1);
        progress.distinct_openings = self.openings.distinct().filter(|&distinct| progress.played_to >= distinct);
        tally(progress, played);
        let [Some(first), Some(second)] = legs else { return Some(false) };
        progress.repeats += u64::from(repeat);
        if played.outcome.is_some() && (!repeat || self.rules.count_repeats) {
            progress.table.add([first, second]);
        }
        self.settle(id);
        Some(true)
    }

    /// Notes a game in its begun pair, and gives both legs if it was lacking. An attempt fills both at once.
    fn fill_leg(&mut self, played: &Played) -> Option<[Option<u8>; 2]> {
        let Unsettled::Begun(mut legs) = self.state(played.key)? else { return None };
        match played.outcome {
            _ if legs.get(usize::from(played.leg)) != Some(&None) => return None,
            Some(outcome) => legs[usize::from(played.leg)] = Some(half_points(outcome, played.leg)),
            None if self.encounter(played.key.encounter).b.is_none() => legs = [Some(0); 2],
            None => return None,
        }
        let complete = legs[0].zip(legs[1]).map(|(first, second)| Unsettled::Complete(first + second));
        self.set(played.key, complete.unwrap_or(Unsettled::Begun(legs)));
        Some(legs)
    }

    /// Moves `settled` past complete pairs. They enter the test here, so in the order in which they were scheduled.
    fn settle(&mut self, id: u32) {
        let progress = &mut self.encounters[id as usize].as_mut().expect("it has a complete pair").progress;
        let Some(window) = self.windows.get_mut(&id) else { return };
        while let Some((_, &Unsettled::Complete(half_points))) = window.pairs.first_key_value() {
            window.pairs.pop_first();
            progress.settled += 1;
            if let Some(sprt) = self.rules.sprt.filter(|_| progress.verdict().is_none()) {
                let test = progress.test.get_or_insert_default();
                test.pairs.add(half_points);
                test.verdict = sprt.verdict(sprt.llr(test.pairs));
            }
        }
        if window.pairs.is_empty() {
            self.windows.remove(&id);
        }
    }

    fn state(&self, key: PairKey) -> Option<Unsettled> {
        self.windows.get(&key.encounter)?.pairs.get(&key.number).copied()
    }

    /// Changes the state of a pair, and with it who is engaged and how many games are owed.
    fn set(&mut self, key: PairKey, state: Unsettled) {
        let &Encounter { a, b, .. } = self.encounter(key.encounter);
        let seats = Seats::new(a, b);
        let lacking = |state| match state {
            Some(Unsettled::Begun(legs)) => (seats.entrants().len() - legs.iter().flatten().count()) as u64,
            _ => 0,
        };
        self.owed = self.owed + lacking(Some(state)) - lacking(self.state(key));
        let window = self.windows.entry(key.encounter).or_default();
        let was_engaged = window.begun > 0;
        window.set(key.number, state);
        for &entrant in seats.entrants() {
            match (was_engaged, window.begun > 0) {
                (false, true) => self.engaged[entrant].push(key.encounter),
                (true, false) => self.engaged[entrant].retain(|&id| id != key.encounter),
                _ => {}
            }
        }
    }
}

/// Adds one game to the totals that take no notice of pairs.
fn tally(progress: &mut Progress, played: &Played) {
    let forfeit = u32::from(played.reason.is_forfeit());
    let Some(outcome) = played.outcome else {
        progress.attempts += 1;
        progress.forfeits[0] += forfeit;
        return;
    };
    let half_points = half_points(outcome, played.leg);
    progress.results[usize::from(half_points)] += 1;
    if half_points != 1 {
        progress.forfeits[usize::from(half_points / 2)] += forfeit;
    }
    for (seat, truncated) in played.truncated.into_iter().enumerate() {
        progress.truncated[seat ^ usize::from(played.leg)] += u32::from(truncated);
    }
}
