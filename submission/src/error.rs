//! Why a submission is refused.

/// A fault of a submission's, with its remedy. It is for the submission's owner.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SubmissionError(pub String);

pub(crate) type Result<T, E = SubmissionError> = std::result::Result<T, E>;

/// Returns a [`SubmissionError`] with this message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::error::SubmissionError(format!($($message)*)))
    };
}

pub(crate) use refuse;

/// A path from a submission, fit to be quoted in a message.
pub(crate) fn shown(path: &str) -> String {
    fairply_protocol::printable(&fairply_protocol::shortened(path, 200)).into_owned()
}
