//! The tournaments and ladders that this arbiter is playing, from their creation to their end.

use std::{collections::BTreeMap, time::Instant};

use fairply_competition::{NewTournament, Refit, Status};
use fairply_store::{Batch, Error, RESTORE, Result, ResumedTournament, TournamentSeq};
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    active_set::ActiveSet,
    connection::PlayerIndex,
    journal::Journal,
    lobby::Lobby,
    running::{LaunchRecord, RunningTournament, freeze_versions},
    worker_messages::Trial,
};

pub(crate) struct Tournaments {
    by_seq: BTreeMap<TournamentSeq, RunningTournament>,
    last_seq: TournamentSeq,
    max_ladder_players: usize,
    /// Begun sets that wait for their next game, the one that has waited longest first.
    pub waiting_sets: Vec<ActiveSet>,
    /// The sets that have been begun since the arbiter started.
    pub sets_begun: u64,
}

impl Tournaments {
    /// `last_seq` is that of the newest stored tournament.
    pub fn new(last_seq: TournamentSeq, max_ladder_players: usize) -> Self {
        Self {
            by_seq: BTreeMap::new(),
            last_seq,
            max_ladder_players,
            waiting_sets: Vec::new(),
            sets_begun: 0,
        }
    }

    /// All of them, also those that have ended and are not yet stored as such.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &RunningTournament> {
        self.by_seq.values()
    }

    /// Those that go on.
    pub fn active(&mut self) -> impl Iterator<Item = &mut RunningTournament> {
        self.by_seq.values_mut().filter(|running| running.is_on())
    }

    pub fn get(&self, seq: TournamentSeq) -> Option<&RunningTournament> {
        self.by_seq.get(&seq)
    }

    pub fn get_mut(&mut self, seq: TournamentSeq) -> Option<&mut RunningTournament> {
        self.by_seq.get_mut(&seq)
    }

    /// The tournament with the whole id `id`.
    pub fn find(&mut self, id: &str) -> Option<&mut RunningTournament> {
        self.by_seq.values_mut().find(|running| running.id == id)
    }

    /// A tournament that goes on, for a change that the admin asks for.
    pub fn changeable(&mut self, seq: TournamentSeq) -> Result<&mut RunningTournament> {
        self.get_mut(seq).filter(|running| running.is_on()).ok_or_else(|| {
            Error::Conflict("that tournament is not running on this arbiter, so it cannot be changed".into())
        })
    }

    /// Starts a tournament, and gives its id.
    pub fn create(&mut self, new: NewTournament, launch: Option<LaunchRecord>, journal: &mut Journal) -> String {
        self.last_seq.0 += 1;
        let id = Uuid::now_v7().to_string();
        tracing::info!(
            tournament = id,
            name = new.rules.name,
            game = new.rules.game.as_str(),
            "tournament created"
        );
        journal.batch().books.push((self.last_seq, new.book.clone()));
        let mut running = RunningTournament::new(self.last_seq, id.clone(), new.game.clone(), new.start());
        for rank in 0..running.competition.entrants().len() {
            running.save_entrant(rank, journal);
        }
        running.save_rules(launch, journal);
        self.by_seq.insert(running.seq, running);
        id
    }

    /// Takes up a stored tournament where it was left, unless it is being played already.
    pub fn resume(
        &mut self,
        stored: ResumedTournament,
        lobby: &Lobby,
        journal: &mut Journal,
    ) -> Result<&mut RunningTournament> {
        let ResumedTournament {
            seq,
            id,
            game,
            competition,
            set_ids,
            ..
        } = stored;
        if !self.by_seq.contains_key(&seq) {
            let mut running = RunningTournament::new(seq, id, game, competition);
            let mut begun = Vec::new();
            for (plan, leg) in running.competition.begun_sets() {
                let set = set_ids
                    .get(&plan.key)
                    .and_then(|&id| running.begin_set(plan, id, leg, lobby, journal));
                let missing = || Error::Unreadable(format!("rows of tournament {} are missing; {RESTORE}", running.id));
                begun.push(set.ok_or_else(missing)?);
            }
            tracing::info!(
                tournament = running.id,
                name = running.competition.rules().name,
                "tournament resumed"
            );
            self.waiting_sets.extend(begun);
            self.by_seq.insert(seq, running);
        }
        Ok(self.by_seq.get_mut(&seq).expect("it is there now"))
    }

    /// Ends a tournament, and lets go of its waiting sets. Its games in play are the caller's to void.
    pub fn end(
        &mut self,
        seq: TournamentSeq,
        status: Status,
        failure: Option<String>,
        lobby: &mut Lobby,
        journal: &mut Journal,
    ) -> Result<()> {
        let running = self.changeable(seq)?;
        running.set_status(status, failure, journal);
        if running.is_ladder() {
            freeze_versions(seq, running.competition.entrants(), lobby, journal);
        }
        for set in self.waiting_sets.extract_if(.., |set| set.tournament == seq) {
            set.release(lobby);
        }
        Ok(())
    }

    /// Forgets the tournaments whose end is in `stored`.
    pub fn forget_ended(&mut self, stored: &Batch) {
        for (seq, (status, _)) in &stored.statuses {
            if *status != Status::Running
                && let Some(ended) = self.by_seq.remove(seq)
            {
                let name = &ended.competition.rules().name;
                tracing::info!(tournament = ended.id, name, "tournament {status}");
            }
        }
    }

    /// A game of `set` has been announced. The set waits for its next game, if it has one and its tournament goes on.
    pub fn requeue_or_release(&mut self, set: ActiveSet, lobby: &mut Lobby) {
        match self.by_seq.get_mut(&set.tournament) {
            Some(running) if running.is_on() && set.leg < set.plan.legs() => return self.waiting_sets.push(set),
            Some(running) => {
                running.begun.remove(&set.plan.key);
            }
            None => {}
        }
        set.release(lobby);
    }

    /// Takes up a stored ladder under its present rules, whatever its status.
    pub fn open_ladder(&mut self, stored: ResumedTournament, lobby: &Lobby, journal: &mut Journal) -> Result<()> {
        let ladder = self.resume(stored, lobby, journal)?;
        ladder.save_rules(None, journal);
        ladder.set_status(Status::Running, None, journal);
        self.join_all(lobby, journal);
        Ok(())
    }

    /// Enters every player that is present on the ladders that it plays.
    pub fn join_all(&mut self, lobby: &Lobby, journal: &mut Journal) {
        for (player, _) in lobby.players().filter(|(_, known)| known.is_present()) {
            self.join_ladders(player, lobby, journal);
        }
    }

    /// The games that are being played, for a new submission to be tried in. A guest's choice is not among them.
    pub fn trials(&self) -> Vec<Trial> {
        let mut trials = Vec::<Trial>::new();
        for rules in self.iter().filter(|it| !it.is_friendly()).map(|it| &it.settings.rules) {
            if trials.iter().all(|trial| trial.game != rules.game.as_str()) {
                trials.push(Trial {
                    game: rules.game.to_string(),
                    clock: rules.clock,
                });
            }
        }
        trials
    }

    /// Takes up a ladder that was closed or cancelled.
    pub fn reopen_ladder(&mut self, stored: ResumedTournament, lobby: &Lobby, journal: &mut Journal) -> Result<()> {
        match self.get(stored.seq) {
            Some(ladder) if ladder.is_on() => {
                Err(Error::Conflict("that ladder is open, so there is nothing to do".into()))
            }
            None if stored.status != Status::Running => self.open_ladder(stored, lobby, journal),
            _ => Err(Error::Conflict(
                "that ladder is still being closed; try again in a moment".into(),
            )),
        }
    }

    /// Enters a player on every ladder whose game it plays, and says why for each that has no room.
    pub fn join_ladders(&mut self, index: PlayerIndex, lobby: &Lobby, journal: &mut Journal) -> Vec<String> {
        let known = lobby.player(index);
        let player = &known.row.player;
        let handed_in_at = known.launchable.as_ref().and_then(|launchable| launchable.handed_in_at);
        let max = self.max_ladder_players;
        let mut refusals = Vec::new();
        for ladder in self.active().filter(|running| running.is_ladder()) {
            let game = &ladder.settings.game;
            let is_late = ladder
                .closes_at()
                .is_some_and(|deadline| handed_in_at.unwrap_or_else(Timestamp::now) > deadline);
            let is_replaced = known.launchable.is_some() && !lobby.is_latest_submission(index, game);
            if ladder.has(player) || !lobby.is_willing(index, game) || is_late || is_replaced {
                continue;
            }
            if ladder.competition.entrants().len() < max {
                ladder.join(player.clone(), journal);
                continue;
            }
            let refusal = format!(
                "the {game} ladder has {max} players (limit `ladder_players`), so {player} plays only elsewhere; tell \
                 the operator"
            );
            tracing::warn!("{refusal}");
            refusals.push(refusal);
        }
        refusals
    }

    /// The fits of ladders that should now run, away from this thread.
    pub fn refits_due(&mut self, now: Instant) -> Vec<(TournamentSeq, Refit)> {
        self.active()
            .filter_map(|running| Some((running.seq, running.competition.refit_due(now)?)))
            .collect()
    }
}
