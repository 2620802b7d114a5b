//! The house bots, through the public interface.

#[path = "../../../tests/support/corpus.rs"]
mod corpus;
mod names;
mod search;
mod strength;
mod support;
