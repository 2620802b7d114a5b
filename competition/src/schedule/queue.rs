//! Which pair of the round in play starts next. It is an index over a [`Stage`], and can be rebuilt at any time.

use super::plan::{Schedule, Stage};
use crate::{
    entrant::Presence,
    pairing::{Pairing, PairingStats, Sides},
    state::TournamentState,
};

struct QueuedPairing {
    pairing: Pairing,
    /// Its pairs that are yet to start.
    left: u64,
}

/// An item with pairs left, as one of its entrants sees it. A solver is its own opponent.
#[derive(Clone, Copy)]
struct Opponent {
    entrant: u32,
    item: u32,
}

/// The pairs of the round in play that are yet to start.
pub(crate) struct SetQueue {
    schedule: &'static dyn Schedule,
    round: u32,
    /// Sorted by their entrants.
    items: Vec<QueuedPairing>,
    /// By entrant.
    opponents: Vec<Vec<Opponent>>,
    /// The pairs that each entrant has started since this was built.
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

    /// The pairs of this round that are yet to start.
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
        if let Ok(item) = found {
            self.recount(state, item);
        }
        // The begun pairs of a withdrawn entrant hold nothing up, as the schedule takes no notice of them.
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
        for (&entrant, &opponent) in pairing.sides.iter().zip(pairing.sides.iter().rev()) {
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

    /// Of the free entrants that have a free opponent, the one that has started the fewest pairs plays the
    /// opponent with which it has the most left. That keeps all pairings about level as they go.
    pub fn choose(&mut self, presence: &[Presence]) -> Option<Pairing> {
        let free = |opponent: &&Opponent| presence[opponent.entrant as usize] == Presence::Free;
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
                self.started[opponent.entrant as usize],
            )
        })?;
        let pairing = self.items[opponent.item as usize].pairing.clone();
        for &entrant in &pairing.sides {
            self.started[entrant] += 1;
        }
        Some(pairing)
    }

    /// Those against whom `entrant` has a pair to start. A solver is its own opponent.
    pub fn opponents(&self, entrant: usize) -> impl Iterator<Item = usize> {
        self.opponents[entrant].iter().map(|opponent| opponent.entrant as usize)
    }

    /// The pairs that are yet to start: those among connected entrants, then those that lack one, then the rest.
    pub fn upcoming(&self, presence: &[Presence]) -> impl Iterator<Item = &Sides> {
        let absent = move |entrant: usize| presence[entrant] == Presence::Absent;
        [(false, false), (false, true), (true, true)]
            .into_iter()
            .flat_map(move |(one_absent, other_absent)| {
                (0..self.opponents.len())
                    .filter(move |&entrant| absent(entrant) == one_absent)
                    .flat_map(move |entrant| {
                        self.opponents[entrant]
                            .iter()
                            .filter(move |opponent| {
                                let other = opponent.entrant as usize;
                                absent(other) == other_absent && (one_absent != other_absent || entrant <= other)
                            })
                            .map(|opponent| &self.items[opponent.item as usize])
                            .flat_map(|item| (0..item.left).map(|_| &item.pairing.sides))
                    })
            })
    }
}
