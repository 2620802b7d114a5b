//! The connection of a bot that is bridged in this process. It carries the same messages as a socket, but a move is
//! judged in the very call that sends it, so that it crosses no socket and no thread.

use std::{
    collections::VecDeque,
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll},
    time::Instant,
};

use fairply_protocol::Hello;

use crate::{
    connection::{ConnectionId, Link},
    core::{Core, Inbound},
    handle::Arbiter,
    outbox::{Frame, Outbox},
    refusal::Refusal,
};

/// A bot's end of a connection in memory. Dropping it disconnects the bot.
#[derive(Debug)]
pub struct MemorySession {
    arbiter: Arbiter,
    connection: ConnectionId,
    outbox: Arc<Outbox>,
    unread: VecDeque<Frame>,
}

impl MemorySession {
    /// Enters the lobby. The first message is then the `welcome`. It gives `None` if the arbiter is stopping, and an
    /// error says why the bot is refused.
    pub fn open(arbiter: &Arbiter, hello: Hello) -> Result<Option<Self>, String> {
        let connect = |core: &mut Core, link| core.connect(Instant::now(), hello, link);
        Self::open_with(arbiter, connect).map_err(|refusal| refusal.message)
    }

    /// The same for a connection that `connect` lets in.
    pub(crate) fn open_with<E>(
        arbiter: &Arbiter,
        connect: impl FnOnce(&mut Core, Link) -> Result<Option<ConnectionId>, E>,
    ) -> Result<Option<Self>, E> {
        let outbox = Arc::new(Outbox::new(arbiter.limits().unread_output));
        let link = Link {
            outbox: outbox.clone(),
            is_local: true,
        };
        let admitted = connect(&mut arbiter.core(), link)?;
        Ok(admitted.map(|connection| Self {
            arbiter: arbiter.clone(),
            connection,
            outbox,
            unread: VecDeque::new(),
        }))
    }

    /// Hands the arbiter one message.
    pub fn send(&self, text: &str) {
        let now = Instant::now();
        let limit = self.arbiter.limits().message_size;
        if text.len() > limit {
            return self
                .arbiter
                .core()
                .disconnect(self.connection, Some(Refusal::too_long(limit)));
        }
        Inbound::read(text, |inbound| {
            self.arbiter.core().receive(now, self.connection, inbound)
        });
    }

    /// The next message, or `None` once the connection has ended. Safe to cancel.
    pub async fn receive(&mut self) -> Option<String> {
        poll_fn(|cx| self.poll_receive(cx)).await
    }

    fn poll_receive(&mut self, cx: &mut Context<'_>) -> Poll<Option<String>> {
        loop {
            match self.unread.pop_front() {
                Some(Frame::Text(text)) => return Poll::Ready(Some(text)),
                Some(Frame::Ping(number)) => {
                    let pong = Inbound::Pong(Some(number));
                    self.arbiter.core().receive(Instant::now(), self.connection, pong);
                }
                None => {
                    let is_open = self.outbox.collect(&mut self.unread, cx.waker());
                    if self.unread.is_empty() {
                        return if is_open { Poll::Pending } else { Poll::Ready(None) };
                    }
                }
            }
        }
    }
}

impl Drop for MemorySession {
    fn drop(&mut self) {
        let refusal = self.outbox.overflow().map(Refusal::limit);
        self.arbiter.core().disconnect(self.connection, refusal);
    }
}
