//! Reaching an arbiter, and reaching it again.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use fairply_protocol::{Address, ErrorCode, ErrorMessage, FromArbiter, FromBot, Hello, Welcome, printable};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::{Connector, tungstenite};

use super::{Socket, random, redirect_remedy, tls, tls_remedy, unused_proxy_note};
use crate::{Error, ErrorKind};

/// Clocks keep running while a bot is away, so the first retries come quickly.
const FIRST_PAUSE: Duration = Duration::from_millis(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const HANDSHAKE: Duration = Duration::from_secs(10);

/// Connects to one arbiter, with pauses that grow while it fails. It says on stderr, once, that it is waiting.
#[derive(Clone)]
pub struct Dialer {
    address: Address,
    tls: Option<Connector>,
    patience: Option<Duration>,
    pause: Duration,
    welcomed_at: Option<Instant>,
}

enum Failure {
    /// May mend itself.
    Passing(String),
    Final(Error),
}

impl Dialer {
    /// Without a `patience` it tries for ever. `ca_cert` defaults to `FAIRPLY_CA_CERT`.
    pub fn new(address: Address, ca_cert: Option<&Path>, patience: Option<Duration>) -> Result<Self, Error> {
        let from_env = std::env::var_os("FAIRPLY_CA_CERT").filter(|path| !path.is_empty());
        let ca_cert = ca_cert.or(from_env.as_deref().map(Path::new));
        let tls = address.is_secure().then(|| tls::connector(ca_cert)).transpose()?;
        Ok(Self { address, tls, patience, pause: Duration::ZERO, welcomed_at: None })
    }

    /// The arbiter's address.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// Tries until the arbiter welcomes `hello`, refuses it, or has been away for longer than the patience.
    pub async fn dial(&mut self, hello: &Hello) -> Result<(Socket, Welcome), Error> {
        // A connection that is dropped as soon as it is made counts as one more failure.
        if self.welcomed_at.is_some_and(|at| at.elapsed() > self.pause) {
            self.pause = Duration::ZERO;
        }
        let began = Instant::now();
        let mut said = false;
        loop {
            self.back_off().await;
            let cause = match timeout(HANDSHAKE, self.greet(hello)).await {
                Ok(Ok(welcomed)) => {
                    self.welcomed_at = Some(Instant::now());
                    return Ok(welcomed);
                }
                Ok(Err(Failure::Final(error))) => return Err(error),
                Ok(Err(Failure::Passing(cause))) => cause,
                Err(_) => "it does not answer".to_owned(),
            };
            let message = format!(
                "cannot reach an arbiter at {}: {cause}; start one with `fairply serve`, or give the right address \
                 with --server or FAIRPLY_SERVER{}",
                self.address,
                unused_proxy_note(&self.address)
            );
            if self.patience.is_some_and(|patience| began.elapsed() >= patience) {
                return Err(Error::new(ErrorKind::Unreachable, message));
            }
            if !std::mem::replace(&mut said, true) {
                crate::notice(format_args!("{message} (still trying)"));
            }
        }
    }

    /// The jitter keeps a whole class of bots from returning to a restarted arbiter at the same moment.
    async fn back_off(&mut self) {
        if !self.pause.is_zero() {
            sleep(self.pause.mul_f64(0.5 + (random() % 512) as f64 / 1024.0)).await;
        }
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
    }

    async fn greet(&self, hello: &Hello) -> Result<(Socket, Welcome), Failure> {
        let opened = Socket::open(&self.address.websocket(), self.tls.clone()).await;
        let mut socket = opened.map_err(|error| self.explain(&error))?;
        socket.send(FromBot::Hello(hello.clone()).to_json()).await;
        while let Some(text) = socket.receive().await {
            match FromArbiter::parse(&text) {
                Ok(Some(FromArbiter::Welcome(welcome))) => return Ok((socket, welcome)),
                Ok(Some(FromArbiter::Error(error))) => {
                    // A limit that let this same `hello` through before is a matter of load.
                    let passing = self.welcomed_at.is_some() && refusal(&error).is_none();
                    return Err(if passing {
                        Failure::Passing(error.message)
                    } else {
                        Failure::Final(refused(&error))
                    });
                }
                _ => {}
            }
        }
        Err(Failure::Passing("the connection closed before the welcome".into()))
    }

    fn explain(&self, error: &tungstenite::Error) -> Failure {
        let remedy = match error {
            tungstenite::Error::Http(response) if response.status().as_u16() == 429 => None,
            tungstenite::Error::Http(response) if response.status().is_redirection() => {
                Some(redirect_remedy(response.headers().get("location").map(|target| target.as_bytes())))
            }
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
        match remedy.filter(|_| self.welcomed_at.is_none()) {
            Some(remedy) => {
                let message = format!("cannot connect to {}: {cause}; {remedy}", self.address.websocket());
                Failure::Final(Error::new(ErrorKind::Unreachable, message))
            }
            None => Failure::Passing(cause),
        }
    }
}

/// The error to stop with, if `error` means that connecting again is of no use.
pub fn refusal(error: &ErrorMessage) -> Option<Error> {
    let lasting = [ErrorCode::Unauthorized, ErrorCode::BadHello, ErrorCode::UnsupportedProtocol];
    lasting.iter().any(|code| code.as_str() == error.code).then(|| refused(error))
}

fn refused(error: &ErrorMessage) -> Error {
    let unauthorized = error.code == ErrorCode::Unauthorized.as_str();
    let remedy = if unauthorized { " (a token goes in --token or FAIRPLY_TOKEN)" } else { "" };
    let message = format!("the arbiter refused the bot ({}): {}{remedy}", error.code, error.message);
    Error::new(ErrorKind::Refused, printable(&message))
}
