//! Launches bot programs, supervises them, and carries their stdio to an arbiter.
//!
//! This crate is internal to fairply and may change in any release. Bots are written against `fairply-sdk`.
//!
//! A [`Process`] is one launched program. [`Program`] drives one from blocking code, a [`Carrier`] keeps one connected
//! to an arbiter, and a [`Pool`] holds as many of those as a tournament needs. None knows the rules of any game, and no
//! process outlives the one that launched it.

mod carrier;
mod command_line;
mod group;
mod launch;
mod log;
mod pipes;
mod pool;
mod process;
mod program;
mod stray;

pub use carrier::{Activity, Carrier, Controls, Failure, Notice};
pub use command_line::{CommandLine, CommandLineError};
pub use launch::{DEFAULT_START_TIMEOUT, Launch, max_processes};
pub use log::Log;
pub use pool::Pool;
pub use process::{EXIT_GRACE, Fault, Greeted, Process, START_ATTEMPTS, read_hello};
pub use program::Program;
