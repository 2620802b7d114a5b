//! A worker: it builds submissions, and launches them in sandboxes when an arbiter wants them.

mod build_command;
mod builder;
mod cache;
mod jobs;
mod local;
mod remote;
mod session;

pub use builder::Builder;
pub use local::LocalWorker;
pub use remote::RemoteWorker;
