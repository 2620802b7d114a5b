//! The cookies of the pages. No script can read one, and no other site's form is sent with one.

use axum::http::{HeaderMap, header, uri::Authority};

pub(super) struct Cookie(&'static str);

/// The key of a session.
pub(super) const SESSION: Cookie = Cookie("session");
/// The secret of the game that was last begun.
pub(super) const GAME: Cookie = Cookie("game");

impl Cookie {
    /// A browser sends a host's cookies to all its ports, so two arbiters on one host need names of their own.
    fn name(&self, headers: &HeaderMap) -> String {
        let host = headers
            .get(header::HOST)
            .and_then(|host| Authority::try_from(host.as_bytes()).ok());
        format!(
            "fairply_{}_{}",
            self.0,
            host.and_then(|host| host.port_u16()).unwrap_or(0)
        )
    }

    /// Its value in the request with these `headers`.
    pub fn read<'a>(&self, headers: &'a HeaderMap) -> Option<&'a str> {
        let name = self.name(headers);
        let lines = headers.get_all(header::COOKIE).iter();
        let mut cookies = lines
            .filter_map(|line| str::from_utf8(line.as_bytes()).ok())
            .flat_map(|line| line.split(';'));
        cookies.find_map(|cookie| cookie.trim().strip_prefix(&name)?.strip_prefix('='))
    }

    /// The `Set-Cookie` for the answer to that request. Without a `value` it deletes the cookie.
    pub fn set(&self, headers: &HeaderMap, value: Option<&str>, is_secure: bool) -> [(header::HeaderName, String); 1] {
        let secure = if is_secure { "; Secure" } else { "" };
        let end = if value.is_none() { "; Max-Age=0" } else { "" };
        let (name, value) = (self.name(headers), value.unwrap_or_default());
        [(
            header::SET_COOKIE,
            format!("{name}={value}; Path=/; HttpOnly; SameSite=Lax{secure}{end}"),
        )]
    }
}
