//! What a bridge connects, and what it reports.

use std::{fmt, sync::Arc, time::Duration};

use fairply_match::SeatId;
use fairply_protocol::Player;

use super::link::Endpoint;
use crate::{cores::Cores, launch::Launch, process_error::ProcessError};

/// A program, and the arbiter that it plays at.
#[derive(Clone)]
pub struct Bridge {
    /// How to start it.
    pub launch: Launch,
    /// How to reach the arbiter.
    pub endpoint: Endpoint,
    /// The cores that its games are pinned to, if they are.
    pub cores: Option<Arc<Cores>>,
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

/// Something that the operator may want to know.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    /// A connection was made or lost.
    Connection(String),
    /// The program crashed or sent something wrong. This may hold the end of its output.
    Trouble(String),
    /// Its settings may not do what was meant.
    Warning(String),
    /// It forfeited a game and is still alive, so that the arbiter has none of its output.
    Forfeit {
        /// The game.
        game_id: String,
        /// The program's seat in it.
        seat: SeatId,
        /// What is stored with the game.
        log: String,
        /// How it lost, and the end of its output.
        error: ProcessError,
    },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Connection(text) | Self::Trouble(text) | Self::Warning(text) => f.write_str(text),
            Self::Forfeit { error, .. } => f.write_str(&error.with_log()),
        }
    }
}
