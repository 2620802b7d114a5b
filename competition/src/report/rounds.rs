//! The rounds of a Swiss, and the bracket of a knockout.

use super::{Decision, Match, Round};
use crate::{
    ledger::Ledger,
    schedule::{Ending, History, MOST_EXTRA_PAIRS, Meeting},
};

pub(super) fn describe(ledger: &Ledger, history: &History) -> Vec<Round> {
    let round = |(meetings, round): (&Vec<Meeting>, u32)| Round {
        round,
        matches: meetings.iter().map(|meeting| describe_match(ledger, meeting)).collect(),
    };
    history.rounds.iter().zip(1..).map(round).collect()
}

fn describe_match(ledger: &Ledger, meeting: &Meeting) -> Match {
    let name = |entrant: usize| ledger.entrants[entrant].player.to_string();
    let winner = meeting.winner().map(name);
    let Meeting::Match(fixture, ending) = meeting else {
        return Match { a: winner.clone(), winner, decided_by: Some(Decision::Bye), ..Match::default() };
    };
    let half_points = ledger.progress(fixture).map_or([0; 2], |progress| progress.half_points());
    let [points_a, points_b] = half_points.map(|half_points| half_points as f64 / 2.0);
    let decided_by = match ending {
        Ending::Open => None,
        Ending::Points(_) => Some(Decision::Points),
        Ending::StartingRank(_) => Some(Decision::StartingRank),
        Ending::Walkover(_) => Some(Decision::Withdrawal),
    };
    Match { a: Some(name(fixture.a)), b: fixture.b.map(name), points_a, points_b, winner, decided_by }
}

/// A warning for each knockout match that its games did not decide.
pub(super) fn tie_breaks(ledger: &Ledger, history: &History) -> Vec<String> {
    let warning = |meeting: &Meeting| {
        let Meeting::Match(fixture, Ending::StartingRank(winner)) = *meeting else { return None };
        let [winner, loser] = [winner, fixture.b?].map(|entrant| &ledger.entrants[entrant].player);
        Some(format!(
            "in round {}, {winner} and {loser} were still level after {MOST_EXTRA_PAIRS} extra pairs: the tie is \
             broken by starting rank, for {winner}",
            fixture.round
        ))
    };
    history.rounds.iter().flatten().filter_map(warning).collect()
}
