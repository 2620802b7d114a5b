//! Carrying moves, resignations and the passing of time to a game's referee.

use std::time::{Duration, Instant};

use fairply_games::Seat;
use fairply_protocol::{ErrorCode, Move, Reason, Resign, head, tail};
use uuid::Uuid;

use super::Core;
use crate::{
    lobby::{ConnectionId, Standing},
    referee::Ruling,
    time::Moment,
};

/// The most bytes kept of a `log`.
const LOG_SIZE: usize = 4096;

impl Core {
    /// Brings the game's alarm forward if its deadline now lies before it. One that rings early is just set again.
    fn rearm(&mut self, game: Uuid) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        let deadline = table.referee.deadline();
        if deadline < table.alarm {
            self.alarms.remove(&(table.alarm, game));
            self.alarms.insert((deadline, game));
            table.alarm = deadline;
        }
    }

    /// The game in play that `text` names, and the seat that connection `id` has in it. Otherwise it is told so.
    fn find_seat(&mut self, now: Moment, id: ConnectionId, text: &str) -> Option<(Uuid, Seat)> {
        let found = Uuid::try_parse(text).ok().and_then(|game| Some((game, self.tables.get(&game)?.seat_of(id)?)));
        if found.is_none() {
            let why = "that game is over, or is not this connection's; use the `game_id` of a pending `turn`";
            self.complain(now, id, ErrorCode::Stale, why.into(), Some(text));
        }
        found
    }

    pub(super) fn on_move(&mut self, real: Instant, now: Moment, id: ConnectionId, reply: &Move<'_>) {
        let Some((game, seat)) = self.find_seat(now, id, &reply.game_id) else { return };
        let Some(table) = self.tables.get_mut(&game) else { return };
        match table.referee.on_move(now, seat, reply.ply, &reply.text, reply.info) {
            Ruling::Played => {
                self.counters.moves += 1;
                self.rearm(game);
                self.send_turn(now, game, None);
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
        if crashed && self.lobby.connection(id).is_some_and(|connection| connection.launched) {
            self.lobby.update(id, |connection| connection.standing = Standing::Spent);
        }
        if let Some((game, seat)) = self.find_seat(now, id, &resign.game_id)
            && let Some(table) = self.tables.get_mut(&game)
        {
            let verdict = table.referee.on_resign(now, seat, crashed);
            self.finish(real, now, game, verdict, resign.log.map(|log| cut_log(&log)));
        }
        self.close_if_done(id);
    }

    /// Ends every game whose seat to move is past its deadline.
    pub(super) fn expire(&mut self, real: Instant, now: Moment) {
        while let Some(&(alarm, game)) = self.alarms.first()
            && alarm < now.running
        {
            self.alarms.pop_first();
            let Some(table) = self.tables.get_mut(&game) else { continue };
            if table.referee.is_late(now) {
                let connected = table.connections[table.referee.to_move().index()].is_some();
                let verdict = table.referee.on_deadline(now, connected);
                self.finish(real, now, game, verdict, None);
            } else {
                table.alarm = table.referee.deadline();
                self.alarms.insert((table.alarm, game));
            }
        }
    }

    pub(super) fn credit_lag(&mut self, id: ConnectionId, round_trip: Duration) {
        for game in Vec::from_iter(self.lobby.connection(id).into_iter().flat_map(|c| c.games.iter().copied())) {
            if let Some(table) = self.tables.get_mut(&game)
                && let Some(seat) = table.seat_of(id)
            {
                table.referee.set_round_trip(seat, round_trip);
                self.rearm(game);
            }
        }
    }

    /// Whether a clock of this connection's own is running.
    pub(super) fn is_thinking(&self, id: ConnectionId) -> bool {
        let games = self.lobby.connection(id).into_iter().flat_map(|connection| &connection.games);
        games.filter_map(|game| self.tables.get(game)).any(|table| table.seat_of(id) == Some(table.referee.to_move()))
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
