//! The fairply server: one port on which bots reach the arbiter, and people and programs read the history.
//!
//! This crate is internal to fairply and may change in any release. It launches nothing.

mod admin_token;
mod config;
mod http;
mod listener;
mod peer;
mod server;
mod tls;

pub use admin_token::admin_token_path;
pub use config::{Admin, Config, Tls};
pub use listener::is_served_on_loopback;
pub use server::Server;
