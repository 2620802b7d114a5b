//! The arbiter's state, and the events that change it.
//!
//! [`Core`] does no I/O and never waits: it is told the time, queues frames in outboxes and results in the journal.
//! It sits behind one lock, which the sockets' single thread takes for each message and others take rarely.
//!
//! Each of its parts looks after one thing: the lobby the connections, `Matches` the games in play, `Tournaments` the
//! schedules, and the journal what is stored. The core passes each event on to the parts that it concerns.

use std::time::{Duration, Instant};

use fairply_competition::Status;
use fairply_match::{Answer, Moment, RefereeFault, SeatId, StaleMove};
use fairply_protocol::{
    ErrorCode, FromArbiter, FromBot, Hello, Malformed, Move, Player, Reason, Resign, Welcome, format_duration,
    printable, shortened, strict_json,
};
use fairply_store::{Error, PlayerRow, Result, TokenHash, Tokens, TournamentSeq};
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    active_set::MAX_VOIDS,
    admission::check_hello,
    authenticator::Authenticator,
    clock::FairClock,
    connection::{Connection, ConnectionId, ConnectionState, Link},
    deadline,
    dispatch::Dispatch,
    idle_hint::IdleHint,
    journal::{Commit, Journal},
    live_match::{LiveMatch, Timeliness},
    lobby::Lobby,
    matches::{EndedMatch, Matches, VoidCause},
    outbox::Frame,
    referees::{Failure, RefereeId},
    refusal::Refusal,
    results,
    running::{ReservedSlots, RunningTournament},
    settings::{Settings, SubmissionMode},
    submissions::Submissions,
    tournaments::Tournaments,
    wakeup::Wakeup,
    worker_events::WorkerEvents,
    worker_messages::JobId,
};

/// The heartbeat while a game is in play. Deadlines are checked, and stalls found, this often.
const HEARTBEAT: Duration = Duration::from_millis(5);
/// How often quiet sockets, absences and ladders are looked at, and the heartbeat while no game is in play.
const SWEEP_INTERVAL: Duration = Duration::from_millis(100);
/// Busy sockets are pinged too, so that a round trip measured at a bad moment does not stand as the lag for good.
const PING_INTERVAL: Duration = Duration::from_secs(10);
/// The most that is quoted of a launcher's report on an unreadable line.
const MAX_REPORT_LENGTH: usize = 400;

/// Something that came in on a socket.
#[derive(Debug)]
pub(crate) enum Inbound<'a> {
    Message(Result<FromBot<'a>, Malformed>),
    Binary,
    /// A control frame, with the number of the ping that it answers.
    Pong(Option<u64>),
}

impl Inbound<'_> {
    /// Reads the message `text`, and hands it to `receive`.
    pub fn read(text: &str, receive: impl FnOnce(Inbound<'_>)) {
        match FromBot::parse(text) {
            Ok(parsed) => receive(Inbound::Message(Ok(parsed))),
            // An infinite score in `info` must not cost the move that it came with.
            Err(_) => receive(Inbound::Message(FromBot::parse(&strict_json(text)))),
        }
    }
}

pub(crate) struct Core {
    pub settings: Settings,
    pub clock: FairClock,
    pub authenticator: Authenticator,
    pub lobby: Lobby,
    pub matches: Matches,
    pub tournaments: Tournaments,
    pub submissions: Submissions,
    pub journal: Journal,
    /// Requested whenever a game may have become able to start.
    pub dispatch: Wakeup,
    /// From this running time, games in play go on and no more begin. The host may be shutting down, so a bot's silence
    /// makes its game void.
    winding_down_since: Option<Duration>,
    next_sweep: Duration,
    idle_hint: IdleHint,
}

impl Core {
    pub fn new(
        now: Instant,
        settings: Settings,
        tokens: Tokens,
        players: Vec<PlayerRow>,
        last_seq: TournamentSeq,
    ) -> Self {
        Self {
            clock: FairClock::new(now),
            authenticator: Authenticator::new(&settings, tokens),
            lobby: Lobby::new(players, settings.house_tokens.len()),
            matches: Matches::default(),
            tournaments: Tournaments::new(last_seq, settings.limits.ladder_players),
            submissions: Submissions::default(),
            journal: Journal::default(),
            dispatch: Wakeup::default(),
            winding_down_since: None,
            next_sweep: Duration::ZERO,
            idle_hint: IdleHint::default(),
            settings,
        }
    }

