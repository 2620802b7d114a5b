//! A child and all its descendants, which end when their [`Group`] is dropped or this process dies.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub(crate) use unix::{Group, describe_exit, was_told_to_stop};
#[cfg(windows)]
pub(crate) use windows::{Group, describe_exit, was_told_to_stop};
