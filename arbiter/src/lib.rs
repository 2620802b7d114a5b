//! The arbiter: it seats bots that connect, referees their games and has each one stored before it is announced.
//!
//! This crate is internal to fairply and may change in any release. It knows no bot, launches nothing and opens no port:
//! it is handed each socket through [`serve_bot`], each bot that is bridged in this process as a [`MemorySession`],
//! each process of a referee through [`Arbiter::attach_referee`], and each worker as a [`WorkerSession`].
//! An [`Arbiter`] is a handle for steering it and looking at it.
//!
//! [`serve_bot`] and [`Arbiter::run`] are neither generic nor `async`, since such a function is compiled in the crate
//! that calls it, and only this one is optimised for speed.

mod absentees;
mod active_set;
mod admission;
mod authenticator;
mod clock;
mod connection;
mod core;
mod deadline;
mod dispatch;
mod due;
mod guests;
mod handle;
mod idle_hint;
mod journal;
mod limits;
mod live_match;
mod lobby;
mod matches;
mod memory_session;
mod outbox;
mod referee_events;
mod referees;
mod refusal;
mod results;
mod running;
mod session;
mod settings;
#[cfg(test)]
mod simulation;
mod snapshot;
mod startup;
mod status;
mod submissions;
mod tasks;
mod tournaments;
mod upload;
mod wakeup;
mod worker_events;
mod worker_messages;
mod worker_session;
mod worker_socket;
mod workers;

pub use guests::{Invitation, NO_CLOCK};
pub use handle::{Arbiter, draw_seed};
pub use journal::StoreCounters;
pub use limits::Limits;
pub use memory_session::MemorySession;
pub use referees::{RefereeId, RefereeProcess};
pub use running::LaunchRecord;
pub use session::{BotSocket, Stream, serve_bot};
pub use settings::{Access, LadderSettings, Resume, Settings, SubmissionMode};
pub use snapshot::{Activity, LiveGame, Snapshot, TournamentActivity};
pub use status::{BotStatus, Counters, Demand, GUEST, TournamentProgress};
pub use tasks::internal_error;
pub use upload::Upload;
pub use worker_messages::{FromWorker, JobId, Program, SeatOrder, ToWorker, Trial};
pub use worker_session::WorkerSession;
pub use worker_socket::{relay, worker_socket_config};
