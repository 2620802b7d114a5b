//! The solvers, through the public interface.

#[path = "../../../tests/support/corpus.rs"]
mod corpus;
mod oracle;
mod public_levels;
mod solvers;
