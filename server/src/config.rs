//! How a server is set up.

use std::{
    net::{Ipv4Addr, SocketAddr},
    path::PathBuf,
};

use fairply_arbiter::{Access, Settings};
use fairply_store::UpgradeProgress;

const USUAL_GUESTS: usize = 8;

/// Everything that a server needs to start.
#[derive(Debug, Clone)]
pub struct Config {
    /// The SQLite file.
    pub db: PathBuf,
    /// Where to listen. Port 0 takes a free one.
    pub listen: SocketAddr,
    /// How its arbiter plays.
    pub arbiter: Settings,
    /// Who may change things over HTTP.
    pub admin: Admin,
    /// Host names, besides loopback's, under which a proxy serves the arbiter.
    pub allow_hosts: Vec<String>,
    /// Serve HTTPS and `wss://` with this certificate.
    pub tls: Option<Tls>,
    /// Show the history, and neither hold the database nor admit a bot. The arbiter must have nothing to resume.
    pub read_only: bool,
    /// Told now and then while a database of an older schema is upgraded.
    pub on_upgrade: fn(&UpgradeProgress),
}

impl Config {
    /// A free loopback port, no admin, and nothing resumed.
    pub fn new(db: impl Into<PathBuf>) -> Self {
        Self {
            db: db.into(),
            listen: (Ipv4Addr::LOCALHOST, 0).into(),
            arbiter: Settings::default(),
            admin: Admin::Nobody,
            allow_hosts: Vec::new(),
            tls: None,
            read_only: false,
            on_upgrade: |progress| tracing::info!("{progress}"),
        }
    }

    /// Whether connections from this machine may be a proxy's, and so stand for clients anywhere.
    pub(crate) fn is_proxied(&self) -> bool {
        !self.allow_hosts.is_empty()
    }

    /// Who should get in unless the operator says otherwise: any name if only this machine can connect, and else only
    /// those with a token.
    pub fn access_by_address(&self) -> Access {
        if self.listen.ip().is_loopback() && !self.is_proxied() {
            Access::Open
        } else {
            Access::Tokens
        }
    }

    /// How many guests it should take unless the operator says otherwise: none where bots need tokens.
    pub fn usual_guests(&self) -> usize {
        if self.needs_tokens() { 0 } else { USUAL_GUESTS }
    }

    /// Whether a bot whose name has no token is turned away.
    pub fn needs_tokens(&self) -> bool {
        self.arbiter.access != Access::Open
    }
}

/// Where the admin token comes from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Admin {
    /// There is none: nothing can be changed over HTTP.
    Nobody,
    /// It is kept in `<db>.token`, and drawn if that file is missing.
    File,
    /// The operator chose it.
    Token(String),
}

/// PEM files for TLS.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tls {
    /// The certificate chain.
    pub cert: PathBuf,
    /// Its private key.
    pub key: PathBuf,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_address_or_a_proxy_needs_tokens() {
        let local = Config::new("unused");
        let public = Config {
            listen: "0.0.0.0:0".parse().unwrap(),
            ..local.clone()
        };
        let proxied = Config {
            allow_hosts: vec!["club.example".into()],
            ..local.clone()
        };
        let access = [local, public, proxied].map(|config| config.access_by_address());
        assert_eq!(access, [Access::Open, Access::Tokens, Access::Tokens]);
    }
}
