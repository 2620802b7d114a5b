//! A program as it was written for release 0.1.0, which uses all that `cargo doc` showed of `fairply-sdk`.
//!
//! It is built with today's SDK and with the released one, and is never adapted: if it stops compiling, so have other
//! people's bots. It may use no crate but `fairply_sdk` and `serde_json`.

mod players;
mod rules;
mod settings;
mod sokoban;
mod traits;

pub use players::client;

/// Calls all that needs no arbiter, and panics at a wrong answer.
pub fn check_api() {
    rules::check();
    settings::check();
    sokoban::check();
    traits::check();
}
