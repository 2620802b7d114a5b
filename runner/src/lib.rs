//! Launches bot programs, supervises them, and connects them to a match.
//!
//! This crate is internal to fairply and may change in any release. Bots are written against `fairply-sdk`.
//!
//! A [`Process`] is one launched program, and no process outlives the one that launched it. A [`Bridge`] relays a
//! process's stdio to an arbiter, and the [`Supervisor`] keeps as many processes running as are wanted. A [`Host`] plays
//! whole tournaments with them, on an arbiter of its own. A [`LocalBot`] plays with no arbiter, as does a [`Check`].
//! A worker has a [`Builder`] build submissions in a [`Sandbox`], and launches them when an arbiter wants them.

mod book_file;
mod bridge;
mod check;
mod command_line;
mod conditions;
mod controls;
mod cores;
mod dialect;
mod engine;
mod group;
mod handshake;
mod host;
mod house;
mod interrupts;
mod launch;
mod local;
mod log;
mod log_file;
mod observer;
mod pipes;
mod process;
mod process_error;
mod referee;
mod remote_bot;
mod sandbox;
mod sandbox_start;
mod stray;
mod supervisor;
mod uci;
mod worker;

pub use book_file::read_book;
pub use bridge::{Bridge, Endpoint, Notice};
pub use check::{Check, CheckStep, RefereeCheck};
pub use command_line::{CommandLine, CommandLineError, find_program, quoted};
pub use conditions::Conditions;
pub use controls::{Activity, Controls, GiveUp};
pub use engine::{EngineSettings, Protocol};
pub use handshake::{ReadyProcess, max_restart_time};
pub use host::{
    BotSource, Builds, Host, PgnFile, ProbedRoster, RefereeSource, Roster, RosterEntry, RunEnd, Sandboxing, StoredBook,
    StoredLaunch, TestWords,
};
pub use house::{HouseProcess, own_command, serve_until_stopped};
pub use interrupts::{Interrupts, start_server};
pub use launch::{DEFAULT_START_TIMEOUT, Launch, games_within_file_limit};
pub use local::{BlockingProcess, LocalBot, LocalGame, LocalGames, LocalMatch};
pub use log::Log;
pub use observer::{HeldNotes, Observer, Unheard};
pub use process::Process;
pub use process_error::{Culprit, ProcessError};
pub use referee::{installed::Referees, program::RefereeLaunch};
pub use remote_bot::keep_playing;
pub use sandbox::{Sandbox, SandboxSettings};
pub use sandbox_start::start_sandbox;
pub use supervisor::{Job, JobFailure, JobId, Supervisor};
pub use worker::{Builder, LocalWorker, RemoteWorker};
