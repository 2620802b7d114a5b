//! A bracket, seeded by starting rank.

use super::{Ending, History, Meeting, Merit, Schedule, Stage};
use crate::{
    Rules,
    ledger::{Fixture, Ledger},
};

/// After this many extra pairs, a level match goes to the better starting rank.
pub(crate) const MOST_EXTRA_PAIRS: u64 = 10;

pub(super) struct Knockout;

impl Schedule for Knockout {
    fn encounters(&self, _rules: &Rules, entrants: usize) -> u64 {
        entrants.saturating_sub(1) as u64
    }

    fn stage(&self, ledger: &Ledger) -> Stage {
        let history = self.replay(ledger);
        let goes_on = |meeting: &&Meeting| {
            meeting.is_open() || meeting.winner().is_some_and(|bot| ledger.entrants[bot].is_active())
        };
        let survivors = history.rounds.last().map_or(0, |round| round.iter().filter(goes_on).count());
        history.stage(survivors.saturating_sub(1) as u64)
    }

    fn end(&self, ledger: &Ledger, fixture: &Fixture) -> u64 {
        let pairs = ledger.rules.pairs.unwrap_or(1);
        let Some(progress) = ledger.progress(fixture) else { return pairs };
        let (end, [a, b]) = (pairs.max(progress.played_to), progress.half_points());
        end + u64::from(progress.settled == end && a == b && end < pairs + MOST_EXTRA_PAIRS)
    }

    fn history(&self, ledger: &Ledger) -> Option<History> {
        Some(self.replay(ledger))
    }
}

impl Knockout {
    /// Goes through the bracket up to the first round that has games to come.
    fn replay(&self, ledger: &Ledger) -> History {
        let entrants = ledger.entrants.len();
        let mut history = History { rounds: Vec::new(), merits: vec![Merit::default(); entrants] };
        let mut places: Vec<_> = seeding(entrants).into_iter().map(|rank| (rank < entrants).then_some(rank)).collect();
        for round in 1.. {
            places.iter().flatten().for_each(|&bot| history.merits[bot].reached = round);
            if places.len() < 2 || history.rounds.last().is_some_and(|last| last.iter().any(Meeting::is_open)) {
                break;
            }
            let meetings: Vec<_> = places.chunks(2).map(|two| self.meeting(ledger, round, [two[0], two[1]])).collect();
            places = meetings.iter().map(Meeting::winner).collect();
            history.rounds.push(meetings);
        }
        history
    }

    fn meeting(&self, ledger: &Ledger, round: u32, places: [Option<usize>; 2]) -> Meeting {
        match places.map(|place| place.filter(|&bot| !ledger.entrants[bot].missed(round))) {
            [None, None] => Meeting::Vacant,
            [Some(bot), None] | [None, Some(bot)] => Meeting::Bye(bot),
            [Some(one), Some(other)] => {
                let fixture = Fixture::between(round, one, other);
                match Meeting::judge(ledger, fixture, self.end(ledger, &fixture)) {
                    Meeting::Match(_, Ending::Points(None)) => Meeting::Match(fixture, Ending::StartingRank(fixture.a)),
                    meeting => meeting,
                }
            }
        }
    }
}

/// Starting ranks from the top of a bracket to its bottom: best against worst, and the best two in opposite halves.
fn seeding(entrants: usize) -> Vec<usize> {
    let mut ranks = vec![0];
    while ranks.len() < entrants {
        let worst = 2 * ranks.len() - 1;
        ranks = ranks.into_iter().flat_map(|rank| [rank, worst - rank]).collect();
    }
    ranks
}
