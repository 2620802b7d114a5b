//! The end of a game: off the clock, into the journal, and counted.

use std::time::Instant;

use fairply_competition::Played;
use fairply_games::Seat;
use fairply_protocol::{FromArbiter, GameOver, Reason};
use jiff::Timestamp;
use uuid::Uuid;

use super::{Core, Phase, Table, journal::Announcement};
use crate::{
    lobby::{Connection, Standing},
    referee::{Referee, Score, Verdict},
    store::FinishedGame,
    time::Moment,
};

/// A solution longer than this is not repeated in `game_over`, which must stay within a bot's message size.
const LONGEST_ECHO: usize = 64 << 10;

impl Core {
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

    pub(super) fn finish(&mut self, real: Instant, now: Moment, game: Uuid, mut verdict: Verdict, log: Option<String>) {
        let fell_silent = matches!(verdict.reason, Reason::Timeout | Reason::Crash | Reason::Disconnect);
        if fell_silent && self.phase == Phase::WindingDown {
            return self
                .void_game(game, "A bot fell silent while the arbiter was stopping; the game will be played again.");
        }
        let cut_short = fell_silent || verdict.reason == Reason::Resign;
        let Table { pair, id_text, referee, connections, started_at, .. } = self.clear_table(game, cut_short);
        if let (Reason::Timeout, Some(id)) = (verdict.reason, connections[referee.to_move().index()]) {
            self.lobby.update(id, |connection| {
                connection.standing = if connection.launched { Standing::Spent } else { Standing::Silent };
                connection.ping(now);
                verdict.detail.extend(timeout_hint(&referee, connection));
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
            self.void_game(game, detail);
        }
    }

    /// Its pair stays begun, so the game is played again only when its tournament is next taken up.
    fn void_game(&mut self, game: Uuid, detail: &str) {
        let Table { pair, id_text, referee, connections, .. } = self.clear_table(game, true);
        let message = game_over(id_text, None, Reason::Void, detail, referee.transcript().last_move());
        self.note().announcements.push(Announcement { game, connections, message, pair, second_game_owed: false });
    }
}

/// A sentence on why `connection` may have lost on time, to follow the verdict.
fn timeout_hint(referee: &Referee, connection: &Connection) -> Option<String> {
    let refused = connection.last_refused.as_ref().filter(|(at, _)| Some(*at) >= referee.issued_at());
    if let Some((_, why)) = refused {
        return Some(format!(" Meanwhile it sent something that could not be taken as its move: {why}."));
    }
    let busy = " This was its first move: if it was still loading or busy, it can hold the clock with `ready`.";
    (referee.awaits_first_move() && !connection.says_ready).then(|| busy.to_owned())
}

fn game_over(game_id: String, result: Option<&str>, reason: Reason, detail: &str, last_move: Option<&str>) -> String {
    let (result, last_move) = (result.map(str::to_owned), last_move.map(str::to_owned));
    let (reason, detail) = (reason.as_str().to_owned(), detail.to_owned());
    FromArbiter::GameOver(GameOver { game_id, result, reason, detail, last_move }).to_json()
}
