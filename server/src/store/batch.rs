//! What one transaction writes.

use std::collections::BTreeMap;

use fairply_competition::{Encounter, Entrant, PairKey, Rules, Status};
use fairply_protocol::{Clock, Player};
use jiff::Timestamp;
use uuid::Uuid;

use crate::referee::{Transcript, Verdict};

/// Changes that become durable together. The keyed ones keep only their latest state.
///
/// Its size is bounded: a game holds its slots until it is stored, and nothing new begins while the store fails.
#[derive(Debug, Default)]
pub(crate) struct Batch {
    pub players: BTreeMap<i64, PlayerRow>,
    pub tournaments: Vec<TournamentRow>,
    /// By tournament, with the cause of a failure.
    pub statuses: BTreeMap<i64, (Status, Option<String>)>,
    /// By tournament and starting rank.
    pub entrants: BTreeMap<(i64, usize), Entrant>,
    /// By tournament and encounter.
    pub encounters: BTreeMap<(i64, u32), Encounter>,
    pub games: Vec<FinishedGame>,
    /// By game: the logs of losers that came after their games were stored.
    pub logs: BTreeMap<String, String>,
    /// By tournament and player.
    pub ratings: BTreeMap<(i64, i64), RatingRow>,
}

#[derive(Debug, Clone)]
pub(crate) struct PlayerRow {
    pub id: i64,
    pub player: Player,
    pub first_seen: Timestamp,
    pub connected_at: Timestamp,
    /// Rises with every connection to any arbiter on this database.
    pub arrival: i64,
}

/// A new tournament, or new rules or commands for a stored one.
#[derive(Debug)]
pub(crate) struct TournamentRow {
    pub seq: i64,
    pub id: String,
    pub rules: Rules,
    pub launch: Option<serde_json::Value>,
    pub created_at: Timestamp,
}

/// A game, or an attempt at a puzzle.
#[derive(Debug)]
pub(crate) struct FinishedGame {
    pub id: Uuid,
    pub tournament: i64,
    pub key: PairKey,
    pub leg: u8,
    pub pair_id: Uuid,
    /// Player ids, by seat.
    pub players: [i64; 2],
    pub opening_key: u64,
    pub repeat: bool,
    /// The number and title of an attempt's level.
    pub level: Option<(u32, String)>,
    pub clock: Clock,
    pub verdict: Verdict,
    pub transcript: Transcript,
    pub log: Option<String>,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
}

#[derive(Debug)]
pub(crate) struct RatingRow {
    pub pairs: u64,
    pub at: Timestamp,
    pub elo: f64,
    pub low: f64,
    pub high: f64,
}
