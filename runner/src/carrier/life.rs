//! One process, from its `hello` to its end.

use std::time::Duration;

use fairply_protocol::{ErrorCode, Feature, FromArbiter, FromBot, GameOver, Hello, Reason, Resign, Unreadable};
use fairply_sdk::link::{Socket, new_instance, refusal};
use tokio::time::{Instant, sleep_until, timeout};

use super::{Carrier, Controls, Failure, Notice, activity::Busy};
use crate::{Fault, Greeted, Process, pipes::type_of};

/// How long a dead program's connection waits for the verdict on its resignation.
const VERDICT: Duration = Duration::from_secs(10);
/// How long it waits for a game that the arbiter had already begun when the program died.
const IN_FLIGHT: Duration = Duration::from_millis(50);

/// A shutdown may reach a program this much sooner than its launcher.
const SIGNAL_DELAY: Duration = Duration::from_millis(100);

/// What follows the end of a process.
pub(super) enum Ending {
    Done,
    Afresh,
    /// It ended before it was given a game, which counts as a failure to start.
    Unused(Fault),
}

struct Game {
    id: String,
    seat: u8,
    _busy: Busy,
}

pub(super) struct Life<'a> {
    carrier: &'a mut Carrier,
    controls: &'a Controls,
    process: Process,
    hello: Hello,
    game: Option<Game>,
    /// When the pace lets the next move go.
    answer_at: Instant,
    /// The ply of the last turn, and the moves to choose from in it.
    ply: u32,
    legal: Vec<String>,
    /// Whether the arbiter takes reports of unreadable lines.
    reports_unreadable: bool,
    played: bool,
    /// Whether it may still be thinking about a game that is over.
    hung: bool,
    /// The limit of the arbiter's that it passed.
    passed_limit: Option<String>,
}

impl<'a> Life<'a> {
    pub fn new(carrier: &'a mut Carrier, controls: &'a Controls, Greeted { process, hello, .. }: Greeted) -> Self {
        let hello = Hello {
            name: carrier.player.name().to_owned(),
            version: carrier.player.version().map(str::to_owned),
            token: carrier.token.clone().or(hello.token),
            games: carrier.games.clone().or(hello.games),
            slots: Some(1),
            instance: Some(new_instance()),
            launched: Some(true),
            ..hello
        };
        let answer_at = Instant::now();
        Self {
            carrier,
            controls,
            process,
            hello,
            game: None,
            answer_at,
            ply: 0,
            legal: Vec::new(),
            reports_unreadable: false,
            played: false,
            hung: false,
            passed_limit: None,
        }
    }

    /// Carries the process until it is of no more use, and ends it. `starting` is let go once it is connected.
    pub async fn live(mut self, starting: &mut Option<Busy>) -> Result<Ending, Failure> {
        let ending = self.controls.stop.run_until_cancelled(self.connect(starting)).await;
        // A program that is spinning would do so at the cost of everyone else's clocks.
        if self.hung {
            self.process.kill().await;
        } else {
            self.process.finish().await;
        }
        ending.unwrap_or(Ok(Ending::Done))
    }

    /// Only a connection that drops in a game is made again for the same process.
    async fn connect(&mut self, starting: &mut Option<Busy>) -> Result<Ending, Failure> {
        let mut in_a_game = false;
        loop {
            let (mut socket, welcome) = tokio::select! {
                biased;
                () = self.controls.retire.cancelled(), if !in_a_game => return Ok(Ending::Done),
                // In a game the program's messages are left waiting, as one may be its move.
                fault = self.process.end(), if !in_a_game => return Ok(self.ending_of(fault)),
                welcomed = self.carrier.dialer.dial(&self.hello) => welcomed?,
            };
            *starting = None;
            if in_a_game && welcome.resumed.is_empty() {
                self.hung = true;
                return Ok(Ending::Afresh);
            }
            self.tell(Notice::Connection(format!(
                "{} is connected to {}",
                welcome.name,
                self.carrier.dialer.address()
            )));
            self.reports_unreadable = welcome.offers(Feature::Unreadable);
            self.process.send(FromArbiter::Welcome(welcome).to_json());
            if let Some(ending) = self.relay(&mut socket).await? {
                return Ok(ending);
            }
            (in_a_game, self.game) = (true, None);
            self.tell(Notice::Connection("the connection was lost in a game; connecting again".into()));
        }
    }

