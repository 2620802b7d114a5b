//! Keeping other people's web pages out, by a request's `Host` and `Origin`.

use axum::http::{HeaderMap, header, uri::Authority};
use fairply_protocol::excerpt;

use super::error::ApiError;
use crate::config::Config;

/// The names under which this arbiter may be asked for.
#[derive(Debug)]
pub(super) struct Hosts {
    /// On loopback a foreign `Host` means that a web page has pointed its own name at this machine.
    loopback: bool,
    allowed: Vec<Authority>,
}

impl Hosts {
    pub fn new(config: &Config) -> Self {
        let allowed = config.allow_hosts.iter().filter_map(|host| host.parse().ok()).collect();
        Self {
            loopback: config.listen.ip().is_loopback(),
            allowed,
        }
    }

    fn admits_host(&self, host: &Authority) -> bool {
        let name = host.host().trim_matches(['[', ']']);
        !self.loopback
            || name.eq_ignore_ascii_case("localhost")
            || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
            || self
                .allowed
                .iter()
                .any(|allowed| allowed.host().eq_ignore_ascii_case(host.host()))
    }

    /// A proxy may have rewritten `Host`, so its public name counts as our own origin too.
    fn admits_origin(&self, origin: &str, host: Option<&Authority>) -> bool {
        let origin = origin
            .split_once("://")
            .and_then(|(_, authority)| authority.parse::<Authority>().ok());
        origin.is_some_and(|origin| host == Some(&origin) || self.allowed.contains(&origin))
    }

    /// `acts` if the request would play or change something.
    pub fn check(&self, headers: &HeaderMap, acts: bool) -> Result<(), ApiError> {
        let text = |name| headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()));
        let host = text(header::HOST);
        let authority = host.as_ref().and_then(|host| host.parse::<Authority>().ok());
        if let Some(host) = host.filter(|_| !authority.as_ref().is_some_and(|host| self.admits_host(host))) {
            let host = excerpt(&host);
            return Err(ApiError::forbidden(format!(
                "this arbiter is not `{host}`; for a proxy, start it with --allow-host"
            )));
        }
        match text(header::ORIGIN) {
            Some(origin) if acts && !self.admits_origin(&origin, authority.as_ref()) => {
                Err(ApiError::forbidden(format!(
                    "a page from `{}` may not play or change anything here; connect without an Origin header",
                    excerpt(&origin)
                )))
            }
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(config: &Config, host: &str, origin: Option<&str>) -> bool {
        let mut headers = HeaderMap::new();
        headers.insert(header::HOST, host.parse().unwrap());
        headers.extend(origin.map(|origin| (header::ORIGIN, origin.parse().unwrap())));
        Hosts::new(config).check(&headers, true).is_ok()
    }

    #[test]
    fn on_loopback_only_its_own_names_and_pages_pass() {
        let config = Config::new("unused");
        assert!(passes(&config, "127.0.0.1:7440", None));
        assert!(passes(&config, "[::1]:7440", None));
        assert!(passes(&config, "LOCALHOST:7440", Some("http://localhost:7440")));
        assert!(!passes(&config, "localhost.example", None));
        assert!(!passes(
            &config,
            "other.example:7440",
            Some("http://other.example:7440")
        ));
        for origin in ["http://localhost:3000", "https://other.example", "null"] {
            assert!(!passes(&config, "localhost:7440", Some(origin)), "{origin}");
        }
    }

    #[test]
    fn a_proxy_passes_whether_or_not_it_rewrites_the_host() {
        let config = Config {
            allow_hosts: vec!["club.example".into()],
            ..Config::new("unused")
        };
        assert!(passes(&config, "club.example:8443", Some("https://club.example:8443")));
        assert!(passes(&config, "127.0.0.1:7440", Some("https://club.example")));
        assert!(!passes(&config, "club.example", Some("https://club.example:8443")));
    }
}
