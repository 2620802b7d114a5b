//! The solvers, through the public interface.

mod corpus;
mod oracle;
mod solvers;