    /// Relays until the program or the connection ends. `None` is a connection that dropped in a game.
    async fn relay(&mut self, socket: &mut Socket) -> Result<Option<Ending>, Failure> {
        let mut left = false;
        let stray_lines = self.process.stray_lines.clone();
        loop {
            tokio::select! {
                message = socket.receive() => {
                    let Some(text) = message else { return Ok(self.game.is_none().then(|| self.after_close(left))) };
                    self.process.send(text.as_str().to_owned());
                    self.follow(&text)?;
                }
                message = self.process.receive() => match message {
                    Ok(text) => left |= self.pass_on(text, socket).await,
                    Err(fault) => return self.report_death(fault, socket).await.map(Some),
                },
                () = stray_lines.arrived() => {
                    if let Some(why) = stray_lines.take(self.ply, &self.legal).filter(|_| self.reports_unreadable) {
                        socket.send(FromBot::Unreadable(Unreadable { why }).to_json()).await;
                    }
                }
                () = self.controls.retire.cancelled(), if !left => {
                    left = true;
                    socket.send(FromBot::Leave.to_json()).await;
                }
            }
        }
    }

    fn after_close(&mut self, left: bool) -> Ending {
        match self.passed_limit.take() {
            _ if left => Ending::Done,
            Some(limit) => self.ending_of(self.process.fault(format!("the program passed a limit ({limit})"))),
            None => Ending::Afresh,
        }
    }

    /// Sends on a message of the program's, and tells whether it was a `leave`.
    async fn pass_on(&mut self, text: String, socket: &mut Socket) -> bool {
        let leaves = type_of(&text).is_some_and(|kind| kind == "leave");
        if leaves && !self.carrier.may_leave {
            return false;
        }
        if self.answer_at > Instant::now() {
            sleep_until(self.answer_at).await;
        }
        socket.send(text).await;
        leaves
    }

    /// Notes what a message from the arbiter means for the program.
    fn follow(&mut self, text: &str) -> Result<(), Failure> {
        match FromArbiter::parse(text) {
            Ok(Some(FromArbiter::Turn(turn))) => {
                self.answer_at = Instant::now() + self.carrier.pace.min(Duration::from_millis(turn.time_ms / 2));
                self.ply = turn.ply;
                self.legal = turn.legal.unwrap_or_default();
            }
            Ok(Some(FromArbiter::GameStart(start))) => {
                self.game = Some(Game { id: start.game_id, seat: start.seat, _busy: self.controls.activity.begin() });
                (self.played, self.hung) = (true, false);
            }
            Ok(Some(FromArbiter::GameOver(over))) => self.end_game(&over),
            Ok(Some(FromArbiter::Error(error))) => {
                refusal(&error).map_or(Ok(()), Err)?;
                self.tell(Notice::Trouble(format!("the arbiter says ({}): {}", error.code, error.message)));
                self.passed_limit = (error.code == ErrorCode::Limit.as_str()).then_some(error.message);
            }
            _ => {}
        }
        Ok(())
    }

    fn end_game(&mut self, over: &GameOver) {
        let Some(game) = self.game.take_if(|game| game.id == over.game_id) else { return };
        let lost = matches!((over.result.as_deref(), game.seat), (Some("0-1" | "unsolved"), 0) | (Some("1-0"), 1));
        let Some(reason) = over.reason.parse().ok().filter(|&reason| lost && Reason::is_forfeit(reason)) else {
            return;
        };
        self.hung = reason == Reason::Timeout;
        // A crash has been told already, with its exit status.
        if reason != Reason::Crash {
            let fault = self.process.fault(format!("lost game {} by {reason}: {}", game.id, over.detail));
            self.tell(Notice::Forfeit { game_id: game.id.clone(), fault });
        }
    }

    /// Resigns the dead program's game, so that it is lost at once and with the true reason.
    async fn report_death(&mut self, fault: Fault, socket: &mut Socket) -> Result<Ending, Failure> {
        // If this machine is shutting down, the game is left for another of the player's connections to adopt.
        if self.process.was_told_to_stop() && self.carrier.may_leave && self.retires_soon().await {
            return Ok(Ending::Done);
        }
        self.tell(Notice::Trouble(fault.with_log()));
        let mut resigned = None;
        loop {
            let game = self.game.as_ref().map(|game| game.id.clone());
            if let Some(game_id) = game.clone().filter(|_| game != resigned) {
                let signalled = self.process.was_told_to_stop().then_some(true);
                let resign = Resign { game_id, crashed: Some(true), log: Some(fault.with_log()), signalled };
                socket.send(FromBot::Resign(resign).to_json()).await;
            }
            let patience = if game.is_some() { VERDICT } else { IN_FLIGHT };
            resigned = game;
            let Ok(Some(text)) = timeout(patience, socket.receive()).await else { return Ok(self.ending_of(fault)) };
            self.follow(&text)?;
        }
    }

    async fn retires_soon(&mut self) -> bool {
        timeout(SIGNAL_DELAY, self.controls.retire.cancelled()).await.is_ok()
    }

    fn ending_of(&self, fault: Fault) -> Ending {
        if self.played {
            return Ending::Afresh;
        }
        Ending::Unused(Fault { cause: format!("{fault} before its first game"), ..fault })
    }

    fn tell(&self, notice: Notice) {
        (self.carrier.listener)(notice);
    }
}
