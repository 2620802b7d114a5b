//! Why an experiment cannot be run.

/// An experiment that cannot be run as it was asked for. The message names the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LabError(pub(super) String);
