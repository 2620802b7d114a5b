//! Connections to an arbiter. Public only for fairply's own launcher: no part of the SDK's stable API.

mod advice;
mod dialer;
mod socket;
mod stdio;
mod tls;

use std::{
    hash::{BuildHasher, RandomState},
    time::Instant,
};

pub use advice::{redirect_remedy, tls_remedy, unused_proxy_note};
pub use dialer::{Dialer, refusal};
pub use socket::Socket;
pub(crate) use stdio::Stdio;

/// A way of exchanging messages with the arbiter.
pub(crate) trait Link {
    /// The next message and when it was read, or `None` once the link has ended. Safe to cancel.
    async fn next(&mut self) -> Option<(impl AsRef<str> + use<Self>, Instant)>;

    /// Sends `messages` in one write. A failure shows as the end of the link.
    async fn send_all(&mut self, messages: impl Iterator<Item = String>);
}

/// A text for `hello`'s `instance` that no other process has.
pub fn new_instance() -> String {
    format!("{:016x}-{}", random(), std::process::id())
}

/// The standard library keys its hashers from the operating system's randomness.
fn random() -> u64 {
    RandomState::new().hash_one(())
}
