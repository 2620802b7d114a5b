//! UCI as a dialect: what an engine is told for each message of an arbiter, and what its lines mean. It does no I/O.

mod dialect;
mod go;
mod options;
mod report;
#[cfg(test)]
mod tests;

pub(crate) use dialect::UciDialect;
