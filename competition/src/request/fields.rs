//! A tournament as it is asked for, by the API or the command line.

use std::collections::BTreeMap;

use fairply_match::{DrawRule, ResignRule};
use serde::{Deserialize, Serialize};

use super::selection::OpeningsOrder;
use crate::{parameters::Tuning, stats::sprt::SprtModel};

/// A tournament as it is asked for. Only `game` and `bots` are needed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Request {
    /// The game and its options, such as `nim:heaps=7-6-5`.
    pub game: String,
    /// The entrants, as `name` or `name@version`, in the order of their starting ranks.
    pub bots: Vec<String>,
    /// `round-robin` (the default), `gauntlet`, `swiss` or `knockout`. A game of one seat has `contest`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<String>,
    /// The pairs, or sets, that two bots share (default 10), or the most that a test plays (default no limit).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pairs: Option<u64>,
    /// A limit for each move (default `150ms`, and `10s` in Sokoban), or a bank such as `10s+100ms` or `40/60`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<String>,
    /// How far past its time a move may come (default `25ms`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<String>,
    /// The most that a move is credited for network delay (default: a fifth of a move's time, up to `100ms`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_lag: Option<String>,
    /// How long an owed game waits for an absent bot (default `60s`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub absence: Option<String>,
    /// The source of all randomness, below 2^53. Without one, one is drawn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<u64>,
    /// The length of the random openings, or the most moves to keep of each opening of a book.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opening_plies: Option<u32>,
    /// The lines of an opening book. Each is a list of moves, and in chess they may be EPD, FEN or PGN.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub openings: Option<Vec<String>>,
    /// Whether each line of the book starts with its number, which is then not a move.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub numbered_openings: Option<bool>,
    /// The rounds of a Swiss (default: log2 of the number of bots, rounded up).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rounds: Option<u32>,
    /// How many of the first bots meet the others in a gauntlet (default 1).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub challengers: Option<usize>,
    /// Whether pairs on a repeated opening count as evidence, for bots that randomise their play.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count_repeats: Option<bool>,
    /// Whether all the games of a set have one deal, in a referee's game of chance. Only for bots that you trust.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate: Option<bool>,
    /// A sequential test of the first of two bots against the second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<SprtRequest>,
    /// What people call the tournament.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The text of a contest's level file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub levels: Option<String>,
    /// Which of the levels to play, such as `1-20,25`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<String>,
    /// How many levels to generate for a contest without a file, or deals to play in a referee's (default 20).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The order of the book's openings (default `sequential`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub openings_order: Option<OpeningsOrder>,
    /// By its name in `bots`, the time of a bot that does not have the tournament's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bot_times: Option<BTreeMap<String, BotTimeRequest>>,
    /// Adjudicates a loss: an object of `movecount`, `score` and optionally `twosided`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub resign: Option<ResignRule>,
    /// Adjudicates a draw: an object of `movecount`, `score` and optionally `movenumber`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<Object>))]
    pub draw: Option<DrawRule>,
    /// Adjudicates a draw once each seat has made this many moves after the opening.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_moves: Option<u32>,
    /// Withdraws the entrants that have kept the others waiting for this long, such as `5m`. A Swiss or a knockout then
    /// starts only when all are there, or without those who are not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drop_absent: Option<String>,
    /// The parameters that two copies of one bot are played to tune. Only `fairply tune` sets it.
    #[serde(skip)]
    pub tuning: Option<Tuning>,
    /// Whether all of the book is stored, and not only what can be played, because it cannot be read again.
    #[serde(skip)]
    pub keeps_whole_book: bool,
}

/// One bot's own time, as it is asked for.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct BotTimeRequest {
    /// In place of the tournament's `clock`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clock: Option<String>,
    /// In place of the tournament's `margin`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub margin: Option<String>,
}

/// A sequential test as it is asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct SprtRequest {
    /// The gap under H0.
    pub elo0: f64,
    /// The gap under H1.
    pub elo1: f64,
    /// The chance of accepting H1 when H0 holds (default 0.05).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alpha: Option<f64>,
    /// The chance of accepting H0 when H1 holds (default 0.05).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub beta: Option<f64>,
    /// The scale of the two gaps (default `logistic` for two seats ranked by place; other games have only
    /// `normalized`).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<SprtModel>,
}
