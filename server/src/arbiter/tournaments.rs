//! A tournament's life in the arbiter: created or resumed, counted, changed by the admin, and ended.

use std::time::Instant;

use fairply_competition::{Competition, Entrant, Played, Rules, Status};
use fairply_protocol::{Player, Reason};
use jiff::Timestamp;
use uuid::Uuid;

use super::{BegunPair, Core, Launch, Running};
use crate::{
    Error, Result,
    store::{RESTORE, Stored, TournamentRow},
};

impl Core {
    /// Refuses a change that could not be stored.
    pub fn check_store(&self) -> Result<()> {
        self.store_fault.as_ref().map_or(Ok(()), |fault| Err(Error::Unavailable(fault.clone())))
    }

    /// Starts a tournament, and gives its id.
    pub fn create(&mut self, rules: Rules, entrants: Vec<Entrant>, launch: Option<Launch>) -> String {
        self.last_tournament += 1;
        let (seq, id) = (self.last_tournament, Uuid::now_v7().to_string());
        tracing::info!(tournament = id, name = rules.name, game = rules.game.as_str(), "tournament created");
        let batch = &mut self.note().batch;
        batch.entrants.extend(entrants.iter().enumerate().map(|(rank, entrant)| ((seq, rank), entrant.clone())));
        let competition = Competition::restore(rules, entrants, Vec::new(), Vec::new());
        self.tournaments.insert(seq, Running::new(id.clone(), competition));
        match launch {
            Some(launch) => self.note_launch(seq, launch),
            None => self.note_rules(seq, None),
        }
        self.nudge();
        id
    }

    /// Takes up a stored tournament where it was left.
    pub fn resume(&mut self, stored: Stored) -> Result<()> {
        let Stored { seq, id, competition, pair_ids, .. } = stored;
        if self.tournaments.contains_key(&seq) {
            return Ok(());
        }
        let mut running = Running::new(id, competition);
        let mut owed = Vec::new();
        for plan in running.competition.half_played() {
            let members: Option<Vec<_>> =
                plan.seats.entrants().iter().map(|&e| running.member(&self.lobby, e)).collect();
            let (Some(&[first, second]), Some(&pair_id)) = (members.as_deref(), pair_ids.get(&plan.key)) else {
                let id = &running.id;
                return Err(Error::Unreadable(format!("rows of tournament {id} are missing; {RESTORE}")));
            };
            running.begun.insert(plan.key, plan.seats);
            owed.push(BegunPair::new(seq, pair_id, plan, 1, [first, second]));
        }
        tracing::info!(tournament = running.id, name = running.competition.rules().name, "tournament resumed");
        self.owed.extend(owed);
        self.tournaments.insert(seq, running);
        self.nudge();
        Ok(())
    }

    /// Counts a finished game, and stores the new counts along with it.
    pub(super) fn record(&mut self, now: Instant, seq: i64, played: Played) {
        let Some(running) = self.tournaments.get_mut(&seq) else { return };
        let id = played.key.encounter;
        running.competition.record(now, played);
        let encounter = running.competition.encounter(id).clone();
        self.note().batch.encounters.insert((seq, id), encounter);
        self.review(seq);
    }

    /// Logs a tournament's new warnings, and ends it if nothing is left to play.
    pub(super) fn review(&mut self, seq: i64) {
        let Some(running) = self.tournaments.get_mut(&seq) else { return };
        for warning in running.competition.take_warnings() {
            tracing::warn!(tournament = running.id, "{warning}");
        }
        if running.is_on() && running.competition.is_finished() {
            let _ = self.end(seq, Status::Finished, None);
        }
    }

    /// Stores a tournament's rules as they are now, and `launch` in place of what was stored, if there is one.
    pub(super) fn note_rules(&mut self, seq: i64, launch: Option<serde_json::Value>) {
        let running = &self.tournaments[&seq];
        let rules = running.competition.rules().clone();
        let row = TournamentRow { seq, id: running.id.clone(), rules, launch, created_at: Timestamp::now() };
        self.note().batch.tournaments.push(row);
    }

    /// Stores how `run` launches the bots of a tournament, and which programs they are.
    pub fn note_launch(&mut self, seq: i64, launch: Launch) {
        self.note_rules(seq, Some(launch.commands));
        for (player, build) in launch.builds {
            let Some(running) = self.tournaments.get_mut(&seq) else { return };
            if let Some(rank) = running.competition.entrants().iter().position(|entrant| entrant.player == player) {
                running.competition.add_build(rank, build);
                self.note_entrant(seq, rank);
            }
        }
    }

    pub(super) fn note_entrant(&mut self, seq: i64, rank: usize) {
        let entrant = self.tournaments[&seq].competition.entrants()[rank].clone();
        self.note().batch.entrants.insert((seq, rank), entrant);
    }

