//! Which set of the round in play starts next. It is an index over a [`Stage`], and can be rebuilt at any time.

use super::plan::{Schedule, Stage};
use crate::{
    entrant::Presence,
    pairing::{Pairing, PairingStats, Sides},
    state::TournamentState,
};

struct QueuedPairing {
    pairing: Pairing,
    /// Its sets that are yet to start.
    left: u64,
}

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
    round: u32,
    /// Sorted by their entrants.
    items: Vec<QueuedPairing>,
    /// By entrant.
    opponents: Vec<Vec<Opponent>>,
    /// The sets that each entrant has started since this was built.
    started: Vec<u64>,
    /// The sum of every item's `left`. Only a test's single item can be endless, so it cannot overflow.
    left: u64,
    later_pairings: u64,
}

impl SetQueue {
    pub fn new(schedule: &'static dyn Schedule, state: &TournamentState) -> Self {
        let Stage {
            round,
            mut pairings,
            later,
        } = schedule.stage(state);
        pairings.sort_by(|one, other| one.sides.cmp(&other.sides));
        let mut queue = Self {
            schedule,
            round,
            items: pairings
                .into_iter()
                .map(|pairing| QueuedPairing { pairing, left: 0 })
                .collect(),
            opponents: vec![Vec::new(); state.entrants.len()],
            started: vec![0; state.entrants.len()],
            left: 0,
            later_pairings: later,
        };
        for item in 0..queue.items.len() {
            queue.recount(state, item);
        }
        queue
    }

    /// Asks the schedule again, as when an entrant is withdrawn or reinstated.
    pub fn rebuild(&mut self, state: &TournamentState) {
        *self = Self::new(self.schedule, state);
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    /// The sets of this round that are yet to start.
    pub fn left(&self) -> u64 {
        self.left
    }

    pub fn later_pairings(&self) -> u64 {
        self.later_pairings
    }

    /// Whether `entrant` has a pairing in this round that is not played out.
    pub fn has_unfinished(&self, state: &TournamentState, entrant: usize) -> bool {
        self.items.iter().map(|item| &item.pairing).any(|pairing| {
            pairing.sides.contains(&entrant)
                && state
                    .counts(pairing)
                    .is_none_or(|counts| counts.settled < self.schedule.end(state, pairing))
        })
    }

    /// Takes note of a change in `stats`, and goes on to the next round when this one is over.
    pub fn update(&mut self, state: &TournamentState, stats: &PairingStats) {
        let found = self.items.binary_search_by(|item| item.pairing.sides.cmp(&stats.sides));
        if state.rules.is_test_of_one_seat() {
            for item in 0..self.items.len() {
                self.recount(state, item);
            }
        } else if let Ok(item) = found {
            self.recount(state, item);
        }
        // The begun sets of a withdrawn entrant hold nothing up, as the schedule takes no notice of them.
        let in_play = |entrant| {
            state
                .pairings_in_play(entrant)
                .any(|begun: &PairingStats| begun.round == self.round && state.are_active(&begun.sides))
        };
        if self.left == 0 && self.later_pairings > 0 && !(0..state.entrants.len()).any(in_play) {
            self.rebuild(state);
        }
    }

    fn recount(&mut self, state: &TournamentState, index: usize) {
        let QueuedPairing { pairing, left } = &mut self.items[index];
        let before = *left;
        *left = if state.are_active(&pairing.sides) {
            state.unstarted(pairing, self.schedule.end(state, pairing))
        } else {
            0
        };
        self.left = self.left - before + *left;
        let item = index as u32;
        for (&entrant, &opponent) in pairing.sides.iter().zip(pairing.sides.iter().cycle().skip(1)) {
            match (before > 0, *left > 0) {
                (false, true) => self.opponents[entrant].push(Opponent {
                    entrant: opponent as u32,
                    item,
                }),
                (true, false) => self.opponents[entrant].retain(|opponent| opponent.item != item),
                _ => {}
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
                u64::MAX - self.items[opponent.item as usize].left,
                self.sides(opponent)
                    .iter()
                    .map(|&entrant| self.started[entrant])
                    .sum::<u64>(),
            )
        })?;
        let pairing = self.items[opponent.item as usize].pairing.clone();
        for &entrant in &pairing.sides {
            self.started[entrant] += 1;
        }
        Some(pairing)
    }

    fn sides(&self, opponent: &Opponent) -> &Sides {
        &self.items[opponent.item as usize].pairing.sides
    }

    /// The pairings in which `entrant` has a set to start.
    pub fn pairings_of(&self, entrant: usize) -> impl Iterator<Item = &Sides> {
        self.opponents[entrant].iter().map(|opponent| self.sides(opponent))
    }

    /// The sets that are yet to start: those among connected entrants, then those that lack one, and so on.
    pub fn upcoming(&self, presence: &[Presence]) -> impl Iterator<Item = &Sides> {
        let is_absent = move |entrant: usize| presence[entrant] == Presence::Absent;
        let size = self.items.first().map_or(0, |item| item.pairing.sides.len());
        (0..=size).flat_map(move |lacking| {
            // A set is listed under its first connected entrant, or its first of all if none is connected.
            let leads = move |entrant: usize| is_absent(entrant) == (lacking == size);
            (0..self.opponents.len())
                .filter(move |&entrant| leads(entrant))
                .flat_map(move |entrant| {
                    let items = self.opponents[entrant]
                        .iter()
                        .map(|opponent| &self.items[opponent.item as usize]);
                    let items = items.filter(move |item| {
                        let sides = || item.pairing.sides.iter().copied();
                        sides().find(|&side| leads(side)) == Some(entrant)
                            && sides().filter(|&side| is_absent(side)).count() == lacking
                    });
                    items.flat_map(|item| (0..item.left).map(|_| &item.pairing.sides))
                })
        })
    }
}
