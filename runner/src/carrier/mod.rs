//! Carrying a program's messages to an arbiter and back, and starting the program afresh when it ends.

mod activity;
mod life;

use std::{fmt, sync::Arc, time::Duration};

pub use activity::Activity;
use fairply_protocol::Player;
use fairply_sdk::link::Dialer;
use life::{Ending, Life};
use tokio_util::sync::CancellationToken;

use crate::{Fault, Greeted, Launch, Process, START_ATTEMPTS};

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
    /// Who is told what happens.
    pub listener: Arc<dyn Fn(Notice) + Send + Sync>,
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

/// Something that the operator may want to know.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    /// A connection was made or lost.
    Connection(String),
    /// The program crashed or sent something wrong. This may hold the end of its output.
    Trouble(String),
    /// It forfeited a game and is still alive, so that the arbiter has none of its output.
    Forfeit {
        /// The game.
        game_id: String,
        /// How it lost, and the end of its output.
        fault: Fault,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connection(text) | Self::Trouble(text) => f.write_str(text),
            Self::Forfeit { fault, .. } => f.write_str(&fault.with_log()),
        }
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
        while first.is_some() || !controls.retire.is_cancelled() {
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
                Ok(greeted) => match Life::new(&mut self, &controls, greeted).live(&mut starting).await? {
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
}
