//! What is known of one submission.

use fairply_protocol::Player;
use serde::{Deserialize, Serialize};

/// One version of a bot, as it was handed in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Submission {
    /// Its id.
    pub id: String,
    /// Who it plays as: `name@version`.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub bot: Player,
    /// The version alone, which counts up from 1.
    pub version: u32,
    /// What the file was called, if that was given.
    pub filename: Option<String>,
    /// The SHA-256 of the archive, in hexadecimal.
    pub sha256: String,
    /// The archive's bytes.
    pub size: u64,
    /// How far it has come.
    pub status: SubmissionStatus,
    /// When it was handed in: RFC 3339, in UTC.
    pub created_at: String,
    /// When it became ready, or failed.
    pub finished_at: Option<String>,
    /// The games that its `hello` named, if it is ready and named any.
    pub games: Option<Vec<String>>,
    /// The output of its build, and why it failed if it did. A list leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<String>,
}

/// How far a submission has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum SubmissionStatus {
    /// It waits for a worker.
    Queued,
    /// A worker builds it, and gives it a trial game.
    Building,
    /// It plays.
    Ready,
    /// It did not build, or failed its trial game.
    Failed,
}

impl SubmissionStatus {
    /// The word in JSON and the database.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Building => "building",
            Self::Ready => "ready",
            Self::Failed => "failed",
        }
    }

    /// Whether it has yet to become ready or fail.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Queued | Self::Building)
    }
}
