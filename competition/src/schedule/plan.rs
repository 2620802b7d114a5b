//! What every format provides: the pairings of the round in play, and the rounds so far.

use crate::{
    pairing::{Pairing, Sides},
    rules::Rules,
    state::TournamentState,
};

/// Who meets whom in one format.
pub(crate) trait Schedule: Sync {
    /// How many sets `entrants` bots play if none withdraws, when two that meet are to share `sets`.
    fn set_count(&self, rules: &Rules, entrants: usize, sets: u64) -> u64;

    /// The round that is in play, or the last one.
    fn stage(&self, state: &TournamentState) -> Stage;

    /// The same, given the `last` answer, if nobody has been reinstated since.
    fn advance(&self, state: &TournamentState, _last: Stage) -> Stage {
        self.stage(state)
    }

    /// Whether its pairings depend on results and withdrawals.
    fn has_rounds(&self) -> bool {
        false
    }

    /// One more than the number of a pairing's last pair, as far as its results so far decide that.
    fn end(&self, state: &TournamentState, pairing: &Pairing) -> u64 {
        let pairs = pairing.sets.or(state.rules.pairs).unwrap_or(u64::MAX);
        if state.rules.sprt.is_none() {
            pairing.first + pairs
        } else if state.counts(pairing).is_some_and(|counts| counts.verdict().is_some()) {
            0
        } else {
            state
                .openings
                .distinct()
                .filter(|_| !state.rules.count_repeats)
                .map_or(pairs, |last| last.min(pairs))
        }
    }

    /// The rounds paired so far and the order that they give, in a format that has rounds.
    fn history(&self, _state: &TournamentState) -> Option<RoundHistory> {
        None
    }
}

/// The pairings of one round.
#[derive(Default)]
pub(crate) struct Stage {
    pub round: u32,
    pub pairings: Vec<Pairing>,
    /// How many pairings later rounds are expected to have.
    pub later: u64,
    /// In a Swiss, by entrant: all its earlier rounds, and its bye in this one.
    pub scorecards: Vec<Scorecard>,
}

/// One entrant's Swiss so far.
#[derive(Debug, Clone, Default)]
pub(crate) struct Scorecard {
    pub half_points: u64,
    pub byes: u64,
    /// Everyone it was paired with, once for each time.
    pub paired_with: Vec<u32>,
    /// The same, without those that withdrew from the match.
    pub opponents: Vec<u32>,
}

impl Stage {
    /// The whole of a format without rounds.
    pub fn only(pairings: impl Iterator<Item = Pairing>) -> Self {
        Self {
            round: 1,
            pairings: pairings.collect(),
            ..Self::default()
        }
    }
}

/// A Swiss or knockout tournament so far.
pub(crate) struct RoundHistory {
    pub rounds: Vec<Vec<RoundEntry>>,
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
#[derive(Debug, Clone)]
pub(crate) enum RoundEntry {
    /// The entrant has no opponent.
    Bye(usize),
    /// Two entrants were paired.
    Match(Pairing, MatchStatus),
    /// A place in a bracket that nobody reached.
    Vacant,
}

/// How a match of a round stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MatchStatus {
    /// It has games to come.
    Open,
    /// Its games are played, and this entrant, if either, has more points.
    Points(Option<usize>),
    /// It stayed level through every extra pair, so this entrant advances by its starting rank.
    StartingRank(usize),
    /// An entrant withdrew from it. This one, if any, is left, and has a bye.
    Walkover(Option<usize>),
}

impl RoundEntry {
    /// How `pairing` stands if its pairs stop short of `end`.
    pub fn judge(state: &TournamentState, pairing: Pairing, end: u64) -> Self {
        let staying: Sides = pairing
            .sides
            .iter()
            .copied()
            .filter(|&bot| !state.entrants[bot].conceded(pairing.round))
            .collect();
        let ending = match state.counts(&pairing) {
            _ if staying.len() < 2 => MatchStatus::Walkover(staying.first().copied()),
            Some(counts) if counts.settled >= end => {
                let [a, b] = counts.half_points(state.rules.scoring());
                MatchStatus::Points((a != b).then(|| staying[usize::from(b > a)]))
            }
            _ => MatchStatus::Open,
        };
        Self::Match(pairing, ending)
    }

    pub fn is_open(&self) -> bool {
        matches!(self, Self::Match(_, MatchStatus::Open))
    }

    /// Who came out ahead, once that is known.
    pub fn winner(&self) -> Option<usize> {
        match *self {
            Self::Bye(bot) | Self::Match(_, MatchStatus::StartingRank(bot)) => Some(bot),
            Self::Match(_, MatchStatus::Points(bot) | MatchStatus::Walkover(bot)) => bot,
            Self::Match(_, MatchStatus::Open) | Self::Vacant => None,
        }
    }
}

impl RoundHistory {
    /// The last round that is paired, after which `later` pairings are expected.
    pub fn stage(&self, later: u64) -> Stage {
        let pairings = self
            .rounds
            .last()
            .into_iter()
            .flatten()
            .filter_map(|entry| match entry {
                RoundEntry::Match(pairing, _) => Some(pairing.clone()),
                _ => None,
            });
        Stage {
            round: self.rounds.len() as u32,
            pairings: pairings.collect(),
            later,
            scorecards: Vec::new(),
        }
    }
}
