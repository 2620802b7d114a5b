//! Starting games: first those of begun sets, then tournaments' new sets, then ladders'.

use std::time::Instant;

use fairply_competition::Presence;
use fairply_match::Moment;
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
    running::ReservedSlots,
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

impl Dispatch<'_> {
    pub fn run(mut self, tournaments: &mut Tournaments) {
        for set in std::mem::take(&mut tournaments.waiting_sets) {
            let Some(running) = tournaments.get(set.tournament) else {
                continue;
            };
            let withdrawn = set.plan.sides.iter().position(|&entrant| running.is_withdrawn(entrant));
            let still_waiting = self.start_next_leg(set, withdrawn);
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
    fn start_game(&mut self, set: ActiveSet, connections: &[Option<ConnectionId>]) {
        let game = self.matches.add(set, connections, self.limits.lengths(), self.lobby);
        self.matches.update(game, self.lobby, |live, lobby| {
            live.start_when_ready(self.now, self.limits.ready_timeout, lobby)
        });
    }

    /// Starts or forfeits the set's next game, or gives the set back to wait. `withdrawn` is a side.
    fn start_next_leg(&mut self, mut set: ActiveSet, withdrawn: Option<usize>) -> Option<ActiveSet> {
        let game = &set.settings.game;
        let connections: Vec<_> = set.sides.iter().map(|side| self.next_connection(&set, side)).collect();
        let offers_game = |side: &Side| {
            self.lobby
                .connections_of(side.player)
                .any(|connection| connection.plays(game))
        };
        // While all are away nobody is at fault, so the wait starts again when one returns.
        let absent = set
            .sides
            .iter()
            .position(|side| !offers_game(side))
            .filter(|_| set.sides.iter().any(offers_game));
        set.absent = absent.map(|side| {
            set.absent
                .filter(|&(known, _)| known == side)
                .unwrap_or((side, self.now.running))
        });

        if let Some((side, why)) = self.cause_of_forfeit(&set, withdrawn) {
            let reason = if offers_game(&set.sides[side]) {
                Reason::Resign
            } else {
                Reason::Disconnect
            };
            let seat = set.seat_of(side);
            let game = self.matches.add(set, &connections, self.limits.lengths(), self.lobby);
            self.matches.update(game, self.lobby, |live, lobby| {
                live.forfeit(self.now, seat, reason, &why, lobby);
                // With more than two seats, the others play on.
                live.start_when_ready(self.now, self.limits.ready_timeout, lobby);
            });
            return None;
        }
        if !connections.contains(&None) && self.has_room() {
            self.start_game(set, &connections);
            return None;
        }
        // Without a slot kept back, each could be busy with a new set whenever the others are free.
        if set.sides.iter().all(|side| self.lobby.is_responsive(side.player, game)) {
            for side in &set.sides {
                *self.reserved.entry(side.player).or_default() += 1;
            }
        }
        Some(set)
    }

    /// The side that forfeits the set's next game without playing it, and why.
    fn cause_of_forfeit(&self, set: &ActiveSet, withdrawn: Option<usize>) -> Option<(usize, String)> {
        let next_game = if (set.leg, set.plan.legs()) == (1, 2) {
            "the second game of the pair"
        } else {
            "its next game"
        };
        if let Some(side) = withdrawn {
            return Some((side, format!("was withdrawn before {next_game}")));
        }
        let absence = set.settings.rules.absence;
        let (side, _) = set.absent.filter(|&(_, since)| self.now.running >= since + absence)?;
        let wait = format_duration(absence);
        let why = if self.lobby.player(set.sides[side].player).connections.is_empty() {
            format!("was absent for {wait} from {next_game}")
        } else {
            format!(
                "was connected, but for {wait} did not offer {} for {next_game}",
                set.settings.game.name()
            )
        };
        Some((side, why))
    }

    /// A connection that can play the set's next game for `side` now: the one that played the last, if it can.
    fn next_connection(&self, set: &ActiveSet, side: &Side) -> Option<ConnectionId> {
        let is_free = |&id: &ConnectionId| {
            self.lobby
                .connection(id)
                .is_some_and(|connection| connection.free_slots() > 0)
        };
        side.last_connection
            .filter(is_free)
            .or_else(|| self.lobby.free_connection(side.player, &set.settings.game))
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
            let connections: Vec<_> = set.sides.iter().map(|side| self.next_connection(&set, side)).collect();
            self.start_game(set, &connections);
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
