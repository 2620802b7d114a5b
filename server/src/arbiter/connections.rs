//! Bots coming, speaking and going.

use std::time::{Duration, Instant};

use fairply_protocol::{
    ErrorCode, FromArbiter, FromBot, Hello, Malformed, Player, Welcome, format_duration, printable, shortened,
};
use jiff::{SignedDuration, Timestamp};

use super::{Core, Phase};
use crate::{
    access::{TokenHash, Tokens},
    lobby::{Connection, ConnectionId, ERROR_WINDOW, Link, Refusal, Standing},
    outbox::{CloseCode, Frame},
    time::Moment,
};

/// Busy sockets are pinged too, so that a round trip measured at a bad moment does not stand as the lag for good.
const PING_EVERY: Duration = Duration::from_secs(10);
/// The most of a `hello`'s free text that is kept for the life of a connection.
const MOST_GAME_NAMES: usize = 256;
const LONGEST_TEXT: usize = 256;
/// The most that is quoted of a launcher's report on an unreadable line.
const MAX_REPORT: usize = 400;

/// Something that came in on a socket.
#[derive(Debug)]
pub(crate) enum Heard<'a> {
    Message(Result<FromBot<'a>, Malformed>),
    Binary,
    /// A control frame, with the number of the ping that it answers.
    Pong(Option<u64>),
}

impl Core {
    /// Lets a bot in, or gives `None` if the arbiter is stopping.
    pub fn connect(&mut self, now: Instant, hello: Hello, link: Link) -> Result<Option<ConnectionId>, Refusal> {
        if self.phase == Phase::Stopping {
            return Ok(None);
        }
        let now = self.clock.read(now);
        let token = hello.token.as_deref().map(TokenHash::of);
        let player = self.check_hello(&hello, token)?;
        let replaced = self.lobby.find(&player).filter(|_| hello.instance.is_some()).and_then(|member| {
            let same = |id: &_| self.lobby.connection(*id).is_some_and(|other| other.instance == hello.instance);
            self.lobby.member(member).connections.iter().copied().find(same)
        });
        if let Some(replaced) = replaced {
            self.disconnect(replaced, None);
        } else if self.lobby.connections().len() >= self.limits.connections {
            let most = self.limits.connections;
            return Err(Refusal::limit(format!("{most} bots are connected (limit `connections`); try again later")));
        }

        let outbox = link.outbox.clone();
        let member = self.lobby.arrive(player, Timestamp::now());
        let row = self.lobby.member(member).row.clone();
        tracing::debug!(bot = row.player.as_str(), "connected");
        let mut connection = Connection::new(now, member, hello, token, link);
        // Before `welcome`, which every bot waits for, so that even one that reads only when it must answers at once.
        connection.ping(now);
        let id = self.lobby.insert(connection);
        let adopted = self.adopt_orphans(id);
        let welcome = Welcome::new(row.player.to_string(), adopted.iter().map(|(game, _)| game.to_string()).collect());
        outbox.push(Frame::Text(FromArbiter::Welcome(welcome).to_json()));
        for (game, seat) in adopted {
            self.continue_game(now, game, seat);
        }
        self.note().batch.players.insert(row.id, row);
        for refusal in self.join_ladders(member) {
            outbox.push(Frame::error(ErrorCode::LadderFull, refusal, None));
        }
        self.nudge();
        Ok(Some(id))
    }

    fn check_hello(&self, hello: &Hello, token: Option<TokenHash>) -> Result<Player, Refusal> {
        let claimed = Player::new(&hello.name, hello.version.as_deref()).map_err(Refusal::bad_hello)?;
        let player = self.gate.identify(claimed, token);
        self.gate.admit(&player, token)?;
        match hello.slots.unwrap_or(1) {
            0 => return Err(Refusal::bad_hello("`slots` is 0; ask for at least 1")),
            slots if slots > self.limits.slots as u64 => {
                let most = self.limits.slots;
                return Err(Refusal::limit(format!(
                    "{slots} slots are too many (limit `slots`); ask for {most} at most"
                )));
            }
            _ => {}
        }
        let names = hello.games.as_deref().unwrap_or_default();
        if names.len() > MOST_GAME_NAMES || names.iter().chain(&hello.instance).any(|text| text.len() > LONGEST_TEXT) {
            return Err(Refusal::bad_hello(format!(
                "`games` may hold {MOST_GAME_NAMES} names, and each, like `instance`, {LONGEST_TEXT} bytes"
            )));
        }
        if self.lobby.find(&player).is_none() && !self.gate.is_private() {
            self.check_newcomer(&player)?;
        }
        Ok(player)
    }

    /// Every player is kept for good, so their number is bounded.
    fn check_newcomer(&self, player: &Player) -> Result<(), Refusal> {
        let name = player.name();
        let today = self.lobby.versions_since(name, Timestamp::now() - SignedDuration::from_hours(24));
        if player.version().is_some() && today >= self.limits.versions_per_day {
            return Err(Refusal::limit(format!(
                "{name} has had {today} new versions in 24 hours (limit `versions_per_day`); reuse one, or wait"
            )));
        }
        let known = self.lobby.members().len();
        if known >= self.limits.players && !self.gate.knows(player) {
            return Err(Refusal::limit(format!(
                "this arbiter knows {known} players (limit `players`); a new one needs a token from the operator"
            )));
        }
        Ok(())
    }

