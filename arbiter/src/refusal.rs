//! Turning a bot away.

use fairply_protocol::ErrorCode;

use crate::outbox::{CloseCode, Frame, Outbox};

/// An error after which the connection is closed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Refusal {
    pub code: ErrorCode,
    pub message: String,
    pub close: CloseCode,
}

impl Refusal {
    pub fn bad_hello(message: impl ToString) -> Self {
        Self {
            code: ErrorCode::BadHello,
            message: message.to_string(),
            close: CloseCode::Policy,
        }
    }

    pub fn unauthorized(message: String) -> Self {
        Self {
            code: ErrorCode::Unauthorized,
            message,
            close: CloseCode::Policy,
        }
    }

    pub fn limit(message: String) -> Self {
        Self {
            code: ErrorCode::Limit,
            message,
            close: CloseCode::Policy,
        }
    }

    /// For a message of more than `limit` bytes.
    pub fn too_long(limit: usize) -> Self {
        Self {
            close: CloseCode::Size,
            ..Self::limit(format!(
                "a message is over {limit} bytes (limit `message_size`); send less"
            ))
        }
    }

    /// Sends the error, and then has the socket closed.
    pub fn send(self, outbox: &Outbox) {
        outbox.push(Frame::error(self.code, self.message, None));
        outbox.close(self.close);
    }
}
