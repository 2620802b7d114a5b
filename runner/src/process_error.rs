//! Why a program is of no more use.

use crate::log::Log;

/// Why a program is of no more use.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct ProcessError {
    /// A sentence that anyone may see: it holds neither the command nor the log.
    pub cause: String,
    /// The end of its output.
    pub log: Log,
    /// What is at fault.
    pub culprit: Culprit,
}

/// What a [`ProcessError`] is the fault of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Culprit {
    /// The program.
    Program,
    /// The machine, so the program may well work.
    Machine,
    /// What the user has set for it, so nothing should be played.
    Settings,
}

impl ProcessError {
    /// An error that is the program's own fault.
    pub fn new(cause: String, log: Log) -> Self {
        Self {
            cause,
            log,
            culprit: Culprit::Program,
        }
    }

    pub(crate) fn of_machine(cause: String) -> Self {
        Self {
            cause,
            log: Log::default(),
            culprit: Culprit::Machine,
        }
    }

    pub(crate) fn of_settings(cause: String) -> Self {
        Self {
            cause,
            log: Log::default(),
            culprit: Culprit::Settings,
        }
    }

    /// The cause, and the log below it.
    pub fn with_log(&self) -> String {
        format!("{}\n{}", self.cause, self.log.text()).trim_end().to_owned()
    }
}
