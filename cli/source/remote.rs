//! A client of an arbiter's HTTP API.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use fairply_protocol::{Address, DEFAULT_ADDRESS};
use fairply_sdk::link::{redirect_remedy, tls_config, tls_remedy, unused_proxy_note};
use fairply_server::admin_token_path;
use fairply_store::PAGE_LIMIT;
use hyper::{Method, Request, StatusCode, body::Bytes};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rustls::ClientConfig;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::runtime::Runtime;

use super::{
    db::{DbArg, runtime, setting},
    http::{HttpError, exchange},
};
use crate::failure::usage;

/// How often a command that waits asks again.
pub const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// How long it goes on asking an arbiter that has stopped answering.
const RESTART_TIMEOUT: Duration = Duration::from_secs(600);

/// The names and values of a URL's query.
pub type Query = Vec<(&'static str, String)>;

/// The admin token, if one is at hand. A token file goes to another machine only if `--db` names it.
pub fn admin_token(server: &Address, db: &DbArg) -> Option<String> {
    let file = || std::fs::read_to_string(admin_token_path(&db.path())).ok();
    setting("FAIRPLY_ADMIN_TOKEN").or_else(|| {
        if server.is_loopback() || db.db.is_some() {
            file()
        } else {
            None
        }
    })
}

/// What a suggested `fairply tournament` command needs at its end to find `server`.
pub fn server_flag(server: &Address) -> String {
    let default = setting("FAIRPLY_SERVER")
        .as_deref()
        .unwrap_or(DEFAULT_ADDRESS)
        .parse::<Address>();
    if default.is_ok_and(|default| default == *server) {
        String::new()
    } else {
        format!(" --server {server}")
    }
}

/// `text` as one segment of a URL's path, or as a value in its query.
pub fn segment(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}

pub struct Remote {
    server: Address,
    token: Option<String>,
    tls: Option<Arc<ClientConfig>>,
    runtime: Runtime,
}

/// The arbiter did not answer, or not yet. Asking again may work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Unreachable(String);

#[derive(Deserialize)]
struct Refusal {
    error: ErrorBody,
}

#[derive(Deserialize)]
struct ErrorBody {
    message: String,
}

impl Remote {
    pub fn new(server: Address, token: Option<String>) -> Result<Self> {
        let ca_cert = setting("FAIRPLY_CA_CERT").map(PathBuf::from);
        let tls = server.is_secure().then(|| tls_config(ca_cert.as_deref())).transpose();
        let tls = tls.map_err(|error| usage(format!("FAIRPLY_CA_CERT: {error}")))?;
        Ok(Self {
            server,
            token,
            tls,
            runtime: runtime()?,
        })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str, query: Query) -> Result<T> {
        let query: Vec<_> = query
            .iter()
            .map(|(name, value)| format!("{name}={}", segment(value)))
            .collect();
        self.send(Method::GET, &format!("{path}?{}", query.join("&")), None::<&()>)
    }

    /// Up to `count` tournaments, newest first.
    pub fn tournaments<T: DeserializeOwned>(&self, count: usize) -> Result<Vec<T>> {
        #[derive(Deserialize)]
        struct Page<T> {
            tournaments: Vec<T>,
            next: Option<String>,
        }
        let mut all = Vec::new();
        let mut cursor = None;
        loop {
            let limit = ("limit", (count - all.len()).min(PAGE_LIMIT).to_string());
            let page: Page<T> = self.get("/tournaments", [limit].into_iter().chain(cursor).collect())?;
            all.extend(page.tournaments);
            match page.next {
                Some(next) if all.len() < count => cursor = Some(("cursor", next)),
                _ => return Ok(all),
            }
        }
    }

    pub fn send<T: DeserializeOwned>(&self, method: Method, path: &str, body: Option<&impl Serialize>) -> Result<T> {
        let json = body.map(serde_json::to_vec).transpose()?;
        self.parse(&self.exchange(method, path, json.map(|json| ("application/json", json)))?)
    }

    /// Posts `bytes` as they are.
    pub fn upload<T: DeserializeOwned>(&self, path: &str, bytes: Vec<u8>) -> Result<T> {
        self.parse(&self.exchange(Method::POST, path, Some(("application/octet-stream", bytes)))?)
    }

    /// The bytes at `path`, as they are.
    pub fn download(&self, path: &str) -> Result<Vec<u8>> {
        Ok(self.exchange(Method::GET, path, None)?.into())
    }

    /// What is at `path`. An arbiter that has stopped answering, as one does while it is restarted, is waited for, and
    /// `warn` is told so.
    pub fn get_patiently<T: DeserializeOwned>(&self, path: &str, warn: impl FnOnce(&str)) -> Result<T> {
        let began = Instant::now();
        let mut warn = Some(warn);
        loop {
            match self.get(path, Vec::new()) {
                Err(error) if error.is::<Unreachable>() && began.elapsed() < RESTART_TIMEOUT => {
                    if let Some(warn) = warn.take() {
                        warn(&format!("{error} (still trying)"));
                    }
                    std::thread::sleep(POLL_INTERVAL);
                }
                answer => return answer,
            }
        }
    }

    fn parse<T: DeserializeOwned>(&self, answer: &[u8]) -> Result<T> {
        serde_json::from_slice(answer).map_err(|_| self.not_from_an_arbiter(StatusCode::OK))
    }

    /// The body of the answer, unless that is a refusal. A `body` comes after its type.
    fn exchange(&self, method: Method, path: &str, body: Option<(&str, Vec<u8>)>) -> Result<Bytes> {
        let server = &self.server;
        let mut request = Request::builder()
            .method(method)
            .uri(server.http(&format!("/api/v1{path}")));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {}", token.trim()));
        }
        if let Some((kind, _)) = &body {
            request = request.header("content-type", *kind);
        }
        let request = request
            .body(body.unwrap_or_default().1.into())
            .map_err(|_| usage("the token holds a character that no token has; copy it again"))?;
        let response = self
            .runtime
            .block_on(exchange(request, self.tls.clone()))
            .map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        if status.is_redirection() {
            let remedy = redirect_remedy(response.headers().get("location").map(|target| target.as_bytes()));
            return Err(anyhow!(
                "nothing was done, as {server} answered {status}: {remedy} with --server"
            ));
        }
        let body = response.into_body();
        if status.is_success() {
            return Ok(body);
        }
        let refusal: Refusal = serde_json::from_slice(&body).map_err(|_| self.not_from_an_arbiter(status))?;
        Err(self.refused(path, status, refusal.error.message))
    }

    fn refused(&self, path: &str, status: StatusCode, message: String) -> anyhow::Error {
        match status {
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE => usage(message),
            StatusCode::SERVICE_UNAVAILABLE => Unreachable(message).into(),
            // Only submissions ask for a bot's token.
            StatusCode::UNAUTHORIZED if !path.starts_with("/submissions") => anyhow!(
                "{} {}; set FAIRPLY_ADMIN_TOKEN, or give the arbiter's database with --db so that the token is read \
                 from <db>.token",
                self.server,
                if self.token.is_some() {
                    "has another admin token than the one found"
                } else {
                    "needs its admin token"
                }
            ),
            _ => anyhow!(message),
        }
    }

    /// The error for an answer that no arbiter wrote. Some statuses are a reverse proxy's own.
    fn not_from_an_arbiter(&self, status: StatusCode) -> anyhow::Error {
        let server = &self.server;
        match status {
            StatusCode::PAYLOAD_TOO_LARGE => usage(format!(
                "a proxy at {server} refused the request as too large ({status}); send less, or raise the proxy's \
                 limit, which nginx calls client_max_body_size"
            )),
            StatusCode::BAD_GATEWAY | StatusCode::SERVICE_UNAVAILABLE | StatusCode::GATEWAY_TIMEOUT => {
                Unreachable(format!(
                    "a proxy at {server} gets no answer from the arbiter behind it ({status}); check that it is running"
                ))
                .into()
            }
            _ => anyhow!(
                "{server} does not answer as a fairply arbiter of this release does ({status}); check --server, or upgrade \
                 the arbiter"
            ),
        }
    }

    fn unreachable(&self, cause: &HttpError) -> anyhow::Error {
        let server = &self.server;
        let remedy = match cause {
            HttpError::Io(error) => tls_remedy(error),
            HttpError::Protocol(_) if !server.is_secure() => {
                Some("if it uses TLS, start --server with https://; otherwise check that `fairply serve` runs there")
            }
            _ => None,
        };
        let remedy = remedy.unwrap_or("start one with `fairply serve`, or check --server");
        Unreachable(format!(
            "cannot reach an arbiter at {server}: {cause}; {remedy}{}",
            unused_proxy_note(server)
        ))
        .into()
    }
}
