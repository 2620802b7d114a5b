//! The bots of a tournament.

use fairply_protocol::Player;
use serde::{Deserialize, Serialize};

/// A bot in a tournament, known by its index among the entrants, which is its starting rank.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entrant {
    /// Who it is.
    pub player: Player,
    /// Whether `player` is final. Until then it is a bare name, which any version may claim.
    pub pinned: bool,
    /// Why it was withdrawn, if it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<String>,
    /// When that was: RFC 3339, in UTC. An earlier release did not note it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub withdrawn_at: Option<String>,
    /// Every withdrawal that it has had, which keeps past rounds as they were paired.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawals: Vec<Withdrawal>,
    /// Whether its whole name is withdrawn, so that a later version that joins a ladder is withdrawn too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub banned: bool,
    /// A hash of each program that has played as it, if fairply launched them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<String>,
    /// On a ladder that has ended, when it had last connected. The highest of a name is the version that is shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_connected: Option<i64>,
}

/// The rounds that one withdrawal touched.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Withdrawal {
    /// The round that was in play.
    round: u32,
    /// Whether the entrant still had games in it.
    unfinished: bool,
    /// The round that was in play when it was reinstated.
    reinstated: Option<u32>,
}

impl Entrant {
    /// What stands before the hash of an archive that was handed in, among `builds`.
    pub const ARCHIVE_BUILD: &str = "archive:";

    /// An active entrant, pinned if `player` has a version.
    pub fn new(player: Player) -> Self {
        let pinned = player.version().is_some();
        Self {
            player,
            pinned,
            withdrawn: None,
            withdrawn_at: None,
            withdrawals: Vec::new(),
            banned: false,
            builds: Vec::new(),
            last_connected: None,
        }
    }

    pub(crate) fn is_active(&self) -> bool {
        self.withdrawn.is_none()
    }

    pub(crate) fn withdraw(&mut self, cause: String, round: u32, unfinished: bool) {
        self.withdrawn = Some(cause);
        self.withdrawals.push(Withdrawal {
            round,
            unfinished,
            reinstated: None,
        });
    }

    pub(crate) fn reinstate(&mut self, round: u32) {
        self.withdrawn = None;
        self.withdrawn_at = None;
        self.banned = false;
        // A withdrawal undone within its round leaves no trace.
        if let Some(last) = self.withdrawals.pop().filter(|last| last.round < round) {
            self.withdrawals.push(Withdrawal {
                reinstated: Some(round),
                ..last
            });
        }
    }

    /// Whether it was withdrawn when `round` was paired.
    pub(crate) fn missed(&self, round: u32) -> bool {
        self.withdrawals
            .iter()
            .any(|out| out.round < round && out.reinstated.is_none_or(|back| round <= back))
    }

    /// Whether it left its pairing of `round` unfinished.
    pub(crate) fn conceded(&self, round: u32) -> bool {
        self.withdrawals.iter().any(|out| out.round == round && out.unfinished)
    }
}

/// Whether an entrant could start a pair now.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    /// It has no connection that plays this game.
    Absent,
    /// It is connected, with no slot free.
    Busy,
    /// It has a free slot.
    Free,
}
