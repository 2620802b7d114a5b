//! Starting games: first those of begun sets, then tournaments' new sets, then guests' games, then ladders' sets.

use std::{collections::BTreeSet, time::Instant};

use fairply_competition::Presence;
use fairply_match::{GameType, Moment};
use fairply_protocol::{Reason, format_duration};
use fairply_store::TournamentSeq;
use uuid::Uuid;

use crate::{
    absentees::holds_first_round,
    active_set::{ActiveSet, Side},
    connection::{ConnectionId, PlayerIndex},
    deadline::final_sets,
    due::Waiter,
    journal::Journal,
    limits::Limits,
    lobby::Lobby,
    matches::Matches,
    running::{ReservedSlots, RunningTournament},
    tournaments::Tournaments,
};

/// One pass that starts every game that can start.
pub(crate) struct Dispatch<'a> {
    pub now: Moment,
    /// The same time, as ladders take it.
    pub instant: Instant,
    pub limits: &'a Limits,
    /// Guests' games do not count towards it.
    pub max_games: usize,
    /// Whether a submission waits to be built.
    pub has_unbuilt: bool,
    /// The sets that each last version is to have had when a ladder closes.
    pub final_sets: u64,
    pub lobby: &'a mut Lobby,
    pub matches: &'a mut Matches,
    pub journal: &'a mut Journal,
    pub reserved: ReservedSlots,
}

/// A side that loses a game without playing it.
struct Forfeit {
    side: usize,
    reason: Reason,
    /// It completes a sentence that starts with the player.
    why: String,
    /// The output of a program that could not be started.
    log: Option<String>,
}

