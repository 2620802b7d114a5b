//! Which set of the round in play starts next. It is an index over a [`Stage`], and can be rebuilt at any time.

use super::plan::{Schedule, Stage};
use crate::{
    entrant::Presence,
    pairing::{Pairing, PairingStats, Sides},
    state::TournamentState,
};

/// An item with sets left, as one of its entrants sees it.
#[derive(Clone, Copy)]
struct Opponent {
    /// One of the item's other entrants, by which most items are ruled out unread. A solver is its own opponent.
    entrant: u32,
    item: u32,
}

/// The sets of the round in play that are yet to start.
pub(crate) struct SetQueue {
    schedule: &'static dyn Schedule,
    /// Its pairings, the *items*, are sorted by their entrants.
    stage: Stage,
    /// By item, its sets that are yet to start.
    sets_left: Vec<u64>,
    /// By entrant, all its items.
    items_of: Vec<Vec<u32>>,
    /// By entrant, in the order of the items.
    opponents: Vec<Vec<Opponent>>,
    /// The sets that each entrant has started in this round, since anyone last left or came back.
    started: Vec<u64>,
    /// The sum of `sets_left`. Only a test's single item can be endless, so it cannot overflow.
    left: u64,
}

impl SetQueue {
    pub fn new(schedule: &'static dyn Schedule, state: &TournamentState) -> Self {
        Self::of_stage(schedule, state, schedule.stage(state))
    }

    fn of_stage(schedule: &'static dyn Schedule, state: &TournamentState, mut stage: Stage) -> Self {
        stage
            .pairings
            .sort_unstable_by(|one, other| one.sides.cmp(&other.sides));
        let mut items_of = vec![Vec::new(); state.entrants.len()];
        for (pairing, item) in stage.pairings.iter().zip(0..) {
            pairing.sides.iter().for_each(|&entrant| items_of[entrant].push(item));
        }
        let mut queue = Self {
            schedule,
            sets_left: vec![0; stage.pairings.len()],
            stage,
            opponents: items_of.iter().map(|items| Vec::with_capacity(items.len())).collect(),
            items_of,
            started: vec![0; state.entrants.len()],
            left: 0,
        };
        for item in 0..queue.sets_left.len() {
            queue.recount(state, item);
        }
        queue
    }

    /// Asks the schedule again from the start, as when an entrant joins.
    pub fn rebuild(&mut self, state: &TournamentState) {
        *self = Self::new(self.schedule, state);
    }

    /// Goes on to the next round, if this one is over.
    fn advance(&mut self, state: &TournamentState) {
        let stage = self.schedule.advance(state, std::mem::take(&mut self.stage));
        *self = Self::of_stage(self.schedule, state, stage);
    }

    /// Takes note that `entrants` have left the round in play.
    pub fn withdrawn(&mut self, state: &TournamentState, entrants: &[usize]) {
        if self.schedule.has_rounds() {
            return self.advance(state);
        }
        if let &[entrant] = entrants {
            return self.recount_entrant(state, entrant);
        }
        // For many, one pass over the lists is quicker than taking each item out of them.
        self.started.fill(0);
        for &item in entrants.iter().flat_map(|&entrant| &self.items_of[entrant]) {
            self.left -= std::mem::take(&mut self.sets_left[item as usize]);
        }
        for opponents in &mut self.opponents {
            opponents.retain(|opponent| self.sets_left[opponent.item as usize] > 0);
        }
    }

    /// Takes note that `entrant` is back. Its last games may have ended after their round, so rounds are gone through anew.
    pub fn reinstated(&mut self, state: &TournamentState, entrant: usize) {
        if self.schedule.has_rounds() {
            self.rebuild(state);
        } else {
            self.recount_entrant(state, entrant);
        }
    }

    fn recount_entrant(&mut self, state: &TournamentState, entrant: usize) {
        self.started.fill(0);
        for index in 0..self.items_of[entrant].len() {
            self.recount(state, self.items_of[entrant][index] as usize);
        }
    }

    pub fn round(&self) -> u32 {
        self.stage.round
    }

    /// The sets of this round that are yet to start.
    pub fn left(&self) -> u64 {
        self.left
    }

    pub fn later_pairings(&self) -> u64 {
        self.stage.later
    }

    /// Whether `entrant` has a pairing in this round that is not played out.
    pub fn has_unfinished(&self, state: &TournamentState, entrant: usize) -> bool {
        self.items_of[entrant].iter().any(|&item| {
            let pairing = &self.stage.pairings[item as usize];
            state
                .counts(pairing)
                .is_none_or(|counts| counts.settled < self.schedule.end(state, pairing))
        })
    }

