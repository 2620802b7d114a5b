//! Carrying moves, resignations and the passing of time to a game's referee.

use std::time::{Duration, Instant};

use fairply_games::Seat;
use fairply_protocol::{ErrorCode, Move, Reason, Resign, head, tail};
use uuid::Uuid;

use super::{
    Core,
    holds::{AFTER_CRASH, AFTER_SIGNAL, Hold},
};
use crate::{
    lobby::{Connection, ConnectionId, Standing},
    referee::{Ruling, Silence},
    time::Moment,
};

/// The most bytes kept of a `log`.
const LOG_SIZE: usize = 4096;

impl Core {
    /// Brings the game's alarm forward if its deadline now lies before it. One that rings early is just set again.
    pub(super) fn rearm(&mut self, game: Uuid) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        let deadline = table.deadline();
        if deadline < table.alarm {
            self.alarms.remove(&(table.alarm, game));
            self.alarms.insert((deadline, game));
            table.alarm = deadline;
        }
    }

    /// The game in play that `text` names, and the seat that connection `id` has in it. If it has none, it is told so.
    /// A game that is held after a crash takes no more messages, and its `game_over` is about to say why.
    fn find_seat(&mut self, now: Moment, id: ConnectionId, text: &str) -> Option<(Uuid, Seat)> {
        let found = Uuid::try_parse(text).ok().and_then(|game| Some((game, self.tables.get(&game)?.seat_of(id)?)));
        if found.is_none() {
            let why = "that game is over, or is not this connection's; use the `game_id` of a pending `turn`";
            self.complain(now, id, ErrorCode::Stale, why.into(), Some(text));
        }
        found.filter(|(game, _)| !matches!(self.tables[game].hold, Some((Hold::Crash { .. }, _))))
    }

    pub(super) fn on_move(&mut self, real: Instant, now: Moment, id: ConnectionId, reply: &Move<'_>) {
        let Some((game, seat)) = self.find_seat(now, id, &reply.game_id) else { return };
        let Some(table) = self.tables.get_mut(&game) else { return };
        match table.referee.on_move(now, seat, reply.ply, &reply.text, reply.info) {
            Ruling::Played => {
                self.counters.moves += 1;
                self.send_turn(now, game);
            }
            Ruling::Stale(why) => self.complain(now, id, ErrorCode::Stale, why, Some(&reply.game_id)),
            Ruling::Over(verdict) => {
                let late = verdict.reason == Reason::Timeout;
                self.counters.moves += u64::from(!verdict.reason.is_forfeit());
                self.finish(real, now, game, verdict, None);
                if late {
                    self.heard_again(id);
                    let why = "the move came after its deadline, and the game is lost on time";
                    self.complain(now, id, ErrorCode::Stale, why.into(), Some(&reply.game_id));
                }
            }
        }
    }

    pub(super) fn on_resign(&mut self, real: Instant, now: Moment, id: ConnectionId, resign: Resign) {
        let crashed = resign.crashed.unwrap_or(false);
        let program_died = crashed && self.lobby.connection(id).is_some_and(|connection| connection.launched);
        if program_died {
            self.lobby.update(id, |connection| connection.standing = Standing::Spent);
        }
        if let Some((game, seat)) = self.find_seat(now, id, &resign.game_id)
            && let Some(table) = self.tables.get_mut(&game)
        {
            let verdict = table.referee.on_resign(now, seat, crashed);
            let log = resign.log.map(|log| cut_log(&log));
            if program_died {
                let wait = if resign.signalled == Some(true) { AFTER_SIGNAL } else { AFTER_CRASH };
                self.hold(game, Hold::Crash { verdict, log }, now.running + wait);
            } else {
                self.finish(real, now, game, verdict, log);
            }
        }
        self.close_if_done(id);
    }

    /// Acts on every game that is past its deadline.
    pub(super) fn expire(&mut self, real: Instant, now: Moment) {
        while let Some(&(alarm, game)) = self.alarms.first()
            && alarm < now.running
        {
            self.alarms.pop_first();
            let Some(table) = self.tables.get_mut(&game) else { continue };
            table.alarm = Duration::MAX;
            if now.running <= table.deadline() {
                self.rearm(game);
            } else if let Some((hold, _)) = table.hold.take() {
                self.end_hold(real, now, game, hold);
            } else {
                self.on_deadline(real, now, game);
            }
        }
    }

    /// The seat to move is late. It loses, unless a stall of the arbiter's may have cost it its connection.
    fn on_deadline(&mut self, real: Instant, now: Moment, game: Uuid) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        let seat = table.referee.to_move();
        let member = self.lobby.member(table.pair.members[table.pair.side(seat)]);
        let lost = &table.lost[seat.index()];
        let silence = match (table.connections[seat.index()], self.clock.grace_after(now, lost.opened_at)) {
            (Some(_), _) => Silence::Connected,
            (None, Some(until)) => {
                table.alarm = until;
                self.alarms.insert((until, game));
                return;
            }
            (None, None) if member.connections.is_empty() => Silence::Absent,
            (None, None) => Silence::NoFreeSlot,
        };
        let mut verdict = table.referee.on_deadline(now, silence);
        // A connection that was closed during the opponent's turn is one ply behind.
        if let Some((plies, why)) = &lost.refusal
            && plies + 1 >= table.referee.transcript().plies()
        {
            verdict.detail += &format!(" The arbiter had closed its connection: {why}.");
        }
        self.finish(real, now, game, verdict, None);
    }

    /// Connection `id` has a new lowest round trip.
    pub(super) fn credit_lag(&mut self, id: ConnectionId) {
        for game in Vec::from_iter(self.lobby.connection(id).into_iter().flat_map(Connection::games)) {
            if let Some(table) = self.tables.get_mut(&game)
                && let Some((seat, connection)) = table.seat_of(id).zip(self.lobby.connection(id))
            {
                let rules = self.tournaments[&table.pair.tournament].competition.rules();
                table.referee.set_lag(seat, connection.lag(rules));
                self.rearm(game);
            }
        }
    }

    /// Whether a clock of this connection's own is running.
    pub(super) fn is_thinking(&self, id: ConnectionId) -> bool {
        let games = self.lobby.connection(id).into_iter().flat_map(Connection::games);
        games.filter_map(|game| self.tables.get(&game)).any(|table| table.seat_of(id) == Some(table.referee.to_move()))
    }
}

/// A long log keeps its first line, where a launcher puts the exit status, and its end, where the error is.
pub(super) fn cut_log(log: &str) -> String {
    if log.len() <= LOG_SIZE {
        return log.to_owned();
    }
    let start = format!("{}\n…", head(log.lines().next().unwrap_or_default(), 200));
    format!("{start}{}", tail(log, LOG_SIZE - start.len()))
}
