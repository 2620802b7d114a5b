//! The messages that the arbiter sends.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    clock::Clock,
    parse::{Malformed, message_type, parse_fields},
    version::PROTOCOL,
};

/// One message from the arbiter.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FromArbiter {
    /// The `hello` was accepted.
    Welcome(Welcome),
    /// A game begins, or goes on after a reconnect.
    GameStart(GameStart),
    /// It is the bot's move.
    Turn(Turn),
    /// A game is over and stored.
    GameOver(GameOver),
    /// Something that the bot sent was refused.
    Error(ErrorMessage),
}

/// The `hello` was accepted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Welcome {
    /// The protocol's version.
    pub protocol: u32,
    /// The player, as every output shows it.
    pub name: String,
    /// The arbiter's name and version.
    pub server: String,
    /// The ids of the games that go on here.
    pub resumed: Vec<String>,
    /// The optional messages that the arbiter understands, such as `ready`. A later release may add others.
    #[serde(default)]
    pub features: Vec<String>,
}

/// A message that a bot sends only to an arbiter whose `welcome` lists it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    /// [`Ready`](crate::Ready).
    Ready,
    /// [`Unreadable`](crate::Unreadable).
    Unreadable,
}

impl Feature {
    /// The word in `features`, which is also the message's `type`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Unreadable => "unreadable",
        }
    }
}

impl Welcome {
    /// This release's welcome to the player `name`.
    pub fn new(name: String, resumed: Vec<String>) -> Self {
        Self {
            protocol: PROTOCOL,
            name,
            server: concat!("fairply ", env!("CARGO_PKG_VERSION")).to_owned(),
            resumed,
            features: [Feature::Ready, Feature::Unreadable]
                .map(|feature| feature.as_str().to_owned())
                .into(),
        }
    }

    /// Whether the arbiter understands `feature`.
    pub fn offers(&self, feature: Feature) -> bool {
        self.features.iter().any(|offered| offered == feature.as_str())
    }
}

/// A game begins, or goes on after a reconnect.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GameStart {
    /// The game's id.
    pub game_id: String,
    /// The canonical spec.
    pub game: String,
    /// The bot's seat.
    pub seat: u8,
    /// The next seat's player, unless the bot plays alone.
    pub opponent: Option<String>,
    /// The time control.
    pub clock: Clock,
    /// What has been played so far. It is empty in a hidden game.
    pub moves: Vec<String>,
    /// For a bot that wants repeatable randomness.
    pub seed: u32,
    /// How many seats the game has.
    #[serde(default)]
    pub seats: u8,
    /// The players, by seat.
    #[serde(default)]
    pub players: Vec<String>,
    /// The position that `moves` are played from, as a FEN in chess. It is left out if that is the game's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
    /// The time controls, by seat. It is left out if all are the same.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clocks: Vec<Clock>,
    /// The settings that the bot is to play this game with, by name. It is left out if there are none.
    #[serde(default, skip_serializing_if = "BotOptions::is_empty")]
    pub options: BotOptions,
}

/// A bot's settings: numbers, booleans and texts, by name.
pub type BotOptions = serde_json::Map<String, serde_json::Value>;

/// All that is needed to move.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Turn {
    /// The game's id.
    pub game_id: String,
    /// The canonical spec.
    pub game: String,
    /// The number of plies played so far, the opening included.
    pub ply: u32,
    /// The bot's seat.
    pub seat: u8,
    /// The position.
    pub state: Box<RawValue>,
    /// The legal moves, in a game that can list them.
    pub legal: Option<Vec<String>>,
    /// The move that led here.
    pub last_move: Option<String>,
    /// The most that this move may take.
    pub time_ms: u64,
    /// The most that the next seat's next move may take, unless the bot plays alone.
    pub opponent_time_ms: Option<u64>,
    /// Each ply since this seat's last `turn` or `game_start`. It is empty in a hidden game.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_moves: Option<Vec<NewMove>>,
    /// Under a clock with `moves`, how many moves `time_ms` has to last for, this one included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves_to_go: Option<u32>,
}