    /// Takes note of a change in `stats`, and goes on to the next round when this one is over.
    pub fn update(&mut self, state: &TournamentState, stats: &PairingStats) {
        let found = self
            .stage
            .pairings
            .binary_search_by(|pairing| pairing.sides.cmp(&stats.sides));
        if state.rules.is_test_of_one_seat() {
            for item in 0..self.sets_left.len() {
                self.recount(state, item);
            }
        } else if let Ok(item) = found {
            self.recount(state, item);
        }
        // The begun sets of a withdrawn entrant hold nothing up, as the schedule takes no notice of them.
        let in_play = |entrant| {
            state
                .pairings_in_play(entrant)
                .any(|begun: &PairingStats| begun.round == self.stage.round && state.are_active(&begun.sides))
        };
        if self.left == 0 && self.stage.later > 0 && !(0..state.entrants.len()).any(in_play) {
            self.advance(state);
        }
    }

    fn recount(&mut self, state: &TournamentState, index: usize) {
        let (pairing, left) = (&self.stage.pairings[index], &mut self.sets_left[index]);
        let before = *left;
        *left = if state.are_active(&pairing.sides) {
            state.unstarted(pairing, self.schedule.end(state, pairing))
        } else {
            0
        };
        self.left = self.left - before + *left;
        if (before > 0) == (*left > 0) {
            return;
        }
        let item = index as u32;
        for (&entrant, &opponent) in pairing.sides.iter().zip(pairing.sides.iter().cycle().skip(1)) {
            let opponents = &mut self.opponents[entrant];
            let place = match opponents.last() {
                Some(last) if last.item >= item => opponents.binary_search_by_key(&item, |opponent| opponent.item),
                _ => Err(opponents.len()),
            };
            let entrant = opponent as u32;
            match place {
                Ok(place) => _ = opponents.remove(place),
                Err(place) if *left > 0 => opponents.insert(place, Opponent { entrant, item }),
                Err(_) => {}
            }
        }
    }

    /// Of the free entrants that have free opponents, the one that has started the fewest sets plays those
    /// with whom it has the most left. That keeps all pairings about level as they go.
    pub fn choose(&mut self, presence: &[Presence]) -> Option<Pairing> {
        let is_free = |entrant: &usize| presence[*entrant] == Presence::Free;
        let free =
            |opponent: &&Opponent| is_free(&(opponent.entrant as usize)) && self.sides(opponent).iter().all(is_free);
        let mut chosen: Option<usize> = None;
        for (entrant, opponents) in self.opponents.iter().enumerate() {
            if presence[entrant] == Presence::Free
                && chosen.is_none_or(|chosen| self.started[entrant] < self.started[chosen])
                && opponents.iter().any(|opponent| free(&opponent))
            {
                chosen = Some(entrant);
            }
        }
        let opponent = self.opponents[chosen?].iter().filter(free).min_by_key(|opponent| {
            (
                u64::MAX - self.sets_left[opponent.item as usize],
                self.sides(opponent)
                    .iter()
                    .map(|&entrant| self.started[entrant])
                    .sum::<u64>(),
            )
        })?;
        let pairing = self.stage.pairings[opponent.item as usize].clone();
        for &entrant in &pairing.sides {
            self.started[entrant] += 1;
        }
        Some(pairing)
    }

    fn sides(&self, opponent: &Opponent) -> &Sides {
        &self.stage.pairings[opponent.item as usize].sides
    }

    /// The pairings in which `entrant` has a set to start, less some in which an opponent is not `wanted`.
    pub fn pairings_of(&self, entrant: usize, wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = &Sides> {
        let opponents = self.opponents[entrant].iter();
        opponents
            .filter(move |it| wanted(it.entrant as usize))
            .map(|it| self.sides(it))
    }

    /// The sets that are yet to start: those among connected entrants, then those that lack one, and so on.
    pub fn upcoming(&self, presence: &[Presence]) -> impl Iterator<Item = &Sides> {
        let is_absent = move |entrant: usize| presence[entrant] == Presence::Absent;
        let size = self.stage.pairings.first().map_or(0, |pairing| pairing.sides.len());
        (0..=size).flat_map(move |lacking| {
            // A set is listed under its first connected entrant, or its first of all if none is connected.
            let leads = move |entrant: usize| is_absent(entrant) == (lacking == size);
            (0..self.opponents.len())
                .filter(move |&entrant| leads(entrant))
                .flat_map(move |entrant| {
                    let opponents = self.opponents[entrant].iter().filter(move |opponent| {
                        let sides = || self.sides(opponent).iter().copied();
                        (lacking > 0 || !is_absent(opponent.entrant as usize))
                            && sides().find(|&side| leads(side)) == Some(entrant)
                            && sides().filter(|&side| is_absent(side)).count() == lacking
                    });
                    opponents.flat_map(|it| (0..self.sets_left[it.item as usize]).map(|_| self.sides(it)))
                })
        })
    }
}
