//! One process, from its `hello` to its end.

use std::time::Duration;

use fairply_match::{ResultLabel, SeatId};
use fairply_protocol::{
    BotOptions, ErrorCode, Feature, FromArbiter, FromBot, GameOver, Hello, Reason, Resign, Turn, Unreadable, head,
};
use fairply_sdk::link::{new_instance, permanent_refusal};
use tokio::time::{Instant, sleep_until, timeout};

use super::{
    link::Link,
    settings::{Bridge, Notice},
};
use crate::{
    controls::{Busy, Controls, Exit, GiveUp},
    handshake::ReadyProcess,
    pipes::type_of,
    process::Process,
    process_error::ProcessError,
};

/// How long a dead program's connection waits for the result of its resignation.
const RESULT_TIMEOUT: Duration = Duration::from_secs(10);
/// How long it waits for a game that the arbiter had already begun when the program died.
const GAME_START_TIMEOUT: Duration = Duration::from_millis(50);

/// In bytes. More would leave too little of the log that an arbiter keeps.
const MAX_LOGGED_OPTIONS: usize = 1000;
/// A shutdown may reach a program this much sooner than its launcher.
const SIGNAL_DELAY: Duration = Duration::from_millis(100);

/// Bridges one process until it is of no more use, and ends it. Without a `ready` one, it starts one first.
/// `starting` is dropped once the process is connected.
pub(crate) async fn run_process(
    bridge: &mut Bridge,
    ready: Option<ReadyProcess>,
    controls: &Controls,
    starting: &mut Option<Busy>,
) -> Result<Exit, GiveUp> {
    let started = match ready {
        Some(ready) => Ok(ready),
        None => tokio::select! {
            started = Process::start(&bridge.launch) => started,
            () = controls.retire.cancelled() => return Ok(Exit::Done),
            () = controls.stop.cancelled() => return Ok(Exit::Done),
        },
    };
    match started {
        Ok(ready) => ProcessSession::new(bridge, controls, ready).run(starting).await,
        Err(error) => Ok(Exit::FailedStart(error)),
    }
}

struct CurrentGame {
    id: String,
    seat: SeatId,
    options: BotOptions,
    _busy: Busy,
}

impl CurrentGame {
    /// `log`, with the options that a tuning run gave the program for this game. Nothing else keeps them.
    fn with_options(&self, log: String) -> String {
        if self.options.is_empty() {
            return log;
        }
        let options = Vec::from_iter(self.options.iter().map(|(name, value)| format!("{name}={value}"))).join(" ");
        format!("{log}\noptions of this game: {}", head(&options, MAX_LOGGED_OPTIONS))
    }
}

struct ProcessSession<'a> {
    bridge: &'a mut Bridge,
    controls: &'a Controls,
    process: Process,
    hello: Hello,
    game: Option<CurrentGame>,
    /// When the pace lets the next move go, if there is one.
    answer_at: Option<Instant>,
    /// It is read only if it is needed, which for most moves it is not.
    last_turn: String,
    /// Whether the arbiter takes reports of unreadable lines.
    reports_unreadable: bool,
    played: bool,
    /// Whether it may still be thinking about a game that is over for it.
    hung: bool,
    /// The limit of the arbiter's that it passed.
    passed_limit: Option<String>,
}

impl<'a> ProcessSession<'a> {
    fn new(bridge: &'a mut Bridge, controls: &'a Controls, ReadyProcess { process, hello, .. }: ReadyProcess) -> Self {
        let hello = Hello {
            name: bridge.player.name().to_owned(),
            version: bridge.player.version().map(str::to_owned),
            token: bridge.token.clone().or(hello.token),
            games: bridge.games.clone().or(hello.games),
            slots: Some(1),
            instance: Some(new_instance()),
            launched: Some(true),
            one_game: bridge.launch.engine.restart.then_some(true),
            ..hello
        };
        Self {
            bridge,
            controls,
            process,
            hello,
            game: None,
            answer_at: None,
            last_turn: String::new(),
            reports_unreadable: false,
            played: false,
            hung: false,
            passed_limit: None,
        }
    }