/// One ply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct NewMove {
    /// The seat that moved.
    pub seat: u8,
    /// Its move.
    #[serde(rename = "move")]
    pub text: String,
}

/// A game is over and stored.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GameOver {
    /// The game's id.
    pub game_id: String,
    /// The result, unless the game is void.
    pub result: Option<String>,
    /// Why it ended: `normal`, `max_plies`, `timeout`, `illegal_move` and so on. A later release may add others.
    pub reason: String,
    /// A sentence for a person.
    pub detail: String,
    /// The last move that was played. It is null in a hidden game.
    pub last_move: Option<String>,
    /// By seat, unless the game is void. 1 is the best, and seats that tie share a place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub places: Vec<u8>,
    /// By seat, unless the game is void. Higher is better.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scores: Vec<f64>,
    /// By seat, why it forfeited, or null. It is left out if no seat did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub faults: Vec<Option<String>>,
    /// What this seat sees at the end, if the referee says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Box<RawValue>>,
}

/// Something that the bot sent was refused.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ErrorMessage {
    /// The kind of error: `malformed`, `stale`, `limit` and so on. A later release may add others.
    pub code: String,
    /// What was wrong and what was expected.
    pub message: String,
    /// The game that it concerns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub game_id: Option<String>,
}

/// The error codes that this release sends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorCode {
    /// Not a message. The connection and the clock carry on.
    Malformed,
    /// A move that answers no pending turn. It is ignored.
    Stale,
    /// The first message was not a usable `hello`.
    BadHello,
    /// The `hello` asked for another version of the protocol.
    UnsupportedProtocol,
    /// The token is missing, wrong or revoked.
    Unauthorized,
    /// A limit was passed. The connection is closed.
    Limit,
    /// A ladder has no room for the bot, which may still play elsewhere.
    LadderFull,
    /// For a launcher: its program has lost on time in a game that goes on.
    Timeout,
}

impl ErrorCode {
    /// The word on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::Stale => "stale",
            Self::BadHello => "bad_hello",
            Self::UnsupportedProtocol => "unsupported_protocol",
            Self::Unauthorized => "unauthorized",
            Self::Limit => "limit",
            Self::LadderFull => "ladder_full",
            Self::Timeout => "timeout",
        }
    }
}

impl FromArbiter {
    /// Reads one message. A type that this release does not know gives `None`, and is to be ignored.
    pub fn parse(text: &str) -> Result<Option<Self>, Malformed> {
        // Nearly every message is a turn that starts with its type, and so need not be read twice.
        if text.starts_with(r#"{"type":"turn","#) {
            return parse_fields("turn", text).map(|turn| Some(Self::Turn(turn)));
        }
        Ok(Some(match &*message_type(text)? {
            "turn" => Self::Turn(parse_fields("turn", text)?),
            "game_start" => Self::GameStart(parse_fields("game_start", text)?),
            "game_over" => Self::GameOver(parse_fields("game_over", text)?),
            "welcome" => Self::Welcome(parse_fields("welcome", text)?),
            "error" => Self::Error(parse_fields("error", text)?),
            _ => return Ok(None),
        }))
    }

    /// The message as it goes on the wire.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("messages hold only text, numbers and lists")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_survives_a_round_trip() {
        let text = concat!(
            r#"{"type":"turn","game_id":"g","game":"nim","ply":0,"seat":0,"state":{"heaps":[1]},"#,
            r#""legal":["0:1"],"last_move":null,"time_ms":150,"opponent_time_ms":150}"#
        );
        assert_eq!(FromArbiter::parse(text).unwrap().unwrap().to_json(), text);
    }

    #[test]
    fn a_later_message_type_is_ignored() {
        assert!(FromArbiter::parse(r#"{"type":"chat","text":"hi"}"#).unwrap().is_none());
    }
}
