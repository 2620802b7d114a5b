//! What a WebSocket and the standard streams have in common.

use std::time::Instant;

/// A way of exchanging messages with the arbiter.
pub(crate) trait Transport {
    /// The next message and when it was read, or `None` once the connection has ended. Safe to cancel.
    async fn next(&mut self) -> Option<(impl AsRef<str> + use<Self>, Instant)>;

    /// Sends `messages` in one write. A failure shows as the end of the connection.
    async fn send_all(&mut self, messages: impl Iterator<Item = String>);
}
