//! How a bridge reaches its arbiter: over a socket, or in memory if that is in this process.

use std::future::pending;

use fairply_arbiter::{Arbiter, MemorySession};
use fairply_protocol::{FromArbiter, Hello, Welcome};
use fairply_sdk::link::{Dialer, Socket};

use crate::{controls::GiveUp, process_error::ProcessError};

/// Where an arbiter is.
#[derive(Clone)]
pub enum Endpoint {
    /// At an address.
    Remote(Dialer),
    /// In this process.
    Local(Arbiter),
}

/// One connection to an arbiter.
pub(super) enum Link {
    Socket(Box<Socket>),
    Memory(MemorySession),
}

impl Endpoint {
    /// Waits until the arbiter welcomes `hello` or refuses it. One that is stopping does neither.
    pub(super) async fn connect(&mut self, hello: &Hello) -> Result<(Link, Welcome), GiveUp> {
        let arbiter = match self {
            Self::Remote(dialer) => {
                let (socket, welcome) = dialer.dial(hello).await?;
                return Ok((Link::Socket(Box::new(socket)), welcome));
            }
            Self::Local(arbiter) => arbiter,
        };
        let refused = |why| {
            let cause = format!("the arbiter refused the bot: {why}");
            GiveUp::CannotStart(ProcessError::new(cause, Default::default()))
        };
        if let Some(mut session) = MemorySession::open(arbiter, hello.clone()).map_err(refused)?
            && let Some(first) = session.receive().await
            && let Ok(Some(FromArbiter::Welcome(welcome))) = FromArbiter::parse(&first)
        {
            return Ok((Link::Memory(session), welcome));
        }
        pending().await
    }

    /// What a person knows it by.
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Remote(dialer) => dialer.address().to_string(),
            Self::Local(_) => "this process's arbiter".to_owned(),
        }
    }
}

impl Link {
    /// The next message, or `None` once the connection has ended. Safe to cancel.
    pub async fn receive(&mut self) -> Option<String> {
        match self {
            Self::Socket(socket) => socket.receive().await.map(|text| text.as_str().to_owned()),
            Self::Memory(session) => session.receive().await,
        }
    }

    /// Sends one message. A failure shows as the end of the connection.
    pub async fn send(&mut self, message: String) {
        match self {
            Self::Socket(socket) => socket.send(message).await,
            Self::Memory(session) => session.send(&message),
        }
    }
}
