//! Relaying a program's stdio to an arbiter and back.

mod link;
mod session;
mod settings;

pub use link::Endpoint;
pub(crate) use session::run_process;
pub use settings::{Bridge, Notice};
