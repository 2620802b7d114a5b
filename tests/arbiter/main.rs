//! The arbiter and its commands, from outside: the real binary, real sockets, and a client that is not the SDK.

mod access;
mod api;
mod cast;
mod clocks;
mod connections;
mod durability;
mod formats;
mod hello;
mod history;
mod ladder;
mod limits;
mod messages;
mod moves;
mod operation;
mod pairs;
mod relay;
mod resume;
mod settings;
#[path = "../support/mod.rs"]
mod support;
