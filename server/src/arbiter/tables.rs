//! A game in play: who sits at it, and what they are sent.

use std::time::Duration;

use fairply_competition::Pair;
use fairply_games::{Seat, Spec};
use fairply_protocol::{FromArbiter, GameStart};
use jiff::Timestamp;
use uuid::Uuid;

use super::{Core, holds::Hold};
use crate::{
    lobby::{ConnectionId, MemberId},
    outbox::Frame,
    referee::{LengthLimits, Position, Referee, TimeControl},
    time::Moment,
};

/// A pair that has begun. Its two *sides* are the seats of its first game; an attempt has one solver on both.
#[derive(Debug)]
pub(super) struct BegunPair {
    pub tournament: i64,
    pub id: Uuid,
    pub plan: Pair,
    /// Which game is in play or owed: 0 or 1.
    pub leg: u8,
    pub members: [MemberId; 2],
    /// The connection that last played for each side. It is offered the second game, even if it is leaving.
    pub homes: [Option<ConnectionId>; 2],
    /// The side that alone is absent, and since when.
    pub absent: Option<(usize, Duration)>,
}

impl BegunPair {
    pub fn new(tournament: i64, id: Uuid, plan: Pair, leg: u8, members: [MemberId; 2]) -> Self {
        Self { tournament, id, plan, leg, members, homes: [None; 2], absent: None }
    }

    pub fn side(&self, seat: Seat) -> usize {
        seat.index() ^ usize::from(self.leg)
    }

    pub fn seat(&self, side: usize) -> Seat {
        Seat::BOTH[side ^ usize::from(self.leg)]
    }
}

/// A game in play.
#[derive(Debug)]
pub(super) struct Table {
    pub pair: BegunPair,
    pub id_text: String,
    pub game: Spec,
    pub referee: Referee,
    /// By seat. An orphan has none.
    pub connections: [Option<ConnectionId>; 2],
    /// By seat, the connection that it lost last.
    pub lost: [LostConnection; 2],
    seeds: [u32; 2],
    /// What it waits for while no move can be made, and until when.
    pub hold: Option<(Hold, Duration)>,
    /// Its entry among the alarms.
    pub alarm: Duration,
    pub started_at: Timestamp,
}

/// What still matters of a connection that dropped during a game.
#[derive(Debug, Default)]
pub(super) struct LostConnection {
    pub opened_at: Duration,
    /// The game's plies at the time and the arbiter's reason, if it was the arbiter that closed it.
    pub refusal: Option<(u32, String)>,
}

impl Table {
    /// When it must be looked at, if nobody speaks.
    pub fn deadline(&self) -> Duration {
        self.hold.as_ref().map_or_else(|| self.referee.deadline(), |(_, until)| *until)
    }

    pub fn seat_of(&self, connection: ConnectionId) -> Option<Seat> {
        Seat::BOTH.into_iter().find(|seat| self.connections[seat.index()] == Some(connection))
    }
}

impl Core {
    /// Sets up the pair's next game and sends `game_start` to `connections`, which are by side. No turn is sent yet.
    pub(super) fn open_table(&mut self, pair: BegunPair, connections: [Option<ConnectionId>; 2]) -> Uuid {
        let rules = self.tournaments[&pair.tournament].competition.rules();
        let players = Seat::BOTH.map(|seat| self.lobby.member(pair.members[pair.side(seat)]).row.player.clone());
        let opening = &pair.plan.opening.moves;
        let position = match rules.game.start() {
            Some(mut game) => {
                opening.iter().for_each(|text| game.try_play(text).expect("openings are checked when they are made"));
                Position::Game(game)
            }
            None => Position::Puzzle(rules.levels[pair.plan.key.number as usize].level.clone()),
        };
        let control = TimeControl { clock: rules.clock, margin: rules.margin };
        let limits = LengthLimits { plies: self.limits.plies, solution_moves: self.limits.solution_moves };
        let referee = Referee::new(position, opening, players, control, limits);
        let seeds = [0, 1].map(|seat| rules.game_seed(referee.players(), pair.plan.key.number, seat));
        let seated = Seat::BOTH.map(|seat| Some((seat, connections[pair.side(seat)]?)));
        let (id, alarm) = (Uuid::now_v7(), referee.deadline());
        let (id_text, game, started_at) = (id.to_string(), rules.game.clone(), Timestamp::now());
        let table = Table {
            pair,
            id_text,
            game,
            referee,
            connections: [None; 2],
            lost: Default::default(),
            seeds,
            hold: None,
            alarm,
            started_at,
        };
        self.tables.insert(id, table);
        for (seat, connection) in seated.into_iter().flatten() {
            self.sit(id, seat, connection);
            self.introduce(id, seat);
        }
        id
    }

    pub(super) fn sit(&mut self, game: Uuid, seat: Seat, id: ConnectionId) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        table.connections[seat.index()] = Some(id);
        let side = table.pair.side(seat);
        let old_home = table.pair.homes[side].replace(id);
        let running = &self.tournaments[&table.pair.tournament];
        self.lobby.update(id, |connection| {
            connection.add_game(game, running.turn_bytes);
            connection.pairs += 1;
            table.referee.set_lag(seat, connection.lag(running.competition.rules()));
        });
        self.leave_home(old_home);
    }

    fn leave_home(&mut self, home: Option<ConnectionId>) {
        let Some(id) = home else { return };
        self.lobby.connection_mut(id).into_iter().for_each(|connection| connection.pairs -= 1);
        self.close_if_done(id);
    }

    /// The pair needs no more games.
    pub(super) fn release(&mut self, pair: BegunPair) {
        if let Some(running) = self.tournaments.get_mut(&pair.tournament) {
            running.begun.remove(&pair.plan.key);
        }
        pair.homes.into_iter().for_each(|home| self.leave_home(home));
    }

    fn send(&self, table: &Table, seat: Seat, message: String) {
        if let Some(connection) = table.connections[seat.index()].and_then(|id| self.lobby.connection(id)) {
            connection.outbox.push(Frame::Text(message));
        }
    }

    /// Sends `game_start`.
    pub(super) fn introduce(&self, game: Uuid, seat: Seat) {
        let table = &self.tables[&game];
        let start = GameStart {
            game_id: table.id_text.clone(),
            game: table.game.as_str().to_owned(),
            seat: seat.index() as u8,
            opponent: table.referee.players().get(seat.other().index()).map(|player| player.as_str().to_owned()),
            clock: table.referee.clock(),
            moves: table.referee.transcript().move_list(),
            seed: table.seeds[seat.index()],
        };
        self.send(table, seat, FromArbiter::GameStart(start).to_json());
    }

    /// Sends the pending `turn`, and sees that the game's alarm rings no later than its deadline.
    pub(super) fn send_turn(&mut self, now: Moment, game: Uuid) {
        self.rearm(game);
        let table = &self.tables[&game];
        let turn = table.referee.turn(now, &table.id_text, table.game.as_str());
        self.send(table, table.referee.to_move(), turn.to_json());
    }
}
