//! Connecting to an arbiter, and reconnecting.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use fairply_protocol::{Address, ErrorCode, ErrorMessage, FromArbiter, FromBot, Hello, Welcome, printable};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::{Connector, tungstenite};

use super::{
    random::random,
    remedy::{redirect_remedy, tls_remedy, unused_proxy_note},
    socket::Socket,
    tls::tls_config,
};
use crate::{
    error::{Error, ErrorKind},
    notice::notice,
};

/// Clocks keep running while a bot is away, so the first retries come quickly.
const MIN_BACKOFF: Duration = Duration::from_millis(20);
const MAX_BACKOFF: Duration = Duration::from_secs(2);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// Connects to one arbiter, with pauses that grow while it fails. It says on stderr, once, that it is waiting.
#[derive(Clone)]
pub struct Dialer {
    address: Address,
    tls: Option<Connector>,
    max_wait: Option<Duration>,
    backoff: Duration,
    welcomed_at: Option<Instant>,
}

enum Failure {
    /// Trying again may help.
    Temporary(String),
    Permanent(Error),
}

impl Dialer {
    /// Without a `max_wait` it tries for ever. `ca_cert` defaults to `FAIRPLY_CA_CERT`.
    pub fn new(address: Address, ca_cert: Option<&Path>, max_wait: Option<Duration>) -> Result<Self, Error> {
        let from_env = std::env::var_os("FAIRPLY_CA_CERT").filter(|path| !path.is_empty());
        let ca_cert = ca_cert.or(from_env.as_deref().map(Path::new));
        let tls = if address.is_secure() {
            Some(Connector::Rustls(tls_config(ca_cert)?))
        } else {
            None
        };
        Ok(Self {
            address,
            tls,
            max_wait,
            backoff: Duration::ZERO,
            welcomed_at: None,
        })
    }

    /// The arbiter's address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Tries until the arbiter welcomes `hello`, refuses it, or has been out of reach for `max_wait`.
    pub async fn dial(&mut self, hello: &Hello) -> Result<(Socket, Welcome), Error> {
        // A connection that is dropped as soon as it is made counts as one more failure.
        if self.welcomed_at.is_some_and(|at| at.elapsed() > self.backoff) {
            self.backoff = Duration::ZERO;
        }
        let started = Instant::now();
        let mut has_warned = false;
        loop {
            self.back_off().await;
            let cause = match timeout(HANDSHAKE_TIMEOUT, self.handshake(hello)).await {
                Ok(Ok(welcomed)) => {
                    self.welcomed_at = Some(Instant::now());
                    return Ok(welcomed);
                }
                Ok(Err(Failure::Permanent(error))) => return Err(error),
                Ok(Err(Failure::Temporary(cause))) => cause,
                Err(_) => "it does not answer".to_owned(),
            };
            let message = format!(
                "cannot reach an arbiter at {}: {cause}; start one with `fairply serve`, or give the right address \
                 with --server or FAIRPLY_SERVER{}",
                self.address,
                unused_proxy_note(&self.address)
            );
            if self.max_wait.is_some_and(|max_wait| started.elapsed() >= max_wait) {
                return Err(Error::new(ErrorKind::Unreachable, message));
            }
            if !has_warned {
                has_warned = true;
                notice(format_args!("{message} (still trying)"));
            }
        }
    }

    /// The jitter keeps a whole class of bots from returning to a restarted arbiter at the same moment.
    async fn back_off(&mut self) {
        if !self.backoff.is_zero() {
            let jitter = 0.5 + (random() % 512) as f64 / 1024.0;
            sleep(self.backoff.mul_f64(jitter)).await;
        }
        self.backoff = (self.backoff * 2).clamp(MIN_BACKOFF, MAX_BACKOFF);
    }

    async fn handshake(&self, hello: &Hello) -> Result<(Socket, Welcome), Failure> {
        let opened = Socket::open(&self.address.websocket(), self.tls.clone()).await;
        let mut socket = opened.map_err(|error| self.classify(&error))?;
        socket.send(FromBot::Hello(hello.clone()).to_json()).await;
        while let Some(text) = socket.receive().await {
            match FromArbiter::parse(&text) {
                Ok(Some(FromArbiter::Welcome(welcome))) => return Ok((socket, welcome)),
                Ok(Some(FromArbiter::Error(error))) => {
                    // If this same `hello` was accepted before, a limit only means that the arbiter is busy now.
                    let is_temporary = self.welcomed_at.is_some() && permanent_refusal(&error).is_none();
                    return Err(if is_temporary {
                        Failure::Temporary(error.message)
                    } else {
                        Failure::Permanent(refused(&error))
                    });
                }
                _ => {}
            }
        }
        Err(Failure::Temporary("the connection closed before the welcome".into()))
    }

    /// Decides whether a failure to connect is worth another try.
    fn classify(&self, error: &tungstenite::Error) -> Failure {
        let remedy = match error {
            tungstenite::Error::Http(response) if response.status().as_u16() == 429 => None,
            tungstenite::Error::Http(response) if response.status().is_redirection() => Some(redirect_remedy(
                response.headers().get("location").map(|target| target.as_bytes()),
            )),
            tungstenite::Error::Http(response) if !response.status().is_server_error() => {
                Some("check the address, and behind a proxy the arbiter's --allow-host".to_owned())
            }
            tungstenite::Error::Protocol(tungstenite::error::ProtocolError::HttparseError(_)) => {
                Some("if the arbiter uses TLS, write wss:// or https://".to_owned())
            }
            tungstenite::Error::Io(error) => tls_remedy(error).map(str::to_owned),
            _ => None,
        };
        let cause = match error {
            tungstenite::Error::Io(error) => error.to_string(),
            other => other.to_string(),
        };
        match remedy {
            // Settings that have worked once are not at fault.
            Some(remedy) if self.welcomed_at.is_none() => {
                let message = format!("cannot connect to {}: {cause}; {remedy}", self.address.websocket());
                Failure::Permanent(Error::new(ErrorKind::Unreachable, message))
            }
            _ => Failure::Temporary(cause),
        }
    }
}

/// The error to stop with, if `error` means that connecting again is of no use.
pub fn permanent_refusal(error: &ErrorMessage) -> Option<Error> {
    let permanent = [
        ErrorCode::Unauthorized,
        ErrorCode::BadHello,
        ErrorCode::UnsupportedProtocol,
    ];
    permanent
        .iter()
        .any(|code| code.as_str() == error.code)
        .then(|| refused(error))
}

fn refused(error: &ErrorMessage) -> Error {
    let unauthorized = error.code == ErrorCode::Unauthorized.as_str();
    let remedy = if unauthorized {
        " (a token goes in --token or FAIRPLY_TOKEN)"
    } else {
        ""
    };
    let message = format!(
        "the arbiter refused the bot ({}): {}{remedy}",
        error.code, error.message
    );
    Error::new(ErrorKind::Refused, printable(&message))
}
