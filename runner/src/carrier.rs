//! Carrying a program's messages to an arbiter and back, and starting the program afresh when it ends.

use std::time::Duration;

use fairply_protocol::{FromArbiter, FromBot, Hello, Player, Reason, Resign};
use fairply_sdk::link::{Dialer, Socket, new_instance, refusal};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until, timeout},
};
use tokio_util::sync::CancellationToken;

use crate::{Fault, Greeted, Launch, Process, START_ATTEMPTS, pipes::type_of};

/// How long a dead program's connection waits for the verdict on its resignation.
const VERDICT: Duration = Duration::from_secs(10);
/// How long it waits for a game that the arbiter had already begun when the program died.
const IN_FLIGHT: Duration = Duration::from_millis(50);

/// A program, and the arbiter that it plays at.
#[derive(Clone)]
pub struct Carrier {
    /// How to start it.
    pub launch: Launch,
    /// How to reach the arbiter.
    pub dialer: Dialer,
    /// Who it plays as, whatever its `hello` says.
    pub player: Player,
    /// The name's token.
    pub token: Option<String>,
    /// The games to offer, in place of those in its `hello`.
    pub games: Option<Vec<String>>,
    /// The least time that a move takes, up to half of what the clock allows.
    pub pace: Duration,
    /// Whether the program's own `leave` is passed on.
    pub may_leave: bool,
    /// Called with a line on each crash and lost connection.
    pub notice: fn(&str),
}

/// How a [`Carrier`] is steered and watched.
#[derive(Debug, Clone, Default)]
pub struct Controls {
    /// Sends `leave`: the program stops once its begun pairs are over.
    pub retire: CancellationToken,
    /// Stops the program now.
    pub stop: CancellationToken,
    /// Whether it has something to do.
    pub activity: Activity,
}

/// Counts the carriers that are in a game, or have yet to make their first connection.
#[derive(Debug, Clone, Default)]
pub struct Activity(watch::Sender<usize>);

struct Busy(Activity);

impl Activity {
    /// Whether any is busy.
    pub fn is_busy(&self) -> bool {
        *self.0.borrow() > 0
    }

    /// Waits until none has been busy for `period`.
    pub async fn idle_for(&self, period: Duration) {
        let mut busy = self.0.subscribe();
        while timeout(period, busy.changed()).await.is_ok() || self.is_busy() {
            let _ = busy.wait_for(|&count| count == 0).await;
        }
    }

    fn begin(&self) -> Busy {
        self.0.send_modify(|count| *count += 1);
        Busy(self.clone())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.0.send_modify(|count| *count -= 1);
    }
}

/// Why a program is no longer kept connected.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// It failed to start too many times in a row.
    #[error(transparent)]
    CannotStart(Fault),
    /// The arbiter refused it, or is not there.
    #[error(transparent)]
    Arbiter(#[from] fairply_sdk::Error),
}

impl Carrier {
    /// Keeps one process connected, beginning with `first` if there is one, until it is retired or stopped.
    pub async fn keep(mut self, mut first: Option<Greeted>, controls: Controls) -> Result<(), Failure> {
        let (mut failed_starts, mut starting) = (0, Some(controls.activity.begin()));
        while !controls.retire.is_cancelled() {
            let greeted = match first.take() {
                Some(greeted) => Ok(greeted),
                None => tokio::select! {
                    greeted = Process::greet(&self.launch) => greeted,
                    () = controls.retire.cancelled() => break,
                    () = controls.stop.cancelled() => break,
                },
            };
            let fault = match greeted {
                Err(fault) => fault,
                Ok(greeted) => match self.carry(greeted, &controls, &mut starting).await? {
                    Ending::Done => break,
                    Ending::Unused(fault) => fault,
                    Ending::Afresh => {
                        failed_starts = 0;
                        continue;
                    }
                },
            };
            failed_starts += 1;
            if failed_starts == START_ATTEMPTS {
                return Err(Failure::CannotStart(fault));
            }
        }
        Ok(())
    }

    async fn carry(
        &mut self,
        greeted: Greeted,
        controls: &Controls,
        starting: &mut Option<Busy>,
    ) -> Result<Ending, Failure> {
        let hello = Hello {
            name: self.player.name().to_owned(),
            version: self.player.version().map(str::to_owned),
            token: self.token.clone().or(greeted.hello.token),
            games: self.games.clone().or(greeted.hello.games),
            slots: Some(1),
            instance: Some(new_instance()),
            launched: Some(true),
            ..greeted.hello
        };
        let (process, answer_at) = (greeted.process, Instant::now());
        let mut life = Life { carrier: self, controls, process, game: None, answer_at, played: false, hung: false };
        let ending = controls.stop.run_until_cancelled(life.run(&hello, starting)).await;
        // A program that lost on time may be spinning, at the cost of everyone else's clocks.
        if !life.hung {
            life.process.finish().await;
        }
        ending.unwrap_or(Ok(Ending::Done))
    }
}