    /// The heartbeat: ends games that are past their deadline and starts those that can start.
    /// Returns how soon it must be called again.
    pub fn step(&mut self, instant: Instant) -> Duration {
        let now = self.clock.read(instant);
        self.matches.run_timers(now, &self.clock, &mut self.lobby);
        self.record_ended(instant);
        let sweep_is_due = now.running >= self.next_sweep;
        if sweep_is_due {
            self.next_sweep = now.running + SWEEP_INTERVAL;
            self.check_pings(now);
            self.check_idleness(now);
            let timeout = self.settings.limits.referee_timeout;
            for failure in self.matches.referees.detach_silent(now.running, timeout) {
                self.on_referee_failure(instant, failure);
            }
            for worker in self
                .lobby
                .workers
                .sweep(now.running, self.settings.limits.worker_timeout)
            {
                self.with_workers(instant, |events| {
                    events.lose(worker, "has fallen silent (limit `worker_timeout`)")
                });
            }
            self.check_waits(instant, now);
            self.tournaments.mark_timed_due();
        }
        if self.dispatch.take() || sweep_is_due {
            self.hand_over_orphans(now);
            self.start_games(instant, now);
        }
        let next_in = if self.matches.count() == 0 {
            SWEEP_INTERVAL
        } else {
            HEARTBEAT
        };
        self.clock.beat(instant, next_in);
        next_in
    }

    fn start_games(&mut self, instant: Instant, now: Moment) {
        if self.winding_down_since.is_some() || self.journal.store_error().is_some() {
            return;
        }
        if self.submissions.is_waiting() && self.lobby.workers.can_build() {
            let trials = self.tournaments.trials();
            self.submissions
                .start_builds(now.running, &trials, &mut self.lobby.workers, &mut self.journal);
        }
        let dispatch = Dispatch {
            now,
            instant,
            limits: &self.settings.limits,
            max_games: self.settings.max_games,
            has_unbuilt: self.submissions.is_waiting(),
            final_sets: self.settings.final_sets,
            lobby: &mut self.lobby,
            matches: &mut self.matches,
            journal: &mut self.journal,
            reserved: ReservedSlots::default(),
        };
        for friendly in dispatch.run(&mut self.tournaments) {
            let why = "A tournament needs the bot or its core, so this game counts nowhere.";
            self.void_games(instant, self.games_of(friendly), why);
            let _ = self.end_tournament(instant, friendly, Status::Cancelled, None);
            self.dispatch.request();
        }
        self.record_ended(instant);
    }

    /// Drops the absentees that have been waited for long enough, and closes the ladders whose time has come.
    fn check_waits(&mut self, instant: Instant, now: Moment) {
        if self.winding_down_since.is_some() || self.journal.store_error().is_some() {
            return;
        }
        let mut closed = Vec::new();
        let mut dropped = Vec::new();
        for running in self.tournaments.active() {
            if deadline::is_over(now, running, &self.lobby, &self.submissions, self.settings.final_sets) {
                closed.push(running.seq);
            }
            if let Some(wait) = running.settings.rules.drop_absent_ms.map(Duration::from_millis) {
                let presence = running.presences(&self.lobby, &ReservedSlots::default());
                let overdue = running
                    .absentees
                    .overdue(now.running, wait, &running.competition, &presence);
                dropped.extend((!overdue.is_empty()).then_some((running.seq, overdue, wait)));
            }
        }
        for (seq, entrants, wait) in dropped {
            self.withdraw_entrants(
                instant,
                seq,
                &entrants,
                &format!("it was absent for {}", format_duration(wait)),
            );
        }
        for seq in closed {
            self.end_tournament(instant, seq, Status::Finished, None)
                .expect("it was running just now");
        }
    }

    /// Has `act` handle something that concerns a worker.
    pub fn with_workers(&mut self, instant: Instant, act: impl FnOnce(&mut WorkerEvents)) {
        act(&mut WorkerEvents {
            now: self.clock.read(instant),
            lobby: &mut self.lobby,
            matches: &mut self.matches,
            submissions: &mut self.submissions,
            tournaments: &mut self.tournaments,
            journal: &mut self.journal,
        });
        self.record_ended(instant);
    }

