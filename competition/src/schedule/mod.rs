//! The formats that have an entry list and an end. Each is a function of the [`Ledger`] and keeps no state, so
//! resuming a tournament is the same code as starting it.

mod agenda;
mod contest;
mod gauntlet;
mod knockout;
mod round_robin;
mod swiss;

pub(crate) use agenda::Agenda;
pub(crate) use knockout::MOST_EXTRA_PAIRS;

use crate::{
    Format, Rules,
    ledger::{Fixture, Ledger},
};

/// Who meets whom in one format.
pub(crate) trait Schedule: Sync {
    /// How many encounters `entrants` bots have if none withdraws.
    fn encounters(&self, rules: &Rules, entrants: usize) -> u64;

    /// The round that is in play, or the last one.
    fn stage(&self, ledger: &Ledger) -> Stage;

    /// One more than the number of a fixture's last pair, as far as its results so far decide that.
    fn end(&self, ledger: &Ledger, fixture: &Fixture) -> u64 {
        let pairs = ledger.rules.pairs.unwrap_or(u64::MAX);
        if ledger.rules.sprt.is_none() {
            fixture.first + pairs
        } else if ledger.progress(fixture).is_some_and(|progress| progress.verdict().is_some()) {
            0
        } else {
            ledger.openings.distinct().filter(|_| !ledger.rules.count_repeats).map_or(pairs, |last| last.min(pairs))
        }
    }

    /// The rounds paired so far and the order that they give, in a format that has rounds.
    fn history(&self, _ledger: &Ledger) -> Option<History> {
        None
    }
}

/// The schedule of `format`. A ladder has none: it pairs whoever is there.
pub(crate) fn of(format: Format) -> Option<&'static dyn Schedule> {
    Some(match format {
        Format::RoundRobin => &round_robin::RoundRobin,
        Format::Gauntlet => &gauntlet::Gauntlet,
        Format::Swiss => &swiss::Swiss,
        Format::Knockout => &knockout::Knockout,
        Format::Contest => &contest::Contest,
        Format::Ladder => return None,
    })
}

/// The fixtures of one round.
pub(crate) struct Stage {
    pub round: u32,
    pub fixtures: Vec<Fixture>,
    /// How many encounters later rounds are expected to have.
    pub later: u64,
}

impl Stage {
    /// The whole of a format without rounds.
    fn only(fixtures: impl Iterator<Item = Fixture>) -> Self {
        Self { round: 1, fixtures: fixtures.collect(), later: 0 }
    }
}

/// A Swiss or knockout tournament so far.
pub(crate) struct History {
    pub rounds: Vec<Vec<Meeting>>,
    /// By entrant. A higher one ranks first.
    pub merits: Vec<Merit>,
}

/// What ranks an entrant in a format with rounds. Fields that its format does not use are 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Merit {
    /// The last knockout round that it was in. The champion is one past the final.
    pub reached: u32,
    /// Swiss half-points, byes included.
    pub half_points: u64,
    /// Buchholz, in half-points.
    pub buchholz: u64,
}

/// One line of a round.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Meeting {
    /// The entrant has no opponent.
    Bye(usize),
    /// Two entrants were paired.
    Match(Fixture, Ending),
    /// A place in a bracket that nobody reached.
    Vacant,
}

/// How a match of a round stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Ending {
    /// It has games to come.
    Open,
    /// Its games are played, and this entrant, if either, has more points.
    Points(Option<usize>),
    /// It stayed level through every extra pair, so this entrant advances by its starting rank.
    StartingRank(usize),
    /// An entrant withdrew from it. This one, if any, is left, and has a bye.
    Walkover(Option<usize>),
}

impl Meeting {
    /// How `fixture` stands if its pairs stop short of `end`.
    fn judge(ledger: &Ledger, fixture: Fixture, end: u64) -> Self {
        let seats = fixture.seats();
        let staying: Vec<_> =
            seats.entrants().iter().copied().filter(|&bot| !ledger.entrants[bot].conceded(fixture.round)).collect();
        let ending = match ledger.progress(&fixture) {
            _ if staying.len() < 2 => Ending::Walkover(staying.first().copied()),
            Some(progress) if progress.settled >= end => {
                let [a, b] = progress.half_points();
                Ending::Points((a != b).then(|| staying[usize::from(b > a)]))
            }
            _ => Ending::Open,
        };
        Self::Match(fixture, ending)
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Match(_, Ending::Open))
    }

    /// Who came out ahead, once that is known.
    pub fn winner(&self) -> Option<usize> {
        match *self {
            Self::Bye(bot) | Self::Match(_, Ending::StartingRank(bot)) => Some(bot),
            Self::Match(_, Ending::Points(bot) | Ending::Walkover(bot)) => bot,
            Self::Match(_, Ending::Open) | Self::Vacant => None,
        }
    }
}

impl History {
    /// The last round that is paired, after which `later` encounters are expected.
    fn stage(&self, later: u64) -> Stage {
        let fixtures = self.rounds.last().into_iter().flatten().filter_map(|meeting| match meeting {
            Meeting::Match(fixture, _) => Some(*fixture),
            _ => None,
        });
        Stage { round: self.rounds.len() as u32, fixtures: fixtures.collect(), later }
    }
}
