//! What waits to be written to one bot. Adding to it never blocks.

use std::{
    collections::VecDeque,
    sync::{Mutex, MutexGuard, PoisonError},
    task::Waker,
};

use fairply_protocol::{ErrorCode, ErrorMessage, FromArbiter};

/// One WebSocket frame.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Frame {
    Text(String),
    /// A ping, with a number that its pong must repeat.
    Ping(u64),
}

impl Frame {
    pub fn error(code: ErrorCode, message: String, game_id: Option<String>) -> Self {
        Self::Text(FromArbiter::Error(ErrorMessage { code: code.as_str().to_owned(), message, game_id }).to_json())
    }
}

/// A bounded queue between the arbiter and one session.
#[derive(Debug)]
pub(crate) struct Outbox {
    limit: usize,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    frames: VecDeque<Frame>,
    bytes: usize,
    closed: bool,
    session: Option<Waker>,
}

impl Outbox {
    pub fn new(limit: usize) -> Self {
        Self { limit, state: Mutex::default() }
    }

    /// Queues `frame`. If the bot has left too much unread, the outbox closes with a `limit` error instead.
    pub fn push(&self, frame: Frame) {
        let mut state = self.lock();
        if state.closed {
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
            state.frames = VecDeque::from([Frame::error(ErrorCode::Limit, message, None)]);
            state.closed = true;
        } else {
            state.frames.push_back(frame);
        }
        state.session.take().into_iter().for_each(Waker::wake);
    }

    /// Tells the session to write what is queued and hang up.
    pub fn close(&self) {
        let mut state = self.lock();
        state.closed = true;
        state.session.take().into_iter().for_each(Waker::wake);
    }

    /// Moves the queue into `unsent` if that is empty, and has `waker` woken by the next change.
    /// Returns whether the outbox is still open.
    pub fn collect(&self, unsent: &mut VecDeque<Frame>, waker: &Waker) -> bool {
        let mut state = self.lock();
        if unsent.is_empty() {
            std::mem::swap(unsent, &mut state.frames);
            state.bytes = 0;
        } else if state.closed {
            unsent.append(&mut state.frames);
        }
        state.session.get_or_insert_with(|| waker.clone());
        !state.closed
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_much_unread_output_leaves_only_the_limit_error() {
        let outbox = Outbox::new(10);
        (0..3).for_each(|_| outbox.push(Frame::Text("sixsix".into())));
        let mut unsent = VecDeque::new();
        assert!(!outbox.collect(&mut unsent, Waker::noop()));
        assert!(matches!(unsent.make_contiguous(), [Frame::Text(text)] if text.contains("unread_output")));
    }
}
