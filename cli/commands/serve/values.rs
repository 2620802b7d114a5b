//! The values that the settings of `serve` take, each read from text.

use std::{
    fmt::Display,
    net::{Ipv4Addr, SocketAddr, ToSocketAddrs},
    str::FromStr,
    time::Duration,
};

use fairply_protocol::{DEFAULT_PORT, excerpt, parse_duration};
use serde::{Deserialize, Deserializer, de::Error as _};

/// A value that a flag and a config file both give as text.
#[derive(Debug, Clone, Copy)]
pub struct Text<T>(pub T);

impl<T: FromStr<Err: Display>> FromStr for Text<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.trim().parse().map(Self).map_err(|why: T::Err| why.to_string())
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Text<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A bare number is read as its digits, so that the error is the value's own, which shows the right form.
        match toml::Value::deserialize(deserializer)? {
            toml::Value::String(text) => text.parse().map_err(D::Error::custom),
            toml::Value::Integer(number) => number.to_string().parse().map_err(D::Error::custom),
            toml::Value::Datetime(time) => time.to_string().parse().map_err(D::Error::custom),
            other => Err(D::Error::custom(format!(
                "expected text in quotes, not {}",
                other.type_str()
            ))),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Count(pub usize);

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = text.parse().ok().filter(|&count| count > 0);
        count
            .map(Self)
            .ok_or_else(|| format!("`{}` is not a count; write a whole number from 1 up", excerpt(text)))
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TimeSpan(pub Duration);

impl FromStr for TimeSpan {
    type Err = fairply_protocol::DurationError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse_duration(text).map(Self)
    }
}

/// `host:port`, a host alone, or a port alone on loopback.
#[derive(Debug, Clone, Copy)]
pub struct Listen(pub SocketAddr);

impl FromStr for Listen {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(port) = text.trim_start_matches(':').parse::<u16>()
            && !text.starts_with("::")
        {
            return Ok(Self((Ipv4Addr::LOCALHOST, port).into()));
        }
        let addresses = match text.parse::<std::net::IpAddr>() {
            Ok(ip) => (ip, DEFAULT_PORT).to_socket_addrs().map(Vec::from_iter),
            Err(_) if text.contains(':') => text.to_socket_addrs().map(Vec::from_iter),
            Err(_) => (text, DEFAULT_PORT).to_socket_addrs().map(Vec::from_iter),
        };
        // `localhost` has two addresses, and bots look for the first kind by default.
        let best = addresses
            .ok()
            .and_then(|all| all.into_iter().min_by_key(SocketAddr::is_ipv6));
        best.map(Self).ok_or_else(|| {
            format!(
                "`{}` is not an address; write 127.0.0.1:7440, or 0.0.0.0:7440 for other machines",
                excerpt(text)
            )
        })
    }
}

#[derive(Debug, Clone)]
pub struct Host(pub String);

impl FromStr for Host {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse::<hyper::http::uri::Authority>() {
            Ok(_) if !text.contains(['@', '*']) => Ok(Self(text.to_owned())),
            _ => Err(format!(
                "`{}` is not a host; write the name alone, as in club.example.org",
                excerpt(text)
            )),
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Size(pub u64);

impl FromStr for Size {
    type Err = fairply_protocol::SizeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        fairply_protocol::parse_size(text).map(Self)
    }
}
