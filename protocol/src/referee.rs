//! What a referee program and the arbiter say to each other.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, value::RawValue};

use crate::parse::{Malformed, message_type, parse_fields};

/// A referee's first message, which describes its game.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RefereeHello {
    /// The protocol's version.
    pub protocol: u32,
    /// `referee`. A bot's `hello` has none.
    #[serde(default)]
    pub role: String,
    /// The game's name.
    pub name: String,
    /// The version of its rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// The numbers of seats that it allows. The first is the default.
    #[serde(default = "two_seats")]
    pub seats: Vec<u8>,
    /// Each option's default.
    #[serde(default)]
    pub options: Map<String, Value>,
    /// Whether it uses `seed` or `secret`.
    #[serde(default)]
    pub chance: bool,
    /// Whether some seat may not know something.
    #[serde(default)]
    pub hidden: bool,
    /// Whether every turn has `legal`.
    #[serde(default = "yes")]
    pub lists_moves: bool,
    /// What counts of the scores.
    #[serde(default)]
    pub rank_by: RankBy,
    /// The score of a seat that forfeits, in a game that is ranked by score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_score: Option<f64>,
    /// The length of a random opening, unless a tournament sets its own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_plies: Option<u32>,
    /// How many games one process keeps at once.
    #[serde(default = "one_slot")]
    pub slots: u64,
}

fn two_seats() -> Vec<u8> {
    vec![2]
}

fn yes() -> bool {
    true
}

fn one_slot() -> u64 {
    1
}

/// What counts of a game's scores.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RankBy {
    /// Only their order.
    #[default]
    Place,
    /// Their size.
    Score,
}

impl RefereeHello {
    /// Reads the fields of a `hello`. What they say is not checked.
    pub fn parse(text: &str) -> Result<Self, Malformed> {
        if message_type(text)? != "hello" {
            return Err(Malformed("its `type` is not `hello`".into()));
        }
        parse_fields("hello", text)
    }
}

/// One message to a referee.
#[derive(Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ToReferee<'a> {
    /// A game begins.
    Start {
        /// The game's id.
        game_id: &'a str,
        /// How many seats it has.
        seats: usize,
        /// Every option.
        options: &'a Map<String, Value>,
        /// For what everyone sees from the start.
        seed: u64,
        /// For cards and dice.
        secret: u64,
    },
    /// The answer to an `ask`.
    Moves {
        /// The game's id.
        game_id: &'a str,
        /// One for each seat that was asked, in seat order.
        moves: Vec<RefereeMove<'a>>,
    },
    /// The arbiter has ended the game itself.
    Stop {
        /// The game's id.
        game_id: &'a str,
    },
}

/// A move, as a referee is given it.
#[derive(Debug, Serialize)]
pub struct RefereeMove<'a> {
    /// Whose it is.
    pub seat: u8,
    /// The move.
    #[serde(rename = "move")]
    pub text: &'a str,
    /// Why the seat has forfeited, if the arbiter chose this move for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fault: Option<&'a str>,
}

impl ToReferee<'_> {
    /// The message as it goes on the wire.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("messages hold only text, numbers and lists")
    }
}

/// A referee's answer to `start` or `moves`.
#[derive(Debug)]
pub enum FromReferee {
    /// These seats move next.
    Ask(Ask),
    /// The game has ended.
    Over(Over),
    /// A move is refused, and nothing has changed.
    Illegal(Illegal),
    /// It cannot go on with the game.
    Error(RefereeError),
}

/// These seats move next, all at the same time.
#[derive(Debug, Deserialize)]
pub struct Ask {
    /// The game's id.
    pub game_id: String,
    /// One for each seat.
    pub turns: Vec<RefereeTurn>,
    /// What a spectator sees.
    pub frame: Option<Frame>,
}

/// What one seat is asked.
#[derive(Debug, Deserialize)]
pub struct RefereeTurn {
    /// The seat.
    pub seat: u8,
    /// What it sees.
    pub state: Box<RawValue>,
    /// The moves that it may choose from.
    pub legal: Option<Vec<String>>,
    /// What is played for it if it has forfeited.
    pub default: Option<String>,
}

/// The game has ended.
#[derive(Debug, Deserialize)]
pub struct Over {
    /// The game's id.
    pub game_id: String,
    /// By seat. Higher is better.
    pub scores: Vec<f64>,
    /// A sentence for a person.
    pub detail: Option<String>,
    /// What a spectator sees.
    pub frame: Option<Frame>,
    /// What each seat sees at the end.
    pub states: Option<Vec<Box<RawValue>>>,
}

/// A move is refused.
#[derive(Debug, Deserialize)]
pub struct Illegal {
    /// The game's id.
    pub game_id: String,
    /// Whose move it was.
    pub seat: u8,
    /// What is wrong with it.
    #[serde(default)]
    pub detail: String,
}

/// The referee cannot go on with a game.
#[derive(Debug, Deserialize)]
pub struct RefereeError {
    /// The game's id.
    pub game_id: String,
    /// Why.
    pub message: String,
}

/// What a spectator sees of a position.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Frame {
    /// Lines of text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Rows of letters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub board: Option<Vec<String>>,
    /// An image.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub svg: Option<String>,
}

impl FromReferee {
    /// Reads one message. A type that this release does not know gives `None`, and is to be ignored.
    pub fn parse(text: &str) -> Result<Option<Self>, Malformed> {
        Ok(Some(match &*message_type(text)? {
            "ask" => Self::Ask(parse_fields("ask", text)?),
            "over" => Self::Over(parse_fields("over", text)?),
            "illegal" => Self::Illegal(parse_fields("illegal", text)?),
            "error" => Self::Error(parse_fields("error", text)?),
            _ => return Ok(None),
        }))
    }

    /// The game that it is about.
    pub fn game_id(&self) -> &str {
        match self {
            Self::Ask(Ask { game_id, .. })
            | Self::Over(Over { game_id, .. })
            | Self::Illegal(Illegal { game_id, .. })
            | Self::Error(RefereeError { game_id, .. }) => game_id,
        }
    }
}
