//! What an arbiter and a worker say to each other. Both must be of one release, so this is no public protocol.
//!
//! No game passes through here. Each process that a worker launches has a connection of its own, like any bot.

use fairply_match::SeatId;
use fairply_protocol::{Clock, Player};
use serde::{Deserialize, Serialize};

/// One build, or the processes of one set. It is never reused.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct JobId(pub(crate) u64);

/// A bot that workers launch when it is wanted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    /// The id of its submission, or any name that its worker already knows it by.
    pub id: String,
    /// Who it plays as.
    pub bot: Player,
}

/// A game that a new submission is tried in, if it claims to play it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The game's spec.
    pub game: String,
    /// The clock that it would play under.
    pub clock: Clock,
}

/// One process of a set.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SeatOrder {
    /// What to launch.
    pub program: Program,
    /// Which side of the set it is.
    pub side: usize,
    /// The token for its `hello`, which is good for this side of this job alone.
    pub ticket: String,
    /// Which of the worker's cores it gets, from 0.
    pub core: usize,
}

/// A message from the arbiter.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToWorker {
    /// Build a new submission, and give it a trial game.
    Build {
        job: JobId,
        program: Program,
        trials: Vec<Trial>,
        core: usize,
    },
    /// Keep these processes connected until the job is stopped.
    Play { job: JobId, seats: Vec<SeatOrder> },
    /// End all the processes of a job.
    Stop { job: JobId },
    /// The answer to a `Fetch`.
    Archive {
        job: JobId,
        filename: Option<String>,
        #[serde(with = "hex")]
        bytes: Vec<u8>,
    },
}

/// A message from a worker.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FromWorker {
    /// It is alive and not stalled.
    Heartbeat,
    /// Asks for the archive of a program of this job.
    Fetch { job: JobId, program: String },
    /// The submission is ready, and its `hello` names these games.
    Built {
        job: JobId,
        games: Option<Vec<String>>,
        log: String,
    },
    /// The submission did not build, or failed its trial game.
    Failed { job: JobId, log: String },
    /// The program of this side keeps failing to start, by its own fault.
    CannotStart { job: JobId, side: usize, log: String },
    /// The worker cannot run `bot` just now, and so not the job. No bot is blamed.
    Declined {
        job: JobId,
        bot: Player,
        why: String,
        /// Whether it is a ready submission whose build has failed here, as it would for want of a compiler.
        is_unbuildable: bool,
    },
    /// The end of the output of a program that has forfeited and is still alive.
    Log { game_id: String, seat: SeatId, log: String },
}
