//! Confining a program with bubblewrap: what it sees, what it may call, and what it may use up.
//!
//! A [`Sandbox`] is set up once. Each launch then has a [`Confinement`], which turns its command into one that runs inside.

mod confinement;
mod limits;
mod mounts;
mod seccomp;
mod setup;
mod system;
mod watch;
mod work_folder;

pub use confinement::Confinement;
pub use setup::{Sandbox, SandboxSettings};
pub(crate) use watch::{Meter, Watch};
