//! Starting games: first those of begun sets, then tournaments' new sets, then ladders'.

use std::time::Instant;

use fairply_competition::Presence;
use fairply_match::{GameType, Moment};
use fairply_protocol::{Reason, format_duration};
use fairply_store::TournamentSeq;
use uuid::Uuid;

use crate::{
    active_set::{ActiveSet, Side},
    connection::ConnectionId,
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
    pub max_games: usize,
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
}

impl Dispatch<'_> {
    pub fn run(mut self, tournaments: &mut Tournaments) {
        for set in std::mem::take(&mut tournaments.waiting_sets) {
            let Some(running) = tournaments.get(set.tournament) else {
                continue;
            };
            let still_waiting = self.start_next_leg(set, running);
            tournaments.waiting_sets.extend(still_waiting);
        }
        let mut order: Vec<_> = tournaments
            .active()
            .map(|running| (running.is_ladder(), running.last_began, running.seq))
            .collect();
        order.sort_unstable();
        let (with_an_end, ladders) = order.split_at(order.partition_point(|&(is_ladder, ..)| !is_ladder));
        for &(.., seq) in with_an_end {
            self.begin_sets(tournaments, seq);
        }
        if !ladders.is_empty() {
            self.reserve_for_tournaments(tournaments);
        }
        for &(.., seq) in ladders {
            self.begin_sets(tournaments, seq);
        }
    }

    fn has_room(&self) -> bool {
        self.matches.count() + self.journal.unannounced() < self.max_games
    }

    /// `connections` are by side.
    fn start_game(&mut self, set: ActiveSet, connections: &[Option<ConnectionId>], forfeits: &[Forfeit]) {
        let game = self.matches.add(set, connections, self.limits.lengths(), self.lobby);
        self.matches.update(game, self.lobby, |live, lobby| {
            for Forfeit { side, reason, why } in forfeits {
                live.forfeit(self.now, live.set.seat_of(*side), *reason, why, lobby);
            }
            live.begin(self.now, self.limits.ready_timeout, lobby);
        });
    }

    /// Starts or forfeits the set's next game, or gives the set back to wait.
    fn start_next_leg(&mut self, mut set: ActiveSet, running: &RunningTournament) -> Option<ActiveSet> {
        self.note_absences(&mut set);
        let forfeits = self.forfeits(&set, running);
        let is_playing = |&side: &usize| forfeits.iter().all(|forfeit| forfeit.side != side);
        let playing = || (0..set.sides.len()).filter(is_playing);
        let game = &set.settings.game;
        let is_decided = playing().count() < game.fewest_remaining();
        let connections = self.next_connections(&set, |side| is_decided || is_playing(&side));
        if is_decided || playing().all(|side| connections[side].is_some()) && self.has_room() {
            self.start_game(set, &connections, &forfeits);
            return None;
        }
        // Without a slot kept back, each could be busy with a new set whenever the others are free.
        if playing().all(|side| self.lobby.is_responsive(set.sides[side].player, game)) {
            for side in playing() {
                *self.reserved.entry(set.sides[side].player).or_default() += 1;
            }
        }
        Some(set)
    }

    fn offers(&self, side: &Side, game: &GameType) -> bool {
        let mut connections = self.lobby.connections_of(side.player);
        connections.any(|connection| connection.plays(game))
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

    /// The sides that forfeit the set's next game: first those that are withdrawn, then those absent for too long.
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
            };
            if running.is_withdrawn(set.plan.sides[index]) {
                withdrawn.push(forfeit(format!("was withdrawn before {next_game}")));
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
            let last = side
                .last_connection
                .filter(|&id| self.lobby.has_slot_beside(id, &chosen));
            let any = || self.lobby.free_connection(side.player, &set.settings.game, &chosen);
            chosen.push(last.or_else(any).filter(|_| needs_one(index)));
        }
        chosen
    }

    /// Keeps off the ladders every bot that owes a tournament game to a connected opponent.
    fn reserve_for_tournaments(&mut self, tournaments: &mut Tournaments) {
        for running in tournaments.active().filter(|running| !running.is_ladder()) {
            let presence = running.presences(self.lobby, &self.reserved);
            for entrant in (0..presence.len()).filter(|&entrant| presence[entrant] != Presence::Absent) {
                if running.competition.owes_connected(entrant, &presence)
                    && let Some(player) = running.player(self.lobby, entrant)
                {
                    self.reserved.insert(player, usize::MAX);
                }
            }
        }
    }

    fn begin_sets(&mut self, tournaments: &mut Tournaments, seq: TournamentSeq) {
        let mut sets_begun = tournaments.sets_begun;
        let Some(running) = tournaments.get_mut(seq) else {
            return;
        };
        let mut presence = running.presences(self.lobby, &self.reserved);
        while self.has_room()
            && let Some(plan) = running.competition.next_set(self.instant, &presence)
        {
            let entrants = plan.sides.clone();
            let set = running.begin_set(plan, Uuid::now_v7(), 0, self.lobby, self.journal);
            let set = set.expect("a free entrant is connected");
            let connections = self.next_connections(&set, |_| true);
            self.start_game(set, &connections, &[]);
            sets_begun += 1;
            running.last_began = sets_begun;
            for entrant in entrants {
                presence[entrant] = running.presence(self.lobby, entrant, &self.reserved);
            }
        }
        // Drawing an opening can be what shows that a test has run out of them.
        running.review(self.journal);
        tournaments.sets_begun = sets_begun;
    }
}
