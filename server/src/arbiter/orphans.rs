//! Games whose connection has dropped, and their adoption by another of the same player's.

use fairply_games::Seat;
use uuid::Uuid;

use super::{Core, tables::LostConnection};
use crate::{
    lobby::{Connection, ConnectionId, Refusal},
    time::Moment,
};

impl Core {
    /// Leaves the seats of a closed connection empty. Their clocks run on.
    pub(super) fn orphan_games(&mut self, id: ConnectionId, connection: &Connection, refusal: Option<&Refusal>) {
        for game in connection.games() {
            if let Some(table) = self.tables.get_mut(&game)
                && let Some(seat) = table.seat_of(id)
            {
                let refusal = refusal.map(|refusal| (table.referee.transcript().plies(), refusal.message.clone()));
                table.lost[seat.index()] = LostConnection { opened_at: connection.opened_at, refusal };
                table.connections[seat.index()] = None;
                self.lobby.member_mut(connection.member).orphans.insert((game, seat.index()));
                self.orphaned.insert(connection.member);
            }
        }
    }

    /// Seats a connection at as many of its player's orphans as it can play, oldest first.
    pub(super) fn adopt_orphans(&mut self, id: ConnectionId) -> Vec<(Uuid, Seat)> {
        let Some(connection) = self.lobby.connection(id).filter(|it| it.free_slots() > 0) else { return Vec::new() };
        let member = connection.member;
        let orphans = self.lobby.member(member).orphans.iter().map(|&(game, seat)| (game, Seat::BOTH[seat]));
        let playable = orphans.filter(|(game, _)| connection.plays(&self.tables[game].game));
        let mut adopted = Vec::new();
        for (game, seat) in Vec::from_iter(playable.take(connection.free_slots())) {
            if self.lobby.connection(id).is_none_or(|connection| connection.free_slots() == 0) {
                break;
            }
            self.lobby.member_mut(member).orphans.remove(&(game, seat.index()));
            self.sit(game, seat, id);
            adopted.push((game, seat));
        }
        adopted
    }

    /// Gives orphans to connections that were there already, as when a bot opens a new socket before its old one closes.
    pub(super) fn hand_over_orphans(&mut self, now: Moment) {
        self.orphaned.retain(|&member| !self.lobby.member(member).orphans.is_empty());
        let connections = self.orphaned.iter().flat_map(|&member| &self.lobby.member(member).connections);
        let staying = connections.copied().filter(|&id| self.lobby.connection(id).is_some_and(|it| !it.leaving));
        for id in Vec::from_iter(staying) {
            for (game, seat) in self.adopt_orphans(id) {
                self.continue_game(now, game, seat);
            }
        }
    }

    /// Tells the connection that has adopted `seat` where its game stands.
    pub(super) fn continue_game(&mut self, now: Moment, game: Uuid, seat: Seat) {
        self.introduce(game, seat);
        let Some(table) = self.tables.get_mut(&game) else { return };
        if table.hold.is_some() {
            return self.await_ready_again(now, game, seat);
        }
        if table.referee.to_move() == seat {
            if self.clock.grace_after(now, table.lost[seat.index()].opened_at).is_some() {
                table.referee.forgive_turn(now);
            }
            self.send_turn(now, game);
        }
    }
}
