//! A client of an arbiter's HTTP API.

use std::{fmt::Write as _, sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use fairply_protocol::{Address, DEFAULT_ADDRESS};
use fairply_sdk::link::{redirect_remedy, tls_remedy, unused_proxy_note};
use fairply_server::{PAGE_LIMIT, admin_token_path};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use ureq::{
    Agent,
    http::{Method, Request, StatusCode},
    tls::{PemItem, RootCerts, TlsConfig, parse_pem},
};

use super::{DbArg, Query, setting};
use crate::failure::usage;

/// The admin token, if one is at hand. A token file goes to another machine only if `--db` names it.
pub fn admin_token(server: &Address, db: &DbArg) -> Option<String> {
    let file = || std::fs::read_to_string(admin_token_path(&db.path())).ok();
    setting("FAIRPLY_ADMIN_TOKEN").or_else(|| if server.is_loopback() || db.db.is_some() { file() } else { None })
}

/// What a suggested `fairply tournament` command needs at its end to find `server`.
pub fn server_flag(server: &Address) -> String {
    let default = setting("FAIRPLY_SERVER").as_deref().unwrap_or(DEFAULT_ADDRESS).parse::<Address>();
    if default.is_ok_and(|default| default == *server) { String::new() } else { format!(" --server {server}") }
}

/// `text` as one segment of a URL's path.
pub fn segment(text: &str) -> String {
    text.bytes().fold(String::new(), |mut out, byte| {
        let _ = match byte {
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'_' => out.write_char(byte.into()),
            _ => write!(out, "%{byte:02X}"),
        };
        out
    })
}

pub struct Remote {
    server: Address,
    token: Option<String>,
    agent: Agent,
}

/// The arbiter did not answer, or not yet. Asking again may work.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unreachable(String);

#[derive(Deserialize)]
struct Refusal {
    error: Fault,
}

#[derive(Deserialize)]
struct Fault {
    message: String,
}

impl Remote {
    pub fn new(server: Address, token: Option<String>) -> Result<Self> {
        #[expect(deprecated, reason = "ring lacks post-quantum key exchange, but is small and builds everywhere")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder().unversioned_rustls_crypto_provider(provider).root_certs(authorities(&server)?);
        // Directly, as bots connect, whatever proxy the environment names.
        let config = Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_global(Some(Duration::from_secs(60)));
        Ok(Self { server, token, agent: config.build().into() })
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str, query: Query) -> Result<T> {
        let query: Vec<_> = query.iter().map(|(name, value)| format!("{name}={}", segment(value))).collect();
        self.send(Method::GET, &format!("{path}?{}", query.join("&")), None::<&()>)
    }

    /// Up to `most` tournaments, newest first.
    pub fn tournaments<T: DeserializeOwned>(&self, most: usize) -> Result<Vec<T>> {
        #[derive(Deserialize)]
        struct Page<T> {
            tournaments: Vec<T>,
            next: Option<String>,
        }
        let (mut all, mut cursor) = (Vec::new(), None);
        loop {
            let limit = ("limit", (most - all.len()).min(PAGE_LIMIT).to_string());
            let page: Page<T> = self.get("/tournaments", [limit].into_iter().chain(cursor).collect())?;
            all.extend(page.tournaments);
            match page.next {
                Some(next) if all.len() < most => cursor = Some(("cursor", next)),
                _ => return Ok(all),
            }
        }
    }

    pub fn send<T: DeserializeOwned>(&self, method: Method, path: &str, body: Option<&impl Serialize>) -> Result<T> {
        let server = &self.server;
        let mut request = Request::builder().method(method).uri(server.http(&format!("/api/v1{path}")));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {}", token.trim()));
        }
        let bad_token = |_| usage("the token holds a character that no token has; copy it again");
        let response = match body {
            Some(body) => {
                let request = request.header("content-type", "application/json");
                self.agent.run(request.body(serde_json::to_vec(body)?).map_err(bad_token)?)
            }
            None => self.agent.run(request.body(()).map_err(bad_token)?),
        };
        let mut response = response.map_err(|error| self.unreachable(&error))?;
        let status = response.status();
        if status.is_redirection() {
            let remedy = redirect_remedy(response.headers().get("location").map(|target| target.as_bytes()));
            return Err(anyhow!("nothing was done, as {server} answered {status}: {remedy} with --server"));
        }
        let body = response.body_mut().with_config().limit(1 << 30).read_to_vec();
        let body = body.map_err(|error| self.unreachable(&error))?;
        if status.is_success() {
            return serde_json::from_slice(&body).map_err(|_| self.not_from_an_arbiter(status));
        }
        let refusal: Refusal = serde_json::from_slice(&body).map_err(|_| self.not_from_an_arbiter(status))?;
        Err(self.refused(status, refusal.error.message))
    }

    fn refused(&self, status: StatusCode, message: String) -> anyhow::Error {
        match status {
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE => usage(message),
            StatusCode::SERVICE_UNAVAILABLE => Unreachable(message).into(),
            StatusCode::UNAUTHORIZED => anyhow!(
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
            _ => anyhow!("{server} does not answer as a fairply arbiter does ({status}); check --server"),
        }
    }

    fn unreachable(&self, error: &ureq::Error) -> anyhow::Error {
        let server = &self.server;
        let cause = match error {
            ureq::Error::Io(error) => error.to_string(),
            other => other.to_string(),
        };
        let remedy = match error {
            // Bots accept such a certificate if it is the very one in FAIRPLY_CA_CERT, but this client cannot.
            _ if cause.contains("CaUsedAsEndEntity") => Some(
                "its certificate is marked as an authority's, so its operator must make it again, giving `openssl req` \
                 a subjectAltName and the option `-addext basicConstraints=critical,CA:FALSE`",
            ),
            ureq::Error::Io(error) => tls_remedy(error),
            ureq::Error::Protocol(_) if !server.is_secure() => Some("if it uses TLS, start --server with https://"),
            _ => None,
        };
        let remedy = remedy.unwrap_or("start one with `fairply serve`, or check --server");
        Unreachable(format!("cannot reach an arbiter at {server}: {cause}; {remedy}{}", unused_proxy_note(server)))
            .into()
    }
}

/// The authorities in the file that FAIRPLY_CA_CERT names, or else the public ones.
fn authorities(server: &Address) -> Result<RootCerts> {
    let Some(path) = setting("FAIRPLY_CA_CERT").filter(|_| server.is_secure()) else { return Ok(RootCerts::WebPki) };
    let pem = std::fs::read(&path).map_err(|why| usage(format!("cannot read FAIRPLY_CA_CERT, {path}: {why}")))?;
    let certificates = parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    });
    match Vec::from_iter(certificates) {
        none if none.is_empty() => {
            Err(usage(format!("FAIRPLY_CA_CERT, {path}, holds no certificate; give a PEM file")))
        }
        certificates => Ok(RootCerts::new_with_certs(&certificates)),
    }
}
