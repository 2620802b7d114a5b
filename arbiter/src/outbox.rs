//! What waits to be written to one bot. Adding to it never blocks.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
    task::Waker,
};

use fairply_protocol::{ErrorCode, ErrorMessage, FromArbiter};
pub(crate) use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;

/// One WebSocket frame.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Frame {
    Text(String),
    /// A ping, with a number that its pong must repeat.
    Ping(u64),
}

impl Frame {
    pub fn error(code: ErrorCode, message: String, game_id: Option<String>) -> Self {
        Self::Text(
            FromArbiter::Error(ErrorMessage {
                code: code.as_str().to_owned(),
                message,
                game_id,
            })
            .to_json(),
        )
    }
}

/// A bounded queue between the arbiter and one session.
#[derive(Debug)]
pub(crate) struct Outbox {
    limit: usize,
    state: Mutex<Queue>,
}

#[derive(Debug, Default)]
struct Queue {
    frames: VecDeque<Frame>,
    bytes: usize,
    closed: Option<CloseCode>,
    /// The error that it closed with, if too much was left unread.
    overflow: Option<String>,
    session: Option<Waker>,
}

impl Queue {
    fn wake_session(&mut self) {
        if let Some(session) = self.session.take() {
            session.wake();
        }
    }
}

impl Outbox {
    pub fn new(limit: usize) -> Self {
        Self {
            limit,
            state: Mutex::default(),
        }
    }

    /// The most bytes that may wait in it.
    pub fn limit(&self) -> usize {
        self.limit
    }

    /// Queues `frame`. If the bot has left too much unread, the outbox closes with a `limit` error instead.
    pub fn push(&self, frame: Frame) {
        let mut state = self.lock();
        if state.closed.is_some() {
            return;
        }
        if let Frame::Text(text) = &frame {
            state.bytes += text.len();
        }
        if state.bytes > self.limit {
            let message = format!(
                "more than {} bytes are waiting unread (limit `unread_output`); read the socket, or ask for fewer slots",
                self.limit
            );
            state.frames = VecDeque::from([Frame::error(ErrorCode::Limit, message.clone(), None)]);
            state.closed = Some(CloseCode::Policy);
            state.overflow = Some(message);
        } else {
            state.frames.push_back(frame);
        }
        state.wake_session();
    }

    /// Tells the session to write what is queued and hang up. The first `code` that was given stands, and is returned.
    pub fn close(&self, code: CloseCode) -> CloseCode {
        let mut state = self.lock();
        state.wake_session();
        *state.closed.get_or_insert(code)
    }

    /// The error that it closed with, if the bot left too much unread.
    pub fn overflow(&self) -> Option<String> {
        self.lock().overflow.clone()
    }

    /// Moves the queue into `unsent` if that is empty, and has `waker` woken by the next change.
    /// Returns whether the outbox is still open.
    pub fn collect(&self, unsent: &mut VecDeque<Frame>, waker: &Waker) -> bool {
        let mut state = self.lock();
        if unsent.is_empty() {
            std::mem::swap(unsent, &mut state.frames);
            state.bytes = 0;
        } else if state.closed.is_some() {
            unsent.append(&mut state.frames);
        }
        state.session.get_or_insert_with(|| waker.clone());
        state.closed.is_none()
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_much_unread_output_leaves_only_the_limit_error() {
        let outbox = Outbox::new(10);
        for _ in 0..3 {
            outbox.push(Frame::Text("sixsix".into()));
        }
        let mut unsent = VecDeque::new();
        assert!(!outbox.collect(&mut unsent, Waker::noop()));
        assert!(matches!(unsent.make_contiguous(), [Frame::Text(text)] if text.contains("unread_output")));
    }
}
