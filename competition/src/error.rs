//! Why a tournament cannot be made.

/// Why a tournament cannot be made. The message names the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RulesError(pub(crate) String);

/// Returns a [`RulesError`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::error::RulesError(format!($($message)*))) };
}
pub(crate) use refuse;