impl Dispatch<'_> {
    /// Gives the guests' games that hold what a tournament waits for. They are the caller's to end.
    pub fn run(mut self, tournaments: &mut Tournaments) -> Vec<TournamentSeq> {
        tournaments.mark_changed_due(self.lobby);
        let waiting = tournaments.take_waiting_sets().into_iter();
        let (friendly_sets, sets): (Vec<_>, Vec<_>) = waiting.partition(|set| set.settings.rules.is_friendly);
        let guests = tournaments
            .low_priority()
            .filter(|running| running.is_friendly())
            .count();
        self.max_games = self
            .max_games
            .saturating_add(guests.saturating_sub(friendly_sets.len()));
        for set in sets {
            self.continue_set(set, tournaments);
        }
        // Those sets may have let go of their cores.
        tournaments.mark_changed_due(self.lobby);
        let due = tournaments.take_due();
        self.offer_slots(tournaments, due);
        let mut displaced = Vec::new();
        if guests > 0 {
            let lacking = tournaments.lacking_players(self.lobby, &self.reserved);
            displaced = self.start_friendlies(friendly_sets, &lacking, tournaments);
        }
        // A bot that no longer owes a game is free for them.
        tournaments.mark_changed_due(self.lobby);
        self.offer_slots(tournaments, BTreeSet::new());
        for seq in tournaments.take_due_ladders() {
            self.begin_sets(tournaments, seq);
        }
        displaced
    }

    /// Has those in `queue`, and those that wait for a bot which has become free, begin sets in their order. A ladder
    /// is only marked as due, since guests come before it.
    fn offer_slots(&mut self, tournaments: &mut Tournaments, mut queue: BTreeSet<Waiter>) {
        for player in std::mem::take(&mut tournaments.due.freed) {
            queue.extend(tournaments.wake_next(player, None, self.lobby));
        }
        while let Some(waiter) = queue.pop_first() {
            if tournaments
                .get(waiter.tournament)
                .is_some_and(RunningTournament::is_ladder)
            {
                tournaments.due.tournaments.insert(waiter.tournament);
            } else {
                self.begin_sets(tournaments, waiter.tournament);
            }
            if let Some((_, player)) = waiter.busy {
                queue.extend(tournaments.wake_next(player, Some(waiter), self.lobby));
            }
        }
    }

    fn continue_set(&mut self, mut set: ActiveSet, tournaments: &mut Tournaments) {
        let Some(running) = tournaments.get_mut(set.tournament) else {
            return;
        };
        // A ladder has no need of any one set, and cannot close while one waits.
        if running.is_ladder() && set.sides.iter().any(|side| self.lobby.is_unbuildable(side.player)) {
            running.drop_set(self.instant, set.plan.key, self.journal);
            set.leg = set.plan.legs();
            tournaments.due.tournaments.insert(set.tournament);
            tournaments.requeue_or_release(set, self.lobby);
        } else if let Some(set) = self.start_next_leg(set, running) {
            tournaments.keep_waiting(set);
        }
    }

    /// Starts those `sets` whose bots nothing else waits for, and gives the guests' games in play that keep a slot or a
    /// core from the `lacking`, from a build, or from a ladder that is past its deadline.
    fn start_friendlies(
        &mut self,
        sets: Vec<ActiveSet>,
        lacking: &[PlayerIndex],
        tournaments: &mut Tournaments,
    ) -> Vec<TournamentSeq> {
        let is_friendly = |set: &&ActiveSet| set.settings.rules.is_friendly;
        let own_jobs = self
            .matches
            .iter()
            .map(|live| &live.set)
            .filter(is_friendly)
            .filter_map(|set| set.job)
            .count();
        let blocks_builds =
            self.has_unbuilt && !self.lobby.workers.can_build() && self.lobby.workers.job_count() == own_jobs;
        let are_cores_lacking = blocks_builds || lacking.iter().any(|&it| self.lobby.player(it).launchable.is_some());
        // A ladder may need any bot for its final games.
        let is_closing = tournaments
            .low_priority()
            .any(|ladder| ladder.passed_deadline().is_some());
        let is_in_the_way = |this: &Self, set: &ActiveSet| {
            let is_wanted =
                |side: &Side| lacking.contains(&side.player) || are_cores_lacking && this.is_launchable(side);
            set.sides.len() > 1 && (is_closing || set.sides.iter().any(is_wanted))
        };
        for set in sets {
            let is_reserved = |side: &Side| self.lobby.player(side.player).tournaments_owed > 0;
            let must_wait = is_in_the_way(self, &set) || set.sides.iter().any(is_reserved);
            let still_waiting = match tournaments.get(set.tournament).filter(|_| !must_wait) {
                Some(running) => self.start_next_leg(set, running),
                None => Some(set),
            };
            tournaments.waiting_sets.extend(still_waiting);
        }
        let in_play = self.matches.iter().map(|live| &live.set).filter(is_friendly);
        in_play
            .filter(|set| is_in_the_way(self, set))
            .map(|set| set.tournament)
            .collect()
    }

    fn has_room(&self) -> bool {
        self.matches.count() + self.journal.unannounced() < self.max_games
    }

    /// `connections` are by side.
    fn start_game(&mut self, set: ActiveSet, connections: &[Option<ConnectionId>], forfeits: &[Forfeit]) {
        let game = self.matches.add(set, connections, self.limits.lengths(), self.lobby);
        self.matches.update(game, self.lobby, |live, lobby| {
            for Forfeit { side, reason, why, log } in forfeits {
                let seat = live.set.seat_of(*side);
                live.forfeit(self.now, seat, *reason, why, lobby);
                live.seats[seat.index()].log.clone_from(log);
            }
            live.begin(self.now, self.limits.ready_timeout, lobby);
        });
    }

    /// Starts or forfeits the set's next game, or gives the set back to wait.
    fn start_next_leg(&mut self, mut set: ActiveSet, running: &RunningTournament) -> Option<ActiveSet> {
        self.note_absences(&mut set);
        let forfeits = self.forfeits(&set, running);
        let is_playing = |&side: &usize| forfeits.iter().all(|forfeit| forfeit.side != side);
        let playing = Vec::from_iter((0..set.sides.len()).filter(is_playing));
        let is_decided = playing.len() < set.settings.game.fewest_remaining();
        let are_all_there = playing
            .iter()
            .all(|&side| self.could_play(&set.sides[side], &set.settings.game));
        set.lacks_a_player = !are_all_there;
        self.update_job(&mut set, &playing, are_all_there, is_decided);
        let connections = self.next_connections(&set, |side| is_decided || is_playing(&side));
        let has_room = self.has_room() || set.settings.rules.is_friendly;
        if is_decided || playing.iter().all(|&side| connections[side].is_some()) && has_room {
            self.start_game(set, &connections, &forfeits);
            return None;
        }
        // Without a slot kept back, each could be busy with a new set whenever the others are free.
        for side in playing.iter().map(|&side| &set.sides[side]).filter(|_| are_all_there) {
            if !self.is_launchable(side) || set.job.is_none() {
                *self.reserved.entry(side.player).or_default() += 1;
            }
        }
        Some(set)
    }

    /// Has a worker launch the submissions among the `playing` sides. No core is held while an opponent is away.
    fn update_job(&mut self, set: &mut ActiveSet, playing: &[usize], are_all_there: bool, is_decided: bool) {
        if let Some(job) = set
            .job
            .take_if(|&mut job| !are_all_there || self.lobby.workers.job(job).is_none())
        {
            self.lobby.end_job(job);
        }
        if set.job.is_some() || !are_all_there || is_decided {
            return;
        }
        let order = |&side: &usize| {
            let player = set.sides[side].player;
            Some((
                side,
                player,
                self.lobby.player(player).launchable.as_ref()?.program.clone(),
            ))
        };
        let sides = Vec::from_iter(playing.iter().filter_map(order));
        if !sides.is_empty() {
            let seats = set.sides.len() - usize::from(set.settings.rules.is_friendly);
            set.job = self.lobby.workers.start_set(self.now.running, seats, sides);
        }
    }

    fn is_launchable(&self, side: &Side) -> bool {
        self.lobby.player(side.player).launchable.is_some()
    }

    /// Whether only a slot or a core could be lacking.
    fn could_play(&self, side: &Side, game: &GameType) -> bool {
        match self.is_launchable(side) {
            true => !self.lobby.is_unbuildable(side.player),
            false => self.lobby.is_responsive(side.player, game),
        }
    }

    fn offers(&self, side: &Side, game: &GameType) -> bool {
        let mut connections = self.lobby.connections_of(side.player);
        self.is_launchable(side) || connections.any(|connection| connection.plays(game))
    }

    /// While all are away nobody is at fault, so the wait starts again when one returns.
    fn note_absences(&self, set: &mut ActiveSet) {
        let game = &set.settings.game;
        let is_anyone_there = set.sides.iter().any(|side| self.offers(side, game));
        for side in &mut set.sides {
            let is_absent = is_anyone_there && !self.offers(side, game);
            side.absent_since = is_absent.then(|| side.absent_since.unwrap_or(self.now.running));
        }
    }

    /// The sides that forfeit the set's next game: first those that are withdrawn, then those that do not come.
    fn forfeits(&self, set: &ActiveSet, running: &RunningTournament) -> Vec<Forfeit> {
        let game = &set.settings.game;
        let absence = set.settings.rules.absence;
        let next_game = if (set.leg, set.plan.legs()) == (1, 2) {
            "the second game of the pair"
        } else {
            "its next game"
        };
        let mut withdrawn = Vec::new();
        let mut absent = Vec::new();
        for (index, side) in set.sides.iter().enumerate() {
            let forfeit = |why| Forfeit {
                side: index,
                reason: if self.offers(side, game) {
                    Reason::Resign
                } else {
                    Reason::Disconnect
                },
                why,
                log: None,
            };
            let failure = self
                .lobby
                .workers
                .seat(set.job, index)
                .and_then(|seat| seat.failure.clone());
            if running.is_withdrawn(set.plan.sides[index]) {
                withdrawn.push(forfeit(format!("was withdrawn before {next_game}")));
            } else if failure.is_some() {
                absent.push(Forfeit {
                    reason: Reason::Crash,
                    log: failure,
                    ..forfeit("could not be started".to_owned())
                });
            } else if side
                .absent_since
                .is_some_and(|since| self.now.running >= since + absence)
            {
                let wait = format_duration(absence);
                absent.push(forfeit(if self.lobby.player(side.player).connections.is_empty() {
                    format!("was absent for {wait} from {next_game}")
                } else {
                    format!(
                        "was connected, but for {wait} did not offer {} for {next_game}",
                        game.name()
                    )
                }));
            }
        }
        withdrawn.append(&mut absent);
        withdrawn
    }

    /// For each side that `needs_one`, a connection that can play the set's next game now: the one that played the last,
    /// if it can.
    fn next_connections(&self, set: &ActiveSet, needs_one: impl Fn(usize) -> bool) -> Vec<Option<ConnectionId>> {
        let mut chosen = Vec::with_capacity(set.sides.len());
        for (index, side) in set.sides.iter().enumerate() {
            let launched = self.lobby.workers.seat(set.job, index).and_then(|seat| seat.connection);
            let last = launched
                .or(side.last_connection)
                .filter(|&id| self.lobby.has_slot_beside(id, &chosen));
            let any = || self.lobby.free_connection(side.player, &set.settings.game, &chosen);
            chosen.push(last.or_else(any).filter(|_| needs_one(index)));
        }
        chosen
    }

    fn begin_sets(&mut self, tournaments: &mut Tournaments, seq: TournamentSeq) {
        let mut sets_begun = tournaments.sets_begun;
        let Some(running) = tournaments.get_mut(seq).filter(|running| running.is_on()) else {
            return tournaments.set_owing(seq, Vec::new(), self.lobby);
        };
        let mut presence = running.presences_for_dispatch(self.lobby, &self.reserved);
        let is_held = holds_first_round(&running.competition, &presence);
        let finals = final_sets(running, self.lobby, &presence, self.final_sets);
        let mut launching = Vec::new();
        while !is_held
            && self.has_room()
            && let Some(plan) = match &finals {
                Some(finals) => running.competition.next_final_set(self.instant, &presence, finals),
                None => running.competition.next_set(self.instant, &presence),
            }
        {
            let entrants = plan.sides.clone();
            let set = running.begin_set(plan, Uuid::now_v7(), 0, self.lobby, self.journal);
            let set = set.expect("a free entrant is present");
            sets_begun += 1;
            running.last_began = sets_begun;
            if set.sides.iter().any(|side| self.is_launchable(side)) {
                launching.extend(self.start_next_leg(set, running));
                // The cores that it took are lacking for every submission.
                for (entrant, presence) in presence.iter_mut().enumerate().filter(|(_, it)| **it == Presence::Free) {
                    *presence = running.presence(self.lobby, entrant, &self.reserved);
                }
                continue;
            }
            let connections = self.next_connections(&set, |_| true);
            self.start_game(set, &connections, &[]);
            for entrant in entrants {
                presence[entrant] = running.presence(self.lobby, entrant, &self.reserved);
            }
        }
        // Drawing an opening can be what shows that a test has run out of them.
        running.review(self.journal);
        tournaments.sets_begun = sets_begun;
        tournaments.waiting_sets.append(&mut launching);
        self.note_waits(tournaments, seq, &presence);
    }

    /// Has the tournament `seq` made due again when what it waits for is free, and keeps its bots from ladders and guests.
    fn note_waits(&mut self, tournaments: &mut Tournaments, seq: TournamentSeq, presence: &[Presence]) {
        let is_any_giving_way = tournaments.low_priority().next().is_some();
        let running = tournaments.get_mut(seq).expect("it was there just now");
        let owing = match is_any_giving_way && running.is_on() && !running.is_ladder() {
            true => running.owing(self.lobby, presence),
            false => Vec::new(),
        };
        let busy = running.newly_busy(self.lobby, presence).into_iter();
        let (held_back, busy): (Vec<_>, Vec<_>) = busy.partition(|(_, player)| self.reserved.contains_key(player));
        for &(entrant, _) in &busy {
            running.unavailable[entrant] = Some(Presence::Busy);
        }
        let priority = running.priority();
        for (entrant, player) in busy {
            tournaments.due.wait_for(player, (seq, entrant), priority, self.lobby);
        }
        // These two waits can end without any change in the lobby.
        if !held_back.is_empty() || !self.has_room() {
            tournaments.due.tournaments.insert(seq);
        }
        tournaments.set_owing(seq, owing, self.lobby);
    }
}
