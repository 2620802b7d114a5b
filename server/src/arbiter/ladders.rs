//! What a ladder needs beyond a tournament: opening and closing, joining by connecting, and refits.

use std::time::Instant;

use fairply_competition::{Entrant, Format, Refit, Refitted, Status};
use jiff::Timestamp;

use super::Core;
use crate::{
    Error, Result,
    lobby::MemberId,
    store::{RatingRow, Stored},
};

fn check_is_ladder(stored: &Stored) -> Result<()> {
    match stored.competition.rules().format {
        Format::Ladder => Ok(()),
        format => Err(Error::Conflict(format!(
            "that is a {format}, and only a ladder is closed and reopened; end it with `fairply tournament cancel`"
        ))),
    }
}

impl Core {
    /// Takes up a stored ladder under its present rules, whatever its status.
    pub fn open_ladder(&mut self, stored: Stored) -> Result<()> {
        let seq = stored.seq;
        self.resume(stored)?;
        self.note_rules(seq, None);
        self.note().batch.statuses.insert(seq, (Status::Running, None));
        let online = self.lobby.members().iter().enumerate().filter(|(_, member)| !member.connections.is_empty());
        for member in Vec::from_iter(online.map(|(id, _)| id)) {
            self.join_ladders(member);
        }
        Ok(())
    }

    /// Shuts a ladder as `finished`, which no restart undoes. Games in play are void.
    pub fn close(&mut self, stored: &Stored) -> Result<()> {
        check_is_ladder(stored)?;
        if self.tournaments.get(&stored.seq).is_some_and(|ladder| ladder.is_on()) {
            return self.end(stored.seq, Status::Finished, None);
        }
        if stored.status == Status::Running {
            self.freeze_versions(stored.seq, stored.competition.entrants().to_vec());
        }
        self.note().batch.statuses.insert(stored.seq, (Status::Finished, None));
        Ok(())
    }

    /// Stores which version of each name connected last, so that later connections do not change an ended ladder.
    pub(super) fn freeze_versions(&mut self, seq: i64, entrants: Vec<Entrant>) {
        for (rank, mut entrant) in entrants.into_iter().enumerate() {
            let member = self.lobby.find(&entrant.player);
            entrant.last_connected = member.map(|member| self.lobby.member(member).row.arrival);
            self.note().batch.entrants.insert((seq, rank), entrant);
        }
    }

    /// Takes up a ladder that was closed or cancelled.
    pub fn reopen(&mut self, stored: Stored) -> Result<()> {
        check_is_ladder(&stored)?;
        match self.tournaments.get(&stored.seq) {
            Some(ladder) if ladder.is_on() => {
                Err(Error::Conflict("that ladder is open, so there is nothing to do".into()))
            }
            None if stored.status != Status::Running => self.open_ladder(stored),
            _ => Err(Error::Conflict("that ladder is still being closed; try again in a moment".into())),
        }
    }

    /// Enters `member` on every ladder whose game it plays, and says why for each that has no room.
    pub(super) fn join_ladders(&mut self, member: MemberId) -> Vec<String> {
        let player = self.lobby.member(member).row.player.clone();
        let mut joined = Vec::new();
        let mut refusals = Vec::new();
        for (&seq, ladder) in self.tournaments.iter_mut().filter(|(_, running)| running.is_on() && running.is_ladder())
        {
            let game = &ladder.competition.rules().game;
            if ladder.has(&player) || !self.lobby.is_willing(member, game) {
                continue;
            }
            let most = self.limits.ladder_players;
            if ladder.competition.entrants().len() < most {
                joined.push((seq, ladder.join(player.clone())));
                continue;
            }
            let refusal = format!(
                "the {game} ladder has {most} players (limit `ladder_players`), so {player} plays only elsewhere; tell \
                 the operator"
            );
            tracing::warn!("{refusal}");
            refusals.push(refusal);
        }
        for (seq, rank) in joined {
            self.note_entrant(seq, rank);
        }
        refusals
    }

    /// A refit gave no result.
    pub fn refit_failed(&mut self, seq: i64) {
        if let Some(ladder) = self.tournaments.get_mut(&seq) {
            tracing::error!(tournament = ladder.id, "a fit of the ladder's ratings failed; the next one starts anew");
            ladder.competition.refit_failed();
            self.nudge();
        }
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
            // SQLite holds NaN as null, which the table would refuse, and with it every game in the same batch.
            if rating.pairs > *plotted + *plotted / 20 && (rating.high - rating.low).is_finite() {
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
