//! The rules of a tournament, fixed when it is created.

mod book;
mod book_lines;
mod estimate;
mod levels;
mod request;

use std::{fmt, str::FromStr, sync::Arc, time::Duration};

pub use estimate::Estimate;
use fairply_games::{Spec, sokoban::Level};
use fairply_protocol::{Clock, Player, excerpt};
pub use request::{MAX_ENTRANTS, Request, SprtRequest};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::Sprt;

/// Who meets whom.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    /// Everyone meets everyone.
    RoundRobin,
    /// The first few entrants meet each of the others.
    Gauntlet,
    /// Rounds paired by score.
    Swiss,
    /// A bracket.
    Knockout,
    /// Whoever is connected, without end.
    Ladder,
    /// Every entrant attempts every Sokoban level.
    Contest,
}

impl Format {
    const ALL: [Self; 6] = [Self::RoundRobin, Self::Gauntlet, Self::Swiss, Self::Knockout, Self::Ladder, Self::Contest];

    /// The word in flags, JSON and the database.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::RoundRobin => "round-robin",
            Self::Gauntlet => "gauntlet",
            Self::Swiss => "swiss",
            Self::Knockout => "knockout",
            Self::Ladder => "ladder",
            Self::Contest => "contest",
        }
    }
}

impl FromStr for Format {
    type Err = RulesError;

    fn from_str(text: &str) -> Result<Self, RulesError> {
        Self::ALL.into_iter().find(|format| format.as_str().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
            RulesError(format!(
                "`{}` is not a format; use round-robin, gauntlet, swiss or knockout, or contest for sokoban",
                excerpt(text)
            ))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// Why a tournament cannot be made. The message names the cause and the remedy.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct RulesError(String);

/// Returns a [`RulesError`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::rules::RulesError(format!($($message)*))) };
}
use refuse;

/// A level of a contest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContestLevel {
    /// Its number in its file, from 1.
    pub number: u32,
    /// The level.
    pub level: Arc<Level>,
}

/// Everything that decides a tournament's games. Databases hold this as JSON, so a new field needs a default.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rules {
    /// What people call it.
    pub name: String,
    /// The game.
    pub game: Spec,
    /// Who meets whom.
    pub format: Format,
    /// Each seat's time.
    pub clock: Clock,
    /// How far past its time a move may come.
    #[serde(rename = "margin_ms", with = "milliseconds")]
    pub margin: Duration,
    /// The most that a move is credited for network delay. See [`Self::lag_credit`].
    #[serde(rename = "max_lag_ms", with = "milliseconds")]
    pub max_lag: Duration,
    /// Whether `max_lag` was asked for. Rules that were stored without this did so if theirs is not the default.
    #[serde(default)]
    pub max_lag_chosen: bool,
    /// How long an owed game waits for an absent bot.
    #[serde(rename = "absence_ms", with = "milliseconds")]
    pub absence: Duration,
    /// The source of the openings, generated levels and each game's seed.
    pub seed: u64,
    /// Whether the seed was drawn rather than given, and so is secret until the end.
    pub seed_drawn: bool,
    /// The pairs of each encounter, or the most that a test plays. `None` where there is no such limit.
    pub pairs: Option<u64>,
    /// The rounds of a Swiss or a knockout, and otherwise 1.
    pub rounds: u32,
    /// The challengers of a gauntlet, and otherwise 0.
    pub challengers: usize,
    /// The test of the first entrant against the second.
    pub sprt: Option<Sprt>,
    /// The length of a random opening, or of the book's longest.
    pub opening_plies: u32,
    /// The opening book, as moves separated by spaces. Empty for random openings.
    pub book: Arc<[String]>,
    /// How many distinct openings there are, if counting enough for the pairs came to the last of them.
    pub distinct_openings: Option<u64>,
    /// Whether a pair on a repeated opening counts as evidence.
    pub count_repeats: bool,
    /// The levels of a contest.
    pub levels: Vec<ContestLevel>,
    /// What was changed or left out when the request was settled.
    pub warnings: Vec<String>,
}

/// The most that a move is credited for network delay, unless more is asked for.
const DEFAULT_MAX_LAG: Duration = Duration::from_millis(100);
/// The moves over which a bank is taken to be spent, to judge how long one move has.
const MOVES_IN_A_BANK: u32 = 40;

impl Rules {
    /// Credits every bot with up to `max_lag` of network delay, whatever the clock and wherever the bot is.
    pub fn choose_max_lag(&mut self, max_lag: Duration) {
        self.max_lag = max_lag;
        self.max_lag_chosen = true;
    }

    /// The most that one move is credited for network delay. A bot can fake its delay by answering pings late, so by
    /// default this is at most a fifth of a move's time, and nothing for a bot that `is_local`.
    pub fn lag_credit(&self, is_local: bool) -> Duration {
        if self.max_lag_chosen || self.max_lag != DEFAULT_MAX_LAG {
            return self.max_lag;
        }
        let move_time = match self.clock {
            _ if is_local => Duration::ZERO,
            Clock::Bank { increment_ms, .. } => {
                self.clock.initial() / MOVES_IN_A_BANK + Duration::from_millis(increment_ms)
            }
            _ => self.clock.initial(),
        };
        (move_time / 5).min(DEFAULT_MAX_LAG)
    }

    /// The `seed` that the bot in `seat` is given, when `seats` play a game of pair number `pair`.
    ///
    /// It is a one-way hash, so that a bot cannot work back to the tournament's seed and the openings to come.
    pub fn game_seed(&self, seats: &[Player], pair: u64, seat: usize) -> u32 {
        let mut text = format!("{} {pair} {seat}", self.seed);
        seats.iter().for_each(|player| text.extend(["\n", player.as_str()]));
        text.make_ascii_lowercase();
        let digest = Sha256::digest(text);
        u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    }
}

mod milliseconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(duration.as_millis() as u64)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        u64::deserialize(deserializer).map(Duration::from_millis)
    }
}
