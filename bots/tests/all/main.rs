//! The house bots, through the public interface.

mod names;
mod search;
mod strength;
mod support;
