//! What a ladder needs beyond a tournament: opening, joining by connecting, and refits.

use std::time::Instant;

use fairply_competition::{Refit, Refitted, Rules, Status};
use fairply_protocol::Player;
use jiff::Timestamp;

use super::Core;
use crate::{
    Result,
    lobby::{MemberId, Refusal, lists},
    store::{RatingRow, Stored, TournamentRow},
};

/// The cause given when the admin withdraws a name rather than one version. It passes to the name's later versions.
pub(crate) const WITHDRAWN_BY_NAME: &str = "the admin withdrew it";

impl Core {
    /// Takes up a stored ladder under its present rules, also one that was cancelled.
    pub fn reopen(&mut self, stored: Stored) -> Result<()> {
        let (seq, id, rules): (_, _, Rules) = (stored.seq, stored.id.clone(), stored.competition.rules().clone());
        let batch = &mut self.note().batch;
        batch.tournaments.push(TournamentRow { seq, id, rules, launch: None, created_at: Timestamp::now() });
        batch.statuses.insert(seq, (Status::Running, None));
        self.resume(stored)
    }

    pub(super) fn check_ladder_room(&self, player: &Player, games: Option<&[String]>) -> Result<(), Refusal> {
        let most = self.limits.ladder_players;
        let mut ladders = self.tournaments.values().filter(|running| running.is_on() && running.is_ladder());
        let full = ladders.find(|ladder| {
            ladder.competition.entrants().len() >= most
                && lists(games, &ladder.competition.rules().game)
                && !ladder.has(player)
        });
        full.map_or(Ok(()), |ladder| {
            let game = &ladder.competition.rules().game;
            Err(Refusal::limit(format!(
                "the {game} ladder has {most} players (limit `ladder_players`); tell the operator"
            )))
        })
    }

    /// Enters `member` on every ladder whose game it plays.
    pub(super) fn join_ladders(&mut self, member: MemberId) {
        let player = self.lobby.member(member).row.player.clone();
        let mut joined = Vec::new();
        for (&seq, ladder) in self.tournaments.iter_mut().filter(|(_, running)| running.is_on() && running.is_ladder())
        {
            if ladder.has(&player) || !self.lobby.is_willing(member, &ladder.competition.rules().game) {
                continue;
            }
            // A new version must not be a way back in for a name that was withdrawn.
            let mut namesakes =
                ladder.competition.entrants().iter().filter(|entrant| entrant.player.same_name(&player));
            let cause = namesakes.try_fold(None, |_, entrant| entrant.withdrawn.clone().map(Some)).flatten();
            let rank = ladder.join(player.clone());
            if let Some(cause) = cause.filter(|cause| cause == WITHDRAWN_BY_NAME) {
                ladder.competition.withdraw(rank, cause);
            }
            joined.push((seq, rank));
        }
        joined.into_iter().for_each(|(seq, rank)| self.note_entrant(seq, rank));
    }

    /// The fits that should now run, away from this thread.
    pub fn refits_due(&mut self, now: Instant) -> Vec<(i64, Refit)> {
        let ladders = self.tournaments.iter_mut().filter(|(_, running)| running.is_on() && running.is_ladder());
        ladders.filter_map(|(&seq, ladder)| Some((seq, ladder.competition.refit_due(now)?))).collect()
    }

    /// Schedules by the new ratings from here on, and keeps those that have moved on for the plots.
    pub fn apply_refit(&mut self, seq: i64, refitted: Refitted) {
        let Some(ladder) = self.tournaments.get_mut(&seq) else { return };
        let (at, mut points) = (Timestamp::now(), Vec::new());
        for rating in refitted.ratings() {
            // A point for every 5% more pairs, so that the history grows with the logarithm of the games.
            let plotted = ladder.plotted.entry(rating.entrant).or_insert(0);
            if rating.pairs > *plotted + *plotted / 20 {
                *plotted = rating.pairs;
                let point = RatingRow { pairs: rating.pairs, at, elo: rating.elo, low: rating.low, high: rating.high };
                let member = ladder.member(&self.lobby, rating.entrant);
                points.extend(member.map(|member| ((seq, self.lobby.member(member).row.id), point)));
            }
        }
        ladder.competition.apply_refit(refitted);
        if !points.is_empty() {
            self.note().batch.ratings.extend(points);
        }
        self.nudge();
    }
}