    /// Journals the games that have just left play.
    fn record_ended(&mut self, instant: Instant) {
        for EndedMatch { live, void } in self.matches.take_ended() {
            let live = *live;
            let is_in_doubt = self
                .winding_down_since
                .is_some_and(|since| live.fell_silent_in_shutdown(since));
            match (live.state.result(), void) {
                (Some(result), None) if !is_in_doubt => {
                    results::record_result(
                        instant,
                        live,
                        result,
                        &self.lobby,
                        &mut self.tournaments,
                        &mut self.journal,
                    );
                }
                (_, Some(VoidCause::Referee(fault))) => self.record_referee_void(instant, live, &fault),
                (_, Some(VoidCause::Host(why))) => results::record_void(live, &why, &mut self.journal),
                (_, None) => {
                    let why = "A bot fell silent while the arbiter was stopping; the game will be played again.";
                    results::record_void(live, why, &mut self.journal);
                }
            }
        }
    }

    /// The process `referee` has answered.
    pub fn on_referee_answer(&mut self, instant: Instant, referee: RefereeId, answer: Answer) {
        let now = self.clock.read(instant);
        if let Err(failure) = self.matches.on_answer(now, referee, answer, &mut self.lobby) {
            self.matches.void_for_referee(failure, &mut self.lobby);
        }
        self.record_ended(instant);
    }

    pub fn on_referee_failure(&mut self, instant: Instant, failure: Failure) {
        self.matches.void_for_referee(failure, &mut self.lobby);
        self.record_ended(instant);
    }

    /// The game is played again, unless that has been tried too often. Then a ladder drops its set, and any other
    /// tournament fails. The bots are not told the `fault`, which may hold secrets.
    fn record_referee_void(&mut self, instant: Instant, mut live: LiveMatch, fault: &RefereeFault) {
        let account = format!("{fault}\n{}", live.describe_for_referee());
        let seq = live.set.tournament;
        let mut failure = None;
        // While the machine shuts down, a referee that ends is not to blame.
        if let Some(running) = self.tournaments.change(seq).filter(|running| running.is_on())
            && self.winding_down_since.is_none()
        {
            live.set.voids += 1;
            let tournament = running.id.clone();
            if live.set.voids < MAX_VOIDS {
                tracing::warn!(tournament, "a game is void, and is played again: {account}");
                running.first_void.get_or_insert(account);
            } else if running.is_ladder() {
                tracing::error!(
                    tournament,
                    "a set is dropped, as a game was void {MAX_VOIDS} times: {account}"
                );
                running.dropped_sets += 1;
                running.drop_set(instant, live.set.plan.key, &mut self.journal);
                live.set.leg = live.set.plan.legs();
            } else {
                tracing::error!(tournament, "a game was void {MAX_VOIDS} times: {account}");
                failure = Some(format!("its referee failed {MAX_VOIDS} times in one game\n{account}"));
            }
        }
        results::record_void(
            live,
            "The referee failed, so this game counts nowhere.",
            &mut self.journal,
        );
        if failure.is_some() {
            self.end_tournament(instant, seq, Status::Failed, failure)
                .expect("it was running just now");
        }
    }

    /// `commit` is durable: announces its games and frees their slots. Gives the tournaments that it has ended.
    pub fn committed(&mut self, commit: &mut Commit) -> Vec<RunningTournament> {
        // First, so that the next games are queued before a session wakes, and leave in the same write.
        self.dispatch.request();
        self.journal.committed(commit);
        for announcement in commit.announcements.drain(..) {
            results::announce(announcement, &mut self.lobby, &mut self.tournaments);
        }
        for (submission, _) in &commit.batch.archives {
            self.submissions.on_stored(submission);
        }
        self.tournaments.forget_ended(&commit.batch, &mut self.lobby)
    }

