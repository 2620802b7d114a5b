//! A game from its `game_start` to its verdict: who sits at it, and what they are sent.

use std::time::{Duration, Instant};

use fairply_competition::{Pair, Played, Seats};
use fairply_games::{Seat, Spec};
use fairply_protocol::{ErrorCode, FromArbiter, GameOver, GameStart, Move, Reason, Resign, tail};
use jiff::Timestamp;
use uuid::Uuid;

use super::{Core, journal::Announcement};
use crate::{
    lobby::{Connection, ConnectionId, MemberId, Standing},
    outbox::Frame,
    referee::{Position, Referee, Ruling, Score, TimeControl, Verdict},
    store::FinishedGame,
    time::Moment,
};

/// The most bytes kept of a `log`.
const LOG_SIZE: usize = 4096;
/// A solution longer than this is not repeated in `game_over`, which must stay within a bot's message size.
const LONGEST_ECHO: usize = 64 << 10;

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

/// The entrant on each side.
pub(super) fn sides(seats: &Seats) -> &[usize] {
    match seats {
        Seats::Two(entrants) => entrants,
        Seats::Solo(entrant) => std::slice::from_ref(entrant),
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
    connections: [Option<ConnectionId>; 2],
    seeds: [u32; 2],
    alarm: Duration,
    pub started_at: Timestamp,
}

impl Table {
    fn seat_of(&self, connection: ConnectionId) -> Option<Seat> {
        Seat::BOTH.into_iter().find(|seat| self.connections[seat.index()] == Some(connection))
    }
}

impl Core {
    /// Sets up the pair's next game and sends `game_start` to `connections`, which are by side. No turn is sent yet.
    pub(super) fn open_table(&mut self, now: Moment, pair: BegunPair, connections: [Option<ConnectionId>; 2]) -> Uuid {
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
        let control = TimeControl { clock: rules.clock, margin: rules.margin, max_lag: rules.max_lag };
        let referee = Referee::new(now, position, opening, players, control);
        let seeds = [0, 1].map(|seat| rules.game_seed(referee.players(), pair.plan.key.number, seat));
        let seated = Seat::BOTH.map(|seat| Some((seat, connections[pair.side(seat)]?)));
        let (id, alarm) = (Uuid::now_v7(), referee.deadline());
        let (id_text, game, started_at) = (id.to_string(), rules.game.clone(), Timestamp::now());
        self.tables
            .insert(id, Table { pair, id_text, game, referee, connections: [None; 2], seeds, alarm, started_at });
        self.alarms.insert((alarm, id));
        for (seat, connection) in seated.into_iter().flatten() {
            self.sit(id, seat, connection);
            self.introduce(id, seat);
        }
        id
    }

    fn sit(&mut self, game: Uuid, seat: Seat, id: ConnectionId) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        table.connections[seat.index()] = Some(id);
        let side = table.pair.side(seat);
        let old_home = table.pair.homes[side].replace(id);
        self.lobby.update(id, |connection| {
            connection.games.insert(game);
            connection.pairs += 1;
            if let Some(round_trip) = connection.pulse.round_trip {
                table.referee.set_round_trip(seat, round_trip);
            }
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

    /// Sends the pending `turn`, unless it is for another seat than `only`.
    pub(super) fn send_turn(&self, now: Moment, game: Uuid, only: Option<Seat>) {
        let table = &self.tables[&game];
        let seat = table.referee.to_move();
        if only.is_none_or(|only| only == seat) {
            self.send(table, seat, table.referee.turn(now, &table.id_text, table.game.as_str()).to_json());
        }
    }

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

    /// `seat` loses the game for a reason outside it.
    pub(super) fn forfeit(&mut self, real: Instant, now: Moment, game: Uuid, seat: Seat, reason: Reason, why: &str) {
        let Some(table) = self.tables.get_mut(&game) else { return };
        let detail = format!("{} {why}.", table.referee.players()[seat.index()]);
        let verdict = table.referee.forfeit(now, seat, reason, detail);
        self.finish(real, now, game, verdict, None);
    }

    /// Takes a game off the clock. Its slots stay taken until it is announced.
    fn clear_table(&mut self, game: Uuid, cut_short: bool) -> Table {
        let table = self.tables.remove(&game).expect("a game ends once, while it is in play");
        self.alarms.remove(&(table.alarm, game));
        self.unannounced += 1;
        for &seat in table.referee.seats() {
            match table.connections[seat.index()].and_then(|id| self.lobby.connection_mut(id)) {
                Some(connection) if cut_short && seat == table.referee.to_move() => {
                    connection.errors.excused += 1;
                    connection.pulse.restart_wait();
                }
                Some(_) => {}
                None => {
                    let member = self.lobby.member_mut(table.pair.members[table.pair.side(seat)]);
                    member.orphans.remove(&(game, seat.index()));
                }
            }
        }
        table
    }

    fn finish(&mut self, real: Instant, now: Moment, game: Uuid, verdict: Verdict, log: Option<String>) {
        let cut_short = matches!(verdict.reason, Reason::Timeout | Reason::Resign | Reason::Crash | Reason::Disconnect);
        let Table { pair, id_text, referee, connections, started_at, .. } = self.clear_table(game, cut_short);
        if let (Reason::Timeout, Some(id)) = (verdict.reason, connections[referee.to_move().index()]) {
            self.lobby.update(id, |connection| {
                connection.standing = if connection.launched { Standing::Spent } else { Standing::Silent };
                connection.ping(now);
            });
        }
        let (clock, transcript) = (referee.clock(), referee.into_transcript());
        let (outcome, result, last_move) = match &verdict.score {
            Score::Game(outcome) => (Some(*outcome), outcome.as_str(), transcript.last_move()),
            Score::Puzzle(Some(solution)) => {
                (None, "solved", Some(&*solution.lurd).filter(|s| s.len() <= LONGEST_ECHO))
            }
            Score::Puzzle(None) => (None, "unsolved", None),
        };
        let message = game_over(id_text, Some(result), verdict.reason, &verdict.detail, last_move);
        let (key, leg, reason) = (pair.plan.key, pair.leg, verdict.reason);
        let played = Played { key, leg, outcome, reason, truncated: transcript.truncated() };
        let levels = &self.tournaments[&pair.tournament].competition.rules().levels;
        let finished = FinishedGame {
            id: game,
            tournament: pair.tournament,
            key,
            leg,
            pair_id: pair.id,
            players: Seat::BOTH.map(|seat| self.lobby.member(pair.members[pair.side(seat)]).row.id),
            opening_key: pair.plan.opening.key,
            repeat: pair.plan.repeat,
            level: levels.get(key.number as usize).map(|entry| (entry.number, entry.level.title().to_owned())),
            clock,
            verdict,
            transcript,
            log,
            started_at,
            finished_at: Timestamp::now(),
        };
        let (seq, second_game_owed) = (pair.tournament, outcome.is_some() && leg == 0);
        self.note().batch.games.push(finished);
        self.note().announcements.push(Announcement { game, connections, message, pair, second_game_owed });
        self.record(real, seq, played);
    }

    /// Voids the games in play: those of one tournament, or all.
    pub(super) fn void_games(&mut self, tournament: Option<i64>, detail: &str) {
        let chosen = self.tables.iter().filter(|(_, table)| tournament.is_none_or(|seq| seq == table.pair.tournament));
        for game in Vec::from_iter(chosen.map(|(&game, _)| game)) {
            let Table { pair, id_text, referee, connections, .. } = self.clear_table(game, true);
            let message = game_over(id_text, None, Reason::Void, detail, referee.transcript().last_move());
            self.note().announcements.push(Announcement { game, connections, message, pair, second_game_owed: false });
        }
    }

    /// Leaves the seats of a closed connection empty. Their clocks run on.
    pub(super) fn orphan_games(&mut self, id: ConnectionId, connection: &Connection) {
        for game in &connection.games {
            if let Some(table) = self.tables.get_mut(game)
                && let Some(seat) = table.seat_of(id)
            {
                table.connections[seat.index()] = None;
                self.lobby.member_mut(connection.member).orphans.insert((*game, seat.index()));
            }
        }
    }

    /// Seats a new connection at as many of its player's orphans as it can play, oldest first.
    pub(super) fn adopt_orphans(&mut self, id: ConnectionId) -> Vec<(Uuid, Seat)> {
        let Some(connection) = self.lobby.connection(id) else { return Vec::new() };
        let member = connection.member;
        let orphans = self.lobby.member(member).orphans.iter().map(|&(game, seat)| (game, Seat::BOTH[seat]));
        let playable = orphans.filter(|(game, _)| connection.plays(&self.tables[game].game));
        let adopted = Vec::from_iter(playable.take(connection.slots));
        for &(game, seat) in &adopted {
            self.lobby.member_mut(member).orphans.remove(&(game, seat.index()));
            self.sit(game, seat, id);
        }
        adopted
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

fn game_over(game_id: String, result: Option<&str>, reason: Reason, detail: &str, last_move: Option<&str>) -> String {
    let (result, last_move) = (result.map(str::to_owned), last_move.map(str::to_owned));
    let (reason, detail) = (reason.as_str().to_owned(), detail.to_owned());
    FromArbiter::GameOver(GameOver { game_id, result, reason, detail, last_move }).to_json()
}

/// A long log keeps its first line, where a launcher puts the exit status, and its end, where the error is.
fn cut_log(log: &str) -> String {
    if log.len() <= LOG_SIZE {
        return log.to_owned();
    }
    let start = format!("{}\n…", fairply_protocol::head(log.lines().next().unwrap_or_default(), 200));
    format!("{start}{}", tail(log, LOG_SIZE - start.len()))
}
