//! Holding today's output against a golden file and its corrections.

mod compare;
mod corrections;
mod golden;
mod report;

pub use compare::NewMembers;
pub use golden::{Case, cases};
pub use report::Report;
