//! How a command's failure becomes a message and an exit status.

use std::{fmt::Display, io::Write, process::ExitCode};

use fairply_protocol::printable;
use fairply_runner::{Culprit, ProcessError};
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

/// The `message` for a program that did not start, which is wrong usage if its settings are at fault.
pub fn start_failure(message: String, error: &ProcessError) -> anyhow::Error {
    match error.culprit {
        Culprit::Settings => usage(message),
        Culprit::Program | Culprit::Machine => anyhow::Error::msg(message),
    }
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
