//! The rounds of a Swiss, and the bracket of a knockout.

use super::tournament::{Decision, Round, RoundMatch};
use crate::{
    schedule::{
        knockout::MAX_EXTRA_PAIRS,
        plan::{MatchStatus, RoundEntry, RoundHistory},
    },
    state::TournamentState,
};

pub(super) fn describe(state: &TournamentState, history: &RoundHistory) -> Vec<Round> {
    let round = |(entries, round): (&Vec<RoundEntry>, u32)| Round {
        round,
        matches: entries.iter().map(|entry| describe_match(state, entry)).collect(),
    };
    history.rounds.iter().zip(1..).map(round).collect()
}

fn describe_match(state: &TournamentState, entry: &RoundEntry) -> RoundMatch {
    let name = |entrant: usize| state.entrants[entrant].player.to_string();
    let winner = entry.winner().map(name);
    let RoundEntry::Match(pairing, ending) = entry else {
        return RoundMatch {
            a: winner.clone(),
            winner,
            decided_by: Some(Decision::Bye),
            ..RoundMatch::default()
        };
    };
    let [points_a, points_b] = state.counts(pairing).map_or([0.0; 2], |counts| {
        let scoring = state.rules.scoring();
        if scoring.is_by_score() {
            counts.scores()
        } else {
            counts.half_points(scoring).map(|half_points| half_points as f64 / 2.0)
        }
    });
    let decided_by = match ending {
        MatchStatus::Open => None,
        MatchStatus::Points(_) => Some(Decision::Points),
        MatchStatus::StartingRank(_) => Some(Decision::StartingRank),
        MatchStatus::Walkover(_) => Some(Decision::Withdrawal),
    };
    RoundMatch {
        a: Some(name(pairing.sides[0])),
        b: Some(name(pairing.sides[1])),
        points_a,
        points_b,
        winner,
        decided_by,
    }
}

/// A warning for each knockout match that its games did not decide.
pub(super) fn tie_breaks(state: &TournamentState, history: &RoundHistory) -> Vec<String> {
    let warning = |entry: &RoundEntry| {
        let RoundEntry::Match(pairing, MatchStatus::StartingRank(winner)) = entry else {
            return None;
        };
        let [winner, loser] = [*winner, pairing.sides[1]].map(|entrant| &state.entrants[entrant].player);
        Some(format!(
            "in round {}, {winner} and {loser} were still level after {MAX_EXTRA_PAIRS} extra pairs: the tie is \
             broken by starting rank, for {winner}",
            pairing.round
        ))
    };
    history.rounds.iter().flatten().filter_map(warning).collect()
}