/// What follows the end of one process.
enum Ending {
    Done,
    Afresh,
    /// It ended before it was given a game, which counts as a failure to start.
    Unused(Fault),
}

/// One process, from its `hello` to its end.
struct Life<'a> {
    carrier: &'a mut Carrier,
    controls: &'a Controls,
    process: Process,
    game: Option<(String, Busy)>,
    /// When the pace lets the next move go.
    answer_at: Instant,
    played: bool,
    hung: bool,
}

impl Life<'_> {
    async fn run(&mut self, hello: &Hello, starting: &mut Option<Busy>) -> Result<Ending, Failure> {
        let mut interrupted = None;
        loop {
            let (mut socket, welcome) = tokio::select! {
                biased;
                () = self.controls.retire.cancelled(), if interrupted.is_none() => return Ok(Ending::Done),
                // In a game the program's messages are left waiting, as one may be its move.
                fault = self.process.end(), if interrupted.is_none() => return Ok(self.ending_of(fault)),
                welcomed = self.carrier.dialer.dial(hello) => welcomed?,
            };
            *starting = None;
            // The program may still be thinking about a game that is over, which would cost it the next.
            if interrupted.is_some_and(|game| !welcome.resumed.contains(&game)) && welcome.resumed.is_empty() {
                self.hung = true;
                return Ok(Ending::Afresh);
            }
            (self.carrier.notice)(&format!("{} is connected to {}", welcome.name, self.carrier.dialer.address()));
            self.process.send(FromArbiter::Welcome(welcome).to_json());
            let ending = self.relay(&mut socket).await?;
            interrupted = self.game.take().map(|(id, _)| id);
            match ending {
                Some(ending) => return Ok(ending),
                None if interrupted.is_none() => return Ok(Ending::Afresh),
                None => (self.carrier.notice)("the connection was lost in a game; connecting again"),
            }
        }
    }

    /// Relays until the program or the connection ends. `None` is a connection that ended unasked.
    async fn relay(&mut self, socket: &mut Socket) -> Result<Option<Ending>, Failure> {
        let mut left = false;
        loop {
            tokio::select! {
                message = socket.receive() => {
                    let Some(text) = message else { return Ok((left && self.game.is_none() && !self.hung).then_some(Ending::Done)) };
                    self.process.send(text.as_str().to_owned());
                    self.follow(&text)?;
                }
                message = self.process.receive() => match message {
                    Ok(text) => left |= self.pass_on(text, socket).await,
                    Err(fault) => return self.report_death(fault, socket).await.map(Some),
                },
                () = self.controls.retire.cancelled(), if !left => {
                    left = true;
                    socket.send(FromBot::Leave.to_json()).await;
                }
            }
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
            }
            Ok(Some(FromArbiter::GameStart(start))) => {
                self.game = Some((start.game_id, self.controls.activity.begin()));
                (self.played, self.hung) = (true, false);
            }
            Ok(Some(FromArbiter::GameOver(over))) => {
                self.game.take_if(|(id, _)| *id == over.game_id);
                if over.reason.parse().is_ok_and(Reason::is_forfeit) {
                    (self.carrier.notice)(&format!("game {} ended by {}: {}", over.game_id, over.reason, over.detail));
                }
            }
            Ok(Some(FromArbiter::Error(error))) => {
                refusal(&error).map_or(Ok(()), Err)?;
                (self.carrier.notice)(&format!("the arbiter says ({}): {}", error.code, error.message));
            }
            _ => {}
        }
        Ok(())
    }

    /// Resigns the dead program's game, so that it is lost at once and with the true reason.
    async fn report_death(&mut self, fault: Fault, socket: &mut Socket) -> Result<Ending, Failure> {
        (self.carrier.notice)(&fault.with_log());
        let mut resigned = None;
        loop {
            let game = self.game.as_ref().map(|(id, _)| id.clone());
            if let Some(game_id) = game.clone().filter(|_| game != resigned) {
                let resign = Resign { game_id, crashed: Some(true), log: Some(fault.with_log()) };
                socket.send(FromBot::Resign(resign).to_json()).await;
            }
            let patience = if game.is_some() { VERDICT } else { IN_FLIGHT };
            resigned = game;
            let Ok(Some(text)) = timeout(patience, socket.receive()).await else { return Ok(self.ending_of(fault)) };
            self.follow(&text)?;
        }
    }

    fn ending_of(&self, fault: Fault) -> Ending {
        if self.played {
            return Ending::Afresh;
        }
        Ending::Unused(Fault { cause: format!("{fault} before its first game"), ..fault })
    }
}
