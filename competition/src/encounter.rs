//! What is stored about entrants and their meetings, and what the arbiter and a competition hand each other.

use fairply_games::Outcome;
use fairply_protocol::{Player, Reason};
use serde::{Deserialize, Serialize};

use crate::{Opening, PairTable, Pentanomial, Verdict};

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
    /// Every withdrawal that it has had, which keeps past rounds as they were paired.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withdrawals: Vec<Withdrawal>,
    /// Whether its whole name is withdrawn, so that a later version that joins a ladder is withdrawn too.
    #[serde(default, skip_serializing_if = "is_default")]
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
    /// An active entrant, pinned if `player` has a version.
    pub fn new(player: Player) -> Self {
        let pinned = player.version().is_some();
        Self {
            player,
            pinned,
            withdrawn: None,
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
        self.withdrawals.push(Withdrawal { round, unfinished, reinstated: None });
    }

    pub(crate) fn reinstate(&mut self, round: u32) {
        self.withdrawn = None;
        self.banned = false;
        // A withdrawal undone within its round leaves no trace.
        if let Some(last) = self.withdrawals.pop().filter(|last| last.round < round) {
            self.withdrawals.push(Withdrawal { reinstated: Some(round), ..last });
        }
    }

    /// Whether it was withdrawn when `round` was paired.
    pub(crate) fn missed(&self, round: u32) -> bool {
        self.withdrawals.iter().any(|out| out.round < round && out.reinstated.is_none_or(|back| round <= back))
    }

    /// Whether it left its encounter of `round` unfinished.
    pub(crate) fn conceded(&self, round: u32) -> bool {
        self.withdrawals.iter().any(|out| out.round == round && out.unfinished)
    }
}

/// One meeting of two entrants, or one entrant's attempts in a contest.
#[derive(Debug, Clone, PartialEq)]
pub struct Encounter {
    /// Its number in the tournament, given when its first pair starts.
    pub id: u32,
    /// Its round, from 1. Formats without rounds have only that one.
    pub round: u32,
    /// The entrant with the better starting rank, which has seat 0 in each pair's first game.
    pub a: usize,
    /// The other entrant, or `None` in a contest.
    pub b: Option<usize>,
    /// What it has given so far.
    pub progress: Progress,
}

/// The running counts of an [`Encounter`]. The stored names are short, as a large ladder loads very many.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    /// Every pair numbered below this is complete.
    #[serde(rename = "s")]
    pub settled: u64,
    /// One more than the highest pair number with a recorded game.
    #[serde(rename = "p")]
    pub played_to: u64,
    /// The complete pairs that count as evidence.
    #[serde(rename = "t", skip_serializing_if = "is_default")]
    pub(crate) table: PairTable,
    /// Games in which `a` took 0, 1 and 2 half-points.
    #[serde(rename = "g", skip_serializing_if = "is_default")]
    pub(crate) results: [u64; 3],
    /// Attempts in a contest.
    #[serde(rename = "a", skip_serializing_if = "is_default")]
    pub(crate) attempts: u32,
    /// Games forfeited by `a` and by `b`.
    #[serde(rename = "f", skip_serializing_if = "is_default")]
    pub(crate) forfeits: [u32; 2],
    /// Games in which the clock cut short a search of `a`, and of `b`.
    #[serde(rename = "c", skip_serializing_if = "is_default")]
    pub(crate) truncated: [u32; 2],
    /// Complete pairs on an opening that was used before.
    #[serde(rename = "r", skip_serializing_if = "is_default")]
    pub(crate) repeats: u64,
    /// How many distinct openings there are, once this encounter has reached the last.
    #[serde(rename = "d", skip_serializing_if = "is_default")]
    pub(crate) distinct_openings: Option<u64>,
    /// The sequential test, once a pair has entered it.
    #[serde(rename = "q", skip_serializing_if = "is_default")]
    pub(crate) test: Option<Box<TestProgress>>,
}

/// The pairs that have entered a sequential test, and what it made of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct TestProgress {
    pub pairs: Pentanomial,
    pub verdict: Option<Verdict>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Progress {
    /// The games, or attempts, recorded.
    pub fn games(&self) -> u64 {
        self.results.iter().sum::<u64>() + u64::from(self.attempts)
    }

    /// The half-points of `a` and of `b`, over all games.
    pub(crate) fn half_points(&self) -> [u64; 2] {
        let [losses, draws, wins] = self.results;
        [2 * wins + draws, 2 * losses + draws]
    }

    pub(crate) fn verdict(&self) -> Option<Verdict> {
        self.test.as_ref()?.verdict
    }
}

/// Names a pair within its tournament.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PairKey {
    /// The [`Encounter::id`].
    pub encounter: u32,
    /// The index of its opening, which goes on across Swiss rematches. In a contest, the index of its level.
    pub number: u64,
}

/// Two games to play, or one attempt at a level.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pair {
    /// Its name.
    pub key: PairKey,
    /// Who plays it.
    pub seats: Seats,
    /// Where both games start. Empty in a contest.
    pub opening: Opening,
    /// Whether these two have had the opening before.
    pub repeat: bool,
}

/// The entrants of a [`Pair`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Seats {
    /// By seat in the first game. They swap for the second.
    Two([usize; 2]),
    /// The solver.
    Solo(usize),
}

impl Seats {
    pub(crate) fn new(a: usize, b: Option<usize>) -> Self {
        b.map_or(Self::Solo(a), |b| Self::Two([a, b]))
    }

    /// The one or two entrants.
    pub fn entrants(&self) -> &[usize] {
        match self {
            Self::Two(both) => both,
            Self::Solo(one) => std::slice::from_ref(one),
        }
    }
}

/// A finished game or attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Played {
    /// Its pair.
    pub key: PairKey,
    /// 0 for the pair's first game and 1 for its second.
    pub leg: u8,
    /// The result, by seat in that game. `None` in a contest.
    pub outcome: Option<Outcome>,
    /// Why it ended.
    pub reason: Reason,
    /// By seat, whether the clock cut short a search of fixed depth.
    pub truncated: [bool; 2],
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
