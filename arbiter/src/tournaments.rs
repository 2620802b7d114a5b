//! The tournaments and ladders that this arbiter is playing, from their creation to their end.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Instant,
};

use fairply_competition::{Book, Competition, NewTournament, Presence, Refit, Status};
use fairply_match::GameType;
use fairply_store::{Batch, Error, RESTORE, Result, ResumedTournament, TournamentSeq};
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    active_set::ActiveSet,
    connection::PlayerIndex,
    due::{Due, Waiter},
    journal::Journal,
    lobby::Lobby,
    running::{LaunchRecord, ReservedSlots, RunningTournament, freeze_versions},
    worker_messages::Trial,
};

/// A new tournament with its schedule, which can take too long to make under the core's lock.
pub(crate) struct ScheduledTournament {
    game: GameType,
    book: Book,
    competition: Competition,
}

impl From<NewTournament> for ScheduledTournament {
    fn from(new: NewTournament) -> Self {
        Self {
            game: new.game.clone(),
            book: new.book.clone(),
            competition: new.start(),
        }
    }
}

pub(crate) struct Tournaments {
    by_seq: BTreeMap<TournamentSeq, RunningTournament>,
    /// The ladders and guests' games, which give way to all the others.
    low_priority: BTreeSet<TournamentSeq>,
    pub due: Due,
    /// By tournament, the entrants that owe it a game against a connected opponent, with their players. It is kept up
    /// to date only while there is anything of low priority.
    owing: BTreeMap<TournamentSeq, Vec<(usize, PlayerIndex)>>,
    last_seq: TournamentSeq,
    max_ladder_players: usize,
    /// Begun sets that wait for their next game, the one that has waited longest first.
    pub waiting_sets: Vec<ActiveSet>,
    /// Those that lack a player. They go before the others whenever their tournament is due.
    sets_lacking_players: BTreeMap<TournamentSeq, Vec<ActiveSet>>,
    /// The sets that have been begun since the arbiter started.
    pub sets_begun: u64,
}

