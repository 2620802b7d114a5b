//! What one transaction writes.

use std::{collections::BTreeMap, sync::Arc};

use fairply_competition::{Book, Entrant, PairingId, PairingStats, Rules, SetKey, Status};
use fairply_match::{Deal, GameResult, PlyFrame, SeatId, Transcript};
use fairply_protocol::{Clock, Player};
use jiff::Timestamp;
use uuid::Uuid;

use crate::{
    ids::{PlayerId, TournamentSeq},
    submission::Submission,
};

/// Changes that become durable together. The keyed ones keep only their latest state.
///
/// Its size is bounded: a game holds its slots until it is stored, and nothing new begins while the store fails.
#[derive(Debug, Default)]
pub struct Batch {
    pub players: BTreeMap<PlayerId, PlayerRow>,
    pub tournaments: Vec<TournamentRow>,
    /// The books of tournaments that are new or extended.
    pub books: Vec<(TournamentSeq, Book)>,
    /// With the cause of a failure.
    pub statuses: BTreeMap<TournamentSeq, (Status, Option<String>)>,
    /// By tournament and starting rank.
    pub entrants: BTreeMap<(TournamentSeq, usize), Entrant>,
    pub pairings: BTreeMap<(TournamentSeq, PairingId), PairingStats>,
    pub games: Vec<FinishedGame>,
    /// By game id and seat: logs that came after their games were stored.
    pub logs: BTreeMap<(String, SeatId), String>,
    pub ratings: BTreeMap<(TournamentSeq, PlayerId), RatingRow>,
    /// By id.
    pub submissions: BTreeMap<String, Submission>,
    /// The bytes of new submissions, by their ids.
    pub archives: Vec<(String, Vec<u8>)>,
}

#[derive(Debug, Clone)]
pub struct PlayerRow {
    pub id: PlayerId,
    pub player: Player,
    pub first_seen: Timestamp,
    pub connected_at: Timestamp,
    /// Rises with every connection to any arbiter on this database.
    pub arrival: i64,
    /// Whether it last connected as one of the operator's house bots.
    pub is_house: bool,
}

/// A new tournament, or new rules or commands for a stored one.
#[derive(Debug)]
pub struct TournamentRow {
    pub seq: TournamentSeq,
    pub id: String,
    pub rules: Rules,
    pub launch: Option<serde_json::Value>,
    pub created_at: Timestamp,
}

/// A game that has a result.
#[derive(Debug)]
pub struct FinishedGame {
    pub id: Uuid,
    pub tournament: TournamentSeq,
    pub key: SetKey,
    pub leg: u8,
    pub set_id: Uuid,
    pub opening_key: u64,
    pub repeat: bool,
    pub seats: Vec<FinishedSeat>,
    pub result: GameResult,
    pub transcript: Transcript,
    pub referee: Option<RefereeRecord>,
    pub started_at: Timestamp,
    pub finished_at: Timestamp,
}

/// What a [`FinishedGame`] of a referee has beside its moves.
#[derive(Debug)]
pub struct RefereeRecord {
    pub deal: Deal,
    pub frames: Vec<Arc<PlyFrame>>,
}

/// Who had a seat of a [`FinishedGame`].
#[derive(Debug)]
pub struct FinishedSeat {
    pub player: PlayerId,
    pub clock: Clock,
    /// The end of its output, if it forfeited and sent one.
    pub log: Option<String>,
    /// The start of the move that it forfeited by.
    pub refused_move: Option<String>,
}

#[derive(Debug)]
pub struct RatingRow {
    pub pairs: u64,
    pub at: Timestamp,
    pub elo: f64,
    pub low: f64,
    pub high: f64,
}
