//! Finding the entrants that have kept a tournament waiting for too long.

use std::time::Duration;

use fairply_competition::{Competition, Presence};
use foldhash::HashMap;

/// By entrant, since when it has kept the others waiting, in the running time of the fair clock.
#[derive(Debug, Default)]
pub(crate) struct Absentees(HashMap<usize, Duration>);

/// The active entrants that are absent and needed. Before the first round, all are needed.
fn awaited(competition: &Competition, presence: &[Presence]) -> Vec<usize> {
    let mut absent = match competition.is_before_first_round() {
        true => Vec::from_iter((0..presence.len()).filter(|&entrant| presence[entrant] == Presence::Absent)),
        false => competition.waiting_for(presence),
    };
    absent.retain(|&entrant| competition.entrants()[entrant].withdrawn.is_none());
    absent
}

/// Whether the first round is not to be paired yet, because someone may still come or be dropped.
pub(crate) fn holds_first_round(competition: &Competition, presence: &[Presence]) -> bool {
    competition.rules().drop_absent_ms.is_some()
        && competition.is_before_first_round()
        && !awaited(competition, presence).is_empty()
}

impl Absentees {
    /// Those who have been awaited for `wait`. While all are away nobody is at fault, so the wait starts again.
    pub fn overdue(
        &mut self,
        now: Duration,
        wait: Duration,
        competition: &Competition,
        presence: &[Presence],
    ) -> Vec<usize> {
        let mut awaited = awaited(competition, presence);
        if presence.iter().all(|&presence| presence == Presence::Absent) {
            awaited.clear();
        }
        let since = |&entrant: &usize| (entrant, self.0.get(&entrant).copied().unwrap_or(now));
        self.0 = awaited.iter().map(since).collect();
        awaited.retain(|entrant| now >= self.0[entrant] + wait);
        awaited
    }
}
