//! Starting games: first those that are owed, then tournaments' new pairs, then ladders'.

use std::time::Instant;

use fairply_competition::Presence;
use fairply_games::Spec;
use fairply_protocol::{Reason, format_duration};
use uuid::Uuid;

use super::{BegunPair, Core, Phase, running::Reserved};
use crate::{lobby::ConnectionId, time::Moment};

impl Core {
    fn has_room(&self) -> bool {
        self.tables.len() + self.unannounced < self.max_games
    }

    pub(super) fn dispatch(&mut self, real: Instant, now: Moment) {
        if self.phase != Phase::Open || self.store_fault.is_some() {
            return;
        }
        let mut reserved = Reserved::default();
        for pair in std::mem::take(&mut self.owed) {
            if let Some(waiting) = self.try_second_game(real, now, pair, &mut reserved) {
                self.owed.push(waiting);
            }
        }
        let on = self.tournaments.iter().filter(|(_, running)| running.is_on());
        let mut order = Vec::from_iter(on.map(|(&seq, running)| (running.is_ladder(), running.last_began, seq)));
        order.sort_unstable();
        let (tournaments, ladders) = order.split_at(order.partition_point(|&(ladder, ..)| !ladder));
        for &(.., seq) in tournaments {
            self.begin_pairs(real, now, seq, &reserved);
        }
        if !ladders.is_empty() {
            self.reserve_for_tournaments(&mut reserved);
        }
        for &(.., seq) in ladders {
            self.begin_pairs(real, now, seq, &reserved);
        }
    }

    /// Starts or forfeits the pair's second game, or gives the pair back to wait.
    fn try_second_game(
        &mut self,
        real: Instant,
        now: Moment,
        mut pair: BegunPair,
        reserved: &mut Reserved,
    ) -> Option<BegunPair> {
        let competition = &self.tournaments.get(&pair.tournament)?.competition;
        let rules = competition.rules();
        let seats = [0, 1].map(|side| self.second_seat(&pair, side, &rules.game));
        let present = pair.members.map(|member| self.lobby.connections_of(member).any(|c| c.plays(&rules.game)));
        // While both are away nobody is at fault, so the wait starts afresh when one returns.
        pair.absent = [0, 1].into_iter().find(|&side| !present[side] && present[1 - side]).map(|side| {
            (side, pair.absent.filter(|&(known, _)| known == side).map_or(now.running, |(_, since)| since))
        });
        let withdrawn = pair.plan.seats.entrants().iter().position(|&e| competition.entrants()[e].withdrawn.is_some());
        let (loser, why) = match (withdrawn, pair.absent) {
            (Some(side), _) => (side, "was withdrawn before the second game of the pair".to_owned()),
            (None, Some((side, since))) if now.running >= since + rules.absence => {
                let wait = format_duration(rules.absence);
                let is_connected = self.lobby.connections_of(pair.members[side]).next().is_some();
                let why = if is_connected {
                    format!(
                        "was connected, but for {wait} did not offer {} for the second game of the pair",
                        rules.game.name()
                    )
                } else {
                    format!("was absent for {wait} from the second game of the pair")
                };
                (side, why)
            }
            _ if seats.iter().all(Option::is_some) && self.has_room() => {
                let game = self.open_table(pair, seats);
                self.start_when_ready(now, game);
                return None;
            }
            _ => {
                // Without a slot kept back, each could be busy with a new pair whenever the other is free.
                if pair.members.iter().all(|&member| self.lobby.is_responsive(member, &rules.game)) {
                    pair.members.iter().for_each(|&member| *reserved.entry(member).or_default() += 1);
                }
                return Some(pair);
            }
        };
        let (seat, reason) = (pair.seat(loser), if present[loser] { Reason::Resign } else { Reason::Disconnect });
        let game = self.open_table(pair, seats);
        self.forfeit(real, now, game, seat, reason, &why);
        None
    }

    /// A connection that can play the second game for `side` now: the one that played the first, if it can.
    fn second_seat(&self, pair: &BegunPair, side: usize, game: &Spec) -> Option<ConnectionId> {
        let home = pair.homes[side].filter(|&id| self.lobby.connection(id).is_some_and(|c| c.free_slots() > 0));
        home.or_else(|| self.lobby.free_connection(pair.members[side], game))
    }

    /// Keeps off the ladders every bot that owes a tournament game to a connected opponent.
    fn reserve_for_tournaments(&mut self, reserved: &mut Reserved) {
        for running in self.tournaments.values_mut().filter(|running| running.is_on() && !running.is_ladder()) {
            let presence = running.presences(&self.lobby, reserved);
            for entrant in (0..presence.len()).filter(|&entrant| presence[entrant] != Presence::Absent) {
                if running.competition.owes_connected(entrant, &presence) {
                    reserved.extend(running.member(&self.lobby, entrant).map(|member| (member, usize::MAX)));
                }
            }
        }
    }

    fn begin_pairs(&mut self, real: Instant, now: Moment, seq: i64, reserved: &Reserved) {
        let Some(running) = self.tournaments.get_mut(&seq) else { return };
        let mut presence = running.presences(&self.lobby, reserved);
        while self.has_room()
            && let Some(running) = self.tournaments.get_mut(&seq)
            && let Some(plan) = running.competition.next_pair(real, &presence)
        {
            let entrants = plan.seats.entrants().to_vec();
            let (mut members, mut connections, mut newly_pinned) = ([0; 2], [None; 2], Vec::new());
            for (side, &entrant) in entrants.iter().enumerate() {
                let member = running.member(&self.lobby, entrant).expect("a free entrant is connected");
                members[side..].fill(member);
                connections[side] = self.lobby.free_connection(member, &running.competition.rules().game);
                newly_pinned.extend(running.pin(&self.lobby, entrant, member).then_some(entrant));
            }
            self.counters.pairs += 1;
            running.last_began = self.counters.pairs;
            running.begun.insert(plan.key, plan.seats);
            newly_pinned.into_iter().for_each(|entrant| self.note_entrant(seq, entrant));
            let game = self.open_table(BegunPair::new(seq, Uuid::now_v7(), plan, 0, members), connections);
            self.start_when_ready(now, game);
            if let Some(running) = self.tournaments.get_mut(&seq) {
                entrants.iter().for_each(|&e| presence[e] = running.presence(&self.lobby, e, reserved));
            }
        }
        // Drawing an opening can be what shows that a test has run out of them.
        self.review(seq);
    }
}