    /// Lets a bot in, or gives `None` if the arbiter is stopping.
    pub fn connect(&mut self, instant: Instant, hello: Hello, link: Link) -> Result<Option<ConnectionId>, Refusal> {
        if self.lobby.is_stopping {
            return Ok(None);
        }
        let now = self.clock.read(instant);
        let token = hello.token.as_deref().map(TokenHash::of);
        if let Some((job, seat)) = token.and_then(|ticket| self.lobby.workers.find_ticket(&ticket)) {
            return self.connect_launched(now, job, seat.side, hello, link).map(Some);
        }
        let limits = &self.settings.limits;
        let player = check_hello(
            &self.authenticator,
            &self.lobby,
            &self.submissions,
            limits,
            &hello,
            token,
        )?;
        let max = self.settings.limits.connections;
        if let Some(replaced) = hello
            .instance
            .as_ref()
            .and_then(|instance| self.lobby.find_instance(&player, instance))
        {
            self.disconnect(replaced, None);
        } else if self.lobby.connections().len() >= max {
            return Err(Refusal::limit(format!(
                "{max} bots are connected (limit `connections`); try again later"
            )));
        }

        let outbox = link.outbox.clone();
        let is_house = self.authenticator.is_house(player.name());
        let index = self.lobby.arrive(player, Timestamp::now(), is_house);
        let row = self.lobby.player(index).row.clone();
        tracing::debug!(bot = row.player.as_str(), "connected");
        let mut connection = Connection::new(now, index, hello, token, link);
        // Before `welcome`, which every bot waits for, so that even one that reads only when it must answers at once.
        connection.ping(now);
        let id = self.lobby.insert(connection);
        let adopted = self.matches.adopt_orphans(id, &mut self.lobby);
        let welcome = Welcome::new(
            row.player.to_string(),
            adopted
                .iter()
                .filter_map(|&(game, seat)| Some(self.matches.get(game)?.state.id_of(seat).to_owned()))
                .collect(),
        );
        self.lobby.send(id, FromArbiter::Welcome(welcome).to_json());
        self.resume_seats(now, adopted);
        self.journal.batch().players.insert(row.id, row);
        for refusal in self.tournaments.join_ladders(index, &self.lobby, &mut self.journal) {
            outbox.push(Frame::error(ErrorCode::LadderFull, refusal, None));
        }
        self.dispatch.request();
        Ok(Some(id))
    }

    /// Lets in the process that a worker has launched for `side` of `job`. Whatever it calls itself, it is that side.
    fn connect_launched(
        &mut self,
        now: Moment,
        job: JobId,
        side: usize,
        hello: Hello,
        link: Link,
    ) -> Result<ConnectionId, Refusal> {
        if let Some(replaced) = self
            .lobby
            .workers
            .seat(Some(job), side)
            .and_then(|seat| seat.connection)
        {
            self.disconnect(replaced, None);
        }
        let ended = || Refusal::unauthorized("its job has ended".into());
        let player = self.lobby.workers.seat(Some(job), side).ok_or_else(ended)?.player;
        let hello = Hello {
            slots: Some(1),
            games: None,
            instance: None,
            ..hello
        };
        let mut connection = Connection::new(now, player, hello, None, link);
        connection.job = Some(job);
        connection.ping(now);
        let id = self.lobby.insert(connection);
        self.lobby.workers.seat_mut(job, side).ok_or_else(ended)?.connection = Some(id);
        let welcome = Welcome::new(self.lobby.player(player).row.player.to_string(), Vec::new());
        self.lobby.send(id, FromArbiter::Welcome(welcome).to_json());
        self.dispatch.request();
        Ok(id)
    }

    fn resume_seats(&mut self, now: Moment, adopted: Vec<(Uuid, SeatId)>) {
        for (game, seat) in adopted {
            self.matches.update(game, &mut self.lobby, |live, lobby| {
                live.resume_seat(now, seat, &self.clock, lobby)
            });
        }
    }

    /// Gives orphans to connections that were there already, as when a bot opens a new socket before its old one closes.
    fn hand_over_orphans(&mut self, now: Moment) {
        let connections = self
            .matches
            .orphaned_players()
            .flat_map(|player| &self.lobby.player(player).connections);
        let is_staying = |&id: &ConnectionId| self.lobby.connection(id).is_some_and(|connection| !connection.leaving);
        let staying: Vec<_> = connections.copied().filter(is_staying).collect();
        for id in staying {
            let adopted = self.matches.adopt_orphans(id, &mut self.lobby);
            self.resume_seats(now, adopted);
        }
    }

