//! Relaying a program's stdio to an arbiter and back.

mod session;
mod settings;

pub(crate) use session::run_process;
pub use settings::{Bridge, Notice};
