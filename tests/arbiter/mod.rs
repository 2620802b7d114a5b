//! The arbiter and its commands, from outside: the real binary, real sockets, and a client that is not the SDK.

mod access;
mod api;
mod backups;
pub mod cast;
mod clocks;
mod close_codes;
mod connections;
mod durability;
mod entrants;
mod formats;
mod hello;
mod history;
mod ladder;
mod limits;
mod messages;
mod moves;
mod openapi;
mod operation;
#[cfg(target_os = "linux")]
mod other_users;
mod pairs;
mod proxies;
mod readers;
mod ready;
mod relay;
mod resume;
mod settings;
mod tls;
mod unreadable;
