//! What a report needs beside the competition itself.

use std::collections::HashSet;

use super::{challengers::PairScore, contest::AttemptScore, tournament::Status};
use crate::{entrant::Presence, stats::pool::Anchor};

/// What a report needs that a competition does not know.
#[derive(Debug, Clone, Default)]
pub struct ReportContext {
    /// The tournament's id.
    pub id: String,
    /// Whether it goes on.
    pub status: Status,
    /// Why it failed.
    pub failure: Option<String>,
    /// When it was created.
    pub created_at: String,
    /// By entrant. `None` when the tournament is read from a file.
    pub presence: Option<Vec<Presence>>,
    /// The absent entrants that are connected for other games.
    pub playing_other_games: Vec<usize>,
    /// What the arbiter that plays it has to warn of.
    pub warnings: Vec<String>,
    /// Whether the reader may see the seed.
    pub show_seed: bool,
    /// The bot that ratings are measured from.
    pub anchor: Option<Anchor>,
    /// Whether a ladder shows every version of a name, and not only its latest.
    pub all_versions: bool,
    /// By entrant, when it last connected, on any scale. The highest of a name is its latest version.
    pub last_connected: Vec<i64>,
    /// In a ladder as it once stood, the entrants that came later.
    pub not_yet_joined: HashSet<usize>,
    /// The attempts of a contest.
    pub attempts: Vec<AttemptScore>,
    /// The counted pairs of a gauntlet that compares its challengers.
    pub pair_scores: Vec<PairScore>,
}