    /// `now` is when it was read.
    pub fn hear(&mut self, now: Instant, id: ConnectionId, heard: Heard<'_>) {
        let moment = self.clock.read(now);
        let Some(connection) = self.lobby.connection_mut(id) else { return };
        connection.pulse.unanswered_since = None;
        if connection.standing == Standing::Silent {
            self.heard_again(id);
        }
        let malformed = |core: &mut Self, why: &str| core.complain(moment, id, ErrorCode::Malformed, why.into(), None);
        match heard {
            Heard::Message(Ok(FromBot::Move(reply))) => self.on_move(now, moment, id, &reply),
            Heard::Message(Ok(FromBot::Resign(resign))) => self.on_resign(now, moment, id, resign),
            Heard::Message(Ok(FromBot::Ready(ready))) => self.on_ready(moment, id, &ready.game_id),
            Heard::Message(Ok(FromBot::Unreadable(report))) => {
                if let Some(connection) = self.lobby.connection_mut(id) {
                    let why = printable(&shortened(&report.why, MAX_REPORT)).into_owned();
                    connection.last_refused = Some((moment.running, why));
                }
            }
            Heard::Message(Ok(FromBot::Leave)) => {
                self.lobby.update(id, |connection| connection.leaving = true);
                self.close_if_done(id);
                self.nudge();
            }
            Heard::Message(Ok(FromBot::Hello(_))) => malformed(self, "`hello` came twice; send it once, first"),
            Heard::Message(Err(fault)) => malformed(self, &fault.0),
            Heard::Binary => malformed(self, "got a binary frame; send JSON in text frames"),
            Heard::Pong(number) => {
                let connection = self.lobby.connection_mut(id).zip(number);
                if connection.is_some_and(|(connection, number)| connection.pong(moment, number)) {
                    self.credit_lag(id);
                }
            }
        }
    }

    /// Makes a connection that was silent after a timeout fit for games again.
    pub(super) fn heard_again(&mut self, id: ConnectionId) {
        self.lobby.update(id, |connection| {
            if connection.standing == Standing::Silent {
                connection.standing = Standing::Ready;
            }
        });
        self.nudge();
    }

    /// Sends an error after which the connection carries on, unless it has earned too many.
    pub(super) fn complain(&mut self, now: Moment, id: ConnectionId, code: ErrorCode, why: String, game: Option<&str>) {
        let Some(connection) = self.lobby.connection_mut(id) else { return };
        self.counters.errors += 1;
        let game = game.map(|game| fairply_protocol::head(game, LONGEST_TEXT).to_owned());
        if code == ErrorCode::Stale && connection.errors.excused > 0 {
            connection.errors.excused -= 1;
        } else if connection.errors.add(now.running) > self.limits.errors {
            let (most, seconds) = (self.limits.errors, ERROR_WINDOW.as_secs());
            let message = format!("over {most} errors in {seconds} s (limit `errors`); the last was: {why}");
            return self.disconnect(id, Some(Refusal::limit(message)));
        } else {
            connection.last_refused = Some((now.running, why.clone()));
        }
        connection.outbox.push(Frame::error(code, why, game));
    }

    /// Forgets a connection, and closes it after `refusal` if there is one. Its games go on as orphans.
    pub fn disconnect(&mut self, id: ConnectionId, refusal: Option<Refusal>) {
        let Some(connection) = self.lobby.remove(id) else { return };
        let bot = self.lobby.member(connection.member).row.player.as_str();
        match &refusal {
            Some(refusal) => {
                tracing::warn!(bot, code = refusal.code.as_str(), "closed a connection: {}", refusal.message);
                refusal.clone().send(&connection.outbox);
            }
            None => tracing::debug!(bot, "disconnected"),
        }
        connection.outbox.close(if self.phase == Phase::Stopping { CloseCode::Away } else { CloseCode::Normal });
        self.orphan_games(id, &connection, refusal.as_ref());
        self.nudge();
    }

    /// Closes a connection that is leaving or spent, once nothing holds it.
    pub(super) fn close_if_done(&mut self, id: ConnectionId) {
        let done = |connection: &Connection| {
            connection.games().len() == 0
                && (connection.standing == Standing::Spent || connection.leaving && connection.pairs == 0)
        };
        if self.lobby.connection(id).is_some_and(done) {
            self.disconnect(id, None);
        }
    }

    pub fn disconnect_all(&mut self) {
        for id in Vec::from_iter(self.lobby.connections().map(|(id, _)| id)) {
            self.disconnect(id, None);
        }
    }

    /// Pings the sockets that are due, and closes those that have stayed mute.
    pub(super) fn check_pulses(&mut self, now: Moment) {
        let patience = self.limits.ping_timeout;
        let due = |connection: &Connection| match connection.pulse.unanswered_since {
            Some(since) => now.running >= since + patience,
            None => now.running >= connection.pulse.pinged + PING_EVERY.min(patience),
        };
        for id in Vec::from_iter(self.lobby.connections().filter(|(_, c)| due(c)).map(|(id, _)| id)) {
            let thinking = self.is_thinking(id);
            match self.lobby.connection_mut(id) {
                Some(connection) if connection.pulse.unanswered_since.is_none() || thinking => connection.ping(now),
                _ => {
                    let silence = format_duration(patience);
                    let message = format!("no answer to a ping within {silence} (limit `ping_timeout`); keep reading");
                    self.disconnect(id, Some(Refusal::limit(message)));
                }
            }
        }
    }

    /// Takes in newer tokens, and closes every connection that would no longer be let in.
    pub fn update_tokens(&mut self, tokens: Tokens) {
        if tokens.revision <= self.gate.tokens.revision {
            return;
        }
        self.gate.tokens = tokens;
        let refusals = self.lobby.connections().filter_map(|(id, connection)| {
            Some((id, self.gate.admit(&self.lobby.member(connection.member).row.player, connection.token).err()?))
        });
        for (id, refusal) in Vec::from_iter(refusals) {
            self.disconnect(id, Some(refusal));
        }
    }
}
