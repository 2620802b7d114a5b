//! A client of an arbiter's HTTP API.

use std::{fmt::Write as _, sync::Arc, time::Duration};

use anyhow::{Result, anyhow};
use fairply_protocol::{Address, DEFAULT_ADDRESS};
use fairply_server::{PAGE_LIMIT, admin_token_path};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use ureq::{
    Agent,
    http::{Method, Request},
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
        let mut config = Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_connect(Some(Duration::from_secs(10)))
            .timeout_global(Some(Duration::from_secs(60)));
        if server.is_loopback() {
            config = config.proxy(None);
        }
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
        let unreachable = |error: ureq::Error| {
            let why = error.to_string();
            let why = why.trim_start_matches("io: ");
            let remedy = match error {
                _ if why.contains("CaUsedAsEndEntity") => {
                    "its certificate is marked as an authority's, so its operator must make it again, giving `openssl \
                     req` the option `-addext basicConstraints=critical,CA:FALSE`"
                }
                _ if why.contains("certificate") => {
                    "check the host's name, or set FAIRPLY_CA_CERT to the PEM file of a private authority"
                }
                // Each side has sent the other something that is not its protocol.
                ureq::Error::Protocol(_) if !server.is_secure() => "if it uses TLS, start --server with https://",
                _ if why.contains("corrupt message") => "if it does not use TLS, start --server with http://",
                _ => "start one with `fairply serve`, or check --server",
            };
            anyhow!("cannot reach an arbiter at {server}: {why}; {remedy}")
        };
        let mut response = response.map_err(unreachable)?;
        let status = response.status();
        let bytes = response.body_mut().with_config().limit(1 << 30).read_to_vec().map_err(unreachable)?;
        let stranger = || anyhow!("{server} does not answer as a fairply arbiter does ({status}); check --server");
        if status.is_success() {
            return serde_json::from_slice(&bytes).map_err(|_| stranger());
        }
        let message = serde_json::from_slice::<Refusal>(&bytes).map_err(|_| stranger())?.error.message;
        Err(match status.as_u16() {
            400 | 413 => usage(message),
            401 => anyhow!(
                "{server} {}; set FAIRPLY_ADMIN_TOKEN, or give the arbiter's database with --db so that the token is \
                 read from <db>.token",
                if self.token.is_some() {
                    "has another admin token than the one found"
                } else {
                    "needs its admin token"
                }
            ),
            _ => anyhow!(message),
        })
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
