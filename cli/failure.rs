//! How a command's failure becomes a message and an exit status.

use std::{fmt::Display, io::Write, process::ExitCode};

use fairply_protocol::printable;
use fairply_store::Error;

/// A failure with an exit status other than 1.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Wrong usage or unreadable input: status 2.
    #[error("{0}")]
    Usage(String),
    /// The gate of `--expect` is not passed: status 3.
    #[error("{0}")]
    Unexpected(String),
}

/// Wrong usage or unreadable input. The message names the cause and the remedy.
pub fn usage(message: impl Display) -> anyhow::Error {
    Failure::Usage(format!("{message:#}")).into()
}

/// Prints `error` and gives its exit status.
pub fn report(error: &anyhow::Error) -> ExitCode {
    let lines: Vec<_> = format!("{error:#}")
        .lines()
        .map(|line| printable(line).into_owned())
        .collect();
    // With stderr closed, the status is all that can be told.
    let _ = writeln!(std::io::stderr(), "error: {}", lines.join("\n"));
    ExitCode::from(match (error.downcast_ref(), error.downcast_ref()) {
        (Some(Failure::Unexpected(_)), _) => 3,
        (Some(Failure::Usage(_)), _) | (_, Some(Error::Invalid(_) | Error::Unreadable(_))) => 2,
        _ => 1,
    })
}