    fn on(&mut self, seq: i64) -> Result<&mut Running> {
        self.tournaments.get_mut(&seq).filter(|running| running.is_on()).ok_or_else(|| {
            Error::Conflict("that tournament is not running on this arbiter, so it cannot be changed".into())
        })
    }

    /// Ends a tournament. Its finished games stay, and those in play are void.
    pub fn end(&mut self, seq: i64, status: Status, failure: Option<String>) -> Result<()> {
        let running = self.on(seq)?;
        running.status = status;
        if running.is_ladder() {
            let entrants = running.competition.entrants().to_vec();
            self.freeze_versions(seq, entrants);
        }
        self.note().batch.statuses.insert(seq, (status, failure));
        self.void_games(Some(seq), &format!("The tournament ended as {}.", status.as_str()));
        for pair in Vec::from_iter(self.owed.extract_if(.., |pair| pair.tournament == seq)) {
            self.release(pair);
        }
        Ok(())
    }

    /// Cancels a tournament, also one that a `run` left unfinished.
    pub fn cancel(&mut self, stored: Stored) -> Result<()> {
        let seq = stored.seq;
        if stored.status == Status::Running && stored.made_by_run {
            self.resume(stored)?;
        }
        self.end(seq, Status::Cancelled, None)
    }

    /// The entrants that `name` stands for: the one of that very name, or else all versions of a bare name.
    fn entrants_named(&mut self, seq: i64, name: &Player) -> Result<Vec<usize>> {
        let running = self.on(seq)?;
        let entrants = running.competition.entrants();
        let exact = entrants.iter().position(|entrant| entrant.player == *name).filter(|_| !running.is_ladder());
        let ranks = exact.map_or_else(
            || Vec::from_iter((0..entrants.len()).filter(|&rank| name.selects(&entrants[rank].player))),
            |rank| vec![rank],
        );
        if ranks.is_empty() {
            return Err(Error::NotFound(format!("{name} is not in that tournament; `tournament show` lists who is")));
        }
        Ok(ranks)
    }

    /// `name` loses what is left of its begun pairs, and starts no more.
    pub fn withdraw(&mut self, real: Instant, seq: i64, name: &Player, cause: &str) -> Result<()> {
        let now = self.clock.read(real);
        for rank in self.entrants_named(seq, name)? {
            let Ok(running) = self.on(seq) else { break };
            // A new version must not be a way back onto a ladder for a name that was withdrawn.
            if running.is_ladder() && name.version().is_none() {
                running.competition.ban(rank, cause.to_owned());
            } else {
                running.competition.withdraw(rank, cause.to_owned());
            }
            self.note_entrant(seq, rank);
            let tables = self.tables.iter().filter(|(_, table)| table.pair.tournament == seq);
            let seats = tables.filter_map(|(&game, table)| {
                let side = table.pair.plan.seats.entrants().iter().position(|&entrant| entrant == rank)?;
                Some((game, table.pair.seat(side)))
            });
            for (game, seat) in Vec::from_iter(seats) {
                self.forfeit(real, now, game, seat, Reason::Resign, "was withdrawn");
            }
        }
        self.review(seq);
        self.nudge();
        Ok(())
    }

    /// Whether `name` is withdrawn, and the forfeits of its begun pairs are still to come.
    pub fn is_forfeiting(&mut self, seq: i64, name: &Player) -> bool {
        let ranks = self.entrants_named(seq, name).unwrap_or_default();
        ranks.into_iter().any(|rank| {
            let competition = &self.tournaments[&seq].competition;
            competition.entrants()[rank].withdrawn.is_some() && competition.has_begun_pair(rank)
        })
    }

    /// Takes back the withdrawal of all that `name` stands for. Versions that are active already are passed over.
    pub fn reinstate(&mut self, seq: i64, name: &Player) -> Result<()> {
        let mut ranks = self.entrants_named(seq, name)?;
        let is_withdrawn = |rank: &usize| self.tournaments[&seq].competition.entrants()[*rank].withdrawn.is_some();
        if ranks.iter().any(is_withdrawn) {
            ranks.retain(is_withdrawn);
        }
        for rank in ranks {
            self.on(seq)?.competition.reinstate(rank).map_err(|error| Error::Conflict(error.to_string()))?;
            self.note_entrant(seq, rank);
        }
        self.nudge();
        Ok(())
    }

    /// The row id of the tournament with the whole id `id`, while this arbiter has it.
    pub fn find(&self, id: &str) -> Option<i64> {
        self.tournaments.iter().find(|(_, running)| running.id == id).map(|(&seq, _)| seq)
    }
}