    async fn run(mut self, starting: &mut Option<Busy>) -> Result<Exit, GiveUp> {
        let exit = self.controls.stop.run_until_cancelled(self.connect(starting)).await;
        // A program that is spinning would do so at the cost of everyone else's clocks.
        if self.hung {
            self.process.kill().await;
        } else {
            self.process.finish().await;
        }
        exit.unwrap_or(Ok(Exit::Done))
    }

    /// Only a connection that drops in a game is made again for the same process.
    async fn connect(&mut self, starting: &mut Option<Busy>) -> Result<Exit, GiveUp> {
        let mut in_a_game = false;
        loop {
            let (mut link, welcome) = tokio::select! {
                biased;
                () = self.controls.retire.cancelled(), if !in_a_game => return Ok(Exit::Done),
                // In a game the program's messages are left waiting, as one may be its move.
                error = self.process.end(), if !in_a_game => return Ok(self.exit_for(error)),
                welcomed = self.bridge.endpoint.connect(&self.hello) => welcomed?,
            };
            *starting = None;
            if in_a_game && welcome.resumed.is_empty() {
                self.hung = true;
                return Ok(Exit::Restart);
            }
            self.notify(Notice::Connection(format!(
                "{} is connected to {}",
                welcome.name,
                self.bridge.endpoint.describe()
            )));
            self.reports_unreadable = welcome.offers(Feature::Unreadable);
            self.process.send(FromArbiter::Welcome(welcome).to_json());
            if let Some(exit) = self.relay(&mut link).await? {
                return Ok(exit);
            }
            in_a_game = true;
            self.game = None;
            self.notify(Notice::Connection(
                "the connection was lost in a game; connecting again".into(),
            ));
        }
    }

    /// Relays until the program or the connection ends. `None` is a connection that dropped in a game.
    async fn relay(&mut self, link: &mut Link) -> Result<Option<Exit>, GiveUp> {
        let mut left = false;
        let stray_lines = self.process.stray_lines.clone();
        loop {
            tokio::select! {
                message = link.receive() => {
                    let Some(text) = message else { return Ok(self.game.is_none().then(|| self.after_close(left))) };
                    self.track(&text)?;
                    self.process.send(text);
                    if self.hung && self.game.is_some() {
                        self.process.kill().await;
                        let error = self.process.error("the program was ended, as it had lost on time".into());
                        return self.resign_after_exit(error, link).await.map(Some);
                    }
                }
                message = self.process.receive() => match message {
                    Ok(text) => left |= self.forward(text, link).await,
                    Err(error) => return self.resign_after_exit(error, link).await.map(Some),
                },
                () = stray_lines.arrived() => {
                    let (ply, legal) = self.last_turn().map(|turn| (turn.ply, turn.legal.unwrap_or_default())).unwrap_or_default();
                    if let Some(why) = stray_lines.take(ply, &legal).filter(|_| self.reports_unreadable) {
                        link.send(FromBot::Unreadable(Unreadable { why }).to_json()).await;
                    }
                }
                () = self.controls.retire.cancelled(), if !left => {
                    left = true;
                    link.send(FromBot::Leave.to_json()).await;
                }
            }
        }
    }

    fn after_close(&mut self, left: bool) -> Exit {
        match self.passed_limit.take() {
            _ if left => Exit::Done,
            Some(limit) => self.exit_for(self.process.error(format!("the program passed a limit ({limit})"))),
            None => Exit::Restart,
        }
    }

    /// Sends on a message of the program's, and tells whether it was a `leave`.
    async fn forward(&mut self, text: String, link: &mut Link) -> bool {
        let leaves = type_of(&text).is_some_and(|kind| kind == "leave");
        if leaves && !self.bridge.may_leave {
            return false;
        }
        if let Some(answer_at) = self.answer_at {
            sleep_until(answer_at).await;
        }
        link.send(text).await;
        while let Some(warning) = self.process.take_warning() {
            self.notify(Notice::Warning(warning));
        }
        leaves
    }

