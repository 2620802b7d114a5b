//! Where an arbiter is.

use std::{fmt, str::FromStr};

use crate::text::excerpt;

/// Where `fairply serve` listens unless told otherwise.
pub const DEFAULT_ADDRESS: &str = "http://127.0.0.1:7440";

/// The port of [`DEFAULT_ADDRESS`], and of a host that is typed without one.
pub const DEFAULT_PORT: u16 = 7440;

/// An arbiter's address, typed as `host`, `host:port`, or an `http`, `https`, `ws` or `wss` URL.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    secure: bool,
    authority: String,
    /// The path under which a proxy serves the arbiter: empty, or with a leading and no trailing `/`.
    prefix: String,
}

/// Text that is not an arbiter's address.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not an arbiter's address; write host:port or a URL, such as {DEFAULT_ADDRESS} or wss://example.org")]
pub struct AddressError(String);

impl Address {
    /// An arbiter that listens on `socket`.
    pub fn of_socket(socket: std::net::SocketAddr, secure: bool) -> Self {
        Self {
            secure,
            authority: socket.to_string(),
            prefix: String::new(),
        }
    }

    /// The URL of `path`, which starts with `/`.
    pub fn http(&self, path: &str) -> String {
        format!("{self}{path}")
    }

    /// The URL that bots connect to.
    pub fn websocket(&self) -> String {
        let scheme = if self.secure { "wss" } else { "ws" };
        format!("{scheme}://{}{}/ws", self.authority, self.prefix)
    }

    /// Whether connections use TLS.
    pub fn is_secure(&self) -> bool {
        self.secure
    }

    /// Whether the host is this machine.
    pub fn is_loopback(&self) -> bool {
        let host = split_port(&self.authority).0.trim_matches(['[', ']']);
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
    }
}

fn split_port(authority: &str) -> (&str, Option<&str>) {
    match authority.rsplit_once(':') {
        Some((host, port)) if !authority.ends_with(']') => (host, Some(port)),
        _ => (authority, None),
    }
}

fn is_valid_host(host: &str) -> bool {
    match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
        Some(ip) => ip.parse::<std::net::Ipv6Addr>().is_ok(),
        // Digits alone are a port that was typed without its host.
        None => host.contains(|c: char| !c.is_ascii_digit()) && is_alphanumeric_or(host, "-._"),
    }
}

fn is_alphanumeric_or(text: &str, punctuation: &str) -> bool {
    text.chars()
        .all(|c| c.is_ascii_alphanumeric() || punctuation.contains(c))
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let invalid = || AddressError(excerpt(text));
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("", text.trim()));
        let secure = match scheme.to_ascii_lowercase().as_str() {
            "" | "http" | "ws" => false,
            "https" | "wss" => true,
            _ => return Err(invalid()),
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = split_port(authority);
        let is_valid_port = port.is_none_or(|port| port.parse::<u16>().is_ok());
        if !is_valid_host(host) || !is_valid_port || !is_alphanumeric_or(path, "/-._~%") {
            return Err(invalid());
        }
        let path = path.trim_end_matches('/');
        let prefix = path
            .strip_suffix("/ws")
            .or(path.strip_suffix("/api/v1"))
            .unwrap_or(path)
            .to_owned();
        let default_port = if scheme.is_empty() && port.is_none() {
            format!(":{DEFAULT_PORT}")
        } else {
            String::new()
        };
        Ok(Self {
            secure,
            authority: format!("{authority}{default_port}"),
            prefix,
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.secure { "https" } else { "http" };
        write!(f, "{scheme}://{}{}", self.authority, self.prefix)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_leads_to_the_same_socket() {
        for text in [
            "localhost",
            "localhost:7440",
            "http://localhost:7440/",
            "WS://localhost:7440/ws",
        ] {
            let address: Address = text.parse().unwrap();
            assert_eq!(address.websocket(), "ws://localhost:7440/ws");
            assert!(address.is_loopback());
        }
        let proxied: Address = "wss://example.org/club/ws".parse().unwrap();
        assert_eq!(proxied.http("/api/v1/health"), "https://example.org/club/api/v1/health");
        assert!(!proxied.is_loopback());
        assert!("[::1]:80".parse::<Address>().unwrap().is_loopback());
    }

    #[test]
    fn what_is_no_address_is_refused() {
        for text in [
            "",
            "7440",
            "ftp://host",
            "host:port",
            "host:99999",
            "a b:1",
            "user@host",
            "::1",
        ] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