impl Tournaments {
    /// `last_seq` is that of the newest stored tournament.
    pub fn new(last_seq: TournamentSeq, max_ladder_players: usize) -> Self {
        Self {
            by_seq: BTreeMap::new(),
            low_priority: BTreeSet::new(),
            due: Due::default(),
            owing: BTreeMap::new(),
            sets_lacking_players: BTreeMap::new(),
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

    /// For what cannot let it start a game that it could not start before.
    pub fn get_mut(&mut self, seq: TournamentSeq) -> Option<&mut RunningTournament> {
        self.by_seq.get_mut(&seq)
    }

    /// For any other change, after which it is due.
    pub fn change(&mut self, seq: TournamentSeq) -> Option<&mut RunningTournament> {
        self.due.tournaments.insert(seq);
        self.by_seq.get_mut(&seq)
    }

    /// The ladders and guests' games that go on.
    pub fn low_priority(&self) -> impl Iterator<Item = &RunningTournament> {
        self.low_priority
            .iter()
            .map(|seq| &self.by_seq[seq])
            .filter(|running| running.is_on())
    }

    fn ladders(&self) -> Vec<TournamentSeq> {
        let ladders = self.low_priority().filter(|running| running.is_ladder());
        ladders.map(|ladder| ladder.seq).collect()
    }

    /// Marks those that time alone can let go on: ladders, and tournaments with a set that an absent bot may forfeit.
    pub fn mark_timed_due(&mut self) {
        self.due
            .tournaments
            .extend(self.low_priority.iter().chain(self.sets_lacking_players.keys()));
    }

    /// Marks those whose bots have changed in the `lobby`.
    pub fn mark_changed_due(&mut self, lobby: &mut Lobby) {
        for (seq, entrant) in self.due.take_changes(lobby) {
            if let Some(running) = self.by_seq.get_mut(&seq) {
                running.unavailable[entrant] = None;
            }
        }
    }

    /// The begun sets that may be able to go on. Each that cannot is to be given back to [`Self::keep_waiting`].
    pub fn take_waiting_sets(&mut self) -> Vec<ActiveSet> {
        let revived = self
            .due
            .tournaments
            .iter()
            .filter_map(|seq| self.sets_lacking_players.remove(seq));
        let mut sets: Vec<_> = revived.flatten().collect();
        sets.append(&mut self.waiting_sets);
        sets
    }

    pub fn keep_waiting(&mut self, set: ActiveSet) {
        match set.lacks_a_player {
            true => self.sets_lacking_players.entry(set.tournament).or_default().push(set),
            false => self.waiting_sets.push(set),
        }
    }

    /// The tournaments of normal priority that are due. They are due no longer.
    pub fn take_due(&mut self) -> BTreeSet<Waiter> {
        let due = std::mem::take(&mut self.due.tournaments).into_iter();
        let (of_low_priority, others): (_, BTreeSet<_>) = due.partition(|seq| self.low_priority.contains(seq));
        self.due.tournaments = of_low_priority;
        let waiter = |tournament| {
            let priority = self.by_seq.get(&tournament)?.priority();
            Some(Waiter {
                priority,
                tournament,
                busy: None,
            })
        };
        others.into_iter().filter_map(waiter).collect()
    }

    /// The same for ladders, the one that has waited longest first.
    pub fn take_due_ladders(&mut self) -> Vec<TournamentSeq> {
        let mut ladders = self.ladders();
        ladders.retain(|seq| self.due.tournaments.remove(seq));
        ladders.sort_by_key(|seq| self.by_seq[seq].last_began);
        ladders
    }

    /// If `player` may be free, the next tournament `after` another that waits for it. That forgets that it was busy.
    pub fn wake_next(&mut self, player: PlayerIndex, after: Option<Waiter>, lobby: &Lobby) -> Option<Waiter> {
        if !lobby.player(player).may_be_free() {
            return None;
        }
        let waiter = self.due.take_waiter(player, after)?;
        if let Some((running, (entrant, _))) = self.by_seq.get_mut(&waiter.tournament).zip(waiter.busy) {
            running.unavailable[entrant] = None;
        }
        Some(waiter)
    }

    /// Notes who owes the tournament `seq` a game now, here and in the `lobby`.
    pub fn set_owing(&mut self, seq: TournamentSeq, owing: Vec<(usize, PlayerIndex)>, lobby: &mut Lobby) {
        for &(_, player) in &owing {
            lobby.add_owed(player);
        }
        for (_, player) in self.owing.remove(&seq).unwrap_or_default() {
            lobby.remove_owed(player);
        }
        self.owing.extend((!owing.is_empty()).then_some((seq, owing)));
    }

    /// The players that lack a slot or a core for a game that they owe.
    pub fn lacking_players(&mut self, lobby: &Lobby, reserved: &ReservedSlots) -> Vec<PlayerIndex> {
        let mut lacking = Vec::new();
        for (seq, owing) in &self.owing {
            let running = self
                .by_seq
                .get_mut(seq)
                .expect("nothing is owed to one that is forgotten");
            let busy = owing
                .iter()
                .filter(|&&(entrant, _)| running.presence(lobby, entrant, reserved) == Presence::Busy);
            lacking.extend(busy.map(|&(_, player)| player));
        }
        lacking
    }

    fn insert(&mut self, running: RunningTournament) {
        for (rank, entrant) in running.competition.entrants().iter().enumerate() {
            self.due.add_entry(&entrant.player, (running.seq, rank));
        }
        if running.is_ladder() || running.is_friendly() {
            if self.low_priority().next().is_none() {
                // So that they note who owes them a game.
                self.due.tournaments.extend(self.by_seq.keys());
            }
            self.low_priority.insert(running.seq);
        }
        self.due.tournaments.insert(running.seq);
        self.by_seq.insert(running.seq, running);
    }

    fn remove(&mut self, seq: TournamentSeq, lobby: &mut Lobby) -> Option<RunningTournament> {
        let running = self.by_seq.remove(&seq)?;
        for entrant in running.competition.entrants() {
            self.due.remove_entries(&entrant.player, seq);
        }
        self.low_priority.remove(&seq);
        self.set_owing(seq, Vec::new(), lobby);
        Some(running)
    }

    /// The tournament with the whole id `id`.
    pub fn find(&mut self, id: &str) -> Option<&mut RunningTournament> {
        self.by_seq.values_mut().find(|running| running.id == id)
    }

    /// A tournament that goes on, for a change that the admin asks for.
    pub fn changeable(&mut self, seq: TournamentSeq) -> Result<&mut RunningTournament> {
        self.change(seq).filter(|running| running.is_on()).ok_or_else(|| {
            Error::Conflict("that tournament is not running on this arbiter, so it cannot be changed".into())
        })
    }

    /// Starts a tournament, and gives its id.
    pub fn create(&mut self, new: ScheduledTournament, launch: Option<LaunchRecord>, journal: &mut Journal) -> String {
        self.last_seq.0 += 1;
        let id = Uuid::now_v7().to_string();
        tracing::info!(
            tournament = id,
            name = new.competition.rules().name,
            game = new.game.key().as_str(),
            "tournament created"
        );
        journal.batch().books.push((self.last_seq, new.book));
        let mut running = RunningTournament::new(self.last_seq, id.clone(), new.game, new.competition);
        for rank in 0..running.competition.entrants().len() {
            running.save_entrant(rank, journal);
        }
        running.save_rules(launch, journal);
        self.insert(running);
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
            self.insert(running);
        }
        Ok(self.change(seq).expect("it is there now"))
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
        let lacking_players = self.sets_lacking_players.remove(&seq).unwrap_or_default();
        for set in self
            .waiting_sets
            .extract_if(.., |set| set.tournament == seq)
            .chain(lacking_players)
        {
            set.release(lobby);
        }
        Ok(())
    }

    /// Forgets the tournaments whose end is in `stored`, and gives them.
    pub fn forget_ended(&mut self, stored: &Batch, lobby: &mut Lobby) -> Vec<RunningTournament> {
        let mut forgotten = Vec::new();
        for (seq, (status, _)) in &stored.statuses {
            if *status != Status::Running
                && let Some(ended) = self.remove(*seq, lobby)
            {
                let name = &ended.competition.rules().name;
                tracing::info!(tournament = ended.id, name, "tournament {status}");
                forgotten.push(ended);
            }
        }
        forgotten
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
        for seq in self.ladders() {
            let ladder = self.change(seq).expect("it was there just now");
            let game = &ladder.settings.game;
            let is_late = ladder
                .closes_at()
                .is_some_and(|deadline| handed_in_at.unwrap_or_else(Timestamp::now) > deadline);
            let is_replaced = known.launchable.is_some() && !lobby.is_latest_submission(index, game);
            if ladder.has(player) || !lobby.is_willing(index, game) || is_late || is_replaced {
                continue;
            }
            if ladder.competition.entrants().len() < max {
                let rank = ladder.join(player.clone(), journal);
                self.due.add_entry(player, (seq, rank));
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
        let ladders = self.ladders().into_iter();
        ladders
            .filter_map(|seq| Some((seq, self.get_mut(seq)?.competition.refit_due(now)?)))
            .collect()
    }
}

#[cfg(test)]
impl Tournaments {
    /// Whether nothing is left of any tournament.
    pub fn is_clear(&self) -> bool {
        let has_no_sets = self.waiting_sets.is_empty() && self.sets_lacking_players.is_empty();
        has_no_sets && self.by_seq.is_empty() && self.due.is_clear() && self.owing.is_empty()
    }
}