    /// Forgets a connection, and closes it after `refusal` if there is one. Its games go on without it.
    pub fn disconnect(&mut self, id: ConnectionId, refusal: Option<Refusal>) {
        if let Some(closed) = self.lobby.close(id, refusal.as_ref()) {
            self.matches.orphan_seats(&closed, refusal.as_ref());
            if let Some(friendly) = closed.friendly {
                // It fails if the game is over already.
                let _ = self.end_tournament(Instant::now(), friendly, Status::Cancelled, None);
            }
            if let Some(job) = closed.job {
                self.on_launched_seat_lost(job, &closed, refusal);
            }
            self.dispatch.request();
        }
    }

    /// A worker resigns for a program that has died. So a seat that is just cut off is the worker's fault, unless the
    /// arbiter has refused its program.
    fn on_launched_seat_lost(&mut self, job: JobId, closed: &Connection, refusal: Option<Refusal>) {
        let is_playing = |&(game, seat): &(Uuid, SeatId)| {
            self.matches
                .get(game)
                .is_some_and(|live| !live.state.is_over() && live.state.fault(seat).is_none())
        };
        let Some((game, seat)) = closed.seats().find(is_playing) else {
            return;
        };
        self.with_workers(Instant::now(), |events| match refusal {
            Some(refusal) => events.forfeit_refused(game, seat, &refusal.message),
            None => events.abandon(job),
        });
    }

    /// `instant` is when it was read.
    pub fn receive(&mut self, instant: Instant, id: ConnectionId, inbound: Inbound<'_>) {
        let now = self.clock.read(instant);
        self.note_sign_of_life(id);
        let mut malformed = |why: &str| self.send_error(now, id, ErrorCode::Malformed, why, None);
        match inbound {
            Inbound::Message(Ok(FromBot::Move(reply))) => self.on_move(now, id, &reply),
            Inbound::Message(Ok(FromBot::Resign(resign))) => self.on_resign(now, id, resign),
            Inbound::Message(Ok(FromBot::Ready(ready))) => {
                if let Some((live, seat)) = self.matches.find_seat(&ready.game_id, id) {
                    self.matches
                        .update(live.id, &mut self.lobby, |live, lobby| live.on_ready(now, seat, lobby));
                }
            }
            Inbound::Message(Ok(FromBot::Unreadable(report))) => {
                if let Some(connection) = self.lobby.connection_mut(id) {
                    let why = printable(&shortened(&report.why, MAX_REPORT_LENGTH)).into_owned();
                    connection.last_refused = Some((now.running, why));
                }
            }
            Inbound::Message(Ok(FromBot::Leave)) => {
                self.lobby.update(id, |connection| connection.leaving = true);
                self.lobby.close_if_done(id);
                self.dispatch.request();
            }
            Inbound::Message(Ok(FromBot::Hello(_))) => malformed("`hello` came twice; send it once, first"),
            Inbound::Message(Err(error)) => malformed(&error.0),
            Inbound::Binary => malformed("got a binary frame; send JSON in text frames"),
            Inbound::Pong(Some(number)) => self.on_pong(now, id, number),
            Inbound::Pong(None) => {}
        }
        self.record_ended(instant);
    }

    /// A connection that was unresponsive after a timeout is fit for games again once it sends anything.
    fn note_sign_of_life(&mut self, id: ConnectionId) {
        let Some(connection) = self.lobby.connection_mut(id) else {
            return;
        };
        connection.pings.unanswered_since = None;
        if connection.state == ConnectionState::Unresponsive {
            self.lobby
                .update(id, |connection| connection.state = ConnectionState::Ready);
            self.dispatch.request();
        }
    }

    fn send_error(&mut self, now: Moment, id: ConnectionId, code: ErrorCode, why: &str, game_id: Option<&str>) {
        if let Err(refusal) = self
            .lobby
            .send_error(now, id, code, why.to_owned(), game_id, self.settings.limits.errors)
        {
            self.disconnect(id, Some(refusal));
        }
    }