    /// Notes what a message from the arbiter means for the program.
    fn track(&mut self, text: &str) -> Result<(), GiveUp> {
        if type_of(text).is_some_and(|kind| kind == "turn") {
            text.clone_into(&mut self.last_turn);
            let pace = self.bridge.pace;
            let paced = if pace.is_zero() { None } else { self.last_turn() };
            self.answer_at = paced.map(|turn| Instant::now() + pace.min(Duration::from_millis(turn.time_ms / 2)));
            return Ok(());
        }
        match FromArbiter::parse(text) {
            Ok(Some(FromArbiter::GameStart(start))) => {
                if let Some((cores, process)) = self.bridge.cores.as_ref().zip(self.process.id()) {
                    cores.pin(&start.game_id, process);
                }
                self.game = Some(CurrentGame {
                    id: start.game_id,
                    seat: SeatId(start.seat),
                    options: start.options,
                    _busy: self.controls.activity.begin(),
                });
                self.played = true;
                self.hung = false;
            }
            Ok(Some(FromArbiter::GameOver(over))) => self.end_game(&over),
            Ok(Some(FromArbiter::Error(error))) if error.code == ErrorCode::Timeout.as_str() => self.hung = true,
            Ok(Some(FromArbiter::Error(error))) => {
                permanent_refusal(&error).map_or(Ok(()), Err)?;
                self.notify(Notice::Trouble(format!(
                    "the arbiter says ({}): {}",
                    error.code, error.message
                )));
                self.passed_limit = (error.code == ErrorCode::Limit.as_str()).then_some(error.message);
            }
            _ => {}
        }
        Ok(())
    }

    fn last_turn(&self) -> Option<Turn> {
        serde_json::from_str(&self.last_turn).ok()
    }

    fn end_game(&mut self, over: &GameOver) {
        let Some(game) = self.game.take_if(|game| game.id == over.game_id) else {
            return;
        };
        // An arbiter of an earlier release sends no `faults`, but there the result tells whose `reason` it is.
        let label = over.result.as_deref().and_then(ResultLabel::parse);
        let lost = label.and_then(ResultLabel::loser) == Some(game.seat);
        let fault = over
            .faults
            .get(game.seat.index())
            .map_or(lost.then_some(&over.reason), Option::as_ref);
        let Some(reason) = fault
            .and_then(|fault| fault.parse().ok())
            .filter(|&reason| Reason::is_forfeit(reason))
        else {
            return;
        };
        self.hung = reason == Reason::Timeout;
        // A crash has been told already, with its exit status.
        if reason != Reason::Crash {
            let error = self
                .process
                .error(format!("lost game {} by {reason}: {}", game.id, over.detail));
            self.notify(Notice::Forfeit {
                game_id: game.id.clone(),
                seat: game.seat,
                log: game.with_options(error.log.text()),
                error,
            });
        }
    }

    /// Resigns the dead program's game, so that it is lost at once and with the true reason.
    async fn resign_after_exit(&mut self, error: ProcessError, link: &mut Link) -> Result<Exit, GiveUp> {
        // If this machine is shutting down, the game is left for another of the player's connections to adopt.
        if self.process.was_told_to_stop() && self.bridge.may_leave && self.retires_soon().await {
            return Ok(Exit::Done);
        }
        self.notify(Notice::Trouble(error.with_log()));
        let mut resigned = None;
        loop {
            let game = self.game.as_ref().map(|game| game.id.clone());
            if let Some(game_id) = game.clone().filter(|_| game != resigned) {
                let signalled = self.process.was_told_to_stop().then_some(true);
                let resign = Resign {
                    game_id,
                    crashed: Some(true),
                    log: self.game.as_ref().map(|game| game.with_options(error.with_log())),
                    signalled,
                };
                link.send(FromBot::Resign(resign).to_json()).await;
            }
            let max_wait = if game.is_some() {
                RESULT_TIMEOUT
            } else {
                GAME_START_TIMEOUT
            };
            resigned = game;
            let Ok(Some(text)) = timeout(max_wait, link.receive()).await else {
                return Ok(self.exit_for(error));
            };
            self.track(&text)?;
        }
    }

    async fn retires_soon(&mut self) -> bool {
        timeout(SIGNAL_DELAY, self.controls.retire.cancelled()).await.is_ok()
    }

    fn exit_for(&self, error: ProcessError) -> Exit {
        if self.played {
            return Exit::Restart;
        }
        Exit::FailedStart(ProcessError {
            cause: format!("{error} before its first game"),
            ..error
        })
    }

    fn notify(&self, notice: Notice) {
        (self.bridge.listener)(notice);
    }
}
