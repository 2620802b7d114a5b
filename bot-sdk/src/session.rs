//! A client's main loop: one connection after another, until it leaves or is refused.

use std::{
    pin::pin,
    time::{Duration, Instant},
};

use fairply_protocol::{FromArbiter, FromBot, Hello, Reason};
use futures::future::OptionFuture;
use tokio::{sync::watch, time::sleep_until};

use crate::{
    active_games::ActiveGames,
    error::{Error, ErrorKind},
    link::{Dialer, Stdio, Transport, permanent_refusal},
    notice::notice,
};

/// How long a client that is leaving tries to get back to the games of a connection that dropped.
const RECONNECT_GRACE: Duration = Duration::from_secs(5);

/// Asks a running [`Client`](crate::Client) to leave, from any thread.
#[derive(Debug, Clone)]
pub struct LeaveHandle(watch::Sender<bool>);

impl LeaveHandle {
    pub(crate) fn new() -> Self {
        Self(watch::Sender::new(false))
    }

    /// Asks for no new pairs. [`Client::run`](crate::Client::run) returns once the begun ones are over.
    pub fn leave(&self) {
        self.0.send_replace(true);
    }

    /// Waits until someone asks to leave, or until `idle_at`.
    async fn wait(&self, idle_at: Option<Instant>) {
        let mut asked = self.0.subscribe();
        tokio::select! {
            _ = asked.wait_for(|&asked| asked) => {}
            Some(()) = OptionFuture::from(idle_at.map(|at| sleep_until(at.into()))) => self.leave(),
        }
    }
}

pub(crate) struct Session {
    pub hello: Hello,
    pub games: ActiveGames,
    pub leave: LeaveHandle,
    pub idle_limit: Option<Duration>,
}

impl Session {
    pub async fn over_stdio(mut self) -> Result<(), Error> {
        let mut stdio = Stdio::open().map_err(|error| Error::new(ErrorKind::System, error))?;
        self.games.outbox.push(FromBot::Hello(self.hello.clone()).to_json());
        self.play(&mut stdio).await?;
        // A turn that was piped in is answered, although the input ended straight after it.
        while self.games.has_unanswered_turn() {
            self.games.wait_for_task().await;
            stdio.send_all(self.games.outbox.drain(..)).await;
        }
        Ok(())
    }

    pub async fn over_sockets(mut self, mut dialer: Dialer) -> Result<(), Error> {
        let mut was_connected = false;
        loop {
            let (mut socket, welcome) = tokio::select! {
                welcomed = dialer.dial(&self.hello) => welcomed?,
                () = self.wait_to_give_up(was_connected) => return Ok(()),
            };
            was_connected = true;
            notice(format_args!("{} is connected to {}", welcome.name, dialer.address()));
            self.games.welcome(&welcome);
            self.games.resume(&welcome.resumed);
            let sent_leave = self.play(&mut socket).await?;
            if sent_leave && self.games.idle_since().is_some() {
                return Ok(());
            }
            notice(format_args!(
                "{} lost its connection, and is connecting again",
                welcome.name
            ));
        }
    }

    /// Waits until a client without a connection has no more reason to get one.
    async fn wait_to_give_up(&self, was_connected: bool) {
        let idle_at = self
            .idle_limit
            .filter(|_| was_connected)
            .and_then(|limit| Instant::now().checked_add(limit));
        self.leave.wait(idle_at).await;
        if self.games.idle_since().is_none() {
            tokio::time::sleep(RECONNECT_GRACE).await;
        }
    }

    /// Plays until the connection ends, and tells whether `leave` was sent on it.
    async fn play(&mut self, transport: &mut impl Transport) -> Result<bool, Error> {
        let connected_at = Instant::now();
        let mut sent_leave = false;
        let leave = self.leave.clone();
        let mut asked_to_leave = pin!(leave.wait(None));
        loop {
            if !self.games.outbox.is_empty() {
                transport.send_all(self.games.outbox.drain(..)).await;
            }
            let idle = self.games.idle_since().zip(self.idle_limit);
            let idle_at = idle.and_then(|(since, limit)| since.max(connected_at).checked_add(limit));
            tokio::select! {
                () = self.games.wait_for_task() => {}
                message = transport.next() => match message {
                    Some((text, read_at)) => self.handle(text.as_ref(), read_at)?,
                    None => return Ok(sent_leave),
                },
                Some(()) = OptionFuture::from(idle_at.map(|at| sleep_until(at.into()))), if !sent_leave => leave.leave(),
                () = &mut asked_to_leave, if !sent_leave => {
                    sent_leave = true;
                    self.games.outbox.push(FromBot::Leave.to_json());
                }
            }
        }
    }

    fn handle(&mut self, text: &str, read_at: Instant) -> Result<(), Error> {
        match FromArbiter::parse(text) {
            Ok(Some(FromArbiter::Turn(turn))) => self.games.on_turn(turn, read_at),
            Ok(Some(FromArbiter::GameStart(start))) => self.games.start(start),
            Ok(Some(FromArbiter::GameOver(over))) => {
                if over.reason.parse().is_ok_and(Reason::is_forfeit) {
                    notice(format_args!(
                        "game {} ended by {}: {}",
                        over.game_id, over.reason, over.detail
                    ));
                }
                self.games.end(&over.game_id);
            }
            Ok(Some(FromArbiter::Error(error))) => match permanent_refusal(&error) {
                Some(refused) => return Err(refused),
                None => notice(format_args!("the arbiter says ({}): {}", error.code, error.message)),
            },
            Ok(Some(FromArbiter::Welcome(welcome))) => self.games.welcome(&welcome),
            Ok(None) => {}
            Err(malformed) => notice(format_args!("ignoring a message from the arbiter: {malformed}")),
        }
        Ok(())
    }
}