    /// The game in play that `game_id` names, and the seat that connection `id` has in it. If it has none, it is told so.
    /// A game that is held after a crash takes no more messages, and its `game_over` is about to say why.
    fn find_seat(&mut self, now: Moment, id: ConnectionId, game_id: &str) -> Option<(Uuid, SeatId)> {
        let Some((live, seat)) = self.matches.find_seat(game_id, id) else {
            let why = "that game is over, or is not this connection's; use the `game_id` of a pending `turn`";
            self.send_error(now, id, ErrorCode::Stale, why, Some(game_id));
            return None;
        };
        (!live.state.is_over()).then_some((live.id, seat))
    }

    fn on_move(&mut self, now: Moment, id: ConnectionId, reply: &Move<'_>) {
        let Some((game, seat)) = self.find_seat(now, id, &reply.game_id) else {
            return;
        };
        let why = match self.matches.update(game, &mut self.lobby, |live, lobby| {
            live.on_move(now, seat, reply, lobby)
        }) {
            None | Some(Ok(Timeliness::InTime)) => return,
            Some(Ok(Timeliness::Late)) => {
                self.note_sign_of_life(id);
                "the move came after its deadline, and the game is lost on time".to_owned()
            }
            Some(Err(StaleMove(why))) => why,
        };
        self.send_error(now, id, ErrorCode::Stale, &why, Some(&reply.game_id));
    }

    fn on_resign(&mut self, now: Moment, id: ConnectionId, resign: Resign) {
        let is_launched = self.lobby.connection(id).is_some_and(|connection| connection.launched);
        let program_died = is_launched && resign.crashed == Some(true);
        if program_died {
            self.lobby
                .update(id, |connection| connection.state = ConnectionState::NeedsRestart);
        }
        if let Some((game, seat)) = self.find_seat(now, id, &resign.game_id) {
            self.matches.update(game, &mut self.lobby, |live, lobby| {
                live.on_resign(now, seat, resign, program_died, lobby)
            });
        }
        self.lobby.close_if_done(id);
    }

    /// A new lowest round trip is credited in the connection's games at once.
    fn on_pong(&mut self, now: Moment, id: ConnectionId, number: u64) {
        let Some(connection) = self.lobby.connection_mut(id) else {
            return;
        };
        if !connection.pong(now, number) {
            return;
        }
        for (game, seat) in Vec::from_iter(connection.seats()) {
            self.matches
                .update(game, &mut self.lobby, |live, lobby| live.update_lag(seat, lobby));
        }
    }

    /// Pings the sockets that are due, and closes those that have not answered while no clock of theirs was running.
    fn check_pings(&mut self, now: Moment) {
        let timeout = self.settings.limits.ping_timeout;
        let mut to_ping = Vec::new();
        let mut to_close = Vec::new();
        for (id, connection) in self.lobby.connections() {
            match connection.pings.unanswered_since {
                None if now.running >= connection.pings.pinged + PING_INTERVAL.min(timeout) => to_ping.push(id),
                Some(since) if now.running < since + timeout => {}
                Some(_) if self.matches.is_thinking(connection) => to_ping.push(id),
                Some(_) => to_close.push(id),
                None => {}
            }
        }
        for id in to_ping {
            self.lobby.update(id, |connection| connection.ping(now));
        }
        for id in to_close {
            let silence = format_duration(timeout);
            let message = format!("no answer to a ping within {silence} (limit `ping_timeout`); keep reading");
            self.disconnect(id, Some(Refusal::limit(message)));
        }
    }

    fn check_idleness(&mut self, now: Moment) {
        if self.authenticator.is_private() || self.lobby.connections().len() == 0 || self.matches.count() > 0 {
            self.idle_hint = IdleHint::default();
        } else {
            self.idle_hint.on_idle(now, &self.lobby, &mut self.tournaments);
        }
    }

    /// Refuses what `name` would hand in at the time `at`, whatever it is.
    pub fn check_upload(&self, name: &str, at: Timestamp) -> Result<()> {
        if self.settings.submissions == SubmissionMode::Off {
            return Err(Error::Conflict(
                "this arbiter takes no submissions; connect with `fairply bot`, or ask the operator to add --submissions".into(),
            ));
        }
        if self.authenticator.is_house(name) {
            return Err(Error::Conflict(format!(
                "{name} is a house bot; ask the operator for a token of another name"
            )));
        }
        self.submissions.check_upload(name, at, &self.settings.limits)
    }

