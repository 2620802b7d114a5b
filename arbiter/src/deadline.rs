//! A ladder after its deadline: it plays what its last versions still need, and then closes.

use std::time::Duration;

use fairply_competition::{FinalSets, Presence};
use fairply_match::Moment;

use crate::{
    lobby::Lobby,
    running::{ReservedSlots, RunningTournament},
    submissions::Submissions,
};

/// How long after the arbiter has started a house bot may still be on its way.
const START_GRACE: Duration = Duration::from_secs(10);

/// Who must have had `sets` before `ladder` closes, if its deadline has passed.
pub(crate) fn final_sets(
    ladder: &mut RunningTournament,
    lobby: &Lobby,
    presence: &[Presence],
    sets: u64,
) -> Option<FinalSets> {
    ladder.passed_deadline()?;
    let mut finals = FinalSets {
        finalists: Vec::new(),
        house: Vec::new(),
        sets,
    };
    for entrant in (0..presence.len()).filter(|&entrant| presence[entrant] != Presence::Absent) {
        let player = ladder.player(lobby, entrant).filter(|_| !ladder.is_withdrawn(entrant));
        match player.map(|player| lobby.player(player)) {
            Some(known) if known.launchable.is_some() => finals.finalists.push(entrant),
            Some(known) if known.row.is_house => finals.house.push(entrant),
            _ => {}
        }
    }
    Some(finals)
}

/// Whether `ladder` is past its deadline and has nothing left to build or play.
pub(crate) fn is_over(
    now: Moment,
    ladder: &mut RunningTournament,
    lobby: &Lobby,
    submissions: &Submissions,
    sets: u64,
) -> bool {
    let Some(deadline) = ladder.passed_deadline() else {
        return false;
    };
    if !ladder.begun.is_empty() || submissions.has_pending_from(deadline) {
        return false;
    }
    let presence = ladder.presences(lobby, &ReservedSlots::default());
    final_sets(ladder, lobby, &presence, sets).is_some_and(|finals| {
        let may_lack_house_bots =
            now.running < START_GRACE && !finals.finalists.is_empty() && lobby.expects_house_bots();
        !may_lack_house_bots && !ladder.competition.owes_final_sets(&presence, &finals)
    })
}
