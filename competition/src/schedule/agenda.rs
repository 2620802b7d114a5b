//! Which pair of the round in play starts next. It is an index over a [`Stage`], and can be rebuilt at any time.

use super::{Schedule, Stage};
use crate::{
    Encounter, Presence, Seats,
    ledger::{Fixture, Ledger},
};

struct Item {
    fixture: Fixture,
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
pub(crate) struct Agenda {
    schedule: &'static dyn Schedule,
    round: u32,
    /// Sorted by their entrants.
    items: Vec<Item>,
    /// By entrant.
    opponents: Vec<Vec<Opponent>>,
    /// The pairs that each entrant has started since this was built.
    started: Vec<u64>,
    /// The sum of every item's `left`. Only a test's single item can be endless, so it cannot overflow.
    left: u64,
    later_encounters: u64,
}

impl Agenda {
    pub fn new(schedule: &'static dyn Schedule, ledger: &Ledger) -> Self {
        let Stage { round, mut fixtures, later } = schedule.stage(ledger);
        fixtures.sort_by_key(|fixture| (fixture.a, fixture.b));
        let mut agenda = Self {
            schedule,
            round,
            items: fixtures.into_iter().map(|fixture| Item { fixture, left: 0 }).collect(),
            opponents: vec![Vec::new(); ledger.entrants.len()],
            started: vec![0; ledger.entrants.len()],
            left: 0,
            later_encounters: later,
        };
        (0..agenda.items.len()).for_each(|item| agenda.recount(ledger, item));
        agenda
    }

    /// Asks the schedule again, as when an entrant is withdrawn or reinstated.
    pub fn rebuild(&mut self, ledger: &Ledger) {
        *self = Self::new(self.schedule, ledger);
    }

    pub fn round(&self) -> u32 {
        self.round
    }

    /// The pairs of this round that are yet to start.
    pub fn left(&self) -> u64 {
        self.left
    }

    pub fn later_encounters(&self) -> u64 {
        self.later_encounters
    }

    /// Whether `entrant` has an encounter in this round that is not played out.
    pub fn has_unfinished(&self, ledger: &Ledger, entrant: usize) -> bool {
        self.items.iter().map(|item| &item.fixture).any(|fixture| {
            fixture.seats().entrants().contains(&entrant)
                && ledger.progress(fixture).is_none_or(|progress| progress.settled < self.schedule.end(ledger, fixture))
        })
    }

    /// Takes note of a change in `encounter`, and goes on to the next round when this one is over.
    pub fn update(&mut self, ledger: &Ledger, encounter: &Encounter) {
        let found =
            self.items.binary_search_by_key(&(encounter.a, encounter.b), |item| (item.fixture.a, item.fixture.b));
        if let Ok(item) = found {
            self.recount(ledger, item);
        }
        // The begun pairs of a withdrawn entrant hold nothing up, as the schedule takes no notice of them.
        let in_play = |entrant| {
            ledger
                .engagements(entrant)
                .any(|begun: &Encounter| begun.round == self.round && is_active(ledger, Seats::new(begun.a, begun.b)))
        };
        if self.left == 0 && self.later_encounters > 0 && !(0..ledger.entrants.len()).any(in_play) {
            self.rebuild(ledger);
        }
    }

    fn recount(&mut self, ledger: &Ledger, index: usize) {
        let Item { fixture, left: before } = self.items[index];
        let playing = is_active(ledger, fixture.seats());
        let left = if playing { ledger.unstarted(&fixture, self.schedule.end(ledger, &fixture)) } else { 0 };
        self.items[index].left = left;
        self.left = self.left - before + left;
        let (seats, item) = (fixture.seats(), index as u32);
        for (&entrant, &opponent) in seats.entrants().iter().zip(seats.entrants().iter().rev()) {
            match (before > 0, left > 0) {
                (false, true) => self.opponents[entrant].push(Opponent { entrant: opponent as u32, item }),
                (true, false) => self.opponents[entrant].retain(|opponent| opponent.item != item),
                _ => {}
            }
        }
    }

    /// Of the free entrants that have a free opponent, the one that has started the fewest pairs plays the
    /// opponent with which it has the most left. That keeps all encounters about level as they go.
    pub fn choose(&mut self, presence: &[Presence]) -> Option<Fixture> {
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
            (u64::MAX - self.items[opponent.item as usize].left, self.started[opponent.entrant as usize])
        })?;
        let fixture = self.items[opponent.item as usize].fixture;
        fixture.seats().entrants().iter().for_each(|&entrant| self.started[entrant] += 1);
        Some(fixture)
    }

    /// Those against whom `entrant` has a pair to start. A solver is its own opponent.
    pub fn opponents(&self, entrant: usize) -> impl Iterator<Item = usize> {
        self.opponents[entrant].iter().map(|opponent| opponent.entrant as usize)
    }

    /// The pairs that are yet to start: those among connected entrants, then those that lack one, then the rest.
    pub fn upcoming(&self, presence: &[Presence]) -> impl Iterator<Item = Seats> {
        let absent = move |entrant: usize| presence[entrant] == Presence::Absent;
        [(false, false), (false, true), (true, true)].into_iter().flat_map(move |(one_absent, other_absent)| {
            (0..self.opponents.len()).filter(move |&entrant| absent(entrant) == one_absent).flat_map(move |entrant| {
                self.opponents[entrant]
                    .iter()
                    .filter(move |opponent| {
                        let other = opponent.entrant as usize;
                        absent(other) == other_absent && (one_absent != other_absent || entrant <= other)
                    })
                    .map(|opponent| &self.items[opponent.item as usize])
                    .flat_map(|item| (0..item.left).map(|_| item.fixture.seats()))
            })
        })
    }
}

fn is_active(ledger: &Ledger, seats: Seats) -> bool {
    seats.entrants().iter().all(|&entrant| ledger.entrants[entrant].is_active())
}