    /// Takes in newer tokens, and closes every connection that would no longer be let in.
    pub fn update_tokens(&mut self, tokens: Tokens) {
        if tokens.revision <= self.authenticator.tokens.revision {
            return;
        }
        self.authenticator.tokens = tokens;
        let valid = &self.authenticator.tokens.workers;
        let revoked = self
            .lobby
            .workers
            .iter()
            .filter(|(_, worker)| worker.token.is_some_and(|token| !valid.contains_key(&token.0)));
        for worker in Vec::from_iter(revoked.map(|(id, _)| id)) {
            self.with_workers(Instant::now(), |events| events.lose(worker, "has lost its token"));
        }
        let with_tokens = self
            .lobby
            .connections()
            .filter(|(_, connection)| connection.job.is_none() && connection.friendly.is_none());
        let refusals = with_tokens.filter_map(|(id, connection)| {
            let player = &self.lobby.player(connection.player).row.player;
            Some((id, self.authenticator.admit(player, connection.token).err()?))
        });
        for (id, refusal) in Vec::from_iter(refusals) {
            self.disconnect(id, Some(refusal));
        }
    }

    /// Cuts games off, so that they count nowhere. Each is played again if its tournament goes on.
    pub fn void_games(&mut self, instant: Instant, games: Vec<Uuid>, why: &str) {
        for game in games {
            self.matches.void(game, why, &mut self.lobby);
        }
        self.record_ended(instant);
    }

    /// Ends a tournament. Its finished games stay, and those in play are void.
    pub fn end_tournament(
        &mut self,
        instant: Instant,
        seq: TournamentSeq,
        status: Status,
        failure: Option<String>,
    ) -> Result<()> {
        self.tournaments
            .end(seq, status, failure, &mut self.lobby, &mut self.journal)?;
        self.void_games(
            instant,
            self.games_of(seq),
            &format!("The tournament ended as {status}."),
        );
        Ok(())
    }

    fn games_of(&self, tournament: TournamentSeq) -> Vec<Uuid> {
        let games = self.matches.iter().filter(|live| live.set.tournament == tournament);
        games.map(|live| live.id).collect()
    }

    /// Those whom `names` stand for lose what is left of their begun sets, and start no more.
    pub fn withdraw(&mut self, instant: Instant, seq: TournamentSeq, names: &[Player], cause: &str) -> Result<()> {
        let entrants = self.tournaments.changeable(seq)?.entrants_to_withdraw(names)?;
        self.withdraw_entrants(instant, seq, &entrants, cause);
        Ok(())
    }

    fn withdraw_entrants(&mut self, instant: Instant, seq: TournamentSeq, entrants: &[usize], cause: &str) {
        let now = self.clock.read(instant);
        if let Some(running) = self.tournaments.change(seq) {
            running.withdraw(entrants, cause, &mut self.journal);
        }
        let mut seats = Vec::new();
        for live in self.matches.iter().filter(|live| live.set.tournament == seq) {
            let is_withdrawn = |&seat: &SeatId| entrants.contains(&live.set.plan.sides[live.set.side_in(seat)]);
            seats.extend(live.state.seats().filter(is_withdrawn).map(|seat| (live.id, seat)));
        }
        for (game, seat) in seats {
            self.matches.update(game, &mut self.lobby, |live, lobby| {
                live.forfeit(now, seat, Reason::Resign, "was withdrawn", lobby)
            });
        }
        self.record_ended(instant);
    }

    /// Starts no more games.
    pub fn wind_down(&mut self, instant: Instant) {
        let now = self.clock.read(instant);
        self.winding_down_since.get_or_insert(now.running);
    }

    /// Lets no more bots in, and voids every game in play. They are played again when their tournaments resume.
    pub fn stop(&mut self, instant: Instant) {
        self.wind_down(instant);
        self.lobby.is_stopping = true;
        let games = self.matches.iter().map(|live| live.id).collect();
        self.void_games(instant, games, "The arbiter stopped; the game will be played again.");
    }

    pub fn disconnect_all(&mut self) {
        for worker in Vec::from_iter(self.lobby.workers.iter().map(|(id, _)| id)) {
            self.lobby.workers.remove(worker);
        }
        for id in Vec::from_iter(self.lobby.connections().map(|(id, _)| id)) {
            self.disconnect(id, None);
        }
    }
}
